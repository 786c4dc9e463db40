"""Intervals, held against the command line's."""

import pickle

import numpy as np
import pandas as pd
import pytest

import gridtune

FORMULA = "log(compressive_strength) ~ ."


def test_they_are_the_command_lines_and_survive_pickling(root, command, tmp_path):
    path = root / "examples/data/concrete.csv"
    table = pd.read_csv(path)
    model = gridtune.search("lm", table, FORMULA, as_given=True, quiet=True).model
    command("search", "lm", path, FORMULA, "--as-given", "--save", tmp_path / "m.gtm")
    rows = command("predict", tmp_path / "m.gtm", path, "--interval", 0.8, "--json")["predictions"]
    expected = [[row["lower"], row["upper"]] for row in rows]
    np.testing.assert_allclose(model.predict_interval(table, 0.8), expected)
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(restored.predict_interval(table[:1], 0.8), expected[:1])


def test_a_fitted_model_says_how_to_get_them(root):
    table = pd.read_csv(root / "examples/data/concrete.csv")
    with pytest.raises(gridtune.InputError, match="run a search in place of fit"):
        gridtune.fit("lm", table, FORMULA).predict_interval(table)
