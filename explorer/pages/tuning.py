"""Making Bokeh cheaper for each visitor. One thread builds all their pages, so it adds up."""

from typing import Any

from bokeh.core.has_props import HasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.settings import settings

_PLAIN = (type(None), bool, int, float, str)
_UNKNOWN = object()
_defaults: dict[tuple[type, str], Any] = {}
_work_out_default = PropertyDescriptor._get_default


def tune_bokeh() -> None:
    """For a process that serves only our app, since it holds for all of its documents."""
    # Checks and spelling hints for those who write an app, and a look-up at every new id.
    settings.perform_document_validation.set_value(False)
    settings.perform_error_diagnostics.set_value(False)
    settings.simple_ids.set_value(True)
    PropertyDescriptor._get_default = remembered_default  # type: ignore[method-assign, assignment]


def remembered_default(descriptor: PropertyDescriptor, model: HasProps) -> Any:
    """Bokeh works out and validates a default at every read, which is 40% of building a page.

    Only immutable values that are the same for every model of a class are remembered.
    """
    if descriptor.name in (vars(model).get("__themed_values__") or ()):
        return _work_out_default(descriptor, model)
    key = type(model), descriptor.name
    if (default := _defaults.get(key, _UNKNOWN)) is _UNKNOWN:
        default = _work_out_default(descriptor, model)
        if type(default) in _PLAIN and not _is_made_anew(descriptor, model):
            _defaults[key] = default
    return default


def _is_made_anew(descriptor: PropertyDescriptor, model: HasProps) -> bool:
    overridden = model._overridden_defaults()
    return callable(overridden.get(descriptor.name, descriptor.property._default))
