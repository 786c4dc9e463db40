"""A case's model and grid in scikit-learn's terms."""

import importlib
from dataclasses import replace
from typing import Any

import numpy as np
from case import Case, Grid
from peers.tables import Data, splits
from sklearn import decomposition, feature_selection, linear_model, preprocessing
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVR

NAMES = {
    "cost": "C",
    "k": "n_neighbors",
    "num.trees": "n_estimators",
    "mtry": "max_features",
    "min.node.size": "min_samples_split",
    "cp": "ccp_alpha",
    "maxdepth": "max_depth",
    "minsplit": "min_samples_split",
    "minbucket": "min_samples_leaf",
}


class Scaler(TransformerMixin, BaseEstimator):
    """Standardises the numeric columns, as gridtune does."""

    def __init__(self, numeric: np.ndarray) -> None:
        self.numeric = numeric

    def fit(self, x: np.ndarray, _y: Any = None) -> "Scaler":
        spread = x.std(axis=0, ddof=1)
        self.center_ = np.where(self.numeric, x.mean(axis=0), 0)
        self.spread_ = np.where(self.numeric & (spread > 0), spread, 1)
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return (x - self.center_) / self.spread_


def package_of(peer: str) -> str:
    return "sklearnex" if peer.startswith(("intelex", "Optuna")) else "sklearn"


def estimator_class(peer: str, module: str, name: str) -> type:
    return getattr(importlib.import_module(f"{package_of(peer)}.{module}"), name)


def network(case: Case) -> tuple[Any, Grid]:
    """With no early stopping. Only the width is searched."""
    values = case.values()
    model = MLPClassifier(
        alpha=0,
        batch_size=values["batch.size"],
        learning_rate_init=values["learning.rate"],
        beta_2=0.95,
        max_iter=values["epochs"],
        n_iter_no_change=values["epochs"],
        random_state=0,
    )
    return model, {"hidden_layer_sizes": [(width, width) for width in case.grid["width"]]}


def liblinear(data: Data, grid: Grid) -> tuple[Any, Grid]:
    """With LIBLINEAR's own default tolerances, as `linear` has."""
    if data.regression:
        return LinearSVR(loss="squared_epsilon_insensitive", dual=False, epsilon=0.1), grid
    model = linear_model.LogisticRegression(solver="liblinear", tol=0.01)
    if data.y.max() == 1:
        return model, grid
    return OneVsRestClassifier(model), {"estimator__C": grid["C"]}


def bare_estimator(case: Case, peer: str, data: Data) -> tuple[Any, Grid]:
    kind = "Regressor" if data.regression else "Classifier"
    grid = {NAMES.get(name, name): values for name, values in case.grid.items()}
    grid = {name: values for name, values in grid.items() if name not in ("scale", "solver")}
    match case.model:
        case "mlp":
            return network(case)
        case "linear":
            return liblinear(data, grid)
        case "ranger":
            grid["min_samples_split"] = [size + 1 for size in grid["min_samples_split"]]
            return estimator_class(peer, "ensemble", f"RandomForest{kind}")(random_state=1), grid
        case "knn":
            return estimator_class(peer, "neighbors", f"KNeighbors{kind}")(algorithm="brute"), grid
        case "rpart":
            return estimator_class(peer, "tree", f"DecisionTree{kind}")(), grid
        case "lm":
            return estimator_class(peer, "linear_model", "LinearRegression")(), grid
        case "glm":
            return estimator_class(peer, "linear_model", "LogisticRegression")(penalty=None), grid
        case "svm" | "ksvm":
            model = estimator_class(peer, "svm", "SVR" if data.regression else "SVC")(gamma="auto")
            needs_probabilities = case.metric == "cross_entropy"
            return model.set_params(probability=True) if needs_probabilities else model, grid
    return estimator_class(peer, "linear_model", case.model)(), grid


def estimator(case: Case, peer: str, data: Data) -> tuple[Pipeline, Grid]:
    model, grid = bare_estimator(case, peer, data)
    is_scaled = case.model not in ("ranger", "rpart", "lm", "glm") and data.numeric.any()
    steps = ([("scale", Scaler(data.numeric))] if is_scaled else []) + [("model", model)]
    return Pipeline(steps), {f"model__{name}": values for name, values in grid.items()}


def nystroem_chain(case: Case, data: Data) -> tuple[Pipeline, Grid]:
    """For one kernel, and ridge penalties from the strongest down."""
    values, n_rows = case.values(), len(splits(case, data)[0][0])
    step = Nystroem(gamma=values["gamma"], n_components=values["components"], random_state=1)
    steps = [("standardise", preprocessing.StandardScaler()), ("step", step)]
    steps += [("model", linear_model.LogisticRegression(max_iter=1000))]
    costs = sorted(1 / (n_rows * penalty) for penalty in case.grid["lambda"])
    return Pipeline(steps), {"model__C": costs}


def chain(case: Case, peer: str, data: Data) -> tuple[Pipeline, Grid]:
    """One step, and then the model. The first parameter of the grid is the step's.

    It scales by scikit-learn's own class, and so needs numeric data.
    """
    step, name = case.model.split("+")
    if step == "nystroem":
        return nystroem_chain(case, data)
    (_, values), *rest = case.grid.items()
    model, grid = estimator(replace(case, model=name, grid=dict(rest)), peer, data)
    if step == "pca":
        steps = [("standardise", preprocessing.StandardScaler()), ("step", decomposition.PCA())]
        grid["step__n_components"] = values
        if len(model.steps) > 1:
            model.set_params(scale=preprocessing.StandardScaler())
    elif step == "select":
        steps = [("step", feature_selection.SelectKBest(feature_selection.f_regression))]
        grid["step__k"] = values
    else:
        steps = [("step", preprocessing.PowerTransformer())]
    return Pipeline(steps + model.steps), grid
