"""Permutation importance and partial dependence, beside scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression

import gridtune


def test_effects_are_those_of_scikit_learn(root):
    table = pd.read_csv(root / "examples/data/concrete.csv").astype(float)
    x, y = table.iloc[:, :-1], table.iloc[:, -1]
    found = gridtune.fit("lm", x, y).effects(x, y, metric="mse", repeats=30)
    peer = LinearRegression().fit(x, y)
    shuffled = permutation_importance(
        peer, x, y, scoring="neg_mean_squared_error", n_repeats=30, random_state=0
    )
    ours = found.importance.set_index("predictor")["importance"][x.columns]
    assert ours.to_numpy() == pytest.approx(shuffled.importances_mean, rel=0.05, abs=0.5)
    for name, curve in found.dependence.items():
        theirs = partial_dependence(peer, x, [name], custom_values={name: curve["value"]})
        # Ours is a mean over 1,000 of the 1,030 rows.
        assert curve["prediction"].to_numpy() == pytest.approx(theirs["average"][0], abs=0.3)
    assert len(found.dependence) == 8


def test_effects_of_classes_need_no_response(heart):
    model = gridtune.fit("glm", heart, "class ~ .")
    found = model.effects(heart.drop(columns="class"), top=2)
    assert found.details["metric"] is None
    assert len(found.dependence) == 2
    name, curve = next(iter(found.dependence.items()))
    expected = [model.predict_proba(heart.assign(**{name: v}))[:, 1].mean() for v in curve["value"]]
    np.testing.assert_allclose(curve["prob_present"], expected)
    assert f"{name}: " in repr(found)
