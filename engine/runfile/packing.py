"""The bytes of a run file. docs/reference/run-files.md has the format.

One gzip stream holds a header line, a line of JSON, and the model's tables as raw floats.
"""

import gzip
import io
import zlib

import msgspec

from engine.errors import InputError, LimitError
from engine.formats.disk import check_file_size
from engine.runfile import records
from engine.runfile.checks import (
    TABLE_ENTRY,
    check_auto,
    check_decoded,
    check_marginals,
    checked_model,
    checked_trace,
    is_bound,
)
from engine.runfile.contents import MAX_RUNS, Runs
from engine.runfile.graphs import Effort, require
from engine.runfile.records import VERSION, migrated
from engine.sizes import format_size

FORMAT = "bucketscope-run"
MAX_RECORD_BYTES = 100 * 10**6
# Decoded, a value takes up to about 50 bytes, however few it takes in the file.
MAX_RECORD_VALUES = 8_000_000
_MAX_HEADER_BYTES = 1000


class _Header(msgspec.Struct):
    format: str
    version: int


def pack(runs: Runs) -> bytes:
    record = records.encode(runs)
    _check_record_size(record, "These runs are too long to save.")
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as stream:
        stream.write(b"%s\n%s\n" % (msgspec.json.encode(_Header(FORMAT, VERSION)), record))
        for factor in runs.model.factors:
            stream.write(factor.table.astype(TABLE_ENTRY, copy=False).tobytes())
    check_file_size(packed.tell(), "The run file")
    return packed.getvalue()


def unpack(data: bytes, name: str, memory: int) -> Runs:
    check_file_size(len(data), name)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            return _read(stream, memory)
    except (OSError, EOFError, zlib.error):
        fault = "It is damaged or cut short, or it is no run file."
        raise InputError(f"Cannot open {name}. {fault}") from None
    except InputError as error:
        raise type(error)(f"Cannot open {name}. {error}") from None


def _read(stream: gzip.GzipFile, memory: int) -> Runs:
    version = _read_version(stream.readline(_MAX_HEADER_BYTES))
    line = stream.readline(MAX_RECORD_BYTES + 2).removesuffix(b"\n")
    _check_record_size(line, "It is too large.")
    record, effort = migrated(records.decode(line), version), Effort(len(line))
    del line
    names = {run.name for run in record.runs}
    require(len(names) == len(record.runs) <= MAX_RUNS, "it has too many runs, or two of one name")
    require(is_bound(record.exact or 0.0), "its exact value is not a number")
    require(all(map(is_bound, record.interval or ())), "a bound is not a number")
    if record.auto is not None:
        check_auto(record.auto, record.interval)
    model = checked_model(record.model, stream.read)
    # Reading on to the end is also what makes gzip compare its checksum.
    require(not stream.read(1), "something follows its tables")
    traces = {run.name: checked_trace(model, run, memory, effort) for run in record.runs}
    if record.auto is not None:
        check_marginals(record.auto, model)
        for trace in traces.values() if record.auto.assignment is not None else ():
            check_decoded(record.auto.assignment or (), trace.settings.working_model(model))
    return Runs(traces, record.title, record.exact, record.interval, record.auto)


def _read_version(line: bytes) -> int:
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (msgspec.DecodeError, ValueError, RecursionError):
        header = None
    if header is None or header.format != FORMAT or header.version < 1:
        raise InputError("It is no run file. 'bucketscope solve --save' writes one.")
    if header.version > VERSION:
        raise InputError(
            f"It has format version {header.version}, and this release reads up to version "
            f"{VERSION}. Upgrade Bucketscope to open it."
        )
    return header.version


def _check_record_size(record: bytes, refusal: str) -> None:
    if len(record) > MAX_RECORD_BYTES or sum(map(record.count, b",[")) > MAX_RECORD_VALUES:
        raise LimitError(
            f"{refusal} Besides its tables, a run file holds at most {MAX_RECORD_VALUES:,} values "
            f"in {format_size(MAX_RECORD_BYTES)}."
        )
