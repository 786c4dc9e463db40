"""How a table is read, and the warnings about later tables."""

import pandas as pd
import pytest

import gridtune


def test_columns_agree_with_pandas(heart):
    table = gridtune.columns(heart, "class", drop=["age"]).set_index("name")
    assert list(table.index) == list(heart.columns)
    assert table.role["class"] == "response"
    assert table.role["age"] == "unused"
    assert table.levels["chest_pain"] == heart.chest_pain.nunique()
    assert table.type["chest_pain"] == "factor"
    assert set(gridtune.columns(heart).role) == {"predictor"}
    assert gridtune.columns(heart.drop(columns="class"), heart["class"]).role.iloc[-1] == "response"


def test_whole_numbers_that_a_question_mark_made_text_are_numbers():
    frame = pd.DataFrame({"power": [*map(str, range(50, 110, 2)), "?"], "y": [0.5, 1.5] * 15 + [2]})
    with pytest.warns(gridtune.GridtuneWarning, match="taken as missing"):
        power = gridtune.columns(frame, "y").iloc[0]
    assert (power.type, power.missing, power["values"]) == ("number", 1, "50 to 108")


def test_a_new_level_is_reported_with_the_table_that_has_it(heart):
    later = heart[:20].copy()
    later.loc[0, "chest_pain"] = "other"
    with pytest.warns(gridtune.GridtuneWarning, match="the test data has levels"):
        result = gridtune.search("knn", heart[20:], "class", {"k": [5, 9]}, test=later)
    with pytest.warns(gridtune.GridtuneWarning, match="1 in chest_pain"):
        result.model.evaluate(later)
