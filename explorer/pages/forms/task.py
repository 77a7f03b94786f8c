"""The form that says what to ask of the model: the task, and its query, typed or from a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine.errors import InputError
from engine.formats.files import File
from engine.formats.query import parse_query
from engine.model.model import Model
from engine.model.tasks import TASKS
from engine.run.settings import SETTINGS, Settings
from explorer.pages.forms import fields
from explorer.render.formatting import counted
from explorer.session.request import QUERIED, query_text
from explorer.session.session import Session
from explorer.session.sources import Source, Subject
from explorer.widgets.file_box import FileBox

_WORDS = {"PR": "ln Z", "MAR": "marginals", "MMAP": "marginal MAP"}
_QUERIES = {
    "MAR": "Optional: the variables that matter most, by name or number",
    "MMAP": "The variables to maximise over, by name or number",
}
# A query is read on the server's one thread.
_MOST_BYTES = 10**6


class TaskForm:
    """A query file is read against the model that `source` gives, and fills in the query's text."""

    def __init__(self, session: Session, source: Callable[[], Source]) -> None:
        self._session, self._source = session, source
        self._task = fields.menu(SETTINGS["task"].label, {_WORDS.get(t, t): t for t in TASKS})
        self._hint = fields.hint("")
        self._query = fields.line(SETTINGS["query"].label)
        file = FileBox("query", self._take, session.refuse)
        file.param.update(prompt="Or drop a query file here", most_bytes=_MOST_BYTES)
        self._queried = fields.stack(self._query, file)
        self.layout = fields.stack(self._task, self._hint, self._queried)
        self._task.param.watch(self._explain, "value")
        self._explain()

    def fill(self, settings: Settings, model: Model | None) -> None:
        self._task.value, self._query.value = settings.task, query_text(settings.query, model)

    def values(self) -> dict[str, Any]:
        """The two settings. The query is text, which the run reads once it has the model."""
        text = self._query.value.strip() if self._task.value in QUERIED else ""
        return {"task": self._task.value, "query": (text,) * bool(text)}

    def _explain(self, *_: object) -> None:
        task = self._task.value
        self._hint.object = TASKS[task]
        self._query.helper_text, self._queried.visible = _QUERIES.get(task, ""), task in QUERIED

    def _take(self, file: File) -> None:
        with self._session.acting():
            self._session.runs.read(self._source(), "Reading the query", partial(self._read, file))

    def _read(self, file: File, subject: Subject) -> None:
        try:
            query = parse_query(file.text, subject.model, file.name)
            if not query:
                raise InputError(f"{file.name} names no variable.")
        except InputError as error:
            self._session.refuse(str(error))
        else:
            self._query.value = query_text(query, subject.model)
            self._session.tell(
                f"The query is now the {counted(len(query), 'variable')} of {file.name}."
            )
