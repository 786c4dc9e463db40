"""Shapley values of the trees that gridtune exported, and the effects of a model's predictors."""

import importlib
from pathlib import Path

import numpy as np
from case import N_EXPLAINED_ROWS, Case
from peers.boosters import lightgbm_settings
from peers.tables import CORES, Data, checksum, load
from sklearn import inspection
from timing import fastest


def shapley_values(case: Case, peer: str, data: Data) -> tuple[float, float]:
    x, trees = data.x[:N_EXPLAINED_ROWS], Path("explained.trees")
    library = importlib.import_module(case.model)
    if case.model == "lightgbm":
        booster = library.Booster(model_file=trees)
    else:
        booster = library.Booster(model_file=bytearray(trees.read_bytes()))
        booster.feature_names = None
    if peer == "shap":
        explainer = importlib.import_module("shap").TreeExplainer(booster)
        explainer.model.model_type = "internal"  # or shap would only call the library
    jobs = {
        "shap": lambda: explainer.shap_values(x, check_additivity=False),
        "LightGBM": lambda: booster.predict(x, pred_contrib=True)[:, :-1],
        "XGBoost": lambda: booster.predict(library.DMatrix(x), pred_contribs=True)[:, :-1],
    }
    seconds, values = fastest(jobs[peer])
    return seconds, checksum(values)


def effects(case: Case, data: Data) -> tuple[float, float]:
    """Of a regression by LightGBM, with the sizes that gridtune takes by default.

    The score is the sum of the predictors' permutation importances.
    """
    (settings,), (rounds,) = lightgbm_settings(case, data)
    model = importlib.import_module("lightgbm").LGBMRegressor(n_estimators=rounds, n_jobs=CORES)
    model.set_params(**settings).fit(data.x, data.y)

    def measure() -> float:
        importances = inspection.permutation_importance(
            model, data.x, data.y, scoring="neg_root_mean_squared_error", random_state=1
        ).importances_mean
        for column in np.argsort(-importances)[:10]:
            inspection.partial_dependence(model, data.x[:1000], [column], grid_resolution=12)
        return importances.sum()

    return fastest(measure)


def time_case(case: Case, peer: str) -> tuple[float, float]:
    data = load(case.data)
    return effects(case, data) if case.job == "effects" else shapley_values(case, peer, data)
