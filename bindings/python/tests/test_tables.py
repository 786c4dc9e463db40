"""Every kind of table and column, and the labels that come back."""

import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import gridtune

pytestmark = pytest.mark.filterwarnings("ignore::gridtune.GridtuneWarning")

TABLES = {
    "pandas": lambda frame: frame,
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "stream": lambda frame: pa.Table.from_pandas(frame).to_reader(max_chunksize=100),
    "dict": lambda frame: frame.to_dict("list"),
    "series": lambda frame: pl.from_pandas(frame).to_dict(),
    "rows": lambda frame: frame.to_dict("records"),
    "records": lambda frame: frame.to_records(index=False),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("copies", [1, 8])
def test_a_table_with_gaps_gives_what_its_file_does(heart, command, tmp_path, kind, copies):
    heart = pd.concat([heart] * copies, ignore_index=True)
    heart.loc[::7, "age"] = np.nan
    heart.loc[::11, "thal"] = None
    heart.to_csv(tmp_path / "gaps.csv", index=False)
    command("fit", "glm", tmp_path / "gaps.csv", "class ~ .", "--save", tmp_path / "model.gtm")
    expected = gridtune.load(tmp_path / "model.gtm").predict_proba(tmp_path / "gaps.csv")
    model = gridtune.fit("glm", TABLES[kind](heart), "class ~ .")
    assert (model.predict_proba(TABLES[kind](heart)) == expected).all()
    np.testing.assert_array_equal(model.predict_proba(TABLES[kind](heart[1:2])), expected[1:2])


MATRICES = {
    "rows": lambda x: x,
    "columns": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "backwards": lambda x: x[::-1].copy()[::-1],
    "big-endian": lambda x: x.astype(">f8"),
    "lists": np.ndarray.tolist,
    "frame": pd.DataFrame,
    **{code: lambda x, code=code: x.astype(code) for code in ("f2", "f4", "i1", "i8", "u2", "O")},
    **{form: getattr(scipy.sparse, form) for form in ("csr_array", "csc_matrix", "coo_array")},
}


@pytest.mark.parametrize("kind", MATRICES)
def test_a_matrix_gives_least_squares(kind):
    random = np.random.default_rng(0)
    x, y = random.integers(0, 5, (40, 3)).astype(float), random.normal(size=40)
    design = np.c_[np.ones(40), x]
    expected = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    model = gridtune.fit("lm", MATRICES[kind](x), y)
    for rows in (MATRICES[kind](x), x, scipy.sparse.csr_array(x)):
        np.testing.assert_allclose(model.predict(rows), expected, atol=1e-6)
    with pytest.raises(gridtune.InputError, match=r"has 2 columns|no column"):
        model.predict(MATRICES[kind](x[:, :2]))


def test_repeated_sparse_entries_add_up_and_the_matrix_is_left_alone():
    x = scipy.sparse.csr_array(([1.0, 2, 1, 2], [0, 0, 0, 0], [0, 2, 3, 4]), shape=(3, 1))
    model = gridtune.fit("lm", x, [7.5, 2.5, 5.0])
    np.testing.assert_allclose(model.predict([[4.0]]), [10])
    assert x.nnz == 4


def test_long_ids_stay_distinct_among_a_frames_other_numbers():
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 4)), columns=list("abcd"))
    frame["id"] = 2**53 + np.arange(40) % 2
    frame["y"] = 3.0 * (np.arange(40) % 2)
    model = gridtune.fit("lm", frame, "y ~ a + factor(id)")
    np.testing.assert_allclose(model.predict(frame), frame["y"], atol=1e-9)


LEVELS = ["low", "mid", "high"]
RESPONSES = {
    "int8": np.array([-3, 0, 7], np.int8),
    "huge": np.array([2**53 + 1, 2**53, 5]),
    "float": np.array([1.0, 2.0, 10.0]),
    "bool": np.array([True, False, True]),
    "unicode": np.array(["b", "a", "e\u0301"]),
    "bytes": np.array([b"b", b"a", b"c"]),
    "digits": ["10", "09", "1.0"],
    "words like gaps": ["NA", "", "None"],
    "nullable": pd.Series([3, 1, 2], dtype="Int64"),
    "boolean": pd.Series([True, False, True], dtype="boolean"),
    "categories": pd.Categorical([30, 10, 20]),
    "intervals": pd.cut([1, 5, 9], 3),
    "polars": pl.Series([3, 1, 2]),
    "polars words": pl.Series(["b", "a", "c"], dtype=pl.Categorical),
    "arrow": pa.array([True, False, True]),
    "column": np.array([[3], [1], [2]]),
}


@pytest.mark.parametrize("kind", RESPONSES)
def test_labels_come_back_as_they_were(kind):
    y, x = RESPONSES[kind], [[0.0], [1.0], [2.0]]
    model = gridtune.fit("knn", x, y, {"k": 1})
    expected = np.asarray(y).reshape(-1) if kind != "nullable" else np.array([3, 1, 2])
    for twin in (model, pickle.loads(pickle.dumps(model))):
        predicted = twin.predict(x)
        assert predicted.tolist() == expected.tolist()
        assert list(map(type, predicted.tolist())) == list(map(type, expected.tolist()))
        assert (twin.classes_[twin.predict_proba(x).argmax(axis=1)] == predicted).all()
    if isinstance(y, np.ndarray):
        assert model.classes_.dtype == y.dtype


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("formula", ["y ~ .", "factor(y) ~ x", "y"])
@pytest.mark.parametrize("labels", [[1, 0], ["1", "0"], [True, False]])
def test_labels_keep_their_type_through_a_formula(convert, formula, labels):
    table = convert({"x": [0.0, 1.0], "y": labels})
    predicted = gridtune.fit("knn", table, formula, {"k": 1}).predict(table).tolist()
    assert repr(predicted) == repr(labels)


@pytest.mark.parametrize("labels", [[1, 0], [True, False], ["a", "b"], ["01", "2"]])
def test_a_model_file_gives_labels_their_evident_type(tmp_path, labels):
    gridtune.fit("knn", [[0], [1]], labels, {"k": 1}).save(tmp_path / "model.gtm")
    assert repr(gridtune.load(tmp_path / "model.gtm").predict([[0], [1]]).tolist()) == repr(labels)


@pytest.mark.parametrize(
    ("convert", "ordered"),
    [(pd.DataFrame, False), (pd.DataFrame, True), (pl.from_pandas, True), (pa.table, True)],
)
def test_categories_keep_their_order(convert, ordered):
    column = pd.Categorical(LEVELS[::-1] * 4, LEVELS, ordered=ordered)
    table = convert(pd.DataFrame({"size": column, "grade": column}))
    if convert == pl.from_pandas:
        table = table.cast(pl.Enum(LEVELS))
    for arguments in ((table, "grade ~ size"), ({"size": table["size"]}, table["grade"])):
        model = gridtune.fit("knn", *arguments, {"k": 1})
        assert list(model.classes_) == LEVELS
        assert model.details["variables"][0]["levels"] == LEVELS
        assert list(model.predict({"size": ["mid", "high"]})) == ["mid", "high"]


def test_named_columns_are_matched_by_name_and_others_by_place(heart_xy):
    x, y = heart_xy
    named, bare = gridtune.fit("glm", x, y), gridtune.fit("glm", x.to_numpy(), y)
    expected = named.predict_proba(x)
    shuffled = x.iloc[:, ::-1].assign(other=[[1]] * len(x))
    for model, rows in (
        (named, shuffled),
        (named, x.to_numpy()),
        (bare, x),
        (bare, pl.from_pandas(x)),
    ):
        assert (model.predict_proba(rows) == expected).all()
    with pytest.raises(gridtune.InputError, match="age"):
        named.predict(x.drop(columns="age"))
    assert named.predict(x[:0]).shape == (0,)


def test_a_predictor_called_y_is_not_the_response():
    x = pd.DataFrame({"x": [0.0, 1, 2, 4], "y": [1.0, 0, 5, 2]})
    response = (x["x"] + 2.5 * x["y"]).to_numpy()
    np.testing.assert_allclose(gridtune.fit("lm", x, response).predict(x), response)


DAYS = pd.date_range("2024-01-01 23:00", periods=30)
TIMES = {
    "nanoseconds": DAYS.as_unit("ns"),
    "minutes": DAYS.to_numpy().astype("M8[m]"),
    "zone": DAYS.tz_localize("America/New_York"),
    "offset": DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=-5))),
    "objects": list(DAYS.tz_localize("America/New_York").to_pydatetime()),
    "dates": list(DAYS.date),
    "periods": DAYS.to_period("D"),
    "polars": pl.Series(DAYS).dt.replace_time_zone("America/New_York"),
    "arrow": pa.array(DAYS.tz_localize("America/New_York")),
}


@pytest.mark.parametrize("kind", TIMES)
def test_times_keep_their_local_day(kind):
    table = {"time": TIMES[kind], "y": np.arange(1, 31) * 1.5}
    np.testing.assert_allclose(
        gridtune.fit("lm", table, "y ~ day(time)").predict(table), table["y"]
    )


@pytest.mark.parametrize(
    "column",
    [
        pd.to_timedelta([1, None, 3, 5], unit="s"),
        [decimal.Decimal(1), None, decimal.Decimal(3), decimal.Decimal(5)],
        np.ma.masked_equal([1, -99, 3, 5], -99),
        pd.arrays.SparseArray([1, np.nan, 3, 5]),
        [1, pd.NA, 3.0, np.int8(5)],
    ],
)
def test_other_kinds_of_number_keep_their_gaps(column):
    """The gap becomes the median, which is 3."""
    model = gridtune.fit("lm", {"x": column, "y": [1.5, 4.5, 4.5, 7.5]}, "y ~ x")
    np.testing.assert_allclose(model.predict({"x": [10]}), [15])


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (np.zeros((3, 2)), [1, 2], "2 values, but the data has 3 rows"),
        (np.zeros(3), [1, 2, 3], "reshape"),
        (np.zeros((3, 2)), np.zeros((3, 2)), "one column"),
        (np.ones((3, 2), complex), [1, 2, 3], "complex"),
        ([[1.0], [np.inf], [2.0]], [1, 2, 3], "finite|inf"),
        ({"a": [1, 2], "b": [1]}, "a", "1 values"),
        ({"a": ["x\0y", "x"], "b": [1, 2]}, "b", "NUL"),
        ({"a": 1, "b": 2}, "b", "column of values"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "a", "b"]), "b", 'already has a column "a"'),
        (pd.DataFrame({"a": [1, 2], "b": [3, 4]}), pd.Series([3, 4], name="b"), "drop it from X"),
        (None, "a", "needs data"),
    ],
)
def test_bad_tables_are_refused(x, y, message):
    with pytest.raises(gridtune.InputError, match=message):
        gridtune.fit("lm", x, y)


def test_a_category_of_ids_is_left_out_unless_it_is_named():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": rng.normal(size=300)})
    frame["ticket"] = pd.Categorical([f"t{i % 295}" for i in range(300)])
    frame["town"] = pd.Categorical([f"t{i % 150}" for i in range(300)])
    assert list(gridtune.fit("lm", frame, "y ~ .").feature_names_in_) == ["x", "town"]
    assert "ticket" in gridtune.fit("lm", frame, "y ~ . + ticket").feature_names_in_
    assert "ticket" in gridtune.fit("lm", frame, "y ~ .", factors="ticket").feature_names_in_


@pytest.mark.parametrize("gap", ["7d", datetime.timedelta(weeks=1), np.timedelta64(7, "D")])
@pytest.mark.parametrize("drop", ["z", ["z"]])
def test_dates_beside_the_table_only_order_its_rows(gap, drop):
    x, z, y = np.random.default_rng(1).normal(size=(3, 50))
    X, days = pd.DataFrame({"x": x, "z": z}), pd.date_range("2024-01-01", periods=50)
    options = {"time_column": days, "gap": gap, "holdout": 0.2, "drop": drop, "as_given": True}
    result = gridtune.search("lm", X, y, {"lambda": 0}, **options)
    misses = np.polyval(np.polyfit(x[:33], y[:33], 1), x[40:]) - y[40:]
    assert result.score == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert result.model.predict(X) == pytest.approx(np.polyval(np.polyfit(x, y, 1), x))
