"""A function as the metric, held against the built-in metric that computes the same."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import gridtune

GRID = {"lambda": [0.01, 0.1]}


def scores(*arguments, **options):
    result = gridtune.search("glm", *arguments, GRID, cv=3, quiet=True, **options)
    return result.candidates.filter(like="split_").to_numpy(), result.params


def assert_same(first, second):
    np.testing.assert_allclose(first[0], second[0], rtol=1e-9)
    assert first[1] == second[1]


def test_it_gets_labels_of_the_responses_own_type(heart):
    def mistakes(truth, predicted):
        return np.mean((truth == "present") != (predicted == "present"))

    assert_same(scores(heart, "class ~ .", metric=mistakes), scores(heart, "class ~ ."))


def test_it_can_be_maximised_and_gets_weights(heart_xy):
    x, y = heart_xy
    options = {"sample_weight": 1 + np.arange(len(y)) % 3}
    ours = scores(x, y, metric=metrics.accuracy_score, maximize=True, **options)
    assert_same(ours, scores(x, y, metric="accuracy", **options))


@pytest.mark.parametrize("levels", [["z", "a"], ["z", "a", "m"]])
def test_probabilities_come_in_the_order_of_the_sorted_labels(heart_xy, levels):
    x = heart_xy[0]
    y = pd.qcut(x.iloc[:, 0] + np.arange(len(x)) % 20, len(levels), labels=levels).rename("y")
    ours = scores(x, y, metric=metrics.log_loss, probabilities=True)
    assert_same(ours, scores(x, y, metric="cross_entropy"))


def test_it_serves_a_regression(heart):
    ours = scores(heart, "age", metric=lambda truth, predicted: np.abs(truth - predicted).mean())
    assert_same(ours, scores(heart, "age", metric="mae"))


def test_a_score_is_not_minimised_by_mistake(heart):
    with pytest.raises(gridtune.InputError, match="pass maximize=True"):
        scores(heart, "class", metric=metrics.accuracy_score)


def test_its_exception_reaches_the_caller(heart):
    with pytest.raises(ZeroDivisionError):
        scores(heart, "class", metric=lambda truth, predicted: 1 / 0)
