"""Write the lessons, and any saved runs, as a static web site that needs no server."""

import argparse
import re
from pathlib import Path

from engine.errors import InputError
from engine.formats.disk import write_atomic
from engine.runfile.files import load_runs
from engine.sizes import format_size
from engine.strategies.plugins import load_plugin
from explorer.cli import options
from explorer.cli.export import ANY_MEMORY
from explorer.cli.output import ProgressLine, print_lines

_OUR_NAME = re.compile(r"index\.html|(lesson|run)-.*\.html")
_OUR_TITLE = " · Bucketscope</title>".encode()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="*", type=Path, metavar="RUN", help="files from solve --save or the app"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FOLDER",
        help="where to write; open its index.html",
    )
    parser.add_argument(
        "--lessons", type=Path, metavar="FOLDER", help="a folder of your own lesson files"
    )
    parser.add_argument("--no-bundled", action="store_true", help="leave the bundled lessons out")
    parser.add_argument(
        "--title", default="Lessons", metavar="TEXT", help="the heading of the list of lessons"
    )
    options.add_plugins(parser)


def run(arguments: argparse.Namespace) -> None:
    # These bring Panel, which the other commands start without.
    from explorer.pages.lessons.file import load_lessons
    from explorer.website.pages import INDEX, site_files

    folder: Path = arguments.output
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. The site needs a folder.")
    _check_ours(folder / INDEX)
    if arguments.lessons is not None and not arguments.lessons.is_dir():
        raise InputError(f"There is no folder {arguments.lessons}.")
    for plugin in arguments.plugin:
        load_plugin(plugin)
    lessons = load_lessons(arguments.lessons)
    own = [lesson for lesson in lessons if not getattr(lesson, "bundled", False)]
    if arguments.lessons is not None and not own:
        raise InputError(f"{arguments.lessons} holds no lesson. Their names end in .toml.")
    lessons = own if arguments.no_bundled else lessons
    runs = [(path.name, load_runs(path, ANY_MEMORY)) for path in arguments.runs]
    if not lessons and not runs:
        raise InputError("The site would be empty. Give --lessons FOLDER, or a run file.")
    pages: dict[str, bytes] = {}
    with ProgressLine() as progress:
        progress.show("Computing the lessons' runs")
        for name, text in site_files(lessons, runs, arguments.title):
            progress.show(f"Drew {name}")
            pages[name] = text.encode()
    left = _write(folder, pages)
    size = format_size(sum(map(len, pages.values())))
    print_lines(
        f"Wrote {len(pages)} pages, {size} in all. Open {folder / INDEX}.",
        *[f"No longer listed, and left in place: {', '.join(left)}."] * bool(left),
    )


def _write(folder: Path, pages: dict[str, bytes]) -> list[str]:
    """Write `pages`, and give the names of an earlier site's that are not among them."""
    for name in pages:
        _check_ours(folder / name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = sorted(path.name for path in folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    for name, data in pages.items():
        write_atomic(folder / name, data)
    return [name for name in names if _OUR_NAME.fullmatch(name) and name not in pages]


def _check_ours(path: Path) -> None:
    """A course's own web folder may well have an index.html."""
    try:
        ours = not path.exists() or _OUR_TITLE in path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if not ours:
        raise InputError(
            f"{path} is not from Bucketscope, and would be lost. Choose another folder."
        )
