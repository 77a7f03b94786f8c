"""The model itself: its couplings, and each variable's part in the step."""

from engine.run.steps import Kind, Obstacle, Phase
from explorer.render.card import CardText, Key
from explorer.render.formatting import amount, counted, obstacle_text, score_text
from explorer.render.palette import Palette
from explorer.render.scene import Box, Label, Mark, Scene, Size, Spot, pixels
from explorer.session.frame import Frame, Offer
from explorer.session.graph_layout import CouplingKind
from explorer.session.run import Run
from explorer.session.view_options import Shading
from explorer.text_width import text_width
from explorer.views.candidates import shares
from explorer.views.controls import tabs
from explorer.views.intervals import shows_marginals
from explorer.views.model.answers import Answers, answer_keys
from explorer.views.model.edges import Edges
from explorer.views.model.overview import Overview, slack_colour
from explorer.views.model.window import ModelWindow, model_window, whole_size
from explorer.views.reuse import Reuse
from explorer.views.view import View, changes_structure


def model_keys(run: Run) -> list[Key]:
    """What the kinds of the model's own edges look like."""
    layout = run.graph_layout
    keys = [
        Key(tie, f"line {tie}")
        for tie in CouplingKind
        if tie in layout.ties and tie is not CouplingKind.UNSIGNED
    ]
    return keys + [Key("co-parents", "line other")] * bool(layout.co_parents)


def model_card(frame: Frame) -> CardText:
    keys = [*model_keys(frame.run), Key("fill-in", "line current")]
    legend = [
        *(Key(name, name) for name in ("current", "candidate")),
        Key("chosen", "choice"),
        *(Key(name, name) for name in ("split", "eliminated")),
        *[Key("observed", "observed")] * bool(frame.run.model.evidence),
        *[Key("removed", "removed")] * bool(frame.run.removed),
        *[Key("clamped", "clamped")] * bool(frame.run.settings.clamp),
        *answer_keys(frame),
    ]
    if shows_marginals(frame):
        legend = answer_keys(frame)
    if _shows_slack(frame):
        legend = [Key("each bucket's estimated share of the gap", "slack"), Key("split", "split")]
    width = "width: strength" * (0 < len(frame.run.graph_layout.ties) < 3)
    return CardText("Model", [*keys, width], tabs(frame, "shading"), legend=legend)


def model_scene(
    frame: Frame, size: Size, palette: Palette, window: ModelWindow | None = None
) -> Scene:
    return _ModelDrawing(frame, size, palette, window or model_window(frame, size)).scene


def _shows_slack(frame: Frame) -> bool:
    return frame.view_options is not None and frame.view_options.shading is Shading.SLACK


def _slack_shares(frame: Frame) -> dict[int, float]:
    """Each split bucket's share of the slack of both bounds. Empty if there is no slack."""
    totals: dict[int, float] = {}
    for slacks in frame.reading.slack.values() if frame.reading and _shows_slack(frame) else ():
        for v, slack in slacks.items():
            totals[v] = totals.get(v, 0.0) + slack
    whole = sum(totals.values())
    return {v: slack / whole for v, slack in totals.items()} if whole > 0 else {}


def _slack_tip(frame: Frame, bucket: int, share: float) -> str:
    assert frame.reading is not None
    parts = (f"{side} {amount(s.get(bucket, 0.0))}" for side, s in frame.reading.slack.items())
    return f"about {share:.1%} of the slack ({', '.join(parts)} nats)"


class _ModelDrawing:
    def __init__(self, frame: Frame, size: Size, palette: Palette, window: ModelWindow) -> None:
        self.frame, self.size, self.palette, self.scene = frame, size, palette, Scene()
        self.window, self.scene.shown = window, window.shown
        self.settled, scored = frame.settled, frame.offer
        advice = scored.candidates if frame.advised else ()
        self.current = advice[0].move.bucket if advice else frame.current
        self.slack, self.clamp = _slack_shares(frame), dict(frame.run.settings.clamp)
        self.most_slack = max(self.slack.values(), default=1.0)
        self.answers = Answers(frame, palette)
        if _shows_slack(frame) or self.answers.marginals:
            self.settled, scored = 0, Offer(frame.index)
        # Each variable's best candidate, which comes first, and its share of the top score.
        self.candidates = {
            v: (candidate, share)
            for candidate, share in reversed([*zip(scored.candidates, shares(scored), strict=True)])
            for v in frame.involved(candidate)
        }
        self.chosen = frame.involved(scored.chosen) if scored.chosen else set()
        self.gone = set(frame.graph.order[: self.settled])
        Edges(self.scene, frame, window, palette, self.gone).draw()
        self._nodes()
        for (left, top), (right, bottom) in window.cut_nodes():
            x, y, edge = (left + right) / 2, (top + bottom) / 2, palette.faint
            self.scene.pills.append(Box(x, y, right - left, bottom - top, palette.paper, edge))
        dots = dict.fromkeys(self.candidates, palette.chosen)
        dots |= dict.fromkeys(frame.selected_variables, palette.selected)
        dots |= {} if self.current is None else {self.current: palette.current}
        overview = Overview(self.scene, frame, palette, self.gone, self.slack, dots)
        if self.answers.shades and (window.coarse or window.caption):
            overview.shade(self.answers)
        if window.coarse:
            overview.instead(window)
        if window.caption:
            overview.above(window, size)
        if not (frame.run.graph_layout.all_routed or window.members):
            self._note("Only edges at the current or selected variable are drawn.")

    def _nodes(self) -> None:
        """Most nodes play no part in the step, and look as they did at an earlier one."""
        frame, graph = self.frame, self.frame.graph
        reuse = Reuse(self.scene, frame.run, ("nodes", self.window.geometry, self.palette))
        marked = {self.current, *self.candidates, *self.chosen, *frame.selected_variables}
        plain = not (_shows_slack(frame) or self.answers.marginals or frame.assignment)
        plain &= not frame.run.maximised
        draw, position, gone = self._node, graph.position, self.gone
        for v in self.window.places:
            if plain and v not in marked and v in position:
                reuse.add((v, graph.pieces(v), v in gone), draw, v)
            else:
                draw(v)

    def _note(self, text: str) -> None:
        palette, font = self.palette, 10.5 * self.size.zoom
        x, y, paper = self.size.width / 2, self.size.height - 0.7 * font, self.palette.paper
        self.scene.labels = [label for label in self.scene.labels if label.y < y - font]
        self.scene.badges.append(Box(x, y, self.size.width, 1.4 * font, paper, paper, 0))
        self.scene.labels.append(Label(x, y, text, palette.muted, pixels(font)))

    def _node(self, v: int) -> None:
        frame, palette = self.frame, self.palette
        model = frame.run.model
        fill, stroke, ink, width, shape = palette.paper, palette.muted, palette.ink, 1.2, "circle"
        tip = [f"{frame.names[v]}, {counted(model.domains[v], 'state')}"]
        pieces = 0
        if v in frame.graph.position:
            pieces = frame.graph.pieces(v)
            tip.append(f"bucket {frame.graph.position[v] + 1:,}: {counted(pieces, 'mini-bucket')}")
        elif v in frame.run.removed and model.domains[v] > 1:
            stroke, ink, shape = palette.tint(palette.muted, 0.6), palette.muted, "hex"
            how = "maximised" if v in frame.run.maximised else "summed"
            tip.append(f"removed by simplifying: {how} out, or left one state by zeros")
        elif v in self.clamp:
            stroke, width, shape = palette.lower, 2, "square"
            state = model.state_name(v, self.clamp[v])
            tip.append(f"clamped to state {state}: its other states are dropped")
        elif model.domains[v] == 1 and not frame.run.graph_layout.couplings[v]:
            stroke, ink = palette.paper, palette.tint(palette.muted, 0.6)
            tip.append("deleted, or a constant")
        else:
            fill, shape = palette.faint, "square"
            tip.append(f"observed in state {model.state_name(v, model.evidence.get(v, 0))}")
        if answer := None if _shows_slack(frame) else self.answers.of(v):
            tip += answer.tip
        if _shows_slack(frame):
            if v in self.slack:
                fill = slack_colour(palette, self.slack[v] / self.most_slack)
                tip.append(_slack_tip(frame, v, self.slack[v]))
            if v == self.current:
                stroke, width = palette.current, 3
        elif self.answers.shades:
            if (shade := self.answers.shade(v)) is not None:
                fill = self.answers.colour(shade)
        elif v == self.current:
            fill, stroke, ink, width = palette.current, palette.current, palette.paper, 3
        elif v in self.candidates:
            candidate, share = self.candidates[v]
            fill, stroke = palette.tint(palette.chosen, 0.08 + 0.45 * share), palette.chosen
            scored = candidate.obstacle is not Obstacle.NOT_OFFERED
            tip.append("candidate" + f": {score_text(frame, candidate)}" * scored)
            if candidate.obstacle is not None:
                tip.append(obstacle_text(frame, candidate))
        elif v in self.gone:
            fill, ink = palette.tint(palette.faint, 0.7), palette.muted
            stroke = palette.muted if pieces > 1 else fill
            tip.append("eliminated")
        if answer and not answer.marginal and v != self.current and v not in self.candidates:
            stroke, width = palette.lower, 2.2
        if v in frame.selected_variables:
            self._shape(v, shape, palette.selected, palette.selected, grown=4.5)
        if v in self.chosen:
            self._shape(v, shape, palette.paper, palette.chosen, 2.2, grown=3)
        self._shape(v, shape, fill, stroke, width, "3 2" if pieces > 1 else "solid")
        if self.window.has_names:
            share = self.slack.get(v, 0)
            note = answer.note if answer and self.answers.has_room(v, self.window.font) else ""
            self._name(v, ink, f"{share:.0%}" if share >= 0.005 else note)
        (x, y), (across, down) = self.window.places[v], self.window.half(v)
        if answer and answer.marginal:
            self.answers.gauge(self.scene, answer.marginal, (x, y), (across, down))
        self.scene.spots.append(Spot(x, y, 2 * across, 2 * down, "\n".join(tip), variable=v))

    def _shape(
        self,
        v: int,
        shape: str,
        fill: str,
        stroke: str,
        width: float = 1.0,
        dash: str = "solid",
        grown: float = 0.0,
    ) -> None:
        """The variable's node, or if it is `grown` a ring around it."""
        window, scene = self.window, self.scene
        (x, y), width = window.places[v], width * min(max(window.scale, 0.5), 1)
        across, down = (2 * (half + grown * window.scale) for half in window.half(v))
        if self.frame.run.graph_layout.nodes.circles:
            size = across * (0.92 if shape == "square" else 1)
            scene.marks.append(Mark(x, y, size, fill, stroke, width, dash, shape))
        else:
            layer = scene.boxes if shape == "square" else scene.pills
            layer.append(Box(x, y, across, down, fill, stroke, width, dash))

    def _name(self, v: int, ink: str, note: str) -> None:
        """A `note` stands under the name in a circle, and at the corner of a wider node."""
        nodes, labels, palette = self.frame.run.graph_layout.nodes, self.scene.labels, self.palette
        (x, y), font = self.window.places[v], self.window.font
        style = "bold" if v == self.current or v in self.chosen else "normal"
        if note and nodes.circles:
            font *= 0.82
            labels.append(Label(x, y + 0.55 * font, note, ink, pixels(font), "bold"))
            y -= font / 2
        elif note:
            (across, down), small = self.window.half(v), max(0.8 * font, 8)
            width = small * (text_width(note, bold=True) + 0.5)
            at = (x + across - width / 2, y - down - 0.25 * small)
            self.scene.badges.append(Box(*at, width, 1.1 * small, palette.ink, palette.ink, 0))
            labels.append(Label(*at, note, palette.paper, pixels(small), "bold"))
        labels.append(Label(x, y, nodes.labels[v], ink, pixels(font), style))


def _changes_at(run: Run, index: int) -> bool:
    """Even the first round after a move shows the model as the move does."""
    before, step = run.trace[max(index - 1, 0)], run.trace[index]
    follows_move = (before.kind, step.kind, step.phase) == (Kind.MOVE, Kind.ROUND, Phase.MOVES)
    return (changes_structure(run, index) and not follows_move) or step.decoded is not None


MODEL = View(
    model_card,
    model_scene,
    area="left",
    present_row=0,
    figure_size=Size(520, 480),
    whole_size=whole_size,
    changes_at=_changes_at,
)
