"""Samples as CSV, a row each."""

import csv
import io
import re

import numpy as np

from engine.errors import LimitError
from engine.model.model import Model
from engine.sizes import format_size
from engine.solving.samples import Samples
from engine.studies.spreadsheet import guard_text

MAX_CSV_BYTES = 500 * 10**6
_ROWS_AT_A_TIME = 1000
_WEIGHT_BYTES = 26


def samples_csv(samples: Samples) -> str:
    """Make a table of samples, in the model's names.

    Parameters
    ----------
    samples
        From `sample`.

    Returns
    -------
    str
        CSV with a column for each variable, and then `log_weight`. An apostrophe stands before a
        name that a spreadsheet would run as a formula.

    Examples
    --------
    >>> from engine import from_arrays, sample
    >>> from explorer.export.samples import samples_csv
    >>> coin = from_arrays([(["coin"], [0, 1])], states={"coin": ["heads", "tails"]})
    >>> samples_csv(sample(coin, 2)).split()
    ['coin,log_weight', 'tails,0.0', 'tails,0.0']
    """
    model, written = samples.model, io.StringIO()
    check_csv_size(model, len(samples.states))
    names = [_text(state) for v in range(len(model.domains)) for state in model.states(v)]
    cells, starts = np.array(names, object), np.cumsum([0, *model.domains])[:-1]
    (writer := csv.writer(written)).writerow([*map(_text, model.names), "log_weight"])
    for first in range(0, len(samples.states), _ROWS_AT_A_TIME):
        rows = slice(first, first + _ROWS_AT_A_TIME)
        states, weights = cells[samples.states[rows] + starts], samples.log_weights[rows]
        writer.writerows(np.column_stack([states, weights.astype(object)]).tolist())
    return written.getvalue()


def check_csv_size(model: Model, count: int) -> None:
    """Refuse so many samples if their table could pass the limit."""
    longest = (max(map(len, model.states(v))) for v in range(len(model.domains)))
    if count * (row := sum(longest) + len(model.domains) + _WEIGHT_BYTES) > MAX_CSV_BYTES:
        raise LimitError(
            f"{count:,} samples take up to {format_size(count * row)} as CSV, past the limit of "
            f"{format_size(MAX_CSV_BYTES)}. {MAX_CSV_BYTES // row:,} fit. For more, draw again "
            "with another seed."
        )


def _text(name: str) -> str:
    """A plain number, such as the state −1 of a spin, is no formula."""
    return name if re.fullmatch(r"[-+]\d+", name) else guard_text(name)
