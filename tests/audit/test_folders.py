import json
import shutil

import pytest

from tests.audit import simple
from tests.audit.simple import ANSWERS, change_json, ledger_of, write_run

CER = simple.pooled(ANSWERS)  # 0.41846


@pytest.fixture
def runs(tmp_path):
    runs = tmp_path / "runs"
    write_run(runs, "run_1")
    write_run(runs, "run_2", ANSWERS[1:], model="unsung")
    write_run(runs, "run_smoke-3", model="tried")
    write_run(runs, "run_4", ANSWERS[:5], model="tiny")
    (runs / "run_5").mkdir()
    (runs / "run_5" / "run.log").write_text("Traceback (most recent call last):\nMemoryError\n")
    return runs


def headings(out):
    return [line for line in out.splitlines() if line.startswith("run_")]


def test_runs_are_labelled(kolisten, runs):
    done = kolisten("verify", runs)
    assert done.code == 0
    assert headings(done.out) == [
        "run_1 (org/whisper on clinic): ok",
        "run_2 (unsung on clinic): ok",
        "run_4 (tiny on clinic) [smoke]: ok",
        "run_5 [failed] [no ledger]: not checked",
        "run_smoke-3 (tried on clinic) [smoke]: ok",
    ]


def test_a_failed_run_alone_is_no_success(kolisten, runs):
    assert kolisten("verify", runs / "run_5").code == 1


@pytest.mark.parametrize("summary", [{"status": "FAILED"}, {"error": "out of memory"}, {"success": False}])
def test_a_run_may_say_that_it_failed(kolisten, tmp_path, summary):
    assert "[failed]: not checked" in kolisten("verify", write_run(tmp_path, **summary)).out


@pytest.mark.parametrize("left", [None, "", "idx,ref,hyp\n"])
def test_a_figure_with_no_ledger_is_a_finding(kolisten, runs, left):
    ledger = ledger_of(runs / "run_1")
    ledger.unlink() if left is None else ledger.write_text(left)
    done = kolisten("verify", runs)
    assert done.code == 1
    assert "run_1 (org/whisper on clinic) [no ledger]: not verifiable" in done.out


def test_a_ledger_whose_summary_is_gone_is_a_finding(kolisten, runs):
    (runs / "run_1" / "summary.json").unlink()
    done = kolisten("verify", runs)
    assert done.code == 1
    assert "summary.json is missing." in done.out


def published(kolisten, runs, table):
    (runs.parent / "board.csv").write_text(table, encoding="utf-8")
    done = kolisten("verify", runs, "--published", "board.csv")
    return done.code, done.out.partition("Published figures")[2] + done.err


@pytest.mark.parametrize(
    "table",
    [
        f"model,dataset,cer\norg/whisper,clinic,{CER:.4f}\nghost,clinic,0.1000\n",
        f"Model,Dataset,CER (%)\nWhisper,Clinic,{100 * CER:.1f}\nghost,clinic,10\n",
        f"모델;CER\norg_whisper;{CER:.2%}\nghost;10%\n평균;26%\n",
        f"Rank,Model,clinic CER,news,Average\n1,org/whisper,{100 * CER:.2f},-,9\n2,ghost,10,,10\n",
    ],
)
def test_figures_with_no_run_and_runs_never_published_are_listed(kolisten, runs, table):
    code, out = published(kolisten, runs, table)
    assert code == 1
    assert "1 of 2 figures were recomputed" in out
    assert "No run: ghost" in out
    assert "Never published: run_2 (unsung on clinic)" in out
    assert "run_1" not in out


@pytest.mark.parametrize(
    ("row", "code", "said"),
    [
        (f"org/whisper,clinic,{CER:.4f}", 0, "1 of 1 figures"),
        (f"org/whisper,clinic,{CER - 0.001:.4f}", 1, "Differs: org/whisper on clinic"),
        ("org/whisper,clinic,0.4", 1, "Differs"),
        (f"org/whisper,news,{CER:.4f}", 1, "No run: org/whisper on news"),
        (f"tried,clinic,{CER:.4f}", 1, "rests on run_smoke-3"),
        ("org/whisper,clinic,good", 2, 'board.csv, row 2: cer "good" is not a number'),
    ],
)
def test_a_published_figure_needs_a_full_run_that_gives_it(kolisten, runs, row, code, said):
    found, out = published(kolisten, runs, f"model,dataset,cer\n{row}\n")
    assert found == code
    assert said in out


def test_a_published_figure_whose_run_has_no_ledger_is_not_confirmed(kolisten, runs):
    ledger_of(runs / "run_1").unlink()
    _, out = published(kolisten, runs, f"model,cer\norg/whisper,{CER}\n")
    assert "0 of 1 figures" in out
    assert "no ledger, not verifiable]" in out


def test_the_index_is_written_only_when_asked_and_then_checked(kolisten, tmp_path, runs):
    change_json(runs / "run_2" / "summary.json", lambda summary: summary.update(dataset="=1+1"))
    kolisten("verify", tmp_path)
    assert not list(tmp_path.rglob("index.*"))
    assert kolisten("verify", tmp_path, "--write-index").code == 0
    listed, rows = json.loads((tmp_path / "index.json").read_text()), simple.read_rows(tmp_path / "index.csv")
    assert [entry["run"] for entry in listed] == [row["run"] for row in rows] == sorted(p.name for p in runs.iterdir())
    assert (listed[0]["cer"], listed[0]["n"], listed[3]["labels"]) == (round(CER, 4), 7, "failed, no ledger")
    assert (listed[1]["dataset"], rows[1]["dataset"]) == ("=1+1", "'=1+1")
    assert kolisten("verify", runs).code == 0

    simple.change_cell(tmp_path / "index.csv", 0, "cer", 0.1)
    shutil.rmtree(runs / "run_2")
    done = kolisten("verify", runs)
    assert done.code == 1
    assert done.out.count("It lists run_2, which is not here.") == 2
    assert done.out.count("It gives run_1 a cer of 0.1") == 1


@pytest.mark.parametrize("index", ["{}", "[]", "[1, 2]", '{"runs": [{"ID": "1"}]}', '["runs/run_1/"]', "not JSON"])
def test_an_index_of_unknown_shape_is_no_finding(kolisten, tmp_path, runs, index):
    (tmp_path / "index.json").write_text(index)
    assert kolisten("verify", tmp_path).code == 0
