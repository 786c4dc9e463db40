"""Shapley values, against arithmetic and the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import gridtune


def test_a_linear_model_gives_each_slope_times_the_distance_from_the_mean():
    x = np.random.default_rng(1).normal(size=(50, 3))
    slopes = np.array([2.0, -1.0, 0.5])
    explanation = gridtune.fit("lm", x, x @ slopes + 4).explain(x)
    np.testing.assert_allclose(explanation.values, (x - x.mean(axis=0)) * slopes, atol=1e-9)
    np.testing.assert_allclose(explanation.total, x @ slopes + 4)
    assert (explanation.exact, explanation.classes, explanation.reasons) == (True, None, None)


def test_values_are_by_the_columns_of_the_frame_and_add_up_to_the_log_odds(heart):
    model = gridtune.fit("gbm", heart, "class ~ .")
    explanation = model.explain(heart, top=2)
    frame = explanation.to_frame()
    assert list(frame.columns) == list(heart.columns.drop("class"))
    absent, present = model.predict_proba(heart).T
    np.testing.assert_allclose(explanation.base + frame.sum(axis=1), np.log(present / absent))
    assert explanation.meaning == 'the log odds that class is "present"'
    strongest = frame.iloc[0].abs().idxmax()
    assert explanation.reasons[0][0].startswith(f"{strongest} = {heart[strongest][0]} ")
    assert len(explanation.reasons[0]) == 2


@pytest.mark.parametrize("labels", [[False, True], [3, 7], [0.0, 1.0, 2.0], ["a", "b", "c"]])
def test_a_class_is_named_by_its_label(labels):
    x = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 2)), columns=["u", "v"])
    y = np.resize(labels, 60)
    model = gridtune.fit("knn", x, y, task="classification")
    explanation = model.explain(x[:5], class_=labels[0])
    assert list(explanation.classes) == [labels[0]] * 5
    np.testing.assert_allclose(explanation.total, model.predict_proba(x[:5])[:, 0], atol=1e-12)


def test_an_estimator_is_explained_by_sampling(heart):
    forest = RandomForestClassifier(n_estimators=5, random_state=0)
    model = gridtune.fit(forest, heart, "class ~ .")
    explanation = model.explain(heart[:4])
    assert not explanation.exact
    total = explanation.base + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(heart[:4])[:, 1], atol=1e-12)
