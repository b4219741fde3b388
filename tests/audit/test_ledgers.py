import json
import random
import re
import unicodedata

import pytest

from tests.audit import simple
from tests.audit.simple import ANSWERS, change_cell, change_json, ledger_of, ledger_rows, write_rows, write_run


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path)


def rows_named(out):
    return [int(idx) for idx in re.findall(r"\(idx (\d+)\)", out)]


@pytest.mark.parametrize("part", [".", "summary.json", "transcripts__org_whisper.csv", ".."])
def test_a_true_run_is_ok_however_it_is_named(kolisten, run, part):
    done = kolisten("verify", run / part)
    assert done.code == 0
    assert "(org/whisper on clinic): ok" in done.out
    errors = 1 + 12 / 13 + 0 + 3 + 7 + 1 + 8
    assert f"canonical CER {errors / 50:.6f} = {errors:.4f} errors / 50 characters" in done.out


@pytest.mark.parametrize("rule", [simple.canonical, simple.legacy])
def test_random_ledgers_agree_with_the_simple_implementation(kolisten, tmp_path, rule):
    rng = random.Random(8)
    letters = [*"가나다라각 aB1,.\"'\n\t…「=|", unicodedata.normalize("NFD", "한"), "\u3000", "😀"]

    def text():
        return "".join(rng.choices(letters, k=rng.randrange(12)))

    def reference():
        return " | ".join("가" + text().replace("|", "") for _ in range(rng.randint(1, 3)))

    answers = [(reference(), text()) for _ in range(400)]
    done = kolisten("verify", write_run(tmp_path, answers=answers, rule=rule))
    assert done.code == 0, done.out
    assert f"scored by the {rule.__name__} rule" in done.out
    for either in (simple.canonical, simple.legacy):
        assert f"{either.__name__} CER {simple.pooled(answers, either):.6f}" in done.out


@pytest.mark.parametrize(
    ("column", "value", "named"),
    [
        ("ref", "오늘은 12월 25일입니다", "cer_err is 0.923076923, recomputed 6"),
        ("hyp", "오늘은 십이월 이십오일입니다", "cer_err is 0.923076923, recomputed 0"),
        ("cer_err", 1, "cer_err is 1, recomputed 0.923076923"),
        ("cer_err", 0.9235, "cer_err is 0.9235"),
        ("cer_err", "", "cer_err is empty"),
        ("cer_err", "nan", "cer_err is empty"),
        ("cer_len", 13, "cer_len is 13, recomputed 12"),
        ("cer", 0.08, "cer is 0.08, recomputed 0.0769230769"),
    ],
)
def test_each_kind_of_changed_cell_is_named(kolisten, run, column, value, named):
    change_cell(ledger_of(run), 1, column, value)
    done = kolisten("verify", run)
    assert (done.code, rows_named(done.out)) == (1, [1])
    assert named in done.out


def test_changes_that_cancel_in_the_sum_are_both_named(kolisten, run):
    change_cell(ledger_of(run), 2, "cer_err", 1)
    change_cell(ledger_of(run), 3, "cer_err", 2)
    assert rows_named(kolisten("verify", run).out) == [2, 3]


def test_a_ledger_that_mixes_the_rules_is_a_mismatch(kolisten, tmp_path):
    rows = [*ledger_rows(ANSWERS * 2)[:-7], *ledger_rows(rule=simple.legacy)]
    done = kolisten("verify", write_rows(tmp_path / "mixed.csv", rows))
    assert done.code == 1
    assert "(it fits legacy)" in done.out


@pytest.mark.parametrize(
    ("stated", "code", "said"),
    [
        ({"cer": simple.pooled(ANSWERS) + 0.9e-4}, 0, "the same cer"),
        ({"cer": simple.pooled(ANSWERS) - 1.1e-4}, 1, "and the rows give"),
        ({"cer": simple.pooled(ANSWERS, simple.legacy)}, 1, "It fits legacy"),
        ({"cer": 100 * simple.pooled(ANSWERS)}, 1, "Is it a percentage?"),
        ({"cer": f"{simple.pooled(ANSWERS):.2%}", "n": "7"}, 0, "the same cer"),
        ({"cer": float("nan")}, 1, "has no cer"),
        ({"failed": 2, "status": "done, no errors"}, 0, "clinic): ok"),
        ({"n": 8}, 1, "n is 8, and the ledger has 7 rows"),
    ],
)
def test_the_summary_is_compared(kolisten, tmp_path, stated, code, said):
    done = kolisten("verify", write_run(tmp_path, **stated))
    assert done.code == code
    assert said in done.out


def test_a_cer_above_one_is_valid(kolisten, tmp_path):
    done = kolisten("verify", write_run(tmp_path, answers=[("네", "아니요 아니요")] * 6))
    assert done.code == 0
    assert "canonical CER 6.000000" in done.out


@pytest.mark.parametrize(
    "shape",
    [
        lambda s: {key.upper(): value for key, value in s.items()},
        lambda s: [s],
        lambda s: {"Model": s.pop("model"), "Dataset": s.pop("dataset"), "metrics": s},
        lambda s: {"dataset": s.pop("dataset"), "results": {s.pop("model"): s}},
    ],
)
def test_a_summary_may_have_any_case_or_nesting(kolisten, run, shape):
    (run / "summary.json").write_text(json.dumps(shape(json.loads((run / "summary.json").read_text()))))
    done = kolisten("verify", run)
    assert done.out.startswith("run_1 (org/whisper on clinic): ok")
    assert "the same cer" in done.out
    assert "missing" not in done.out


@pytest.mark.parametrize(("key", "code"), [("rtf", 0), ("dataset", 0), ("cer", 1)])
def test_a_missing_key_is_named(kolisten, run, key, code):
    change_json(run / "summary.json", lambda summary: summary.pop(key))
    done = kolisten("verify", run)
    assert done.code == code
    assert f"summary.json is missing {key}." in done.out


def test_a_run_may_hold_several_models(kolisten, run):
    first = json.loads((run / "summary.json").read_text())
    second = {**first, "model": "other", "n": 6, "cer": simple.pooled(ANSWERS[1:])}
    write_rows(run / "transcripts__other.csv", ledger_rows(ANSWERS[1:]))
    (run / "summary.json").write_text(json.dumps({"results": [second, first]}))
    assert kolisten("verify", run).out.endswith("2 runs: 2 ok.\n")


@pytest.mark.parametrize("decimals", [2, 3, 4])
def test_rounded_counts_are_no_mismatch(kolisten, run, decimals):
    rows = [{**row, **{key: round(row[key], decimals) for key in ("cer_err", "cer")}} for row in ledger_rows()]
    write_rows(ledger_of(run), rows)
    assert kolisten("verify", run).code == 0


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp949", ","), ("utf-8-sig", ";"), ("utf-16", "\t")])
def test_a_ledger_saved_by_a_spreadsheet_gives_the_same_result(kolisten, run, encoding, delimiter):
    clean = kolisten("verify", run)
    rows = [{key.upper(): value for key, value in reversed(row.items())} for row in ledger_rows()]
    write_rows(ledger_of(run), rows, encoding, delimiter=delimiter)
    assert kolisten("verify", run) == clean


@pytest.mark.parametrize("errors", [0, 2])
def test_an_empty_reference_may_count_its_insertions_or_not(kolisten, tmp_path, errors):
    empty = {"idx": 9, "ref": "…", "hyp": "네네", "cer_err": errors, "cer_len": 0, "cer": "inf", "proc_s": 1}
    assert kolisten("verify", write_rows(tmp_path / "a.csv", [*ledger_rows(), empty])).code == 0


def test_a_ledger_that_states_nothing_is_computed_but_not_ok(kolisten, tmp_path):
    done = kolisten("verify", write_rows(tmp_path / "a.csv", [{"ref": "가나다라", "hyp": "가나다"}]))
    assert done.code == 1
    assert "canonical CER 0.250000" in done.out
    assert "missing cer_err, cer_len, cer" in done.out


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("transcripts__org_whisper.csv", "idx,ref\n0,가\n", 'no column is called "hyp"'),
        ("transcripts__org_whisper.csv", "idx,hyp\n0,가\n", '"ref" or "ref_sha256"'),
        ("transcripts__org_whisper.csv", "idx,ref,hyp,cer_err\n0,가,가,one\n", 'row 2 (idx 0): cer_err "one"'),
        ("transcripts__org_whisper.csv", "ref_sha256,hyp\n1.2E+15,가\n", "row 2: ref_sha256 is not 16 hex"),
        ("summary.json", '{"cer": 0.1,', "not valid JSON"),
        ("summary.json", "7", "must be a JSON object"),
        ("summary.json", '{"cer": [0.1]}', 'cer "[0.1]" is not a number'),
        ("summary.json", '{"cer": 0.1, "CER": 0.2}', "given twice"),
    ],
)
def test_bad_input_exits_2_and_other_runs_are_still_checked(kolisten, tmp_path, run, file, content, said):
    write_run(tmp_path, "run_2")
    (run / file).write_text(content, encoding="utf-8")
    done = kolisten("verify", tmp_path)
    assert done.code == 2
    assert file in done.err
    assert said in done.err
    assert done.out.endswith("2 runs: 1 ok, 1 unreadable.\n")


@pytest.mark.parametrize(("path", "said"), [("nowhere", "no such file"), (".", "no runs"), ("a.csv", "no rows")])
def test_nothing_to_verify_is_bad_input(kolisten, tmp_path, path, said):
    (tmp_path / "a.csv").write_text("idx,ref,hyp\n")
    done = kolisten("verify", path)
    assert done.code == 2
    assert said in done.err


def test_a_ledger_is_checked_with_the_summary_beside_it(kolisten, run):
    copy = write_rows(run / "copy.csv", ledger_rows()[1:])
    assert kolisten("verify", copy).out.startswith("copy.csv: ok")
    (run / "summary.json").write_text("{")
    assert kolisten("verify", ledger_of(run)).code == 2


def test_pasted_spaces_decimal_commas_and_a_line_of_units_change_nothing(kolisten, run):
    clean = kolisten("verify", run)
    rows = [
        {**row, "ref": row["ref"].replace(" ", "\xa0"), "cer": str(row["cer"]).replace(".", ",")}
        for row in ledger_rows()
    ]
    write_rows(ledger_of(run), [{**dict.fromkeys(rows[0], ""), "cer": "-", "proc_s": "s"}, *rows])
    assert kolisten("verify", run) == clean


def test_a_name_cannot_write_to_the_terminal(kolisten, run):
    change_json(run / "summary.json", lambda summary: summary.update(dataset="a\n\x1b[2J\ud800b"))
    assert "(org/whisper on a [2Jb): ok" in kolisten("verify", run).out
