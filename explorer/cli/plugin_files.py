"""`serve --plugin`: taking up a file each time that it is saved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.strategies.plugins import PluginFile
from engine.strategies.shipping import defined_by
from explorer.cli.output import print_lines
from explorer.session.compute import WORKERS
from explorer.session.jobs import Post
from explorer.workers.plugins import OFFERED, PluginEdit
from explorer.workers.pool import Ended, Job
from explorer.workers.result_cache import forget_results

CHECK_MILLISECONDS = 200


class PluginFiles:
    """Offers the files' plug-ins. `check` is to be called at intervals on the event loop.

    It compares contents, since editors replace, truncate or rename a file as they save it, and
    mounted folders tell of no changes. `post` queues a call on the event loop.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._taken = {path.absolute(): PluginFile.read(path.absolute()) for path in paths}
        self._seen = dict(self._taken)
        self._trials: dict[Path, Job] = {}
        for file in self._taken.values():
            OFFERED.update([file])

    def check(self, post: Post) -> None:
        for path, before in self._seen.items():
            with suppress(InputError):  # It is away for a moment.
                self._seen[path] = file = PluginFile.read(path)
                # What is the same at two checks is not half written.
                if file == before and file != self._taken[path]:
                    self._taken[path] = file
                    self._try(path, file, post)

    def _try(self, path: Path, file: PluginFile, post: Post) -> None:
        """A worker loads it first, so that a file that hangs or crashes spares the server."""

        def deliver(items: list[Any]) -> None:
            if isinstance(last := items[-1], Ended):
                post(partial(self._take, path, file, last.error))

        if path in self._trials:
            self._trials[path].cancel()
        self._trials[path] = Job(partial(_load, file), deliver, "plug-ins")
        WORKERS.run(self._trials[path])

    def _take(self, path: Path, file: PluginFile, error: str | None) -> None:
        if file != self._taken[path]:
            return
        edit = PluginEdit(error=error)
        if error is None:
            try:
                edit = OFFERED.update([file])
            except InputError as refusal:
                edit = PluginEdit(error=str(refusal))
        if edit.changed:
            forget_results()
        OFFERED.announce(replace(edit, file=path.name))
        print_lines(edit.error or f"{path.name} is reloaded.")


def _load(file: PluginFile) -> Iterator[None]:
    defined_by(file)
    yield from ()
