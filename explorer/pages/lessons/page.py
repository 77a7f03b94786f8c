"""The Lessons page: a text that drives the real views."""

from collections.abc import Callable
from pathlib import Path

import panel as pn

from explorer.pages.cards import card, page_column, share
from explorer.pages.dashboard import Dashboard, plain_playback
from explorer.pages.lessons.exercises import exercise_of
from explorer.pages.lessons.file import load_lessons
from explorer.pages.lessons.panel import (
    asking_html,
    contents_html,
    page_html,
    verdict_html,
    waiting_html,
)
from explorer.pages.lessons.state import Course
from explorer.pages.posting import post_to
from explorer.pages.shell import Shell
from explorer.render.html import Html
from explorer.session.frame import UserSelection
from explorer.session.link import Query, format_query, parse_query
from explorer.session.session import Session
from explorer.widgets.markup import Markup
from explorer.widgets.styles import stylesheets

_NAME = "Lessons"
_PART, _SLOT = "lesson", "replies"


class Lessons:
    """The files are read for each visitor, so a reload shows a teacher's edit, on the same page."""

    header = settings = ()

    def __init__(self, shell: Shell, folder: Path | None) -> None:
        self._shell, browser = shell, shell.browser
        self._session = session = Session(post_to(shell.document))
        self._course = course = Course(session, load_lessons(folder))
        self._kept = browser.kept.get(_SLOT, "")
        course.replies = parse_query(self._kept)
        self._written: object = None
        self._panel = Markup(
            self._act, sizing_mode="stretch_both", stylesheets=stylesheets("lesson")
        )
        self._playback = plain_playback(session)
        # The playback leaves the page during a question, and its keys with it.
        self._controls = pn.Column(sizing_mode="stretch_width")
        self._dashboard = Dashboard("lesson", shell, self._select, self._seek)
        self._views = pn.Column(self._controls, self._dashboard.layout, sizing_mode="stretch_both")
        self._text = card(self._panel)
        both = pn.Row(self._text, share(2, self._views), sizing_mode="stretch_both")
        both.css_classes = ["text-and-views"]
        for part in (
            both,
            self._text,
            *self._text,
            self._panel,
            self._views,
            self._dashboard.layout,
        ):
            part.stylesheets = [*part.stylesheets, *stylesheets("stacked")]
        self.main = page_column(share(1, both))
        course.visit(browser.arrived or {})
        browser.on_return = self._returned
        session.watch(self.show)

    def enter(self) -> None:
        self._course.resume()

    def leave(self) -> None:
        self._course.pause()
        if self._shell.opened != _NAME:
            self._shell.browser.write(_PART, {}, new_entry=True)

    def show(self) -> None:
        course, frame, browser = self._course, self._session.cursor.frame, self._shell.browser
        ready = course.position is not None and frame is not None
        page = (course.listing, course.rank, ready, course.page, course.variant)
        with pn.io.hold(self._shell.document):
            share(1.1 if self._shell.presenting else 0.9, self._text)
            # Stepping changes no text, and must not wipe a reply that is being typed.
            if course.listing or not ready or (page, course.picks) != self._written:
                self._written = (page, list(course.picks))
                self._panel.html = self._text_html()
            self._dashboard.layout.visible = ready
            stepping = ready and course.exercise is None
            if stepping != bool(self._controls.objects):
                self._controls.objects = [self._playback] if stepping else []
            if ready and frame is not None:
                self._playback.refresh()
                self._dashboard.arrange(course.views)
                self._dashboard.show(frame)
            if self._shell.opened == _NAME:
                browser.write(_PART, course.query)
        if (replies := format_query(course.replies)) != self._kept:
            self._kept = replies
            browser.keep(_SLOT, replies)

    def _text_html(self) -> Html:
        course, position = self._course, self._course.position
        if course.listing:
            return contents_html(course.lessons, course.mistakes, course.done, course.note)
        if position is None:
            mistakes = course.mistakes.get(course.rank, "")
            return waiting_html(course.lesson, course.rank, len(course.lessons), mistakes)
        before = after = Html()
        if course.exercise is not None:
            after = asking_html(course.exercise, course.picks)
        elif asked := exercise_of(position.lesson.slides[max(course.page - 1, 0)], position.runs):
            reply = course.replies.get(course.reply_key(course.page - 1), "")
            before = verdict_html(asked, asked.mark(reply))
        return page_html(position, before, after, turned=not course.picks)

    def _seek(self, index: int) -> None:
        if self._course.exercise is None:
            self._session.cursor.seek(index)

    def _select(self, selection: UserSelection) -> None:
        self._act_on(lambda: self._course.select(selection))

    def _returned(self, query: Query) -> None:
        if self._shell.opened == _NAME:
            with pn.io.hold(self._shell.document):
                self._playback.stop()
                self._course.visit(query)

    def _act(self, action: str, value: str) -> None:
        course = self._course
        actions = {
            "contents": course.show_list,
            "lesson": lambda: course.begin(int(value)),
            "page": lambda: course.turn(int(value)),
            "switch": lambda: course.switch(*map(int, value.split())),
            "reply": lambda: course.reply(value),
            "pick": lambda: course.select(UserSelection(int(value))),
            "undo": course.undo,
            "check": lambda: course.reply(" ".join(map(str, course.picks))),
        }
        self._act_on(actions[action])

    def _act_on(self, change: Callable[[], None]) -> None:
        """A change of page stops playing, and is one that the browser's Back undoes."""
        course = self._course

        def place() -> tuple[object, ...]:
            return course.listing, course.rank, course.page, course.variant

        before = place()
        with pn.io.hold(self._shell.document), self._session.changing():
            change()
            if place() != before:
                self._playback.stop()
                self._shell.browser.write(_PART, course.query, new_entry=True)
