"""Compare's exported figure has the seconds that its page shows."""

from types import SimpleNamespace

from engine import GridSpec, Runs, generate_grid, record
from explorer.export import figures
from explorer.export.subjects import drawable
from explorer.pages.compare.figures import Figures
from explorer.pages.compare.state import Variant, VariantResult
from explorer.session.session import Session


def test_the_figure_is_drawn_against_cpu_seconds_and_says_so(monkeypatch):
    trace = record(generate_grid(GridSpec(rows=3, columns=3)), ibound=1, final_rounds=2)
    variant, seconds = Variant("mi", trace.settings), [100.0 + k for k in range(len(trace))]
    outcome = VariantResult(variant, drawable(Runs.of(trace))[0], seconds)
    state = SimpleNamespace(comparison=SimpleNamespace(variants=[variant]), outcomes=[outcome])
    menu, plots = Figures(SimpleNamespace(dark=False), state, Session(print)), []
    monkeypatch.setattr(menu._job, "submit", lambda work, take, **_: list(work()))
    monkeypatch.setattr(figures, "_plotted", lambda plot, *_: plots.append(plot) or [])
    menu._download(".svg", "seconds")
    assert (plots[0].x.label, plots[0].x.span[1]) == ("CPU seconds in the engine", seconds[-1])
