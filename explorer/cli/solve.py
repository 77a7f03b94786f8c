"""Bound ln Z, marginals, MAP or marginal MAP from below and above."""

import argparse
import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from engine.bounds.side import Side
from engine.model.model import Model
from engine.model.tasks import MAXIMISING, value_name
from engine.run.settings import SETTINGS, Settings
from engine.runfile.files import save_runs
from engine.runfile.results import exact_source, runs_of
from engine.sizes import format_size
from engine.solving.auto.stages import DEFAULT_TIME
from engine.solving.result import Progress, Result, Source
from engine.solving.solve import AUTO, solve
from explorer.cli import answers, options, output
from explorer.cli.output import format_bound, write_each
from explorer.estimate_text import (
    ESTIMATES,
    SPREAD,
    confidence_text,
    probable_bounds,
    sampled_estimate,
)
from explorer.export.anytime import PLOT_WRITERS, anytime_plot

_SHOWN_SETTINGS = ("ibound", "strategy", "tightener", "schedule", "start", "side", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    options.add_settings(
        parser,
        (name for name, setting in SETTINGS.items() if setting.metavar),
        strategy=AUTO,
        ibound=f"{Settings.ibound}, or none for {AUTO}",
        time=f"no limit, or {DEFAULT_TIME:g} for {AUTO}",
        simplify=f"{Settings.simplify}, or on for {AUTO}",
    )
    options.add_plugins(parser)
    answers.add_arguments(parser)
    parser.add_argument(
        "--save", type=Path, metavar="RUN", help="write the model and the steps as a run file"
    )
    parser.add_argument(
        "--anytime",
        type=Path,
        metavar="FILE",
        help=f"write the bounds against time as {', '.join(PLOT_WRITERS)}",
    )


def run(arguments: argparse.Namespace) -> None:
    options.load_plugins(arguments)
    asked, loaded = options.given_task(arguments, options.load(arguments))
    settings = options.given_settings(arguments, loaded.model) | asked
    answers.check_fit(arguments, asked["task"])
    written = (arguments.pr, arguments.mar, arguments.map, arguments.save, arguments.anytime)
    options.check_outputs(arguments, *written)
    if arguments.anytime is not None:
        PLOT_WRITERS[arguments.anytime.suffix.lower()]
    if arguments.save is not None:
        settings["keep_steps"] = True
    with output.ProgressLine() as line, _ctrl_c() as stop:

        def show(best: Progress) -> None:
            if line.due:
                line.show(_progress_text(best, asked["task"]))

        line.show("Starting. The very first start compiles for up to a minute.")
        result = solve(loaded.model, on_progress=show, stop=stop, **settings)
    record = {field.name: getattr(result, field.name) for field in fields(Result) if field.repr}
    record |= {
        "lower_run": _run_fields(result.lower_run),
        "upper_run": _run_fields(result.upper_run),
    }
    lines = _sentences(result)
    if result.task in MAXIMISING:
        record |= answers.assignment_fields(loaded.model, result.assignment)
        lines += answers.assignment_lines(loaded.model, result.assignment)
    if arguments.marginals or (result.task == "MAR" and arguments.mar is None):
        bounds = result.marginal_bounds
        record |= answers.marginal_fields(loaded.model, result.marginals)
        record["marginal_bounds"] = bounds and [ends.tolist() for ends in bounds]
        lines.append(_marginals_heading(loaded.model, result))
        shown = None if result.marginals_exact else bounds
        lines += answers.marginal_lines(loaded.model, result.marginals, shown)
        lines += _query_sentences(loaded.model, asked["query"], result)
    lines += _about_files(arguments, result)
    writers: list[Callable[[], None]] = [
        *_result_writers(arguments, loaded.model, result),
        partial(output.report, loaded, arguments.json, record, lines),
    ]
    if arguments.anytime is not None:
        writers.append(partial(anytime_plot(result, arguments.model.name).save, arguments.anytime))
    if arguments.save is not None:
        writers.append(partial(_save, arguments, loaded.model, result))
    write_each(*writers)
    if result.interrupted:
        raise KeyboardInterrupt


def _marginals_heading(model: Model, result: Result) -> str:
    if result.marginals is None:
        return "There are no marginals."
    given = f" conditional on {_clamped(model, result)}" * bool(result.marginals_given)
    if result.marginals_exact:
        return "Marginals:"
    return f"Marginals{given}, as estimates{' [within guaranteed bounds]' * (not given)}:"


def _query_sentences(model: Model, query: tuple[int, ...], result: Result) -> Iterator[str]:
    given = " | evidence" * bool(model.evidence)
    for v in query:
        for state, ends in enumerate(result.marginal_bounds[v] if result.marginal_bounds else ()):
            low, high = answers.probability_bounds(ends)
            event = f"{model.names[v]}={model.state_name(v, state)}{given}"
            yield f"P({event}) lies between {low} and {high}."


def _clamped(model: Model, result: Result) -> str:
    given = result.marginals_given.items()
    return "the clamped " + ", ".join(
        f"{model.names[v]}={model.state_name(v, s)}" for v, s in given
    )


def _about_files(arguments: argparse.Namespace, result: Result) -> Iterator[str]:
    if arguments.pr and result.estimate_is not in (None, "exact"):
        yield f"The value for the .PR file is an estimate: {ESTIMATES[result.estimate_is]}."
    estimated = result.marginals is not None and not result.marginals_exact
    if arguments.mar and estimated and not result.marginals_given:
        yield "The marginals for the .MAR file are estimates."


def _result_writers(
    arguments: argparse.Namespace, model: Model, result: Result
) -> list[Callable[[], None]]:
    no_ln_z = f"with {_interval(result.lower, result.upper)}, there is no estimate of Z"
    marginals = result.marginals
    cause = "Z = 0" if result.why_zero else "no finite bound had beliefs"
    no_marginals = f"{cause}, so there are no marginals"
    if marginals is not None and result.marginals_given:
        marginals = None
        no_marginals = (
            f"the only marginals found are conditional on {len(result.marginals_given):,} "
            "clamped variable(s), which a .MAR file cannot say. --marginals prints them"
        )
    no_assignment = "Z = 0" if result.why_zero else "no assignment of any weight was found"
    found = result.estimate, marginals, result.assignment
    return answers.writers(arguments, *found, no_ln_z, no_marginals, no_assignment)


def _save(arguments: argparse.Namespace, model: Model, result: Result) -> None:
    """Write the run file. Call this last, since it can take long and Ctrl-C can end it."""
    title = arguments.model.name.encode(errors="replace").decode()
    with output.ProgressLine() as line, _ctrl_c() as stop:
        line.show("Saving the steps.")
        runs = runs_of(result, model, title, stop)
        save_runs(runs, arguments.save)
    if not arguments.json:
        saved = (f"{name!r} ({len(trace):,} steps)" for name, trace in runs.traces.items())
        output.print_lines(f"Saved {' and '.join(saved)} in {arguments.save}.")
    if stop.is_set():
        raise KeyboardInterrupt


@contextmanager
def _ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event. A second one ends the program."""
    stop = threading.Event()

    def note(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, usual)


def _sentences(result: Result) -> list[str]:
    ending = ", stopped by the time limit" if result.timed_out else ""
    lines = [
        _interval(result.lower, result.upper, result.task),
        *_about_assignment(result),
        *_not_guaranteed(result),
        f"{result.moves:,} moves and {result.rounds:,} rounds in {result.seconds:.2f} s"
        f"{', stopped by Ctrl-C' if result.interrupted else ending}.",
        f"Regions of up to {result.max_region_variables} variables (width {result.width}), "
        f"{result.table_entries:,} table entries, {format_size(result.memory)}.",
    ]
    if result.memory_limited:
        lines.append("The memory limit ruled out moves that the i-bound allows. See --memory.")
    if result.why_zero:
        lines.insert(1, f"Z = 0. {result.why_zero}")
    elif result.lower == -math.inf and result.lower_run is not None:
        lines.insert(
            1, "Zeros leave the lower bound trivial. More time, or --zeros drop, may help."
        )
    return [*lines, *_methods(result)]


def _about_assignment(result: Result) -> Iterator[str]:
    if result.optimal:
        yield "The bounds meet, so the assignment below is a best one."
    elif result.assignment is not None:
        relation = "is" if result.task == "MAP" else "is at most"
        yield f"The lower bound {relation} the value of the assignment below. It may not be best."


def _not_guaranteed(result: Result) -> Iterator[str]:
    """What `auto` adds to the guaranteed bounds, unless it has the exact value."""
    if result.confidence is None or result.estimate_is == "exact" or result.task in MAXIMISING:
        return
    band = probable_bounds(result.history[-1])
    text = "no narrower than the guaranteed bounds above"
    if band is not None:
        text = f"{format_bound(band[0], Side.LOWER)} to {format_bound(band[1], Side.UPPER)}"
    yield f"Probable bounds, at {confidence_text(result.confidence)} confidence: {text}."
    if result.estimate_is is not None:
        kind = ESTIMATES[result.estimate_is]
        yield f"Estimate, with no guarantee: {result.estimate:.10g}, {kind}."
    if result.estimate_spread is not None:
        yield f"Its spread is {result.estimate_spread:.2g} nats: {SPREAD}."
    elif result.estimate_is == "sampled":
        yield "It comes from a single pass, so its spread is unknown."


def _methods(result: Result) -> Iterator[str]:
    if (source := exact_source(result)) is not None:
        simplified = ", after simplifying the model" * (source.settings.simplify == "on")
        yield f"Both bounds come from {source.name}{simplified}."
        return
    if result.exact:
        yield "Exact elimination gave the value, and a run met it with less allowance for rounding."
    for side, source in (("Lower", result.lower_run), ("Upper", result.upper_run)):
        if source is not None:
            settings = source.settings
            names = [*_SHOWN_SETTINGS, *["simplify"] * (settings.simplify == "on")]
            names += (name for name in ("beam_width", "block_entries") if getattr(settings, name))
            shown = ", ".join(f"{name} {getattr(settings, name)}" for name in names)
            yield f"{side} bound: {source.name} ({shown})."


def _run_fields(source: Source | None) -> dict[str, Any] | None:
    """The method's name, and every field of the settings that repeat it."""
    return source and {"name": source.name, **msgspec.to_builtins(source.settings)}


def _progress_text(best: Progress, task: str) -> str:
    """It must fit one line of a terminal, so it leaves out the probable bounds."""
    estimate = sampled_estimate(best) if math.isfinite(best.estimate or 0.0) else None
    about = "" if estimate is None else f", estimate {estimate:.7g}"
    return f"{_interval(best.lower, best.upper, task)}{about}, {best.seconds:.1f} s"


def _interval(lower: float, upper: float, task: str = "PR") -> str:
    ends = format_bound(lower, Side.LOWER), format_bound(upper, Side.UPPER)
    return f" <= {value_name(task)} <= ".join(ends)
