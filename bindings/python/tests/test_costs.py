"""The metric cost, held against scikit-learn's confusion matrix."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics

import gridtune

MATRIX = np.array([[0, 1, 3], [2, 0, 0.5], [20, 9, -1]])


def test_two_classes_cost_their_mistakes_by_weight(heart):
    heart["w"] = np.arange(len(heart)) % 3 + 1
    options = {"costs": {"fp": 100, "fn": 500}, "weight_column": "w", "quiet": True}
    result = gridtune.search("glm", heart, "class ~ .", {"lambda": [0.01, 0.1]}, **options)
    predicted = result.model.predict(heart)
    likely = result.model.predict_proba(heart)[:, 1] >= result.params["threshold"]
    np.testing.assert_array_equal(predicted == "present", likely)
    counts = metrics.confusion_matrix(heart["class"], predicted, sample_weight=heart["w"])
    expected = (100 * counts[0, 1] + 500 * counts[1, 0]) / counts.sum()
    assert result.model.evaluate(heart)["cost"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "costs", [MATRIX, MATRIX.tolist(), pd.DataFrame(MATRIX).loc[[2, 0, 1], [1, 2, 0]]]
)
def test_many_classes_get_the_least_expected_cost(costs):
    x, y = datasets.load_iris(return_X_y=True)
    model = gridtune.fit("glm", x[:, :2], y, {"lambda": 0.01}, costs=costs)
    predicted, probabilities = model.predict(x[:, :2]), model.predict_proba(x[:, :2])
    np.testing.assert_array_equal(predicted, (probabilities @ MATRIX).argmin(1))
    assert (predicted != probabilities.argmax(1)).any()
    expected = (metrics.confusion_matrix(y, predicted) * MATRIX).sum() / len(y)
    assert model.evaluate(x[:, :2], y)["cost"] == pytest.approx(expected)


def test_costs_that_are_no_numbers_are_refused(heart):
    with pytest.raises(gridtune.InputError, match="a matrix of numbers"):
        gridtune.fit("glm", heart, "class ~ .", costs=[100, 500])
