"""Debugging a strategy in Chromium, against the engine's own numbers."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from engine import Kind, Side, Trace, exact, run_steps
from engine.bounds.exact import pair_marginals
from engine.insight.splits import bucket_slacks
from engine.run.gains import Trials
from engine.run.settings import Settings
from engine.strategies.mi import PairBeliefs, mutual_information
from engine.structure.moves import joining
from explorer.render.formatting import amount, number
from explorer.render.palette import LIGHT
from explorer.session.examples import EXAMPLES
from explorer.session.measuring import compute_measures
from explorer.session.run import Run
from explorer.views.intervals import probability_text
from tests.browser.tabs import Tab
from tests.explorer.runs import computed

EXAMPLE = {example.title: example for example in EXAMPLES}


@pytest.fixture(scope="module")
def run() -> Run:
    return computed(EXAMPLES[0].request)


def rerun(run: Run, settings: Settings) -> Trace:
    return Trace(run.model, settings, run_steps(run.model, settings))


def lists_runs(tab: Tab, *traces: Trace) -> None:
    tab.shows_bounds(".runs td.upper", Side.UPPER, (trace[-1].best_upper for trace in traces))
    tab.shows_bounds(".runs td.lower", Side.LOWER, (trace[-1].best_lower for trace in traces))


def plots(tab: Tab, source: str, column: str, text: str) -> None:
    """Wait until a column of a picture holds `text`."""
    script = """([name, column, text]) =>
        Bokeh.documents[0].get_model_by_name(name).data[column].some((v) => v.includes(text))"""
    tab.page.wait_for_function(script, arg=[source, column, text])


def test_find_the_costliest_choice_and_make_the_better_move(tab: Tab, run: Run) -> None:
    trace = run.trace
    every = [(index, move) for index in run.indices[Kind.SELECT] for move in run.tried(index)]
    for item in compute_measures(run.recording, moves=every):
        run.take(item)
    regrets = {index: regret.nats for index, regret in run.regrets.items()}
    ranked = sorted(regrets, key=regrets.get, reverse=True)
    tab.act("listing", "regrets")
    expect(tab.find(".regrets td.regret")).to_have_text([amount(regrets[i]) for i in ranked])
    expect(tab.find(".regrets .measure")).to_have_text(["final gap"] * len(ranked))
    tab.page.keyboard.press("r")
    tab.at(min(index for index in regrets if index > run.opening))
    tab.act("seek", index := ranked[0])
    tab.at(index)

    moves = [candidate.move for candidate in trace[index].candidates]
    trials = Trials(trace.state_at(index))
    tab.shows(".candidates .gain", (gain for move in moves for gain in trials.gain(move)))
    joints = pair_marginals(run.model, trace.order, 10**8)
    tab.shows(
        ".candidates .true", (mutual_information(joints[m.bucket, m.variable]) for m in moves)
    )
    expect(tab.find(".footnote .regret")).to_have_text(f"Regret {amount(regrets[index])}")

    rank = moves.index(better := run.regrets[index].better.move)
    tab.act("score", f"{index} {rank}")
    upper = trace.state_at(index).bounds[Side.UPPER]
    tab.shows(".estimated td", PairBeliefs(upper, better.bucket, True).joint(better.variable).flat)
    expect(tab.find(".cover")).to_contain_text("the upper bound's joint belief at weight 1")
    final_gap = tab.find(".candidates .final").nth(rank).inner_text()
    tab.shows(".cover .true td", joints[better.bucket, better.variable].flat)

    tab.act("try", f"{index} {rank}")
    lists_runs(tab, trace, branch := rerun(run, trace.branch(index, better)))
    expect(tab.find(".runs .here td").last).to_have_text(final_gap)
    tab.at(index + 1)
    expect(tab.find(".candidates .chosen .verdict")).to_have_text("✓ yours")
    assert tab.plotted("bounds curves", "upper")[-1] == pytest.approx(branch[-1].upper)
    assert tab.plotted("bounds others", "upper")[-2] == pytest.approx(trace[-1].upper)
    tab.act("run", 0)
    tab.shows_interval(trace[index + 1].lower, trace[index + 1].upper)


def test_open_a_region_and_watch_messages_copies_slack_and_marginals(tab: Tab, run: Run) -> None:
    state = run.trace.state_at(run.opening)
    bucket = run.trace[run.opening].bucket
    regions = state.graph.bucket(bucket)
    upper = state.bounds[Side.UPPER]
    tab.click_on("join graph", "region", (region := regions[0]).id)
    tab.button("open its numbers").click()
    for side in (Side.LOWER, Side.UPPER):
        bound = state.bounds[side]
        tab.act("side", side)
        expect(tab.find(".cover .weight")).to_have_text(amount(bound.weight(region)))
        tab.shows(".numbers .table td", bound.table(region).flat)
        tab.shows(".numbers .belief td", bound.belief(region).flat)
        tab.shows(".numbers .forward td", bound.message(region).flat)
        tab.shows(".formula b", bound.message(region).flat[:1])

    messages = {"forward": upper.message(region), "backward": upper.belief(region).sum(0)}
    for flow, message in messages.items():
        tab.act("flow", flow)
        plots(tab, "join graph spots", "tip", f"{flow} message: {number(message.flat[0])}")

    tab.act("detail", "copies")
    copies = [upper.belief(r).reshape(2, -1).sum(1) for r in regions]
    tab.shows(".copies td", (p for copy in copies for p in copy))
    expect(tab.find(".chart polyline")).to_have_count(len(regions))

    tab.act("detail", "marginals")
    truth = exact(run.model, marginals=True).marginals
    # The selected region's variables show both their states.
    expect(tab.find(".marginals .true td")).to_have_count(len(truth) + len(region.scope))
    shown = tab.find(".marginals th[data-variable]").all_inner_texts()
    entries = [tuple(map(int, re.findall(r"\d+", text))) for text in shown]
    wanted = [probability_text(truth[v][x]) for v, x in entries]
    expect(tab.find(".marginals .true td")).to_have_text(wanted)
    tab.shows(".marginals .upper td", (upper.marginal(v)[x] for v, x in entries))

    tab.act("shading", "slack")
    slacks = [bucket_slacks(bound) for bound in state.bounds.values()]
    share = sum(s[bucket] for s in slacks) / sum(sum(s.values()) for s in slacks)
    plots(tab, "model spots", "tip", f"about {share:.1%} of the slack")


def test_run_to_a_split_or_a_bucket_and_join_two_regions(tab: Tab, run: Run) -> None:
    trace, choices = run.trace, run.indices[Kind.SELECT]
    tab.seek(0)
    tab.page.get_by_label("Run to").select_option("split")
    tab.at(choices[0])
    tab.click_on("model", "variable", trace[run.opening].bucket)
    plots(tab, "model marks", "fill", LIGHT.selected)
    tab.page.keyboard.press("b")
    tab.at(run.opening)

    graph = trace.graph_at(run.opening)
    pair = [region.id for region in graph.bucket(trace[run.opening].bucket)[1:]]
    tab.click_on("join graph", "region", pair[0])
    tab.button("join with…").click()
    expect(tab.find(".hint")).to_contain_text("Click the region to join")
    tab.click_on("join graph", "region", pair[1])
    lists_runs(tab, trace, rerun(run, trace.branch(run.opening, joining(graph, pair))))
    expect(tab.find(".sentence")).to_contain_text("Merging")


def test_manual_moves_dropped_states_and_auto(tab: Tab) -> None:
    example = EXAMPLE["4×4 grid with zeros"]
    zeros = computed(example.request)
    tab.button("Settings").click()
    tab.choose("Example", example.title)
    tab.finished(example.title)
    state = zeros.trace.state_at(zeros.opening)
    lower = state.bounds[Side.LOWER]
    regions = state.graph.bucket(zeros.trace[zeros.opening].bucket)
    region = max(regions, key=lambda region: lower.dropped(region).sum())
    plots(tab, "join graph labels", "text", f"⊘{lower.dropped(region).sum()}")
    tab.find(f".scopes tr[data-region='{region.id}']").click()
    tab.act("detail", "region")
    tab.act("side", "lower")
    expect(tab.find(".inputs td")).to_have_class(
        ["dropped" if dropped else "" for dropped in lower.dropped(region).flat]
    )

    tab.choose("Strategy", "manual")
    tab.button("Run").click()
    tab.finished("manual")
    for made in (1, 2):
        tab.button("add").first.click()
        expect(tab.find(".runs .here .name")).to_have_text(re.compile(rf"^move {made}: [^(]*$"))
    suggested = replace(zeros.settings, schedule="best-first", strategy="manual")
    for index in zeros.indices[Kind.SELECT][:2]:
        moves = (*suggested.moves, (len(suggested.moves), zeros.trace[index].chosen.move))
        suggested = replace(suggested, moves=moves)
    lists_runs(tab, rerun(zeros, replace(suggested, moves=())), rerun(zeros, suggested))

    tab.choose("Strategy", "auto")
    tab.fill({"i-bound": "none"})
    tab.button("Run").click()
    tab.finished("exact elimination")
    tab.button("Last step").click()
    tab.shows_interval(*[exact(zeros.model).ln_z] * 2)


def test_a_plugin_is_offered_and_its_failure_keeps_the_run(tab: Tab) -> None:
    tab.button("Settings").click()
    tab.choose("Strategy", "fragile")
    tab.button("Run").click()
    expect(tab.find(".sentence")).to_contain_text("KeyError: '<b>lost</b>' (fragile.py, line 9)")
    index, last = tab.position()
    expect(tab.find(".notice.error")).to_contain_text(f"After step {last}: Strategy 'fragile'")
    assert index == last > 10
    tab.seek(3)
