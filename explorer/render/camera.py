"""Which part of a picture the user has panned and zoomed to."""

from typing import NamedTuple


class Camera(NamedTuple):
    """At a `zoom` of 1 the whole picture fits. `x` and `y`, from 0 to 1, are its point that lies in
    the middle of the card. A camera holds only for pictures of the model that `subject` names.
    """

    subject: str
    zoom: float = 1.0
    x: float = 0.5
    y: float = 0.5


class Shown(NamedTuple):
    """The camera that a scene used, the whole picture's size in pixels at its zoom, and the highest
    zoom that is of use.
    """

    camera: Camera
    width: float
    height: float
    closest: float

    def panned(self, across: float, down: float) -> Camera:
        """The camera after the picture is dragged by so many pixels."""
        camera = self.camera
        return camera._replace(x=camera.x - across / self.width, y=camera.y - down / self.height)

    def zoomed(self, factor: float, across: float = 0.0, down: float = 0.0) -> Camera:
        """The camera after a zoom that keeps in place a point so far from the card's middle."""
        zoom = min(max(self.camera.zoom * factor, 1.0), max(self.closest, self.camera.zoom))
        share = self.camera.zoom / zoom - 1
        return self.panned(across * share, down * share)._replace(zoom=zoom)


def start_of(length: float, centre: float, card: float, low: float, high: float) -> float:
    """Along one axis, where a picture starts if its point `centre` is in the middle of the `card`.

    It is moved to leave no gap between `low` and `high`, or centred there if it is too short.
    """
    if length <= high - low:
        return (low + high - length) / 2
    return min(max(card / 2 - centre * length, high - length), low)
