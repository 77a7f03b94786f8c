"""A bucket's tables, their product, the sum and the message, small enough to check by hand."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

import numpy as np

from engine.bounds.side import Side
from engine.errors import InputError
from engine.insight.buckets import MOST_ENTRIES, BucketTables, MiniBucket, Operand, bucket_tables
from engine.model.model import Floats, Scope
from engine.run.steps import Kind
from explorer.render.card import CardText
from explorer.render.formatting import number, shorten
from explorer.render.html import Html, classes, join, tag
from explorer.render.mathml import math_element
from explorer.session.frame import Frame
from explorer.session.run import Run
from explorer.views.view import View

_TITLE = "Blackboard"
# An exported page has the view for runs within these.
_MOST_VARIABLES, _MOST_FACTORS, _MOST_RUN_ENTRIES, _MOST_STEPS = 9, 40, 2000, 1000
# Nearer to 0 than this, a weight makes a maximum or a minimum.
_NO_WEIGHT = 1e-12
_DIGITS = 4


def tables_at(run: Run, index: int) -> BucketTables:
    """The tables that a worker has sent, or else those of a replay here."""
    if index not in run.tables:
        run.tables[index] = bucket_tables(run.trace, index)
    return run.tables[index]


def plain_number(log: float) -> str:
    """exp(`log`) to four digits, or to all the digits of a whole number below a million."""
    if not math.isfinite(log):
        return "0" if log < 0 else "∞"
    if -9 < log < 13.8:
        value = math.exp(log)
        return f"{value:.0f}" if value >= 10 ** (_DIGITS - 1) else f"{value:.{_DIGITS}g}"
    if abs(log) > 10**6:
        return f"exp({number(log, 0)})"
    return f"{Decimal(log).exp():.{_DIGITS - 1}e}".replace("-", "−").replace("+", "")


def blackboard_card(frame: Frame) -> CardText:
    if (bucket := frame.step.bucket) is None:
        return CardText(_TITLE, body=["No variable is free."])
    keys = [f"bucket {frame.names[bucket]}"]
    try:
        tables = tables_at(frame.run, frame.index)
    except InputError as error:
        return CardText(_TITLE, keys, body=[f"The tables cannot be recomputed. {error}"])
    if not tables.sides:
        why = f"It has too many tables, or one of more than {MOST_ENTRIES} entries."
        return CardText(_TITLE, keys, body=[f"This bucket is too large to write out. {why}"])
    every = [mini for minis in tables.sides.values() for mini in minis]
    keys.append("values, not logs")
    keys += ["struck out: dropped"] * any(mini.dropped.any() for mini in every)
    keys += ["s: shift"] * any(o.kind == "shift" for mini in every for o in mini.operands)
    writer = _Writer(frame)
    blocks = [
        block
        for rank in range(len(every) // len(tables.sides))
        for block in writer.mini_bucket({s: m[rank] for s, m in tables.sides.items()})
    ]
    if frame.run.eliminates and frame.step.lower == frame.step.upper and not writer.blank:
        blocks.append(writer.answer(tables))
    drift = "These recomputed tables disagree with the recorded bounds, which stand."
    board = tag("div", *blocks, class_="blackboard")
    return CardText(_TITLE, keys, body=[board], footnote="" if tables.agrees else drift)


def is_small(run: Run) -> bool:
    model = run.model
    return (
        0 < len(model.free) <= _MOST_VARIABLES
        and len(model.factors) <= _MOST_FACTORS
        and run.last <= _MOST_STEPS
        and max(step.entries for step in run.trace) <= _MOST_RUN_ENTRIES
    )


class _Writer:
    """With `blank`, products and messages are left for the reader to work out."""

    def __init__(self, frame: Frame) -> None:
        self._frame, run = frame, frame.run
        self.blank = run.concealed or (run.eliminates and frame.step.kind is Kind.START)

    def mini_bucket(self, sides: dict[Side, MiniBucket]) -> Iterator[Html]:
        """One block for both bounds if they multiply the same tables, and otherwise one each."""
        first, *others = sides.values()
        if not all(_same_product(first, other) for other in others):
            yield from (self._block({side: mini}) for side, mini in sides.items())
        elif all(other.weight == first.weight for other in others) and others:
            yield self._block({None: first})
        else:
            yield self._block(dict(sides.items()))

    def answer(self, tables: BucketTables) -> Html:
        """Z, as the product of the messages that have no variable left."""
        logs = [log for _, log in tables.roots] + [tables.constant] * bool(tables.constant)
        names = [self._symbol("m", self._variable(bucket)) for bucket, _ in tables.roots]
        names += [tag("mtext", "constant factors")] * bool(tables.constant)
        values = [tag("mn", plain_number(log)) for log in logs]
        terms = [_between(names, "·"), *[_between(values, "·")] * (len(logs) > 1)]
        z, ln_z = tag("mi", "Z"), math.fsum(logs)
        return tag(
            "p",
            math_element(_between([z, *terms, tag("mn", plain_number(ln_z))], "=")),
            ", so ",
            math_element(tag("mtext", "ln\xa0"), _between([z, tag("mn", number(ln_z))], "=")),
            class_="answer",
        )

    def _block(self, sides: dict[Side | None, MiniBucket]) -> Html:
        mini = next(iter(sides.values()))
        lines = (
            tag("p", tag("span", f"{side} ", class_=side) if side else "", self._formula(each))
            for side, each in sides.items()
        )
        parts = []
        # The product of one table is that table.
        if len(mini.operands) != 1 or mini.operands[0].scope != mini.scope:
            for rank, operand in enumerate(mini.operands, 1):
                table = self._table(self._name(operand), operand.scope, _cells(operand.logs))
                sign = "×" if rank < len(mini.operands) else "="
                parts.append(tag("div", table, tag("span", sign, class_="sign")))
        title = (
            tag("mtext", "product") if parts or not mini.operands else self._name(*mini.operands)
        )
        cells = _cells(mini.product, mini.dropped, self.blank and bool(parts))
        parts.append(self._table(title, mini.scope, cells, list(self._sums(sides))))
        return tag("div", *lines, tag("div", *parts, class_="tables"), class_="mini-bucket")

    def _sums(self, sides: dict[Side | None, MiniBucket]) -> Iterator[tuple[Html, str, list[Html]]]:
        """The columns after a product: the heading, the style and the cells of each."""
        for side, mini in sides.items():
            heading = {1.0: "sum"}.get(mini.weight, "max" if mini.weight > 0 else "min")
            if mini.weight != 1 and abs(mini.weight) > _NO_WEIGHT:
                heading = "power sum"
                powers = np.where(mini.dropped, -np.inf, mini.product / mini.weight)
                sums = _cells(np.logaddexp.reduce(powers), None, self.blank)
                yield join(["sum of", Html("<br>"), "powers"]), f"{side or ''}", sums
            cells = _cells(mini.message, None, self.blank)
            title = join([heading, Html("<br>"), "= ", math_element(tag("mi", "m"))])
            yield title, f"message {side or ''}", cells

    def _table(
        self,
        title: Html,
        scope: Scope,
        cells: list[Html],
        sums: Sequence[tuple[Html, str, list[Html]]] = (),
    ) -> Html:
        """A column for each state of the bucket's variable, so that a row adds up to a message."""
        model, names = self._frame.run.model, self._frame.names
        own, *rest = ([shorten(state, 10) for state in model.states(v)] for v in scope)
        rows = list(product(*rest))
        head = (
            *(tag("th", shorten(names[v], 12), title=names[v]) for v in scope[1:]),
            *(tag("th", f"{shorten(names[scope[0]], 12)}={s}", class_="current") for s in own),
            *(tag("th", heading, class_=f"sum {style}") for heading, style, _ in sums),
        )
        body = (
            tag(
                "tr",
                *(tag("th", state) for state in states),
                *(tag("td", cell) for cell in cells[rank :: len(rows)]),
                *(tag("td", column[rank], class_=f"sum {style}") for _, style, column in sums),
            )
            for rank, states in enumerate(rows)
        )
        return tag(
            "table",
            tag("caption", math_element(title)),
            tag("thead", tag("tr", *head)),
            tag("tbody", *body),
            class_=classes(product=sums) or None,
        )

    def _formula(self, mini: MiniBucket) -> Html:
        x, weight = self._variable(mini.scope[0]), mini.weight
        sent = self._name(Operand("message", mini.scope[1:], mini.message, mini.scope[0]))
        terms = [self._name(operand) for operand in mini.operands] or [tag("mn", "1")]
        body, after = _between(terms, "·"), Html()
        if abs(weight) <= _NO_WEIGHT:
            body = join([tag("msub", tag("mtext", "max" if weight > 0 else "min"), x), _GAP, body])
        elif weight == 1:
            body = join([tag("msub", tag("mo", "∑"), x), body])
        else:
            inverse = tag("mrow", tag("mn", "1"), tag("mo", "/", lspace=0, rspace=0), _W)
            powers = tag("msup", _fenced(body, "[]"), inverse)
            body = tag("msup", _fenced(join([tag("msub", tag("mo", "∑"), x), powers])), _W)
            after = join([", ", math_element(_between([_W, tag("mn", number(weight))], "="))])
        return join([math_element(sent, tag("mo", "="), body), after])

    def _name(self, operand: Operand) -> Html:
        symbol = {
            "factor": self._symbol("f", tag("mn", str(operand.source + 1))),
            "shift": tag("mi", "s"),
            "table": tag("mi", "t"),
        }.get(operand.kind) or self._symbol("m", self._variable(operand.source))
        variables = _between([self._variable(v) for v in operand.scope], ",")
        return tag("mrow", symbol, _fenced(variables) if operand.scope else "")

    def _variable(self, variable: int) -> Html:
        return tag("mi", shorten(self._frame.names[variable], 12))

    @staticmethod
    def _symbol(letter: str, subscript: Html) -> Html:
        return tag("msub", tag("mi", letter), subscript)


_W, _GAP = tag("mi", "w"), tag("mspace", width="0.25em")


def _between(terms: Sequence[Html], sign: str) -> Html:
    return Html(tag("mo", sign).join(terms))


def _fenced(inside: Html, fences: str = "()") -> Html:
    left, right = (tag("mo", fence, stretchy="false") for fence in fences)
    return tag("mrow", left, inside, right)


def _cells(logs: Floats, dropped: np.ndarray | None = None, blank: bool = False) -> list[Html]:
    """A table's entries in their order."""
    if blank:
        return [Html("?")] * logs.size
    left_out = np.zeros(logs.size, bool) if dropped is None else dropped.ravel()
    texts = map(plain_number, np.ravel(logs).tolist())
    return [tag("s", t) if out else Html(t) for t, out in zip(texts, left_out, strict=True)]


def _same_product(one: MiniBucket, other: MiniBucket) -> bool:
    return (
        np.array_equal(one.dropped, other.dropped)
        and [operand[:2] for operand in one.operands] == [operand[:2] for operand in other.operands]
        and all(
            np.allclose(a.logs, b.logs) for a, b in zip(one.operands, other.operands, strict=True)
        )
    )


BLACKBOARD = View(blackboard_card, width=7, applies=is_small)
