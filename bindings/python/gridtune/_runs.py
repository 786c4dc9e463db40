"""Searches that were kept with `out=`, read back from their folders."""

from __future__ import annotations

import ctypes
import functools
import importlib
import json
import os
import pathlib
from typing import Any

from ._calls import decode, written
from ._data import is_path
from ._errors import InputError
from ._library import lib
from ._model import Model, load
from ._options import Options
from ._result import Result, _unchanged

Folder = str | os.PathLike[str]


def _encode_folder(folder: Folder) -> bytes:
    if not is_path(folder):
        raise InputError(
            f"a run is the folder that a search kept with out=, and not a {type(folder).__name__}"
        )
    return os.fsencode(folder)


class Run(Result):
    """A search's result, as `show` gives it. Its `params` are those that were searched."""

    __module__ = "gridtune"

    def __init__(self, folder: Folder, options: dict[str, Any]):
        path = _encode_folder(folder)
        self._folder = pathlib.Path(folder).absolute()
        self._options = options
        self._restore = _unchanged
        self.details = json.loads(written(lib.write_run, path, Options(json=True)))
        self._text = decode(written(lib.write_run, path, Options())).rstrip()
        self.metric = self.details["metric"]
        best = self.details["best"] or {"model": None, "params": {}}
        self.score = (self.details.get("ensemble") or best).get("score", float("nan"))
        searched = {model["model"]: model["searched"] for model in self.details["models"]}
        self.params = {k: v for k, v in best["params"].items() if k in searched[best["model"]]}

    @functools.cached_property
    def model(self) -> Model | None:  # type: ignore[override]
        """The folder's model, which is loaded when it is first asked for; None if it has none."""
        has_model = (self._folder / "model.gtm").exists()
        return load(self._folder, **self._options) if has_model else None

    @functools.cached_property
    def _html(self) -> str:
        return (self._folder / "report.html").read_text(encoding="utf-8")

    # A stored page may be anyone's, so a notebook shows the text.
    _repr_html_ = None  # type: ignore[assignment]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


class Comparison:
    """Runs side by side. Printed, it gives the output of `gridtune compare`."""

    __module__ = "gridtune"

    details: dict[str, Any]
    """The members of `gridtune compare --json`."""

    def __init__(self, details: dict[str, Any], text: str):
        self.details = details
        self._text = text

    @functools.cached_property
    def runs(self) -> Any:
        """A pandas DataFrame with a row for each run: `score`, `difference` and so on."""
        return importlib.import_module("pandas").DataFrame(self.details["runs"])

    def __repr__(self) -> str:
        return self._text


def show(folder: Folder, **options: Any) -> Run:
    """Opens the result of a search that was kept with `out=`. It needs no data.

    `options` are those of `load`, for the result's `model`.
    """
    return Run(folder, options)


def compare(*folders: Folder, metric: str | None = None) -> Comparison:
    """Sets kept searches side by side. Those with the splits of the first are paired with it.

    Examples
    --------
    >>> compare("run", "other").runs[["run", "score", "difference", "difference_se"]]
    """
    paths = (ctypes.c_char_p * len(folders))(*map(_encode_folder, folders))
    text, record = (
        written(lib.write_comparison, paths, len(paths), Options(metric=metric, json=as_json))
        for as_json in (False, True)
    )
    return Comparison(json.loads(record), decode(text).rstrip())
