"""A program that reads the release's report.json finds everything in today's."""

import json

import pytest

from evaluation.listening.records import Vote
from storage.frames import to_frame
from tests.analysis.tables import typed
from tests.release import run_release


def paths(value, prefix=""):
    if isinstance(value, dict):
        return {path for key, item in value.items() for path in (f"{prefix}.{key}", *paths(item, f"{prefix}.{key}"))}
    return {path for item in value for path in paths(item, prefix)} if isinstance(value, list) else set()


@pytest.mark.slow
def test_the_keys_and_the_hash_of_the_release_stay(kolisten, tmp_path):
    votes = to_frame(typed(category="접수", variants=("하나", "둘")))[list(Vote.model_fields)]
    votes.loc[:4, "seconds"] = 0.1  # a flagged listener
    votes.loc[5:8, "heard"] = ['쉼표, "따옴표"', "두\n줄", "", "Z"]
    votes.loc[9, ["kind", "attention_passed", "allowed_failures"]] = "attention", False, 1
    votes.assign(score_clarity=votes["score"].where(votes.index > 3)).to_parquet(tmp_path / "votes.parquet")
    old = run_release("-m", "kolisten", "report", "votes.parquet", "--out", "old", cwd=tmp_path)
    assert old.returncode == 0, old.stderr
    assert kolisten("report", "votes.parquet", "--out", "new").code == 0
    old, new = (json.loads((tmp_path / out / "report.json").read_bytes()) for out in ("old", "new"))
    assert paths(old) - paths(new) == set()
    assert new["input"]["votes_sha256"] == old["input"]["votes_sha256"]
    assert {key: new["counts"][key] for key in old["counts"]} == old["counts"]
    assert [system["score"] for system in new["systems"]] == [system["score"] for system in old["systems"]]
