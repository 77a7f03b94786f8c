"""The stylesheets that lie beside the views."""

from pathlib import Path


def stylesheets(*names: str) -> list[str]:
    """As text. Linked, they would come after the first layout, and the plots be drawn twice."""
    return [Path(__file__).with_name(f"{name}.css").read_text(encoding="utf-8") for name in names]
