"""The HTML document that the app is loaded into."""

from bokeh.document import Document

_TEMPLATE = """
{% block loader_css %}
#loader { position: fixed; inset: 0; align-items: center; justify-content: center; }
#loader .spinner::after { content: "Loading…"; color: gray; font: 16px sans-serif; }
#loader-error { display: none; color: #d32f2f; font: 16px sans-serif; }
{% endblock %}

{% block postamble %}
{# Registered as a length, it reaches Bokeh's axes in pixels. #}
<style>@property --axis-text { syntax: "<length>"; inherits: true; initial-value: 12px; }</style>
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


def set_head(document: Document) -> None:
    document.template = _TEMPLATE  # type: ignore[assignment]
    # Material's widgets then share one theme, and leave the document's styles alone.
    document.template_variables["is_page"] = True
