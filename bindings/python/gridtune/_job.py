"""The arguments of one search or fit, as the library takes them."""

from __future__ import annotations

import json
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._calls import Handle, call, encode, issue_reported_warnings, issue_warnings, written
from ._data import Data, as_column, column_named, column_names, is_path, to_data
from ._errors import GridtuneError, InputError
from ._grid import Grid, Params
from ._library import lib
from ._metric import FunctionMetric
from ._model import Model, loading_options, response_column
from ._options import Options
from ._progress import Monitor, is_watched
from ._result import Result
from ._tables import number, table_of

# Options that name a column. From Python they also take the column's values.
COLUMN_OPTIONS = ("weight_column", "group_column", "time_column", "fold_column")


class Job:
    """Set `data`, `formula`, `options` and `grid`, directly or by the methods, and then run it."""

    def __init__(self, model: str | None):
        self.model = model
        """None takes that of the run in the option `from_`."""
        self.data: Data | None = None
        self.formula: str | None = None
        self.options = Options()
        self.grid = Grid()
        self.plugin_table: Any = None
        """The gridtune_plugin, if the model is Python code."""
        self.quiet = False
        """Whether to keep the library's warnings back."""
        self._metric: FunctionMetric | None = None
        self._values: str | None = None
        self._source: Any = None
        self._y: Any = None
        self._response: Any = None
        """Its values, however they were given; None if only the library can tell them."""
        self._columns: list[str] = []
        self._loading_options: dict[str, Any] = {}

    def set_params(self, params: Params) -> None:
        if isinstance(params, str):
            self._values = params
        elif params is not None:
            self.grid.add_params(params)

    def set_options(self, options: dict[str, Any]) -> None:
        self.quiet = self.quiet or bool(options.get("quiet"))
        self._loading_options |= loading_options(options)
        for name, value in options.items():
            self.options.set(name, value)

    def set_data(self, table: Any, y: Any, options: dict[str, Any]) -> None:
        """Takes a table with a formula, a response's name or its values, and all the options."""
        options = dict(options)
        # Options that hold data wait for the table, and the others say how to read it.
        cv = None if isinstance(options.get("cv"), numbers.Real | str) else options.pop("cv", None)
        columns = _take_data(options, COLUMN_OPTIONS)
        tables = _take_data(options, ("validation", "test"))
        function = options.pop("metric") if callable(options.get("metric")) else None
        maximize = options.pop("maximize", None) if function else None
        self.set_options(options)
        if table is not None:
            self.data, self._source = self.convert(table), table
        target = self._set_response(y)
        is_named = isinstance(y, str)
        self._response = response_column(table, y.partition("~")[0]) if is_named else self._y
        if function:
            self._metric = FunctionMetric(
                function, self._response, maximize, options.get("probabilities")
            )
            self._metric.add_to(self.options)
        if cv is not None:
            groups = columns.pop("group_column", None) if hasattr(cv, "split") else None
            if groups is None and "group_column" in options:
                groups = column_named(table, options["group_column"])
            self._set_splits(cv, groups)
        added = {}
        for name, values in columns.items():
            added[name] = self._table().add(name.removesuffix("_column"), values)
            self.options.set(name, added[name])
        if "time_column" in columns:
            # Dates that come beside the table only order its rows, since new tables lack them.
            self.options.set("drop", _with_name(options.get("drop"), added["time_column"]))
        for name, setter in (
            ("validation", lib.options_set_validation),
            ("test", lib.options_set_test),
        ):
            if name in tables:
                self.options.attach(setter, self._labelled(name, tables[name], target))

    def convert(self, table: Any, names: list[str] | None = None) -> Data:
        return to_data(table, self.options, names=names)

    def _table(self) -> Data:
        if self.data is None:
            raise InputError("no data were given")
        return self.data

    def _set_response(self, y: Any) -> str | None:
        """Returns the name of the column that was added for the response, if one was."""
        if isinstance(y, str) and "~" in y:
            self.formula = y
        elif isinstance(y, str):
            self.options.set("target", y)
        elif y is not None:
            data = self._table()
            self._y, self._columns = as_column(y), list(data.names)
            name = getattr(self._y, "name", None)
            if isinstance(name, str) and name in (column_names(self._source) or ()):
                raise InputError(
                    f'X has a column "{name}", which is also the name of y; drop it from X, or '
                    "rename y if the two differ"
                )
            target = data.add(name if name and isinstance(name, str) else "y", self._y)
            self.options.set("target", target)
            return target
        return None

    def _set_splits(self, cv: Any, groups: Any) -> None:
        if hasattr(cv, "split"):
            rows = self._source
            if is_path(rows) or isinstance(rows, Mapping):
                # A splitter would take their length for the number of rows.
                rows = np.zeros((self._table().n_rows, 1))
            cv = cv.split(rows, self._response, groups)
        n_splits = 0
        for n_splits, (train, held_out) in enumerate(cv, 1):  # noqa: B007
            self.options.add_split(train, held_out)
        if n_splits == 0:
            raise InputError("cv= gave no splits; a generator can be used only once")

    def _labelled(self, option: str, value: Any, target: str | None) -> Data:
        if target is None:
            return self.convert(value)
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise InputError(f"the data is given as X and y, so {option}= must be a pair (X, y)")
        data = self.convert(value[0], self._columns or None)
        data.add(target, value[1])
        return data

    def _call(self, function: Callable[..., int], output: Handle, monitor: Monitor | None) -> None:
        texts = (self.model, self.formula, self._values)
        model, formula, values = (None if text is None else encode(text) for text in texts)
        self.options.attach(lib.options_set_grid, self.grid)
        arguments = (model, formula, self.data, values, self.options)
        tick = monitor.tick if monitor else None
        try:
            self.options.run(lambda: call(function, *arguments, output.out), tick)
        finally:
            if monitor:
                monitor.clear()
            if self._metric and self._metric.failure:
                raise self._metric.failure from None

    def _to_model(self, handle: Handle) -> Model:
        model = Model(handle, self._loading_options)
        model._learn_types(self._source, self._y, self._columns)
        return model

    def _to_result(self, handle: Handle) -> Result:
        model = Handle(lib.model_free, lib.result_take_model(handle))
        return Result(handle, self._to_model(model) if model else None, self.grid.restore)

    def search(self, progress: bool | None = None) -> Result:
        """A failure, or Ctrl-C, leaves what had been found in the exception's `result`."""
        wants_bar = is_watched() and not self.quiet if progress is None else progress
        handle = Handle(lib.result_free)
        handle.owned = self.plugin_table
        monitor = Monitor(self.options, has_bar=wants_bar, warns=not self.quiet)
        try:
            self._call(lib.param_search, handle, monitor)
        except (GridtuneError, KeyboardInterrupt) as failure:
            vars(failure)["result"] = self._to_result(handle) if handle else None
            raise
        if not self.quiet:
            issue_warnings(lib.result_warning, handle)
        return self._to_result(handle)

    def fit(self) -> Model:
        handle = Handle(lib.model_free)
        handle.owned = self.plugin_table
        self._call(lib.fit, handle, None)
        if not self.quiet:
            issue_warnings(lib.model_warning, handle)
        return self._to_model(handle)

    def columns(self) -> Any:
        self.options.set("json", True)
        formula = None if self.formula is None else encode(self.formula)
        report = json.loads(written(lib.write_columns, formula, self._table(), self.options))
        if not self.quiet:
            issue_reported_warnings(report)
        rows = report["columns"]
        table = {name: [row[name] for row in rows] for name in ("name", "role", "type")}
        table["levels"] = [len(row.get("levels", ())) for row in rows]
        table["missing"] = [number(row["missing"]) for row in rows]
        table["values"] = [row["values"] for row in rows]
        return table_of(table)


def _with_name(names: Any, name: str) -> Any:
    """Adds a name to an option's list of them, which may be text with commas."""
    if not names:
        return name
    return f"{names},{name}" if isinstance(names, str) else [*names, name]


def _take_data(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Removes and returns those of the named options that hold data, and not a name or a path."""
    held = [name for name in names if options.get(name) is not None and not is_path(options[name])]
    return {name: options.pop(name) for name in held}
