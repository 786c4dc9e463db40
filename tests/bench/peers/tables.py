"""The tables as Python holds them, with their splits and scores."""

import importlib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from case import Case

CORES = 2
Split = tuple[np.ndarray, np.ndarray]


@dataclass
class Data:
    x: Any
    y: np.ndarray
    folds: np.ndarray
    numeric: np.ndarray  # the columns that are no indicators
    regression: bool


def read_frame(path: str) -> pd.DataFrame:
    frame = pd.read_csv(path)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), "category"))


@cache
def load(name: str) -> Data:
    if name.startswith("sparse"):
        x, y = importlib.import_module("sklearn.datasets").load_svmlight_file(f"{name}.svm")
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        return Data(x, y.astype(int), np.arange(len(y)) % 5, np.zeros(0, bool), False)
    table = read_frame(f"{name}.csv")
    folds, y = table.pop("fold").to_numpy(), table.pop("y")
    x = pd.get_dummies(table)
    regression = pd.api.types.is_numeric_dtype(y)
    y = y.to_numpy(float) if regression else y.cat.codes.to_numpy(int)
    return Data(np.ascontiguousarray(x, float), y, folds, x.columns.isin(table.columns), regression)


def splits(case: Case, data: Data) -> list[Split]:
    folds = np.arange(len(data.y)) if case.splits == "loo" else data.folds
    held_out = range(1 if case.splits == "holdout" else folds.max() + 1)
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in held_out]


def loss(case: Case, truth: np.ndarray, answers: np.ndarray) -> float:
    """Of predicted numbers, or of a column of votes or probabilities for each class."""
    if answers.ndim == 1:
        return np.sqrt(np.mean((answers - truth) ** 2))
    if case.metric == "cross_entropy":
        return -np.log(answers[np.arange(len(truth)), truth]).mean()
    return np.mean(answers.argmax(axis=1) != truth)


def checksum(values: np.ndarray) -> float:
    """A weighted sum that changes if any value does, or if two change places."""
    values = np.asarray(values, float).ravel()
    return np.random.default_rng(1).random(len(values)) @ (values + np.abs(values) / 2)
