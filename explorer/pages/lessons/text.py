"""A lesson's text as HTML, with the runs' own numbers in it. All else in it stays text."""

import re
from collections.abc import Callable

from explorer.pages.lessons.lesson import Slide
from explorer.pages.lessons.values import BRACES, Reference, parse_reference
from explorer.render.html import Html, join, tag
from explorer.render.mathml import formula
from explorer.session.run import Run
from explorer.widgets.glossary import term

# As in Pandoc, a dollar sign opens a formula only before a character that is no space, and closes
# it only after one and before no digit. So prices stay text.
_FORMULA = r"\$\$[^$]+\$\$|\$(?=[^ \n$])[^$]*[^\s$\\]\$(?!\d)"
_MARKED = re.compile(rf"(\\\$|`[^`]+`|{_FORMULA}|\*\*[^*]+\*\*|\[[^\[\]]+\]|{BRACES})")

# Gives the text of a value.
Lookup = Callable[[Reference], str]


def values_of(runs: dict[str, Run]) -> Lookup:
    return lambda reference: reference.value(runs).text


def paragraphs(text: str, slide: Slide, lookup: Lookup) -> Html:
    blocks = (block.strip() for block in re.split(r"\n\s*\n", text))
    return join(
        tag("p", tag("code", block[1:-1], class_="alone"))
        if re.fullmatch(r"`[^`]+`", block)
        else tag("p", inline(block, slide, lookup))
        for block in blocks
        if block
    )


def inline(text: str, slide: Slide, lookup: Lookup, terms: bool = True) -> Html:
    """Without `terms`, they are not buttons, so that the text can go on one."""
    parts = _MARKED.split(text)
    for index, part in enumerate(parts):
        words = re.sub(r"\s+", " ", part)
        inside = words[1:-1]
        match words[0] if index % 2 else "":
            case "":
                parts[index] = words
            case "\\":
                parts[index] = "$"
            case "$":
                parts[index] = formula(part.strip("$"), block=part.startswith("$$"))
            case "`":
                parts[index] = tag("code", inside)
            case "*":
                parts[index] = tag("b", inline(part[2:-2], slide, lookup, terms))
            case "[":
                shown, _, name = inside.partition("|")
                linked = term(shown, name or None)
                parts[index] = shown
                if terms:
                    # A line may break after a button, also before a comma.
                    rest = (after := parts[index + 1]).lstrip(".,:;?!)")
                    parts[index] = tag("span", linked, after.removesuffix(rest), class_="unbroken")
                    parts[index + 1] = rest
            case _:
                reference = parse_reference(words, slide)
                side = reference.name.partition("-")[0]
                style = "value" + f" {side}" * (side in ("lower", "upper"))
                parts[index] = tag("span", lookup(reference), class_=style)
    return join(parts)


def mentioned(slide: Slide) -> list[Reference]:
    """The values in the slide's text and choices. A mistake that needs no run is refused."""
    found: list[Reference] = []

    def note(reference: Reference) -> str:
        found.append(reference)
        return ""

    for text in (slide.text, *(slide.question.choices if slide.question else ())):
        paragraphs(text, slide, note)
    return found
