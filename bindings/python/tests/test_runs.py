"""Coming back to a search that was kept with out=."""

import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import gridtune

pytestmark = pytest.mark.filterwarnings("ignore::gridtune.GridtuneWarning")


@pytest.fixture
def first(heart, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return gridtune.search("knn", heart, "class ~ .", {"k": [3, 9]}, cv=3, seed=4, out="run")


def test_show_gives_the_result_again(first, heart):
    shown = pickle.loads(pickle.dumps(gridtune.show("run")))
    assert (repr(shown), shown.params, shown.score) == (repr(first), first.params, first.score)
    assert shown.candidates.equals(first.candidates)
    assert list(shown.model.predict(heart)) == list(first.model.predict(heart))


def test_a_frame_is_given_again_and_its_fits_are_reused(first, heart):
    with pytest.raises(gridtune.InputError, match="came from no file"):
        gridtune.search(from_="run")
    wider = gridtune.search(data=heart, params={"k": 5}, from_="run", out="wider")
    whole = gridtune.search("knn", heart, "class ~ .", {"k": [3, 5, 9]}, cv=3, seed=4)
    assert wider.details["fits"] == {"run": 3, "resumed": 6}
    assert wider.candidates.equals(whole.candidates)
    row = gridtune.compare("run", "wider").runs.iloc[1]
    assert row["paired"]
    assert row["difference"] == pytest.approx(whole.score - first.score)
    with pytest.warns(gridtune.GridtuneWarning, match="data have changed"):
        gridtune.search(data=heart[1:], from_="run")


def test_another_candidate_is_fitted(first, heart):
    model = gridtune.fit(data=heart, from_="run", rank=2)
    assert {model.params["k"], first.params["k"]} == {3, 9}


def test_a_run_of_the_command_line_needs_only_its_folder(command, heart_path, tmp_path):
    command("search", "knn", heart_path, "class ~ .", "k=3,9", "--out", tmp_path)
    again = gridtune.search(from_=tmp_path, metric="f1")
    assert (again.metric, again.details["fits"]["run"]) == ("f1", 0)
    assert gridtune.fit(from_=tmp_path, y="class ~ age").details["inputs"] == ["age"]


def test_an_estimator_and_its_values_are_given_again(heart_xy, tmp_path):
    tree = DecisionTreeClassifier(random_state=0)
    gridtune.search(tree, *heart_xy, {"max_depth": [1, None]}, cv=3, out=tmp_path, workers=0)
    with pytest.raises(gridtune.InputError, match="was code of the program"):
        gridtune.search(None, *heart_xy, from_=tmp_path)
    with pytest.raises(gridtune.InputError, match="give all the params again"):
        gridtune.search(tree, *heart_xy, from_=tmp_path, workers=0)
    again = gridtune.search(tree, *heart_xy, {"max_depth": [1, 2, None]}, from_=tmp_path, workers=0)
    assert again.details["fits"] == {"run": 3, "resumed": 6}
    assert np.isfinite(again.score)
