"""The app that each visitor gets."""

import logging
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import panel as pn
from bokeh.settings import settings
from bokeh.util.warnings import BokehUserWarning
from panel.theme import Design
from tornado.websocket import WebSocketClosedError

from explorer.pages.bokeh_shortcuts import use_shortcuts
from explorer.pages.build.page import Build
from explorer.pages.explore.page import Explore
from explorer.pages.lessons.page import Lessons
from explorer.pages.shell import Page, Shell
from explorer.session.compute import WORKERS, compute_run
from explorer.session.examples import EXAMPLES, Example
from explorer.workers.pool import Job
from explorer.workers.result_cache import key_of, run_once, share

# The parts of Panel's HTML document that the app replaces.
_TEMPLATE = """
{% block loader_css %}
#loader { position: fixed; inset: 0; align-items: center; justify-content: center; }
#loader .spinner::after { content: "Loading…"; color: gray; font: 16px sans-serif; }
#loader-error { display: none; color: #d32f2f; font: 16px sans-serif; }
{% endblock %}

{% block postamble %}
<meta name="viewport" content="width=device-width, initial-scale=1">
{# Registered as a length, it reaches Bokeh's axes in pixels. #}
<style>@property --axis-text { syntax: "<length>"; inherits: true; initial-value: 12px; }</style>
{# Bokeh puts its tooltips in the body, outside the app's layout. #}
<style>
body > .bk-Tooltip {
  --background-color: var(--paper);
  --color: var(--ink);
  --divider-color: var(--muted);
  --icon-color: var(--muted);
  --tooltip-arrow-color: var(--muted);
}
</style>
{% endblock %}

{% block js_resources %}
{# No plot uses WebGL. #}
{% for line in bokeh_js.splitlines() if "bokeh-gl" not in line %}
{{ line }}
{% endfor %}
{# A font that comes after the first picture has it laid out and drawn again. #}
<script>for (const weight of [400, 700]) document.fonts.load(`${weight} 1em Roboto`)</script>
{% endblock %}
"""


def create_app(examples: Sequence[Example] = EXAMPLES, lessons: Path | None = None) -> pn.Column:
    """One visitor's app. `lessons` is a folder of lesson files, listed after the bundled ones."""
    prepare(examples)
    use_shortcuts()
    # These checks and spelling hints serve an app's author, and cost time on every page.
    settings.perform_document_validation.set_value(False)
    settings.perform_error_diagnostics.set_value(False)
    # Otherwise each model looks these up in the environment.
    settings.simple_ids.set_value(True)
    settings.serialize_include_defaults.set_value(False)
    # Panel would write the signatures of all its classes again, for an editor's hints.
    pn.config.apply_signatures = False
    pn.extension()
    # Any other design adds stylesheets to each component, with the colours of one theme.
    pn.config.design = Design
    # After it receives new models, BokehJS spells out any that its next message names. The server
    # rightly keeps its own.
    warnings.filterwarnings("ignore", "reference already known", BokehUserWarning)
    logging.getLogger("asyncio").addFilter(_is_no_closed_tab)
    document = pn.state.curdoc
    assert document is not None
    document.template = _TEMPLATE  # type: ignore[assignment]
    # Material's widgets then share one theme, and leave the document's styles alone.
    document.template_variables["is_page"] = True
    # Bokeh's own attempts to reconnect need the old session, which a restarted server lacks.
    document.config.update(reconnect_session=False, notify_connection_status=False)
    shell = Shell(document)
    explore = Explore(shell, examples)
    shell.add("Explore", lambda: explore)
    shell.add("Build", lambda: Build(shell, explore))
    shell.add("Compare", lambda: _compare(shell, explore, examples))
    shell.add("Lab", lambda: _lab(shell))
    shell.add("Lessons", lambda: Lessons(shell, lessons))
    shell.open("Explore")
    pn.state.on_session_destroyed(lambda context: shell.close())
    return shell.layout


def prepare(examples: Sequence[Example]) -> None:
    """Have the opening run computed, and a worker ready beside it, before anyone waits for them."""
    for example in examples:
        if example.is_shared:
            share(example.request)
    if key := key_of(opening := examples[0].request):
        run_once(WORKERS, Job(partial(compute_run, opening), lambda items: None, key=key))
    WORKERS.warm(2)


def _is_no_closed_tab(record: logging.LogRecord) -> bool:
    """A log filter. It drops the traceback that Panel logs when a tab closes during an update."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _compare(shell: Shell, explore: Explore, examples: Sequence[Example]) -> Page:
    # Imported late, since it brings HoloViews, which would hold up the first picture.
    from explorer.pages.compare.page import Compare

    return Compare(shell, explore.session, examples)


def _lab(shell: Shell) -> Page:
    from explorer.pages.lab.page import Lab

    return Lab(shell)
