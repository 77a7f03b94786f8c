"""Arguments that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.formats.competition import parse_order
from engine.formats.dialects import DIALECTS
from engine.formats.files import FORMAT_NAMES, File, Loaded, load_files, with_evidence_names
from engine.formats.query import parse_names, read_query
from engine.model.model import Model
from engine.model.tasks import checked_task
from engine.run.settings import SETTINGS, Settings
from engine.strategies.plugins import load_plugin
from engine.structure.orders import ORDERS
from explorer.cli.output import check_targets
from explorer.settings_text import choice_texts, default_text, parse_field

# An order file needs a model, to tell a count from a first variable. Nothing else asks for it.
ModelGetter = Callable[[], Model | None]


def add_model(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """Adds what `load` reads: `model`, `evidence`, `dialect` and `observe`."""
    parser.add_argument(
        "model",
        type=Path,
        metavar="MODEL",
        nargs="?" if optional else None,
        help=f"a {FORMAT_NAMES} file, gzipped or not",
    )
    evidence = parser.add_mutually_exclusive_group()
    evidence.add_argument(
        "--evidence", type=Path, default=True, metavar="FILE", help="by default MODEL.evid"
    )
    evidence.add_argument(
        "--no-evidence", dest="evidence", action="store_false", help="ignore MODEL.evid"
    )
    parser.add_argument(
        "--dialect",
        metavar="NAME",
        help=f"the order of a UAI file's tables, by its writer: {', '.join(DIALECTS)}",
    )
    parser.set_defaults(observe=[])
    if not optional:
        parser.add_argument(
            "--observe",
            action="append",
            metavar="NAME=STATE",
            help="observe a variable, on top of the evidence file; may be repeated",
        )


def load(arguments: argparse.Namespace) -> Loaded:
    """The model that the arguments of `add_model` describe, with all its evidence."""
    return load_files(arguments.model, arguments.evidence, arguments.observe, arguments.dialect)


def check_outputs(arguments: argparse.Namespace, *outputs: Path | None) -> None:
    """Refuse outputs that would replace the model, its evidence, a query, an order or a plug-in."""
    named = (arguments.evidence, order_file(arguments.order), *getattr(arguments, "plugin", ()))
    named += (query_file(arguments), Path(f"{arguments.model}.query"))
    files = (path for path in named if isinstance(path, Path))
    check_targets(outputs, [*with_evidence_names(arguments.model), *files])


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str], **defaults: str) -> None:
    """Add an option for each of these `SETTINGS`. `defaults` replaces the help's word on those."""
    for name in names:
        choices = ", ".join(choice_texts(name))
        described = SETTINGS[name].help.replace("`", "") + f" Names: {choices}." * bool(choices)
        default = defaults.get(name, default_text(name)).replace("`", "")
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            metavar=SETTINGS[name].metavar,
            help=f"{described} Default: {default}.".replace("%", "%%"),
        )


def given_settings(arguments: argparse.Namespace, model: Model | None = None) -> dict[str, Any]:
    """The values of those options of `add_settings` that were given, but the query."""
    texts = {name: getattr(arguments, name, None) for name in SETTINGS if name != "query"}
    given = {name: text for name, text in texts.items() if text is not None}
    return {name: read_field(Settings, name, text, lambda: model) for name, text in given.items()}


def given_task(arguments: argparse.Namespace, loaded: Loaded) -> tuple[dict[str, Any], Loaded]:
    """The settings `task` and `query`, and `loaded` with a note of any query file that was read.

    Asking for marginals is asking for the task MAR.
    """
    task, query = str(arguments.task or "PR").upper(), tuple[int, ...]()
    if arguments.marginals or arguments.mar is not None:
        task = "MAR" if task == "PR" else task
    if (path := query_file(arguments)) is not None:
        query = read_query(path, loaded.model)
        note = f"Applied the query in {path}: {len(query):,} variable(s)."
        loaded = replace(loaded, notes=(*loaded.notes, note))
    elif arguments.query is not None:
        query = parse_names(arguments.query, loaded.model, "--query")
    checked_task(task, query)
    return {"task": task, "query": query}, loaded


def query_file(arguments: argparse.Namespace) -> Path | None:
    """The file that `--query` names, or under MMAP without it, MODEL.query if there is one."""
    if (text := getattr(arguments, "query", None)) is not None:
        return Path(text) if os.path.exists(text) or text.endswith(".query") else None  # noqa: PTH110
    beside = Path(f"{str(arguments.model).removesuffix('.gz')}.query")
    return (
        beside
        if str(getattr(arguments, "task", "")).upper() == "MMAP" and beside.exists()
        else None
    )


def add_plugins(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        type=Path,
        metavar="FILE.py",
        help="offer a Python file's strategies, tighteners and orders; may be repeated",
    )


def load_plugins(arguments: argparse.Namespace) -> None:
    """What a plug-in prints as it loads must not land in a command's JSON."""
    with redirect_stdout(sys.stderr):
        for path in arguments.plugin:
            load_plugin(path)


def add_sweep(parser: argparse.ArgumentParser, described: str) -> None:
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="NAME=VALUE,VALUE,...", help=described
    )


def given_sweep(arguments: argparse.Namespace) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for text in arguments.sweep:
        name, _, listed = text.partition("=")
        if not (words := [word.strip() for word in listed.split(",") if word.strip()]):
            raise InputError(f"A sweep looks like alpha=0.5,1,2, not {text!r:.60}.")
        values.setdefault(name.strip().replace("-", "_"), []).extend(words)
    return values


def order_file(text: str | None) -> Path | None:
    """The file that this value of `order` names, if it names one."""
    return Path(text) if text and text not in ORDERS and Path(text).exists() else None


def read_field(owner: type, name: str, text: str, model: ModelGetter | None = None) -> Any:
    """Like `parse_field`, but on the command line an order may also be a file."""
    if name == "order" and order_file(text):
        file = File.read(text)
        return parse_order(file.text, file.name, model() if model else None)
    return parse_field(owner, name, text)
