import json
import shutil

import pandas as pd
import pytest

from kolisten.cli import main
from kolisten.evaluation.asr.transcripts.stored import RowFile, Transcript
from kolisten.evaluation.building.loading import load_study
from kolisten.storage.database import Database
from kolisten.storage.export import write_votes as write_votes_to
from tests.analysis.tables import crossed, dictations
from tests.audit import simple
from tests.audit.simple import change_cell, change_json, ledger_of, read_rows
from tests.helpers import SENTENCES, make_vote, outside_data, run_kolisten, write_study

pytestmark = pytest.mark.slow

SECRET = "비밀 번호는 7번입니다"
TEXTS = [
    {"text": "오늘은 12월 25일입니다", "variants": ["오늘은 십이월 이십오일입니다"], "tags": ["날짜"]},
    {"text": "하루 2 fur 가세요", "category": "약국"},
    *SENTENCES[:3],
]


def write_votes(folder, texts=TEXTS, **settings):
    """A study with a recogniser's transcripts, and eight listeners' votes on it, one in five of them a repeat."""
    study = load_study(write_study(folder / "study", texts, readings={"units": {"fur": "펄롱"}}, **settings))
    rows = [Transcript.about(clip, recogniser="ears", text=clip.text[1:], seconds=0.1) for clip in study.clips]
    RowFile(study, Transcript, "ears").replace(rows)
    votes = []
    for listener in range(8):
        for number, clip in enumerate(study.clips):
            said = (*clip.variants, clip.text)[0].replace("fur", "펄롱").replace("삼십 ", "30")
            slips = (listener + number) % (2 if clip.system == "alpha" else 4)
            about = {name: getattr(clip, name) for name in ("system", "sentence", "variants", "category", "tags")}
            vote = make_vote(
                **about,
                time="2026-01-01T00:00:00Z",
                vote_id=f"v{len(votes)}",
                listener=f"L{listener}",
                clip_sha256=clip.sha256,
                reference=clip.text,
                heard=said[: len(said) - slips],
                score=9 - slips - listener % 3,
                first_hearing=bool((listener + number) % 5),
                readings=study.settings.readings.model_dump_json(),
            )
            votes.append(vote)
    write_votes_to(folder / "votes.csv", votes)
    return study, votes


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    write_votes(folder)
    with pytest.raises(SystemExit, match="0"):
        main(["report", f"{folder}/votes.csv", "--study", f"{folder}/study", "--out", f"{folder}/report"])
    return folder


@pytest.fixture
def report(original, tmp_path):
    return shutil.copytree(original / "report", tmp_path / "report")


def run_in(report, name="people-bravo"):
    return report / "audit" / "runs" / f"run_{name}"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_leaderboards_tools_read_every_run(report):
    index = json.loads((report / "audit" / "index.json").read_text())
    assert [entry["run"] for entry in index] == ["run_asr-ears", "run_people-alpha", "run_people-bravo"]
    for entry in index:
        run = report / "audit" / "runs" / entry["run"]
        summary, rows = json.loads((run / "summary.json").read_text(encoding="utf-8")), read_rows(ledger_of(run))
        assert list(rows[0])[:7] == ["idx", "ref", "hyp", "cer_err", "cer_len", "cer", "proc_s"]
        for row in rows:
            assert (float(row["cer_err"]), int(row["cer_len"])) == pytest.approx(
                simple.canonical(row["ref"], row["hyp"])
            )
        assert summary["cer"] == pytest.approx(simple.pooled([(row["ref"], row["hyp"]) for row in rows]))
        assert summary["n"] == len(rows) == (10 if "asr" in run.name else 32)
        assert (run / "run.log").exists()


def test_it_carries_the_hashes_and_the_signature(original, report):
    document = json.loads((report / "report.json").read_text(encoding="utf-8"))
    own = json.loads((run_in(report) / "summary.json").read_text(encoding="utf-8"))["kolisten"]
    study = load_study(original / "study")
    assert (own["votes_sha256"], own["manifest_sha256"]) == (document["input"]["votes_sha256"], study.manifest_sha256)
    assert list(own["scorers"]) == document["scorers"]
    assert {row["clip_sha256"] for row in read_rows(report / "audit" / "clips.csv")} == {c.sha256 for c in study.clips}
    rows = [row for row in read_rows(ledger_of(run_in(report, "people-alpha"))) if row["hyp"] == "하루 2 펄롱 가세요"]
    assert {(row["cer_err"], row["spoken_err"]) for row in rows} == {("3", "0")}  # by the study's own readings


def test_the_same_input_gives_the_same_bytes(original, tmp_path):
    arguments = ["report", original / "votes.csv", "--study", original / "study"]
    assert run_kolisten(*arguments, cwd=tmp_path, PYTHONHASHSEED=5, TZ="Asia/Seoul").returncode == 0
    assert contents(tmp_path / "report" / "audit") == contents(original / "report" / "audit")


@pytest.mark.parametrize("part", [".", "report.json", "audit", "audit/runs"])
def test_the_reports_figures_are_recomputed(kolisten, report, part):
    done = kolisten("verify", report / part)
    assert done.code == 0, done
    assert "report.json: ok" in done.out


def test_verify_writes_the_index_that_report_wrote(kolisten, original, report):
    kolisten("verify", report, "--write-index")
    assert contents(report) == contents(original / "report")


@pytest.mark.parametrize(
    ("column", "value", "said"),
    [
        ("ref", "다른 문장", "(idx 3): cer_err"),
        ("hyp", "다른 문장", "(idx 3): spoken_err"),
        *((name, 5, f"(idx 3): {name} is 5") for name in ("cer_err", "cer_len", "cer", "spoken_err", "spoken_len")),
        *((name, 15, f"(idx 3): {name} is 15") for name in ("raw_err", "word_err", "word_len")),
        ("score", 0, "systems, bravo: score is"),
        ("listener", "L9", "systems, bravo: cer_low is"),
        ("sentence", "s2", "systems, bravo: cer_mean is"),
        ("category", "접수", "breakdowns.category, bravo / 접수: the runs have it"),
        ("simulated", "true", "whether votes are simulated"),
        ("proc_s", 1, "rtf is"),
        ("clip_sha256", "f" * 64, "rows_sha256 differs"),
        ("scorer", "ko-spoken:0|tables:default", "The ledger names the scorer ko-spoken:0"),
    ],
)
def test_each_kind_of_changed_cell_is_found(kolisten, report, column, value, said):
    change_cell(ledger_of(run_in(report)), 3, column, value)
    done = kolisten("verify", report)
    assert done.code == 1
    assert said in done.out


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda d: d["systems"][0].update(score=9.9), "systems, alpha: score is 9.9"),
        (lambda d: d["systems"][1].update(cer_high=None), "systems, bravo: cer_high is empty"),
        (lambda d: d["systems"].pop(), "bravo: the runs have it"),
        (lambda d: d["pairs"][0].update(p=0.5), "pairs, alpha / bravo / score: p is 0.5"),
        (lambda d: d["asr"][0].update(cer_low=0.01), "asr, ears / alpha: cer_low is 0.01"),
        (lambda d: d["input"].update(votes_sha256="0"), "has another votes_sha256"),
    ],
)
def test_a_changed_report_is_found(kolisten, report, change, said):
    change_json(report / "report.json", change)
    done = kolisten("verify", report)
    assert done.code == 1
    assert said in done.out


def test_a_changed_repeat_and_a_removed_run_are_found(kolisten, report):
    change_cell(run_in(report) / "other_votes.csv", 0, "score", 0)
    shutil.rmtree(run_in(report, "people-alpha"))
    out = kolisten("verify", report).out
    assert "bravo: score is" in out
    assert "systems, alpha: no run gives this row" in out


@pytest.mark.parametrize("damage", ['{"format": 1, "systems": 7}', "[]", "{"])
def test_a_damaged_report_is_bad_input(kolisten, report, damage):
    (report / "report.json").write_text(damage)
    assert kolisten("verify", report).code == 2


@pytest.mark.parametrize(("held_out", "restricted"), [(True, False), (False, True)])
def test_a_withheld_sentence_keeps_only_hashes_and_counts(kolisten, tmp_path, held_out, restricted):
    write_votes(tmp_path, [*TEXTS, {"text": SECRET, "held_out": held_out}], restricted=restricted)
    assert kolisten("report", "votes.csv", "--study", "study").code == 0
    rows = [row for table in (tmp_path / "report").glob("audit/runs/*/*.csv") for row in read_rows(table)]
    secret = {(row.get("ref", ""), row["ref_sha256"], row.get("hyp", "")) for row in rows if row["sentence"] == "s6"}
    assert secret == {("", simple.digest(SECRET), "")}
    assert any(row.get("ref") for row in rows) != restricted
    assert not [name for name, content in contents(tmp_path / "report").items() if "번호는".encode() in content]

    for references in ([], ["--references", "study"]):
        done = kolisten("verify", "report", *references)
        assert (done.code, done.out.count("[partly by counts]: ok"), "report.json: ok" in done.out) == (0, 3, True)
    assert (
        restricted
        or "only by their counts, as their texts are withheld. They are those of the sentences s6" in done.out
    )


def test_a_withheld_sentence_without_an_id_is_not_named_by_its_text(kolisten, tmp_path):
    write_votes(tmp_path, [*TEXTS, {"text": SECRET, "held_out": True}])
    votes = pd.read_csv(tmp_path / "votes.csv")[["listener", "system", "reference", "heard", "score"]]
    votes.assign(held_out=votes["reference"] == SECRET).to_csv(tmp_path / "votes.csv", index=False)
    assert kolisten("report", "votes.csv").code == 0
    assert not [name for name, content in contents(tmp_path / "report").items() if "번호는".encode() in content]
    assert kolisten("verify", "report").code == 0


@pytest.mark.parametrize("column", ["spoken_err", "word_err", "sound_err", "raw_err"])
def test_a_changed_count_of_a_withheld_sentence_is_found(kolisten, tmp_path, column):
    write_votes(tmp_path, [{"text": SECRET, "held_out": True}, *TEXTS])
    kolisten("report", "votes.csv", "--study", "study")
    change_cell(ledger_of(run_in(tmp_path / "report")), 0, column, 7)
    done = kolisten("verify", run_in(tmp_path / "report"))
    assert (done.code, "rows_sha256 differs" in done.out) == (1, True)


def test_a_stranger_cannot_pass_a_ledger_by_calling_its_rows_withheld(kolisten, tmp_path):
    row = {"ref_sha256": simple.digest(SECRET), "hyp": "", "cer_err": 0, "cer_len": 10, "counts_only": "true"}
    done = kolisten("verify", simple.write_rows(tmp_path / "a.csv", [row]))
    assert (done.code, ": not verifiable" in done.out) == (1, True)


def test_votes_that_came_without_their_texts_are_checked_by_their_counts(kolisten, tmp_path):
    study, votes = write_votes(tmp_path, [*TEXTS, {"text": SECRET, "held_out": True}])
    with Database(tmp_path / "data") as database:
        database.add(votes)
    assert kolisten("export", "public.csv", "--publish", "--study", study.folder).code == 0
    kolisten("report", "public.csv", "--study", "study")
    done = kolisten("verify", "report", "--references", "study")
    assert (done.code, "rows of other_votes.csv were checked only by their counts" in done.out) == (0, True)


def test_awkward_texts_and_names_stay_text_and_verify(kolisten, tmp_path):
    answers = ["=1+1", "-3도", "'+5", '가 "나",\r다\n라', "", "NA", "가\0나", "@a | b", "\t=x"]
    names = ["../up", "A", "a", "=cmd", "한글 이름" * 30, "7"]
    tables = [dictations(*answers, reference="-3도 | 영하", system=name, score=5) for name in names]
    votes = pd.concat(tables).assign(listener=lambda table: "+" + table["listener"])
    votes.to_json(tmp_path / "votes.jsonl", orient="records", lines=True)
    kolisten("report", "votes.jsonl")
    runs = list((tmp_path / "report" / "audit" / "runs").iterdir())
    assert len({run.name.lower() for run in runs}) == len(names)
    for row in read_rows(ledger_of(runs[0])):
        assert float(row["cer_err"]) == simple.canonical(row["ref"], row["hyp"])[0]
    for table in (tmp_path / "report").rglob("*.csv"):
        assert not [cell for row in read_rows(table) for cell in row.values() if cell.startswith(tuple("=+-@\t"))]
    done = kolisten("verify", "report")
    assert done.code == 0, done


def test_scores_alone_are_recomputed_and_simulated_votes_are_marked(kolisten, tmp_path):
    crossed().assign(simulated=True, score_clarity=3).to_csv(tmp_path / "votes.csv")
    kolisten("report", "votes.csv")
    done = kolisten("verify", "report")
    assert done.code == 0, done
    assert "run_simulated-alpha (alpha on listening test (simulated votes)) [scores only] [simulated]: ok" in done.out


def test_a_report_on_public_dictations_verifies(kolisten):
    kolisten("report", outside_data("speech_in_noise_dictation.csv"))
    done = kolisten("verify", "report")
    assert done.code == 0
    assert "report.json: ok" in done.out


def test_a_study_with_no_votes_has_its_recognisers_run(kolisten, tmp_path, original):
    done = kolisten("report", "--study", original / "study")
    assert done.code == 0, done.err
    assert kolisten("verify", "report").out.count(": ok") == 2


def test_a_new_report_replaces_its_own_runs_and_no_others(kolisten, tmp_path, report):
    crossed({"carol": 5}).to_csv(tmp_path / "votes.csv")
    kolisten("report", "votes.csv")
    assert [run.name for run in (report / "audit" / "runs").iterdir()] == ["run_people-carol"]
    assert not (report / "audit" / "clips.csv").exists()

    simple.write_run(report / "audit" / "runs")
    before = contents(report)
    assert kolisten("report", "votes.csv").code == 2
    assert contents(report) == before
