"""Ensembles, and the estimators that search "auto"."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import gridtune
from gridtune.sklearn import AutoClassifier, AutoRegressor

pytestmark = pytest.mark.filterwarnings("ignore::gridtune.GridtuneWarning")


def test_an_ensemble_lists_its_members_and_predicts_their_weighted_sum():
    """The response is a line and a step, of which each model can learn one."""
    x = np.random.default_rng(0).normal(size=(400, 2))
    y = x[:, 0] + 2 * (abs(x[:, 1]) < 0.7)
    params = {"lambda": 0, "maxdepth": 2}
    result = gridtune.search("lm,rpart", x, y, params, ensemble=True, as_given=True)
    result = pickle.loads(pickle.dumps(result))
    members = result.ensemble
    assert set(members["model"]) == {"lm", "rpart"}
    assert result.score < members["score"].min()
    assert "rpart" in repr(result.model)
    alone = [gridtune.fit(m.model, x, y, m.params).predict(x) for m in members.itertuples()]
    np.testing.assert_allclose(result.model.predict(x), members["weight"] @ np.array(alone))
    assert result.model.predict(x[7:8]) == result.model.predict(x)[7]
    assert gridtune.search("lm", x, y).ensemble is None


def test_the_classifier_takes_a_frame_of_text_with_gaps(heart):
    x, y = heart.drop(columns="class"), heart["class"]
    x = x.mask(np.random.default_rng(0).random(x.shape) < 0.03)
    model = AutoClassifier(time_budget=1).fit(x[:200], y[:200])
    assert model.classes_.tolist() == ["absent", "present"]
    assert model.feature_names_in_.tolist() == list(x)
    assert model.score(x[200:], y[200:]) > 0.7
    assert model.result_.ensemble["weight"].sum() == pytest.approx(1)


def test_probabilities_follow_the_sorted_classes_and_not_the_categories():
    x = pd.DataFrame({"x": np.r_[0:30, 100:130]})
    y = pd.Series(pd.Categorical(["z"] * 30 + ["a"] * 30, ["z", "a"]))
    model = AutoClassifier(time_budget=0.3).fit(x, y)
    assert model.classes_.tolist() == ["a", "z"]
    assert model.predict_proba(x)[[0, -1]].argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize("kind", [AutoClassifier, AutoRegressor])
def test_scikit_learns_checks_pass_around_a_quicker_search(kind, monkeypatch):
    """tests/trials/python_estimators.py runs them around "auto" itself."""

    def search(_auto, x, y, **options):
        params = {"lambda": 0.01, "n.trees": 10}
        return gridtune.search("glm,gbm", x, y, params, as_given=True, ensemble=True, **options)

    monkeypatch.setattr("gridtune.sklearn._auto.search", search)
    check_estimator(kind(n_jobs=1), on_skip=None)
