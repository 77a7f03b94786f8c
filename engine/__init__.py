"""Bucketscope's engine: bounds on ln Z by incremental weighted mini-bucket elimination."""

from engine.bounds.exact import Exact, exact
from engine.bounds.side import Side
from engine.bounds.tighteners import TIGHTENERS
from engine.errors import InputError, LimitError
from engine.formats.disk import write_atomic
from engine.formats.files import read_model, write_model
from engine.formats.results import format_mar, format_pr
from engine.model.build import from_arrays, from_networkx
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Factor, Model
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Kind, Step
from engine.run.trace import Trace
from engine.solving.result import Result
from engine.solving.solve import record, solve
from engine.strategies.plugins import load_plugin, register
from engine.strategies.registry import STRATEGIES
from engine.strategies.strategy import Adding, Context, Merging, Strategy
from engine.structure.moves import Move
from engine.structure.network import to_networkx
from engine.structure.orders import ORDERS, make_order

__all__ = [
    "ORDERS",
    "STRATEGIES",
    "TIGHTENERS",
    "Adding",
    "Context",
    "Exact",
    "Factor",
    "GridSpec",
    "InputError",
    "Kind",
    "LimitError",
    "Merging",
    "Model",
    "Move",
    "Result",
    "Settings",
    "Side",
    "Step",
    "Strategy",
    "Trace",
    "exact",
    "format_mar",
    "format_pr",
    "from_arrays",
    "from_networkx",
    "generate_grid",
    "load_plugin",
    "make_order",
    "read_model",
    "record",
    "register",
    "run_steps",
    "solve",
    "to_networkx",
    "write_atomic",
    "write_model",
]
