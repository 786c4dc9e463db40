"""One row takes a short cut. What it gives must be what the row gets among others."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gridtune
from gridtune import _model


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": np.where(np.arange(90) % 7 == 1, np.nan, random.normal(size=90)),
            "n": random.integers(1, 50, 90),
            "kind": pd.Categorical(random.choice(["c", "a", "b", None], 90), ["c", "b", "a"]),
            "word": random.choice(["é", "NA", "1"], 90),
            "flag": random.random(90) < 0.5,
        }
    )
    frame["y"] = np.exp(frame["x"].fillna(1) + frame["kind"].cat.codes + frame["flag"])
    frame["label"] = np.where(frame["y"] > 3, 10, 2)
    return frame


def forbid_the_usual_way(monkeypatch):
    monkeypatch.setattr(_model.Model, "_predict", None)


@pytest.mark.parametrize("name", ["gbm", "glm", "ksvm"])
@pytest.mark.parametrize("formula", ["log(y) ~ . - label", "label ~ . - y"])
def test_a_row_of_a_frame_gets_what_it_does_in_a_batch(table, monkeypatch, name, formula):
    model = gridtune.fit(name, table, formula, quiet=True)
    methods = ["predict", "predict_proba"][: 1 + formula.startswith("label")]
    expected = [getattr(model, method)(table) for method in methods]
    model.predict(table[:1])
    model = pickle.loads(pickle.dumps(model))
    forbid_the_usual_way(monkeypatch)
    for frame in (table, table.iloc[:, ::-1], pl.from_pandas(table)):
        for method, batch in zip(methods, expected, strict=True):
            rows = [getattr(model, method)(frame[i : i + 1]) for i in range(12)]
            np.testing.assert_array_equal(np.concatenate(rows), batch[:12], strict=True)


@pytest.mark.parametrize("dtype", ["f8", ">f8", "f4", "i2"])
def test_a_row_of_an_array_gets_what_it_does_in_a_batch(monkeypatch, dtype):
    x = np.asfortranarray(np.random.default_rng(0).normal(0, 9, (50, 4)), dtype)
    model = gridtune.fit("lm", x, x @ [1, 2, 3, 4.5])
    expected = model.predict(x)[3]
    forbid_the_usual_way(monkeypatch)
    assert model.predict(x[3:4]).tolist() == [expected]


def test_a_model_of_an_array_takes_a_row_by_position():
    x = np.random.default_rng(0).normal(size=(20, 2))
    model = gridtune.fit("lm", x, x[:, 0])
    assert model.predict(pd.DataFrame({"V2": [5.0], "V1": [7.0]})) == pytest.approx([5])


def test_an_unusual_row_keeps_its_warning_or_error(table):
    model, row = gridtune.fit("gbm", table, "label ~ . - y", quiet=True), table[:1]
    with pytest.warns(gridtune.GridtuneWarning, match="1 in word"):
        model.predict(row.assign(word="new"))
    for wrong in (row.drop(columns="x"), row.assign(x="much"), row.assign(x=np.inf)):
        with pytest.raises(gridtune.InputError, match='"x"'):
            model.predict(wrong)
    assert model.predict(row, threshold=0) != model.predict(row, threshold=1)


def test_a_formula_of_expressions_is_still_computed(table):
    model = gridtune.fit("lm", table.assign(y=2 * np.log(table["n"])), "y ~ log(n)")
    assert model.predict(pd.DataFrame({"n": [np.e]})) == pytest.approx([2])
