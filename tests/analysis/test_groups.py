"""The plain-array grouping gives what pandas gives."""

import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.stats.columns import floats
from kolisten.evaluation.stats.distinct import distinct_rows, expanded, is_first, numbered, renumbered
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.votes.importers.parsing import REPEATED_TEXT, TEXT


@pytest.fixture(params=[(size, dtype) for size in (0, 1, 40, 3000) for dtype in (TEXT, REPEATED_TEXT, object)])
def rows(request):
    size, dtype = request.param
    rng = np.random.default_rng(size)
    texts = {
        "system": rng.choice(["b", "B", "가", "", "a 10", "a 2"], size).tolist(),
        "sentence": [f"s{number}" for number in rng.integers(0, 300, size)],  # equal texts, but different objects
        "listener": rng.choice(list("pqr"), size).tolist(),
    }
    return pd.DataFrame(texts, dtype=dtype).assign(score=rng.choice([np.nan, -2, 0, 1.5, 7], size))


@pytest.mark.parametrize("by", ["system", ["system", "sentence"], ["sentence", "listener", "system"]])
def test_groups_and_their_figures(rows, by):
    groups, score, expected = Groups.of(rows, by), floats(rows["score"]), rows.groupby(by)
    assert groups.index.tolist() == expected.size().index.tolist()
    assert groups.count().tolist() == expected.size().tolist()
    assert groups.count_different(numbered(rows["listener"])).tolist() == expected["listener"].nunique().tolist()
    for ours, theirs in {"total": "sum", "mean": "mean", "least": "min", "most": "max"}.items():
        np.testing.assert_allclose(getattr(groups, ours)(score), expected["score"].agg(theirs), atol=1e-12)
    assert [own.tolist() for own in groups.rows] == [own.index.tolist() for _, own in expected]


def test_some_rows_keep_their_groups(rows):
    kept = (rows["system"] > "B").to_numpy(bool)
    groups, _ = Groups.of(rows, ["system", "listener"]).take(kept).without_empty()
    sizes = rows[kept].groupby(["system", "listener"]).size()
    assert dict(zip(groups.keys, groups.count(), strict=True)) == sizes.to_dict()
    found = groups.find(rows)
    assert found[kept].tolist() == groups.of_row.tolist()
    assert (found[~kept] == -1).all()


def test_distinct_rows_give_back_the_table(rows):
    names, among = ["system", "sentence"], rows["score"].notna().to_numpy()
    codes, distinct = distinct_rows(rows, names, among)
    assert [distinct[code] for code in codes] == list(rows.loc[among, names].itertuples(index=False, name=None))
    assert is_first(numbered(rows["sentence"])).tolist() == (~rows["sentence"].duplicated()).tolist()


@pytest.mark.parametrize("step", [1, 10**12])
def test_close_and_distant_numbers_are_ranked_alike(step):
    codes, found = renumbered(np.array([5, 0, 5, 2]) * step)
    assert (codes.tolist(), (found // step).tolist()) == ([2, 0, 2, 1], [0, 2, 5])


def test_each_row_is_paired_with_the_items_of_its_code():
    rows, items = expanded(np.array([2, 1, 0, 2]), [1, 0, 2])
    assert (rows.tolist(), items.tolist()) == ([0, 0, 2, 3, 3], [1, 2, 0, 1, 2])
