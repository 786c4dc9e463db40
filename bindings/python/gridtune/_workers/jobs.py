"""Searches and fits whose model is Python code."""

from __future__ import annotations

import contextlib
import copy
import ctypes
import inspect
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._calls import Handle, printable, written
from .._columns import as_array, is_instance
from .._data import Data, column_named, column_names, is_path, is_sparse
from .._errors import InputError, warn
from .._job import COLUMN_OPTIONS, Job
from .._labels import distinct_values
from .._library import FitWarningFunction, lib
from .._model import Model
from .._options import Options
from .._result import Result
from . import pickling
from .estimator import Estimator, chooses_columns, indexable, task_of
from .grid import ObjectGrid
from .objective import Objective
from .plugin import Plugin, table_for
from .transport import register

_MOST_WARNINGS = 10


class PluginJob(Job):
    """A job whose values can be any objects. Call `set_plugin` once the rest is set."""

    grid: ObjectGrid
    model: str

    def __init__(self) -> None:
        super().__init__("")
        self.grid = ObjectGrid()

    def set_plugin(self, plugin: Plugin, options: dict[str, Any]) -> None:
        """Of the options, this reads `workers`, `out`, `from_` and `rank`."""
        self.model = plugin.name
        if options.get("from_") is not None:
            self._set_stored_values_aside(options)
        in_process = options.get("workers") == 0
        resumable = options.get("out") is not None or options.get("from_") is not None
        self.plugin_table = register(
            self.options, plugin, in_process=in_process, resumable=resumable
        )

    def _set_stored_values_aside(self, options: dict[str, Any]) -> None:
        """A folder has only labels for the values, which may be any objects."""
        if not self.grid.names or options.get("rank") is not None:
            raise InputError(
                "a run's folder cannot hold Python's objects, so with from_= give all the params "
                "again, and no rank=; show(folder).candidates lists them"
            )
        self.options.set("as_given", True)

    def search(self, progress: bool | None = None) -> Result:
        """Also issues what the code warned of in the workers, each message once."""
        first_params: dict[bytes, bytes] = {}

        def collect(message: bytes, params: bytes, _split: int, _user: None) -> None:
            if len(first_params) < _MOST_WARNINGS:
                first_params.setdefault(message, params)

        self.options.attach(lib.options_set_fit_warning, FitWarningFunction(collect), None)
        result = super().search(progress)
        for message, params in () if self.quiet else first_params.items():
            warn("fit", printable(b"%s, with %s: %s" % (self.model.encode(), params, message)))
        return result


def minimize_job(function: Callable[..., Any], space: Any, options: dict[str, Any]) -> Job:
    if not callable(function):
        raise InputError(f"minimize takes a function, not {function!r:.60}")
    job = PluginJob()
    job.set_params(space)
    job.set_options(options)
    names = sorted(job.grid.names)
    job.set_plugin(Objective(function, job.grid.choices, _takes_dict(function, names)), options)
    return job


def _takes_dict(function: Callable[..., Any], names: list[str]) -> bool:
    """Whether the function has one parameter for all the values, and not one for each."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return False
    if not names:
        return False
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as mismatch:
        if len(signature.parameters) == 1 and not set(signature.parameters) & set(names):
            return True
        raise InputError(f"the function does not take the names of the space: {mismatch}") from None
    return False


class EstimatorJob(PluginJob):
    def __init__(self, model: Any, table: Any, y: Any, params: Any, options: dict[str, Any]):
        if not callable(model) and not hasattr(model, "fit"):
            raise InputError(f"a model is a name, an estimator or a function, not {model!r:.60}")
        super().__init__()
        options = {"task": task_of(model), **options}
        if isinstance(y, str) and chooses_columns(model):
            table, y = _separate_response(table, y, options)
        is_weighted = options.get("weight_column") is not None
        uses_rows = y is not None and not isinstance(y, str) and not is_path(table)
        self._plugin = Estimator(model, self.grid.choices, is_weighted, uses_rows)
        self._parts: list[Any] = []
        if uses_rows:
            _fetch_columns(table, options)
        self.set_params(params)
        self.set_data(table, y, options)
        _check_names(model, sorted(self.grid.names))
        self._plugin.table = _stack(self._parts) if uses_rows else None
        if self._response is not None and options["task"] != "regression":
            self._plugin.labels = distinct_values(self._response)
        self.set_plugin(self._plugin, options)

    def convert(self, table: Any, names: list[str] | None = None) -> Data:
        if not self._plugin.uses_rows:
            return super().convert(table, names)
        self._parts.append(indexable(table))
        return Data(self._parts[-1].shape[0])

    def _to_model(self, handle: Handle) -> Model:
        plugin = copy.copy(self._plugin)
        plugin.table = None
        model = EstimatorModel(
            written(lib.write_model, handle), plugin, self.plugin_table.version.decode()
        )
        model._learn_types(self._source, self._y, self._columns)
        return model


def _check_names(model: Any, names: list[str]) -> None:
    """Refuses a misspelt parameter at once, and not in every fit."""
    if isinstance(model, type) or not hasattr(model, "get_params"):
        return
    known = model.get_params()
    takes_any = inspect.getfullargspec(type(model).__init__).varkw is not None
    for name in names:
        # A step that is itself searched brings parameters of its own.
        is_nested = any(name.startswith(other + "__") for other in names)
        if name not in known and name != "threshold" and not is_nested and not takes_any:
            raise InputError(
                f'{type(model).__name__} has no parameter "{name}"; it has {", ".join(known)}'
            )


def _separate_response(table: Any, y: str, options: dict[str, Any]) -> tuple[Any, Any]:
    """A data frame's predictors and its response, for an estimator that takes them as they are."""
    name, _, terms = y.partition("~")
    name = name.strip().strip("`")
    response = column_named(table, name)
    if response is None or terms.strip() not in ("", "."):
        raise InputError(
            "this estimator chooses its own columns, so give it a data frame and the formula "
            f"'y ~ .', or X and y, in place of {y!r}"
        )
    special = [options[key] for key in COLUMN_OPTIONS if isinstance(options.get(key), str)]
    _fetch_columns(table, options)
    for option in ("validation", "test"):
        if column_names(other := options.get(option)):
            options[option] = (_without(other, [name, *special]), column_named(other, name))
    return _without(table, [name, *special]), response


def _without(table: Any, dropped: list[str]) -> Any:
    kept = [name not in dropped for name in column_names(table) or ()]
    if is_instance(table, "pandas", "DataFrame"):
        return table.loc[:, kept]
    return table.drop([name for name in column_names(table) or () if name in dropped])


def _fetch_columns(table: Any, options: dict[str, Any]) -> None:
    """Puts a column's values in place of its name, since the library will not see the table."""
    for option in COLUMN_OPTIONS:
        if isinstance(name := options.get(option), str):
            options[option] = column_named(table, name)
            if options[option] is None:
                raise InputError(f'{option}=: the data has no column "{name}"')


def _stack(parts: list[Any]) -> Any:
    """The training, validation and test rows as one table, which is how the library counts them."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if is_sparse(first):
        return sys.modules["scipy.sparse"].vstack(parts, format="csr")
    for package in ("pandas", "polars"):
        if is_instance(first, package, "DataFrame") or is_instance(first, package, "Series"):
            return sys.modules[package].concat(parts)
    if is_instance(first, "pyarrow", "Table"):
        return sys.modules["pyarrow"].concat_tables(parts)
    return np.concatenate([as_array(part) for part in parts])


class EstimatorModel(Model):
    """A fitted Python model. The library prepares its rows, and calls back to it."""

    def __init__(self, stored: bytes, plugin: Estimator, version: str):
        super().__init__(Handle(lib.model_free))
        self._plugin = plugin
        self._version = version
        self._open(stored)

    @property
    def estimator(self) -> Any:
        if "members" in self.details:
            raise AttributeError("an ensemble is made of several estimators, and has no single one")
        return self._plugin.fitted

    def save(self, path: Any) -> None:
        raise InputError("a Python model is saved with pickle, since a model file holds no code")

    def _open(self, stored: bytes) -> None:
        self._lock = threading.Lock()
        self._handle.owned = table_for(self._plugin, self._version)
        options = Options()
        lib.options_add_plugin(options, ctypes.byref(self._handle.owned))
        self._read(stored, options)

    def __getstate__(self) -> dict[str, Any]:
        plugin = copy.copy(self._plugin)
        plugin.fitted = plugin.table = None
        return {**super().__getstate__(), "_plugin": pickling.dumps(plugin), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _handle=Handle(lib.model_free))
        self._plugin = pickle.loads(state["_plugin"])
        self._open(state["_handle"])

    def _to_data(self, table: Any, options: Options, only: list[str] | None) -> Data:
        # The estimator gets all the rows in one call, and decides about threads itself.
        options.set("workers", 1)
        if not self._plugin.uses_rows:
            return super()._to_data(table, options, only)
        self._plugin.table = indexable(table)
        return Data(self._plugin.table.shape[0])

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            finally:
                self._plugin.table = None
