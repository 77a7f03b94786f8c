"""What a view is: how it is drawn, and where it appears."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from explorer.render.card import CardText
from explorer.render.palette import Palette
from explorer.render.plot import Plot
from explorer.render.scene import Scene, Size
from explorer.session.frame import Frame
from explorer.session.run import Run


class View(NamedTuple):
    """A card that shows one step of a run. Lessons may name any view in the registry.

    Attributes
    ----------
    text
        Gives the card's heading, table and legend.
    scene, plot
        The card's picture, if it has one. `scene` draws it freely. `plot` makes a function that
        describes it; each card gets its own, which may remember what all steps share.
    area
        Its place in Explore and the exported page. Left, middle and right are the columns, above
        the wide bottom and the corner. Views of one area are stacked. None leaves it out.
    present_row
        Its row while presenting, from 0. None leaves it out.
    width
        Its share of a row while presenting, in a lesson and in Compare.
    page_size
        The size at which the exported page's picture is drawn, which is then scaled to its card.
    figure_size
        The size of the picture in its figure. With no picture, the least width and a
        height of 0. None offers no figure.
    whole_size
        For a picture that may be a window on a large model: the size at which it shows everything.
    changes_at
        Whether the card may differ at a step of a run from the step before. The exported page
        draws it only then.
    applies
        For a view with no `area`, which only some runs have anything for: whether this one does.
        The exported page then has it in a row of its own.
    """

    text: Callable[[Frame], CardText]
    scene: Callable[[Frame, Size, Palette], Scene] | None = None
    plot: Callable[[], Callable[[Frame, Palette], Plot]] | None = None
    area: Literal["left", "middle", "right", "bottom", "corner"] | None = None
    present_row: int | None = None
    width: int = 4
    page_size: Size = Size(372, 350)
    figure_size: Size | None = None
    whole_size: Callable[[Frame], Size] | None = None
    changes_at: Callable[[Run, int], bool] = lambda run, index: True
    applies: Callable[[Run], bool] = lambda run: False

    @property
    def has_picture(self) -> bool:
        return bool(self.scene or self.plot)


def changes_structure(run: Run, index: int) -> bool:
    """False for the later rounds of a loop, which change only the bounds and the weights."""
    return run.trace[index].round <= 1
