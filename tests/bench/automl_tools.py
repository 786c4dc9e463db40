"""The tools that automl.py compares. Each fits a table within a time, and is imported when used."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

N_CORES = 2


@dataclass
class Fitted:
    """`predict` gives numbers, or a column of probabilities for each class in sorted order."""

    predict: Callable[[pd.DataFrame], Any]
    reported_loss: float = np.nan


def has_classes(train: pd.DataFrame) -> bool:
    return not pd.api.types.is_numeric_dtype(train["y"])


def fit_auto(train: pd.DataFrame, seconds: float) -> Fitted:
    import gridtune

    options: dict[str, Any] = {"metric": "logloss" if has_classes(train) else "rmse"}
    if seconds > 0:
        options["time_budget"] = seconds
    result = gridtune.search("auto", train, "y ~ .", **options)
    model = result.model
    if not has_classes(train):
        return Fitted(model.predict, result.score)
    order = np.argsort(model.classes_)
    return Fitted(lambda new: np.asarray(model.predict_proba(new))[:, order], result.score)


def fit_autogluon(train: pd.DataFrame, seconds: float) -> Fitted:
    from autogluon.tabular import TabularPredictor

    n_classes = train["y"].nunique() if has_classes(train) else 0
    task = {0: "regression", 2: "binary"}.get(n_classes, "multiclass")
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    predictor = TabularPredictor("y", task, "log_loss" if n_classes else "rmse", folder)
    predictor.fit(train, presets="best_quality", time_limit=seconds, num_cpus=N_CORES)
    # Otherwise each prediction reads the models from disk.
    predictor.persist(max_memory=None)
    if not n_classes:
        return Fitted(predictor.predict)
    classes = sorted(train["y"].unique())
    return Fitted(lambda new: predictor.predict_proba(new)[classes])


def fit_flaml(train: pd.DataFrame, seconds: float) -> Fitted:
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if has_classes(train) else ("regression", "rmse")
    automl = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=N_CORES, verbose=0)
    automl.fit(train.drop(columns="y"), train["y"])
    return Fitted(automl.predict_proba if has_classes(train) else automl.predict)


def fit_catboost(train: pd.DataFrame, _seconds: float) -> Fitted:
    from catboost import CatBoostClassifier, CatBoostRegressor

    x = train.drop(columns="y")
    blanks = dict.fromkeys(x.select_dtypes(exclude="number"), "")
    kind = CatBoostClassifier if has_classes(train) else CatBoostRegressor
    model = kind(cat_features=list(blanks), verbose=0, allow_writing_files=False)
    model.fit(x.fillna(blanks), train["y"])
    predict = model.predict_proba if has_classes(train) else model.predict
    return Fitted(lambda new: predict(new.fillna(blanks)))


def fit_optuna(train: pd.DataFrame, seconds: float) -> Fitted:
    """Tunes LightGBM for the time given, with early stopping, and then fits all the rows."""
    import lightgbm
    import optuna
    from sklearn.model_selection import KFold, ShuffleSplit

    x, y = train.drop(columns="y"), train["y"]
    factors = {name: x[name].astype("category").dtype for name in x.select_dtypes(exclude="number")}
    fixed = {"objective": "regression", "verbose": -1, "bagging_freq": 1}
    fixed["feature_pre_filter"] = False
    if has_classes(train):
        classes, y = np.unique(y, return_inverse=True)
        fixed["objective"] = "binary" if len(classes) == 2 else "multiclass"
        fixed["num_class"] = 1 if len(classes) == 2 else len(classes)
    data = lightgbm.Dataset(x.astype(factors), y, params=fixed, free_raw_data=False)
    if len(x) < 10_000:
        folds = list(KFold(5, shuffle=True, random_state=1).split(x))
    else:
        folds = list(ShuffleSplit(1, test_size=0.1, random_state=1).split(x))

    def loss(trial: optuna.Trial) -> float:
        trial.suggest_float("learning_rate", 0.02, 0.3, log=True)
        trial.suggest_int("num_leaves", 4, 512, log=True)
        trial.suggest_int("min_data_in_leaf", 2, 200, log=True)
        trial.suggest_float("feature_fraction", 0.4, 1)
        trial.suggest_float("bagging_fraction", 0.6, 1)
        trial.suggest_float("lambda_l2", 1e-3, 30, log=True)
        stop = lightgbm.early_stopping(30, verbose=False)
        losses = lightgbm.cv(fixed | trial.params, data, 1000, folds, callbacks=[stop])
        means = next(values for name, values in losses.items() if name.endswith("mean"))
        trial.set_user_attr("n_trees", len(means))
        return float(means[-1])

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1))
    study.optimize(loss, timeout=seconds)
    best = study.best_trial
    model = lightgbm.train(fixed | best.params, data, best.user_attrs["n_trees"])
    return Fitted(lambda new: model.predict(new.astype(factors)))


TOOLS = {
    "auto": fit_auto,
    "autogluon": fit_autogluon,
    "flaml": fit_flaml,
    "catboost": fit_catboost,
    "optuna": fit_optuna,
}
