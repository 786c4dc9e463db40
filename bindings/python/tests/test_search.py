"""search, fit and load with the models that come with gridtune."""

import concurrent.futures
import copy
import io
import pickle
import re
import signal
import time
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import gridtune

GRID = {"cost": [0.001, 0.01, 0.1, 1, 10, 100], "kernel": ["linear", "radial"]}
GRID_WORDS = ("cost=0.001,0.01,0.1,1,10,100", "kernel=linear,radial")


def scores(report):
    return [row["score"] for row in report["candidates"]]


def test_the_heart_search_has_the_command_lines_numbers(heart, heart_path, command):
    expected = command("search", "svm", heart_path, "class ~ .", *GRID_WORDS, "--json")
    result = gridtune.search("svm", heart, "class ~ .", GRID)
    assert result.params == {"cost": 0.01, "kernel": "linear"}
    assert (result.score, result.metric) == (expected["best"]["score"], "error")
    assert result.details["corrected"] == expected["corrected"]
    table = result.candidates
    assert list(table["score"]) == scores(expected)
    assert list(table["cost"]) == GRID["cost"] * 2
    assert list(table["split_2"]) == [row["folds"][1] for row in expected["candidates"]]
    assert table.sort_values("rank")["score"].is_monotonic_increasing


def test_options_are_keywords(heart, heart_path, command):
    words = ("gamma=2^-9:-1:4", "--cv=3", "--metric=auc,error", "--drop=age,sex", "--no-refit")
    expected = command("search", "ksvm", heart_path, "--target=class", *words, "--seed=7", "--json")
    options = {"cv": np.int64(3), "metric": ["auc", "error"], "drop": ("age", "sex"), "seed": 7.0}
    result = gridtune.search(
        "ksvm", heart, "class", {"gamma": "2^-9:-1:4"}, no_refit=True, **options
    )
    assert list(result.candidates["score"]) == scores(expected)
    assert list(result.candidates["error"]) == [
        r["scores"]["error"] for r in expected["candidates"]
    ]
    assert result.model is None


@pytest.mark.parametrize(
    "values", [[3, 5], (3, 5), {5, 3}, range(3, 6, 2), np.array([3, 5]), "3,5"]
)
def test_values_come_in_any_container(heart, values):
    assert list(gridtune.search("knn", heart, "class ~ .", {"k": values}).candidates["k"]) == [3, 5]


def test_a_list_of_dicts_is_searched_dict_by_dict(heart):
    params = [{"kernel": "linear", "cost": [1, 2]}, {"kernel": ["radial"], "gamma": 0.5}]
    table = gridtune.search("ksvm", heart, "class ~ .", params).candidates
    assert list(table["kernel"]) == ["linear", "linear", "radial"]
    np.testing.assert_array_equal(table["gamma"], [np.nan, np.nan, 0.5])


def test_several_models_are_compared(heart):
    result = gridtune.search(["knn", "rpart"], heart, "class ~ .", {"k": [3, 9], "cp": [0.01, 0.1]})
    assert list(result.candidates["model"]) == ["knn", "knn", "rpart", "rpart"]


def test_a_command_needs_no_data():
    result = gridtune.search("command", run=r"printf 'a,b\n%s' {x}", params={"x": [3, 1, 2]})
    assert (result.params["x"], result.score) == (1, 1)


def test_class_weights_are_a_dict(heart, heart_path, command):
    expected = command("fit", "glm", heart_path, "class ~ .", "class.weights=present:5", "--json")
    model = gridtune.fit("glm", heart, "class ~ .", {"class.weights": {"present": 5}})
    assert model.details["summary"] == expected["summary"]


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True, random_state=0), GroupKFold(3)])
def test_a_splitter_gives_scikit_learns_scores(cv):
    random = np.random.default_rng(0)
    x = random.normal(size=(90, 3))
    y = x[:, 0] + random.normal(size=90) > 0
    groups = np.arange(90) % 7 if isinstance(cv, GroupKFold) else None
    expected = cross_val_score(KNeighborsClassifier(5), x, y, cv=cv, groups=groups)
    params = {"k": 5, "scale": False}
    for splits in ({"cv": cv, "groups": groups}, {"cv": cv.split(x, y, groups)}):
        result = gridtune.search("knn", x, y, params, metric="accuracy", **splits)
        np.testing.assert_allclose(result.details["best"]["folds"], expected)


@pytest.mark.parametrize("form", ["frame", "dict", "file"])
def test_a_splitter_sees_every_row_and_a_named_response(form, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    frame = pd.DataFrame({"x": x, "y": np.where(x + random.normal(size=300) > 0, "a", "b")})
    frame.to_csv(tmp_path / "d.csv", index=False)
    table = {"frame": frame, "dict": frame.to_dict("list"), "file": str(tmp_path / "d.csv")}[form]
    cv = KFold(3) if form == "file" else StratifiedKFold(3)
    expected = cross_val_score(KNeighborsClassifier(5), frame[["x"]], frame["y"], cv=cv)
    result = gridtune.search("knn", table, "y", {"k": 5}, metric="accuracy", cv=cv)
    np.testing.assert_allclose(result.details["best"]["folds"], expected)


def test_a_response_in_the_table_does_not_silently_replace_y(heart):
    model = gridtune.fit("glm", heart, "class ~ .")
    for measure in (model.evaluate, model.effects):
        with pytest.raises(gridtune.InputError, match='the response "class" already'):
            measure(heart, heart["class"][::-1].to_numpy())


def test_weights_are_a_column_or_its_values():
    x, y, weights = np.array([[0.0], [1], [2]]), np.array([0.5, 1.0, 4.5]), np.array([1, 2, 5])
    expected = np.polyval(np.polyfit(x[:, 0], y, 1, w=np.sqrt(weights)), x[:, 0])
    frame = pd.DataFrame({"x": x[:, 0], "y": y, "w": weights})
    by_name = gridtune.fit("lm", frame, "y ~ .", weight_column="w")
    np.testing.assert_allclose(by_name.predict(frame), expected)
    np.testing.assert_allclose(gridtune.fit("lm", x, y, sample_weight=weights).predict(x), expected)


def test_a_test_set_is_a_table_or_a_pair(heart):
    train, test = heart[:200], heart[200:]
    result = gridtune.search("glm", train, "class ~ .", test=test)
    error = np.mean(result.model.predict(test) != test["class"])
    assert result.details["test"]["score"] == pytest.approx(error)
    assert result.model.evaluate(test)["error"] == pytest.approx(error)
    pairs = [(part.drop(columns="class"), part["class"]) for part in (train, test)]
    result = gridtune.search("glm", *pairs[0], test=pairs[1])
    assert result.details["test"]["score"] == pytest.approx(error)
    assert result.model.evaluate(*pairs[1])["error"] == pytest.approx(error)


def test_models_pass_to_and_from_the_command_line(heart, heart_path, command, tmp_path):
    result = gridtune.search("glm", heart, "class ~ .", out=tmp_path / "run")
    result.model.save(tmp_path / "saved.gtm")
    for path in (tmp_path / "run", tmp_path / "saved.gtm"):
        output = command("predict", path, heart_path, "--probabilities")
        expected = pd.read_csv(io.StringIO(output))
        model = gridtune.load(path)
        assert list(model.predict(heart)) == list(expected["prediction"])
        np.testing.assert_allclose(model.predict_proba(heart), expected.iloc[:, 1:], rtol=1e-5)


def test_a_threshold_picks_the_class(heart):
    model = gridtune.fit("glm", heart, "class ~ .")
    expected = np.where(model.predict_proba(heart)[:, 1] >= 0.2, "present", "absent")
    assert list(model.predict(heart, threshold=0.2)) == list(expected)


def test_results_and_models_pickle(heart):
    result = gridtune.search("ksvm", heart, "class ~ .", {"cost": [1, 10]})
    for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(copy.deepcopy(result))):
        assert (twin.params, twin.score, repr(twin)) == (result.params, result.score, repr(result))
        pd.testing.assert_frame_equal(twin.candidates, result.candidates)
        assert (twin.model.predict_proba(heart) == result.model.predict_proba(heart)).all()


def test_a_result_shows_the_report(heart):
    heart = heart.rename(columns={"class": '"><script>'})
    result = gridtune.search("ksvm", heart, '"><script>', {"cost": [0.1, 1], "gamma": [0.01, 0.1]})
    assert "Best: ksvm cost=" in repr(result)
    assert "Support vectors" in repr(result.model)
    shown = result._repr_html_()
    assert re.fullmatch(
        r'<iframe sandbox title="[^"]*" srcdoc="[^"]*<svg[^"]*" [^>]*></iframe>', shown
    )
    assert "<script>" not in result.to_html()


def test_importance_names_the_column_that_matters():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=["a", "b", "c"])
    assert next(iter(gridtune.fit("rpart", x, x["b"].to_numpy() > 0).importance)) == "b"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fit_timeout": -1}, "fit_timeout"),
        ({"cv": 3, "holdout": 0.2}, "holdout"),
        ({"fit_timout": 1}, 'did you mean "fit_timeout"'),
        ({"cost": [1, 10]}, "params="),
        ({"params": {"cots": [1]}}, 'did you mean "cost"'),
        ({"params": {"cost": []}}, "no values"),
        ({"params": {"cost": [object()]}}, "cannot take"),
        ({"cv": iter(())}, "no splits"),
        ({"cv": [([-1], [2])]}, "row numbers"),
        ({"cv": 2.5}, "whole number"),
        ({"formula": "class ~ ."}, "not both"),
    ],
)
def test_errors_speak_python(heart, arguments, message):
    with pytest.raises(gridtune.InputError, match=message) as caught:
        gridtune.search("ksvm", heart, "class ~ .", **arguments)
    assert isinstance(caught.value, ValueError)
    assert "--" not in str(caught.value)


def test_warnings_are_python_warnings_from_the_callers_line(heart, recwarn):
    model = gridtune.fit("glm", heart, "class ~ .")
    heart.loc[0, "thal"] = "unheard of"
    with pytest.warns(gridtune.GridtuneWarning, match="thal") as caught:
        model.predict(heart)
    assert caught[0].filename == __file__
    assert caught[0].message.code
    heart["leak"] = heart["class"]
    with pytest.warns(gridtune.GridtuneWarning, match="leak"):
        gridtune.search("rpart", heart, "class ~ . - thal")
    gridtune.search("rpart", heart, "class ~ . - thal", quiet=True)
    assert not recwarn


def test_threads_share_a_model_and_search_at_once(heart):
    model = gridtune.fit("ranger", heart, "class ~ .", {"num.trees": 20})
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        predictions = list(pool.map(model.predict_proba, [heart] * 8))
        results = list(pool.map(lambda _: gridtune.search("knn", heart, "class").score, range(4)))
    assert all((each == model.predict_proba(heart)).all() for each in predictions)
    assert set(results) == {gridtune.search("knn", heart, "class").score}


LONG_CALLS = {
    "search": 'gridtune.search("gbm", x, y, {"n.trees": 100000, "shrinkage": "0.001..0.1"})',
    "fit": 'gridtune.fit("gbm", x, y, {"n.trees": 100000, "interaction.depth": 40})',
    "predict": "model.predict(np.tile(x, (20, 1)))",
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_ends_a_long_call_during_which_python_runs(script, name):
    """Each call would take minutes. The thread can print only while the call lets go of the GIL."""
    process = script(f"""
        import signal, threading, time, numpy as np, gridtune
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.random.default_rng(0).normal(size=(100000, 20))
        y = x[:, 0] + x[:, 1] ** 2
        model = gridtune.fit("knn", x, y) if "{name}" == "predict" else None

        def announce():
            while "gridtune" not in [thread.name for thread in threading.enumerate()]:
                time.sleep(0.01)
            print("started", flush=True)

        threading.Thread(target=announce).start()
        try:
            {LONG_CALLS[name]}
        except KeyboardInterrupt:
            print("interrupted", gridtune.fit("lm", x[:9, :1], 2 * x[:9, 0]).predict([[2]]).round())
    """)
    try:
        assert process.stdout.readline() == "started\n"
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("interrupted [4.]\n", "")
    finally:
        process.kill()


def test_a_long_search_says_so_while_it_runs():
    """The program sleeps for 500 seconds in all. Made an error, the warning ends the search."""
    run = "sh -c 'sleep 0.5; echo {x}'"
    with warnings.catch_warnings(), pytest.raises(gridtune.GridtuneWarning) as caught:
        warnings.simplefilter("error")
        gridtune.search("command", params={"x": "1:1000"}, run=run, workers=1)
    assert caught.value.code == "long_search"
    assert "minutes more" in str(caught.value)
    assert "time_budget=" in str(caught.value)


def test_the_command_comes_with_the_package(run_script):
    output = run_script("""
        import sys
        from gridtune.__main__ import main
        assert "numpy" not in sys.modules
        sys.argv[1:] = ["--version"]
        main()
    """)
    assert gridtune.__version__ in output


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/tutorial.md"])
def test_the_examples_in_the_docs_run(root, tmp_path, run_script, page):
    (tmp_path / "examples").symlink_to(root / "examples")
    (tmp_path / "heart.csv").symlink_to(root / "examples/data/heart.csv")
    blocks = re.findall(
        r"^```python\n(.*?)^```", (root / page).read_text(), re.DOTALL | re.MULTILINE
    )
    assert run_script("".join(blocks) + "print('done')").endswith("done\n")


def test_habits_from_scikit_learn_get_the_name_to_use(heart):
    def refusal(model, params=None, **options):
        with pytest.raises(gridtune.InputError) as caught:
            gridtune.search(model, heart, "class", params, **options)
        return str(caught.value)

    assert "use width" in refusal("mlp", {"hidden_layer_sizes": [(10,), (20, 20)]})
    assert "not a choice or one number" in refusal("knn", {"k": [(3,)]})
    assert 'did you mean "metric"' in refusal("knn", scoring="roc_auc")
    assert 'did you mean "seed"' in refusal("knn", random_state=0)
    assert 'did you mean "cross_entropy"' in refusal("knn", metric="neg_log_loss")
    assert "ranger" in refusal("RandomForestClassifier")
    result = gridtune.search("knn", heart, "class", {"k": [5, 9]})
    with pytest.raises(AttributeError, match=r"use result\.params"):
        _ = result.best_params_
    with pytest.raises(AttributeError, match=r"use result\.model\.predict"):
        _ = result.predict
    with pytest.raises(gridtune.InputError, match=r"frame\.iloc\[\[i\]\]"):
        result.model.predict(heart.iloc[0])
