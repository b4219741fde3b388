"""The audit folder and the ASR section for each kind of test, and reports that an earlier release wrote."""

import json
import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from kolisten.evaluation.scoring.leaderboard import reference_hash
from tests.asr.constructed import PLAIN, recognise, study_of
from tests.audit.simple import change_cell, ledger_of, read_rows, write_rows
from tests.audit.test_own_folder import run_in, write_votes
from tests.frozen.samples import FORMAT_1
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
    details = json.loads((tmp_path / "report/report.json").read_bytes())["asr_details"]
    assert (details["dictated"], details["unmatched_votes"], details["paired"]) == (False, 0, test in ("cmos", "ab"))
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
    table = table.assign(time=np.where(late, "2026-02-01T09:00:00.25Z", "2026-01-01T09:00:00Z"))
    table[late | (table["system"] != "carol")].to_csv(tmp_path / "votes.csv", index=False)
    kolisten("report", "votes.csv")
    assert kolisten("verify", "report").code == 0
    change_cell(run_in(tmp_path / "report") / "other_votes.csv", 0, "time", "2026-03-01T09:00:00Z")
    assert "rows_sha256 differs" in kolisten("verify", "report").out


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FORMAT_1 / "reports/dictation", tmp_path / "report")


@pytest.mark.parametrize("report", ["dictation", "cmos"])
def test_an_old_reports_ledgers_verify_and_its_figures_are_not_checked(kolisten, report):
    done = kolisten("verify", FORMAT_1 / "reports" / report, "--references", FORMAT_1 / "studies" / report)
    assert done.code == 0, done.out
    assert done.out.count(": ok") == len(list((FORMAT_1 / "reports" / report).glob("audit/runs/*")))
    assert "report.json: not checked\n  Its figures were computed by earlier rules." in done.out


def test_a_count_that_earlier_rules_may_have_given_is_not_checked(kolisten, tmp_path):
    write_votes(tmp_path)
    kolisten("report", "votes.csv", "--study", "study")
    run = run_in(tmp_path / "report", "asr-ears")
    for path in (run / "summary.json", ledger_of(run)):
        path.write_text(re.sub(r"ko-spoken:\d+", "ko-spoken:0", path.read_text(encoding="utf-8")), encoding="utf-8")
    change_cell(ledger_of(run), 2, "spoken_err", 7)
    done = kolisten("verify", run)
    assert (done.code, "Not checked: the spoken-form counts of row 4 (idx 2)." in done.out) == (0, True)
    change_cell(ledger_of(run), 2, "raw_err", 7)  # no rule changes this count
    assert ": mismatch" in kolisten("verify", run).out


@pytest.mark.parametrize("inner", [".", "report"])
def test_a_zipped_report_is_read(kolisten, old, tmp_path, inner):
    shutil.make_archive(tmp_path / "sent", "zip", old if inner == "." else tmp_path, inner)
    done = kolisten("verify", "sent.zip", "--references", FORMAT_1 / "studies/dictation")
    assert done.code == 0
    assert f"\nsent.zip/{inner.strip('.') and 'report/'}report.json: not checked" in done.out
    assert kolisten("verify", "sent.zip", "--write-index").code == 2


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
