"""Bucketscope's engine: bounds on ln Z by incremental weighted mini-bucket elimination."""

from engine.bounds.exact import Exact, exact
from engine.bounds.side import Side
from engine.bounds.tighteners.registry import TIGHTENERS
from engine.bounds.tighteners.tightener import Tightener
from engine.errors import InputError, LimitError
from engine.formats.competition import format_map, format_mar, format_pr
from engine.formats.disk import write_atomic
from engine.formats.files import ModelFileWarning, read_model, write_model
from engine.formats.libraries import from_pgmpy, from_pyagrum, from_pygms
from engine.formats.query import read_query
from engine.model.build import from_arrays, from_networkx
from engine.model.generators import GridSpec, generate_grid
from engine.model.model import Factor, Model
from engine.model.tasks import TASKS, named_assignment
from engine.run.driver import run_steps
from engine.run.settings import Settings
from engine.run.steps import Kind, Step
from engine.run.trace import Trace
from engine.runfile.contents import Runs
from engine.runfile.files import load_runs, runs_from_bytes, runs_to_bytes, save_runs
from engine.runfile.results import runs_of
from engine.solving.result import Result
from engine.solving.samples import Samples, sample
from engine.solving.solve import record, solve
from engine.strategies.plugins import load_plugin, register, sweep
from engine.strategies.registry import STRATEGIES
from engine.strategies.strategy import Adding, Context, Merging, Score, Strategy
from engine.structure.moves import Move
from engine.structure.network import to_networkx
from engine.structure.orders import ORDERS, make_order
from engine.studies.build import named_study, paired_study
from engine.studies.catalogue import STUDIES
from engine.studies.cluster import Cluster
from engine.studies.executors import InProcess, Processes
from engine.studies.running import run_study, stream_study
from engine.studies.study import Study
from engine.studies.summary import Summary
from engine.studies.table.rows import TableRow
from engine.studies.table.running import run_table
from engine.studies.table.table import Table

__all__ = [
    "ORDERS",
    "STRATEGIES",
    "STUDIES",
    "TASKS",
    "TIGHTENERS",
    "Adding",
    "Cluster",
    "Context",
    "Exact",
    "Factor",
    "GridSpec",
    "InProcess",
    "InputError",
    "Kind",
    "LimitError",
    "Merging",
    "Model",
    "ModelFileWarning",
    "Move",
    "Processes",
    "Result",
    "Runs",
    "Samples",
    "Score",
    "Settings",
    "Side",
    "Step",
    "Strategy",
    "Study",
    "Summary",
    "Table",
    "TableRow",
    "Tightener",
    "Trace",
    "exact",
    "format_map",
    "format_mar",
    "format_pr",
    "from_arrays",
    "from_networkx",
    "from_pgmpy",
    "from_pyagrum",
    "from_pygms",
    "generate_grid",
    "load_plugin",
    "load_runs",
    "make_order",
    "named_assignment",
    "named_study",
    "paired_study",
    "read_model",
    "read_query",
    "record",
    "register",
    "run_steps",
    "run_study",
    "run_table",
    "runs_from_bytes",
    "runs_of",
    "runs_to_bytes",
    "sample",
    "save_runs",
    "solve",
    "stream_study",
    "sweep",
    "to_networkx",
    "write_atomic",
    "write_model",
]
