"""Write the parts of the reference that come from the code: python docs/generate.py

Each part lies between `<!-- generated: NAME -->` and `<!-- end -->`, and is made by the function
NAME below. tests/test_docs.py fails while a page is out of date.
"""

import argparse
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import engine
from engine.registry import Registry
from engine.run.settings import SETTINGS
from explorer.cli.main import COMMANDS
from explorer.settings_text import choice_texts, default_text
from explorer.widgets.glossary import TERMS

# The public names that are not in `engine.__all__`.
OTHER_NAMES = {
    "engine.model.edits": ("Edit", "Verb", "edit_model"),
    "engine.insight.inspector": ("Inspector", "Question", "Reading"),
    "explorer.notebook": ("explore", "explore_cell", "show"),
    "explorer.export.subjects": ("drawable",),
    "explorer.session.frame": ("Frame",),
    "explorer.export.page": ("replay_html",),
    "explorer.export.figures": ("figure_svg", "figure_png", "runs_svg", "as_pdf", "as_png"),
    "explorer.export.anytime": ("anytime_plot",),
    "explorer.export.table": ("trace_csv",),
    "explorer.export.samples": ("samples_csv",),
    "explorer.export.snippet": ("python_snippet",),
    "explorer.pages.shell": ("Page",),
}
# Classes that users only make and pass on, so that their members are not listed.
OPAQUE = ("engine.Settings", "explorer.session.frame.Frame")
# Each name goes under the first topic whose pattern matches the start of its module.
TOPICS = {
    "Models": r"engine\.model",
    "Model files": r"engine\.formats",
    "Solving": r"engine\.(solving|bounds|run\.settings|structure\.orders)",
    "Steps of a run": r"engine\.(run\.|insight|structure\.network)",
    "Strategies": r"engine\.(strategies|structure)",
    "Run files": r"engine\.runfile",
    "Studies": r"engine\.studies",
    "Exports and pages": r"explorer",
    "Registries": r"engine\.registry",
    "Errors and the rest": r"",
}


def settings() -> Iterator[str]:
    yield from _head("Setting", "In the app", "Meaning", "Default")
    for name, each in SETTINGS.items():
        shown = f"[`{name}`](#{name})" if choice_texts(name) else f"`{name}`"
        default = default_text(name)
        meaning = each.help
        if each.unset and default != each.unset:
            meaning += f" With none, {each.unset}."
        label = each.label if each.metavar else "–"
        yield _row(shown + " †" * each.chosen_by_auto, label, meaning, default)
    for name in filter(choice_texts, SETTINGS):
        yield f"\n### `{name}`\n"
        if any((texts := choice_texts(name)).values()):
            yield from _head("Name", "Meaning")
            yield from (_row(f"`{choice}`", text) for choice, text in texts.items())
        else:
            yield ", ".join(f"`{choice}`" for choice in texts) + "."


def commands() -> Iterator[str]:
    for name, module in COMMANDS.items():
        module.add_arguments(parser := argparse.ArgumentParser(add_help=False))
        yield f"\n## `bucketscope {name}`\n\n{module.__doc__}\n"
        yield from _head("Argument", "Meaning")
        # argparse has no public list of a parser's arguments.
        for action in parser._actions:
            value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
            written = f"{', '.join(action.option_strings)} {value}".strip()
            yield _row(f"`{written}`", action.help % vars(action))


def glossary() -> Iterator[str]:
    yield from _head("Term", "Meaning")
    yield from (_row(term, TERMS[term]) for term in sorted(TERMS, key=str.lower))


def api() -> Iterator[str]:
    topics: dict[str, list[tuple[str, str, Any]]] = {topic: [] for topic in TOPICS}
    for module, names in {"engine": engine.__all__, **OTHER_NAMES}.items():
        for name in names:
            thing = pkgutil.resolve_name(f"{module}:{name}")
            topic = next(t for t, start in TOPICS.items() if re.match(start, thing.__module__))
            topics[topic].append((module, name, thing))
    yield from _head("Topic", "Names")
    headings: list[str] = []
    for topic, members in topics.items():
        headings.append(topic.lower())
        links = []
        for _, name, _ in members:
            # `Exact` and `exact` have one anchor, so the second gets a number.
            repeats = headings.count(name.lower())
            links.append(f"[`{name}`](#{name.lower()}{f'-{repeats}' * bool(repeats)})")
            headings.append(name.lower())
        yield _row(topic, ", ".join(links))
    for topic, members in topics.items():
        yield f"\n## {topic}"
        for module, name, thing in members:
            yield f"\n### `{name}`\n"
            yield from _entry(f"{module}.{name}", thing)


def _entry(path: str, thing: Any) -> Iterator[str]:
    if isinstance(thing, Registry):
        names = ", ".join(f"`{name}`" for name in thing)
        yield f"`{path}` is a dictionary of each {thing.noun} by its name: {names}."
        return
    yield f"`{path}{_signature(thing)}`\n"
    text, *parts = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(thing))
    yield text
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    for title, body in sections.items():
        if title == "References":
            yield f"\nSee {' '.join(body.split())}"
        elif title != "Examples":
            yield ""
            for term, meaning in re.findall(r"(?m)^(\S.*)((?:\n +.*)*)", body):
                lead = "" if title == "Parameters" else f"{title} "
                yield _item(f"{lead}`{term}`", meaning)
    if inspect.isclass(thing) and path not in OPAQUE and (members := list(_members(thing))):
        yield from ("", "It has:", "", *members)


def _members(owner: type) -> Iterator[str]:
    if issubclass(owner, Enum):
        yield _item(", ".join(f"`{member.name}`" for member in owner), "")
    for name, member in vars(owner).items():
        if not name.startswith("_") and (text := _documented(member)):
            call = "" if isinstance(member, property | cached_property) else getattr(owner, name)
            yield _item(f"`{name}{call and _signature(call)}`", text.split("\n\n")[0])


def _documented(member: Any) -> str | None:
    """The member's own docstring, and not one that it inherits."""
    is_code = isinstance(member, property | cached_property | classmethod)
    return member.__doc__ if is_code or inspect.isfunction(member) else None


def _signature(thing: Any) -> str:
    """The parameters and their defaults, without types."""
    if inspect.isclass(thing) and not _has_parameters(thing):
        return ""
    signature = inspect.signature(thing)
    bare = [
        each.replace(annotation=each.empty, default=_shown_default(each))
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    if thing in (engine.solve, engine.record):
        # Their signatures spell out every setting, with the defaults of a single run.
        bare = [each for each in bare if each.name == "strategy" or each.name not in SETTINGS]
        bare.append(inspect.Parameter("given", inspect.Parameter.VAR_KEYWORD))
    return str(inspect.Signature(bare)).replace("'…'", "…")


def _has_parameters(owner: type) -> bool:
    """Enums, protocols, exceptions and base classes are not called with arguments of their own."""
    return "__init__" in vars(owner) and not (
        issubclass(owner, Enum) or Protocol in owner.__bases__
    )


def _shown_default(parameter: inspect.Parameter) -> Any:
    default = parameter.default
    plain = default is parameter.empty or type(default) in (int, float, str, bool, tuple)
    return default if plain or default is None else "…"


def _item(term: str, meaning: str) -> str:
    line = f"- {term}: {' '.join(meaning.split())}" if meaning.strip() else f"- {term}"
    return textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)


def _head(*titles: str) -> tuple[str, str]:
    return _row(*titles), "|" + "---|" * len(titles)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def regenerated(text: str) -> str:
    """A page's text, with its generated parts made anew."""
    makers = {"settings": settings, "commands": commands, "glossary": glossary, "api": api}

    def part(match: re.Match[str]) -> str:
        made = "\n".join(makers[match[1]]()).strip()
        return f"<!-- generated: {match[1]} -->\n\n{made}\n\n<!-- end -->"

    return re.sub(r"<!-- generated: (\w+) -->.*?<!-- end -->", part, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in Path(__file__).with_name("reference").glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
