"""Faster versions of the few functions in which Bokeh and Panel spend most of a page's opening.

Bokeh works out and validates a property's default each time that it is read, and it reads every
property of every model whenever it makes, walks or sends a page. These versions work a default out
once for each class, and look only at what a model has stored. They encode plain values directly,
and only once what all pages share.

Without them, 30 visitors who come at once wait four times as long. They use private names, so
`pyproject.toml` holds both libraries to one minor version, and a test compares a page with and
without them.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, lru_cache
from typing import Any

import bokeh.model.util
import panel.io.server
from bokeh.core.has_props import HasProps, MetaHasProps, is_DataModel
from bokeh.core.property.dataspec import DataSpec
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.core.property.singletons import Intrinsic, Undefined
from bokeh.core.property.wrappers import PropertyValueContainer
from bokeh.core.serialization import Ref, Serializer
from bokeh.model import DataModel, Model
from bokeh.model.util import visit_value_and_its_immediate_references
from panel.io import state

_IMMUTABLE = frozenset({type(None), bool, int, float, str})
# JSON holds numbers up to this size as they are.
_NUMBERS, _EXACT = (float, int), 2**53 - 1
# A bundle depends on the address by which a visitor came, and visitors choose that.
_MOST_BUNDLES = 16

_bokeh_default = PropertyDescriptor._get_default
_bokeh_values = HasProps.properties_with_values
_bokeh_visit = bokeh.model.util.visit_immediate_value_references
_bokeh_spec = DataSpec.to_serializable
_bokeh_class = Serializer._encoders[MetaHasProps]
_panel_bundle = panel.io.server.bundle_resources

# By class and property: an immutable default, and whether Bokeh stores it in each model.
_constants: dict[tuple[type, str], tuple[object, bool]] = {}
_definitions: dict[type, Any] = {}
_bundles: dict[object, Any] = {}


def use_shortcuts() -> None:
    """Put them in place, for the whole process."""
    for owner, name, _, shortcut in REPLACED:
        setattr(owner, name, shortcut)


def _initialise(self: HasProps, **properties: Any) -> None:
    super(HasProps, self).__init__()
    self._property_values, self._unstable_default_values = {}, {}
    self._unstable_themed_values = {}
    for name, value in properties.items():
        if value is not Undefined and value is not Intrinsic:
            setattr(self, name, value)
    for descriptor in _made_at_once(type(self)):
        if descriptor.name not in properties:
            descriptor._get(self)
    self._initialized = True


@cache
def _made_at_once(cls: Any) -> list[PropertyDescriptor[Any]]:
    """The properties whose default each model stores. An empty container can wait until it is
    read, since it is not sent and holds no model.
    """
    every = map(cls.lookup, cls.properties(_with_props=True))
    stored = (d for d in every if isinstance(d, PropertyDescriptor) and d.has_unstable_default(cls))
    return [d for d in stored if not _is_empty(d.class_default(cls))]


def _is_empty(value: object) -> bool:
    return isinstance(value, PropertyValueContainer) and not value


def _default(self: PropertyDescriptor[Any], model: HasProps) -> Any:
    name, stored, cls = self.name, model._unstable_default_values, type(model)
    if name in _themed(model):
        return _bokeh_default(self, model)
    if name in stored:
        return stored[name]
    if (known := _constants.get((cls, name))) is not None:
        value, is_stored = known
        return stored.setdefault(name, value) if is_stored else value
    value = _bokeh_default(self, model)
    if type(value) in _IMMUTABLE and not callable(
        cls._overridden_defaults().get(name, self.property._default)
    ):
        _constants[cls, name] = value, name in stored
    return value


def _themed(model: HasProps) -> dict[str, Any] | tuple[()]:
    return vars(model).get("__themed_values__", ())


def _visit(value: Any, visitor: Callable[[Model], None]) -> None:
    if not isinstance(value, HasProps) or _themed(value):
        _bokeh_visit(value, visitor)
        return
    with_models = value.properties_with_refs()
    for stored in (value._property_values, value._unstable_default_values):
        for name, child in stored.items():
            if name in with_models and type(child) not in _IMMUTABLE:
                visit_value_and_its_immediate_references(child, visitor)


def _values(
    self: HasProps, *, include_defaults: bool = True, include_undefined: bool = False
) -> dict[str, Any]:
    if include_defaults or include_undefined or _themed(self):
        return _bokeh_values(
            self, include_defaults=include_defaults, include_undefined=include_undefined
        )
    defaults = self._unstable_default_values.items()
    sent = {name for name, value in defaults if not isinstance(value, PropertyValueContainer)}
    sent.update(self._property_values)
    descriptors = (self.lookup(name) for name in self.properties(_with_props=True) if name in sent)
    return {each.name: each.get_value(self) for each in descriptors if each.serialized}


def _spec(self: DataSpec, model: HasProps, name: str, value: Any) -> Any:
    if type(value) not in _IMMUTABLE:
        return _bokeh_spec(self, model, name, value)
    # The caller may give it units.
    return copy(_plain_spec(type(model), name, value))


@lru_cache(maxsize=4096, typed=True)
def _plain_spec(cls: Any, name: str, value: object) -> Any:
    """Whether the value is a constant or a column's name depends on no model."""
    return _bokeh_spec(cls.lookup(name).property, None, name, value)  # type: ignore[arg-type]


def _encode_list(self: Serializer, items: list[Any]) -> list[Any]:
    return [
        item
        if (kind := type(item)) is str or (kind in _NUMBERS and -_EXACT < item < _EXACT)
        else self.encode(item)
        for item in items
    ]


def _encode_class(cls: Any, serializer: Serializer) -> Any:
    """Each page is sent the definitions of all components, of which Material UI has over 100."""
    if not (is_DataModel(cls) and cls.__bases__ == (DataModel,)):
        return _bokeh_class(cls, serializer)
    if cls in _definitions:
        serializer.add_ref(cls, Ref(id=cls.__qualified_model__))
    else:
        _definitions[cls] = _bokeh_class(cls, serializer)
    return _definitions[cls]


def _bundle(roots: Any, resources: Any) -> Any:
    """The scripts and stylesheets of a page, for which Panel asks the disk about every component.

    Every visitor's first page has the same kinds of components, but an import may bring new ones.
    """
    key = (resources.mode, resources.root_url, state.rel_path, len(Model.model_class_reverse_map))
    if key not in _bundles:
        if len(_bundles) == _MOST_BUNDLES:
            _bundles.clear()
        _bundles[key] = _panel_bundle(roots, resources)
    return _bundles[key]


# Each attribute's owner and name, its own value, and its shortcut.
REPLACED = [
    (owner, name, getattr(owner, name), shortcut)
    for owner, name, shortcut in (
        (HasProps, "__init__", _initialise),
        (HasProps, "properties_with_values", _values),
        (PropertyDescriptor, "_get_default", _default),
        (DataSpec, "to_serializable", _spec),
        (Serializer, "_encode_list", _encode_list),
        (Serializer, "_encoders", Serializer._encoders | {MetaHasProps: _encode_class}),
        (bokeh.model.util, "visit_immediate_value_references", _visit),
        (panel.io.server, "bundle_resources", _bundle),
    )
]
