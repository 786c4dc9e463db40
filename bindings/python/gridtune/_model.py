"""A fitted model."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import view
from ._calls import (
    Handle,
    call,
    decode,
    issue_reported_warnings,
    issue_warnings,
    take_record,
    written,
)
from ._columns import as_array
from ._data import (
    Data,
    collected,
    column_named,
    column_names,
    is_path,
    is_sparse,
    to_data,
    to_sparse_data,
)
from ._effects import Effects
from ._errors import InputError
from ._explanation import Explanation, read_explanation
from ._labels import labels_for
from ._library import lib
from ._options import Options
from ._single_row import RowPredictor

# Starting a thread would cost more than predicting this many rows, which Ctrl-C can wait for.
_FEW_ROWS = 64


def _bare_name(response: str) -> str:
    """The name in a response that is written `y` or `factor(y)`, perhaps with backquotes."""
    return re.sub(r"^factor\((.*)\)$", r"\1", response.strip()).strip().strip("`")


def response_column(table: Any, response: str) -> Any:
    """The column behind a formula's response, or None if it is an expression."""
    column = column_named(table, response)
    return column_named(table, _bare_name(response)) if column is None else column


class Model:
    """A fitted model, as `search`, `fit` and `load` give it.

    It predicts from the same kinds of table that it can be fitted to. Columns that have names are
    matched by name, and others by position. A model can be pickled, and threads can share it.
    """

    __module__ = "gridtune"

    def __init__(self, handle: Handle, options: dict[str, Any] | None = None):
        self._handle = handle
        self._options = options or {}
        self._labels: NDArray[Any] | None = None
        self._column_names: list[str] | None = None
        self._has_names = True
        self._sparse_width: int | None = None

    @functools.cached_property
    def details(self) -> dict[str, Any]:
        """All that is known of the model: the members of `gridtune summary --json`."""
        return dict(take_record(lib.model_record(self._handle)))

    @property
    def name(self) -> str:
        """Which model this is, such as "ksvm"."""
        return str(self.details["model"])

    @property
    def params(self) -> dict[str, Any]:
        """Every parameter that has an effect, defaults included."""
        return dict(self.details["params"])

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of the columns of `predict_proba`. A regression has none."""
        if "classes" not in self.details:
            raise AttributeError("a regression has no classes")
        if self._labels is None:
            self._labels = labels_for(self.details["classes"])
        return self._labels

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns that `predict` takes, in the order that an array must have them."""
        return np.array(self._column_names or self.details["inputs"], dtype=object)

    @property
    def estimator(self) -> Any:
        """The fitted object, if the model is an estimator or a function; otherwise None."""
        return None

    @property
    def importance(self) -> dict[str, float] | None:
        """How much each coded column matters, highest first; None if the model does not say."""
        start = lib.model_importance(self._handle)
        if not start:
            return None
        values = view(start, self.details["columns"])
        names = self.details["prepared"] or range(len(values))
        return {str(names[j]): float(values[j]) for j in np.argsort(-values, kind="stable")}

    def predict(self, data: Any, **options: Any) -> NDArray[Any]:
        """The label or the number that the model predicts for each row.

        `threshold=0.3` picks the positive class from that probability on.
        """
        if options.get("interval") is not None:
            raise InputError("predict gives one value a row; for intervals, call predict_interval")
        if not options and self._rows and (value := self._rows.value(data)) is not None:
            if "classes" not in self.details:
                return np.array((value,))
            return self.classes_[int(value) : int(value) + 1].copy()
        prediction, n_rows = self._predict(data, options)
        values = view(lib.prediction_values(prediction), n_rows)
        if "classes" in self.details:
            return self.classes_[values.astype(np.intp)]
        return values.copy()

    def predict_proba(self, data: Any, **options: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`, with a row for each row of the data."""
        if not options and self._rows and (row := self._rows.probabilities(data)) is not None:
            return row
        prediction, n_rows = self._predict(data, {**options, "probabilities": True})
        return view(lib.prediction_probabilities(prediction), n_rows, len(self.classes_)).copy()

    def predict_interval(
        self, data: Any, level: float = 0.9, **options: Any
    ) -> NDArray[np.float64]:
        """The lower and upper end for each row, between which the share `level` of responses lie.

        It needs a regression that a search chose, since it rests on the held-out residuals.
        """
        prediction, n_rows = self._predict(data, {**options, "interval": level})
        ends = (lib.prediction_lower(prediction), lib.prediction_upper(prediction))
        return np.column_stack([view(end, n_rows) for end in ends])

    def explain(
        self, data: Any, *, top: int | None = None, class_: Any = None, **options: Any
    ) -> Explanation:
        """Each row's Shapley values: how far each predictor moves the prediction from the base.

        `top=3` also puts each row's three main reasons into words. `class_` names the class to
        explain, in place of the positive one or, among more, each row's predicted class.
        """
        labels = self.classes_ if "classes" in self.details else None
        names = dict(
            zip([] if labels is None else labels, self.details.get("classes", ()), strict=True)
        )
        settings = Options(top=top, **options)
        settings.set("class", names.get(class_, class_))
        handle = Handle(lib.explanation_free)
        with self._in_use():
            table = self._to_data(collected(data), settings, self.details["inputs"] or None)
            settings.run(lambda: call(lib.explain, self._handle, table, settings, handle.out))
        issue_warnings(lib.explanation_warning, handle)
        return read_explanation(handle, labels, in_words=top is not None)

    def evaluate(self, data: Any, y: Any = None, **options: Any) -> dict[str, float]:
        """Every metric that the model can serve, on a table with the response or on X and y."""
        return dict(self._report(lib.write_score, data, y, options)["scores"])

    def effects(self, data: Any, y: Any = None, **options: Any) -> Effects:
        """What drives the model on these rows: permutation importance and partial dependence.

        With the response, in the table or as `y`, importance is the loss of `metric` when a
        predictor is shuffled. Without it, it is the change in prediction. `top` predictors get a
        partial dependence.
        """
        return Effects(self._report(lib.write_effects, data, y, options))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which `load`, the command line, R and C can open."""
        call(lib.model_save, self._handle, os.fsencode(path))

    def summary(self) -> str:
        """A description of the model, as `gridtune summary` prints it."""
        return decode(written(lib.write_summary, self._handle, Options())).rstrip()

    def __repr__(self) -> str:
        return self.summary()

    def __getstate__(self) -> dict[str, Any]:
        cached = ("details", "_rows")
        state = {name: value for name, value in vars(self).items() if name not in cached}
        return {**state, "_handle": written(lib.write_model, self._handle)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _handle=Handle(lib.model_free))
        self._read(state["_handle"], Options(**self._options))

    def _read(self, stored: bytes, options: Options) -> None:
        call(lib.model_from_bytes, stored, len(stored), options, self._handle.out)

    def _learn_types(self, table: Any, y: Any, columns: list[str]) -> None:
        """Takes from the training data what the library does not keep."""
        if is_sparse(table):
            self._sparse_width = table.shape[1]
        elif y is not None:
            self._column_names = columns
            self._has_names = is_path(table) or column_names(table) is not None
        if "classes" in self.details:
            response = response_column(table, self.details["response"]) if y is None else y
            self._labels = labels_for(self.details["classes"], response)

    def _to_data(self, table: Any, options: Options, only: list[str] | None) -> Data:
        names = self._column_names or self.details["inputs"]
        if is_path(table):
            return to_data(table, options)
        if self.details["prepared"] is None and not names:
            return to_sparse_data(table, self._sparse_width)
        if is_sparse(table):
            table = table.toarray()
        elif not self._has_names and column_names(table) not in (None, names):
            table = as_array(table)
        return to_data(table, options, names=names, only=only)

    @functools.cached_property
    def _rows(self) -> RowPredictor | None:
        """None for Python code, which may need the table itself."""
        if self.estimator is not None:
            return None
        return RowPredictor(self._handle, self.details, self._column_names, self._has_names)

    def _report(self, write: Any, data: Any, y: Any, options: dict[str, Any]) -> dict[str, Any]:
        """The JSON of a `gridtune_write_` call that takes the model and rows with a response."""
        settings = Options(json=True, **options)
        with self._in_use():
            table = self._to_data(collected(data), settings, only=None)
            response = _bare_name(self.details["response"])
            if y is not None and table.add(response, y) != response:
                raise InputError(
                    f'the data has the response "{response}" already; drop that column, or leave '
                    "out y"
                )
            report = settings.run(lambda: written(write, self._handle, table, settings))
        details: dict[str, Any] = json.loads(report)
        issue_reported_warnings(details)
        return details

    def _in_use(self) -> contextlib.AbstractContextManager[None]:
        """Lasts from `_to_data` until the library has finished with that data."""
        return contextlib.nullcontext()

    def _predict(self, table: Any, options: dict[str, Any]) -> tuple[Handle, int]:
        settings = Options(**options)
        with self._in_use():
            data = self._to_data(collected(table), settings, self.details["inputs"] or None)
            prediction = Handle(lib.prediction_free)
            work = functools.partial(
                call, lib.predict, self._handle, data, settings, prediction.out
            )
            if data.n_rows <= _FEW_ROWS:
                work()
            else:
                settings.run(work)
        issue_warnings(lib.prediction_warning, prediction)
        return prediction, data.n_rows


def loading_options(options: dict[str, Any]) -> dict[str, Any]:
    """Those options that a model needs again when it is unpickled."""
    return {name: options[name] for name in ("plugin_dir",) if name in options}


def load(path: str | os.PathLike[str], **options: Any) -> Model:
    """Opens a model file, or the model in the folder that a search kept with `out=`.

    A file holds its classes as text. They come back as numbers or booleans if all are written so.
    """
    if not is_path(path):
        raise InputError(f"load takes the path of a model file or a folder, not {path!r:.60}")
    handle = Handle(lib.model_free)
    call(lib.model_load, os.fsencode(path), Options(**options), handle.out)
    return Model(handle, loading_options(options))
