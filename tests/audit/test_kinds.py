"""The audit folder and the ASR section for each kind of test, and reports that the first release wrote."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.scoring.leaderboard import reference_hash
from tests.asr.constructed import PLAIN, recognise, study_of
from tests.audit.simple import change_cell, read_rows, write_rows
from tests.audit.test_own_folder import run_in
from tests.study.studies import write_test_study

LEVELS = {"alpha": 0.8, "bravo": 0.4, "carol": 0.5}


def table_of(test, low, high):
    """Six listeners' votes, with the columns in which the app records its test."""
    rng, rows = np.random.default_rng(1), []
    levels = {**LEVELS, "reference": 2, "anchor35": 0.1} if test == "mushra" else LEVELS
    for listener in range(6):
        for number in range(1, 7):
            for place, system in enumerate(levels):
                other = list(levels)[place - 1]
                if test in ("cmos", "ab"):
                    first, second = rng.permutation([system, other])
                    about, level = {"system_a": first, "system_b": second}, 0.5 + levels[second] - levels[first]
                else:
                    about, level = {"system": system}, levels[system]
                score = np.clip(round(low + (high - low) * (level + rng.normal(0, 0.2))), low, high)
                rows.append({"listener": f"L{listener}", "sentence": f"s{number}", **about, "score": score})
    return pd.DataFrame(rows).assign(test=test, scale_low=low, scale_high=high)


@pytest.mark.parametrize(
    ("test", "low", "high"), [("mos", 1, 5), ("smos", 1, 4), ("cmos", -3, 3), ("ab", -1, 1), ("mushra", 0, 100)]
)
def test_each_kind_verifies_and_says_what_does_not_apply(kolisten, tmp_path, test, low, high):
    study = study_of(tmp_path / "study", PLAIN[:6], systems=list(LEVELS))
    recognise(study, "ears", lambda clip: clip.text[: 10 - int(clip.sentence[1]) % 3])
    table_of(test, low, high).to_csv(tmp_path / "votes.csv", index=False)
    done = kolisten("report", "votes.csv", "--study", "study", "--watched")
    assert done.code == 0, done.err
    page = (tmp_path / "report/report.md").read_text(encoding="utf-8")
    assert "Listeners typed nothing in this test" in page
    assert "no verdict yet" not in page
    assert "does not have or has replaced" not in page
    assert ("no clip has a score of its own" in page) == (test in ("cmos", "ab"))
    done = kolisten("verify", "report")
    assert done.code == 0, done

    votes = (
        run_in(tmp_path / "report", "people-comparisons" if test in ("cmos", "ab") else "people-bravo")
        / "other_votes.csv"
    )
    change_cell(votes, 0, "score", low + (float(read_rows(votes)[0]["score"]) == low))
    done = kolisten("verify", "report")
    assert (done.code, "score is" in done.out) == (1, True)


@pytest.mark.parametrize("dictation", [False, True])
@pytest.mark.parametrize("test", ["dictation", "mos", "smos"])
def test_the_apps_own_ratings_verify_with_or_without_a_dictation(kolisten, tmp_path, test, dictation):
    """The app records a trial's sentence even where nobody types it."""
    write_test_study(tmp_path / "study", test, dictation=dictation)
    kolisten("simulate", "study", "--listeners", 4, "--out", "votes.csv")
    assert kolisten("report", "votes.csv", "--study", "study").code == 0
    done = kolisten("verify", "report")
    assert done.code == 0, done.out


def test_a_system_added_midway_verifies(kolisten, tmp_path):
    table = table_of("mos", 1, 5)
    late = table["listener"] >= "L2"
    table = table.assign(offered=np.where(late, "alpha | bravo | carol", "alpha | bravo"))
    table[late | (table["system"] != "carol")].to_csv(tmp_path / "votes.csv", index=False)
    kolisten("report", "votes.csv")
    assert any(row["votes_apart"] for row in json.loads((tmp_path / "report/report.json").read_bytes())["pairs"])
    assert kolisten("verify", "report").code == 0
    change_cell(run_in(tmp_path / "report") / "other_votes.csv", 0, "lineup", 1)
    assert "rows_sha256 differs" in kolisten("verify", "report").out


@pytest.mark.parametrize("hashed", ["가 | 나다", "가 || 나다"])
@pytest.mark.parametrize("copy", ["study", "mine.txt"])
def test_either_published_hash_of_a_text_with_a_lone_bar_is_found(kolisten, tmp_path, hashed, copy):
    study_of(tmp_path / "study", ["가 | 나다"])
    (tmp_path / "mine.txt").write_text("가 | 나다\n" if "||" in hashed else "가 || 나다\n", encoding="utf-8")
    write_rows(tmp_path / "a.csv", [{"ref_sha256": reference_hash(hashed), "hyp": "가나", "cer_err": 1, "cer_len": 3}])
    assert kolisten("verify", "a.csv", "--references", copy).code == 0


def test_a_zip_that_is_damaged_empty_or_too_large_is_explained(kolisten, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("notes.txt", "nothing")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:40])
    assert kolisten("verify", "a.zip").err.startswith("a.zip: there are no runs here")
    assert kolisten("verify", "cut.zip").err.startswith("cut.zip: this zip file cannot be read")
    monkeypatch.setattr("kolisten.evaluation.audit.archive.LARGEST_CONTENT", 3)
    assert "Unpack it yourself" in kolisten("verify", "a.zip").err
