"""The package's functions."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ._calls import decode, written
from ._data import collected, is_path
from ._errors import InputError
from ._grid import Params
from ._job import Job
from ._library import lib
from ._model import Model
from ._options import Options
from ._result import Result
from ._workers.jobs import EstimatorJob, minimize_job

__version__: str = decode(lib.version())


_SCIKIT_LEARN_NAMES = {"sample_weight": "weight_column", "groups": "group_column"}


def _new_job(model: Any, data: Any, y: Any, params: Params, options: dict[str, Any]) -> Job:
    options = {_SCIKIT_LEARN_NAMES.get(name, name): value for name, value in options.items()}
    for name in ("formula", "target"):
        if name in options and y is not None:
            raise InputError(f"give either y or {name}=, and not both")
        y = options.pop(name, y)
    if isinstance(model, list | tuple) and all(isinstance(name, str) for name in model):
        model = ",".join(model)
    data = collected(data)
    is_again = options.get("from_") is not None
    if model is None and not is_again:
        raise InputError("give a model, or the folder of an earlier search as from_=")
    if model is not None and not is_path(model):
        return EstimatorJob(model, data, y, params, options)
    job = Job(None if model is None else os.fsdecode(model))
    if "run" in options:
        # Like --run, it is one value of that parameter, whatever commas it holds.
        job.grid.add("run", options.pop("run"))
    job.set_params(params)
    if data is None and y is None and not is_again:
        job.set_options(options)
    else:
        job.set_data(data, y, options)
    return job


def search(
    model: Any = None,
    data: Any = None,
    y: Any = None,
    params: Params = None,
    *,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Finds the best parameters for a model, and fits it with them.

    Parameters
    ----------
    model
        A model's name, such as "ksvm", or several, as "ksvm,gbm" or a list. `models()` lists them.
        "auto" chooses among them all, and blends the best.
        It can also be a scikit-learn estimator, or a function `train(X, y, **params)` that returns
        something with a `predict` method.
    data
        A pandas, Polars or Arrow table, a NumPy array, a SciPy sparse matrix, a dict of columns, or
        the path of a file. The model "command" needs none, and takes its program as `run=`.
    y
        A formula such as "class ~ .", the name of the response's column, or its values.
    params
        A dict from each parameter's name to a list of values, one value, or a range as text:
        "2^-9:-1:2", "1:10" or "1e-4..1:log". A list of dicts is searched dict by dict. Without
        it, the model's default grid is searched.
    progress
        Whether to show a progress bar. By default there is one in a terminal or a notebook.
    **options
        The command line's options, with "_" for "-": `cv=10`, `metric="auc"`, `strategy="tpe"`,
        `trials=100`, `race=True`, `time_budget=60`, `seed=2`, `workers=4`, `out="run"` and so on.
        `cv` also takes a scikit-learn splitter, or pairs of training and held-out rows. `test` and
        `validation` take a table, or a pair (X, y). `sample_weight` and `groups` take a column's
        name or its values. `from_="run"` takes whatever is left out from the search that was kept
        there with `out=`, and adds `params` to its values. Data that were no file are given again.
        `metric` also takes a function `(y_true, y_pred)`, whose lowest value wins unless
        `maximize=True`.

    Raises
    ------
    InputError
        If the data, the formula, a value or an option is wrong.
    FitError
        If no candidate succeeded. Like the KeyboardInterrupt of Ctrl-C, it has the candidates so
        far in its `result`.

    Examples
    --------
    >>> result = search("ksvm", frame, "y ~ .", {"cost": [1, 10], "gamma": "2^-9:-1:2"}, cv=10)
    >>> result.params, result.score
    >>> result.model.predict(new)
    """
    return _new_job(model, data, y, params, options).search(progress)


def fit(
    model: Any = None, data: Any = None, y: Any = None, params: Params = None, **options: Any
) -> Model:
    """Fits a model once, on all rows.

    The arguments are those of `search`, but `params` gives each parameter one value. Parameters
    that it leaves out keep their defaults. `from_="run", rank=3` fits a candidate of a kept search.

    Examples
    --------
    >>> model = fit("glm", frame, "y ~ .", {"lambda": 0.01})
    >>> model.predict_proba(new)
    """
    return _new_job(model, data, y, params, options).fit()


def columns(data: Any, y: Any = None, **options: Any) -> Any:
    """How `search` and `fit` would read a table, given the same `y` and options. Nothing is fitted.

    Gives a table like a result's `candidates`, with each column's `name`, `role`, `type`, number of
    `levels` and of `missing` values, and its range or commonest levels as `values`.

    Examples
    --------
    >>> columns(frame, "y", factors=["zip"])
    """
    return _new_job("", data, y, None, options).columns()


def minimize(
    function: Callable[..., Any], space: Params, *, progress: bool | None = None, **options: Any
) -> Result:
    """Finds the values at which a function is lowest.

    The function runs in worker processes, so a crash, an exception or a hang costs one candidate.

    Parameters
    ----------
    function
        Takes the values as keyword arguments, or as one dict, and returns a number.
    space
        A dict from each name to a list of values of any kind, one value, or a range as text:
        "-5..5", "1e-4..1:log" or "1:10".
    progress
        Whether to show a progress bar. By default there is one in a terminal or a notebook.
    **options
        Those of `search` that need no data: `strategy`, `trials`, `maximize`, `repeats`, `seed`,
        `fit_timeout`, `time_budget`, `workers` and `out`. `workers=0` runs it in this process.

    Examples
    --------
    >>> result = minimize(lambda x: (x - 2) ** 2, {"x": "-5..5"}, strategy="tpe", trials=100)
    >>> result.params, result.score
    """
    return minimize_job(function, space, options).search(progress)


def models(name: str | None = None, **options: Any) -> str:
    """A list of the models or, given a name, of that model's parameters, for printing."""
    return decode(written(lib.write_models, name and name.encode(), Options(**options))).rstrip()
