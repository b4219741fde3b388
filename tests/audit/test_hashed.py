import json
import unicodedata

import pytest

from tests.audit import simple
from tests.audit.simple import ANSWERS, change_cell, ledger_of, write_rows, write_run

REFERENCES = [ref for ref, _ in ANSWERS]


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path, hashed=True)


def copy_of(folder, references=REFERENCES):
    return write_rows(folder / "mine.csv", [{"idx": idx, "ref": ref} for idx, ref in enumerate(references)])


def test_without_a_copy_it_is_not_verifiable_and_never_ok(kolisten, run):
    done = kolisten("verify", run)
    assert done.code == 1
    assert ": not verifiable" in done.out
    assert "ok" not in done.out.lower()


def test_without_a_copy_the_stored_counts_must_still_add_up(kolisten, run):
    change_cell(ledger_of(run), 3, "cer_err", 1)
    done = kolisten("verify", run)
    assert ": mismatch" in done.out
    assert "(idx 3): cer is 3, by its own counts 1" in done.out


def split(reference):
    text, *variants = reference.split(" | ")
    return {"문장": text, "허용 표기": " | ".join(variants)}


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda path: write_rows(path, [{"ref": ref} for ref in reversed(REFERENCES)])),
        ("a.csv", lambda path: write_rows(path, list(map(split, REFERENCES)), "cp949")),
        ("a.txt", lambda path: path.write_text("\r\n".join(REFERENCES), encoding="utf-8-sig")),
        ("a.json", lambda path: path.write_text(json.dumps(REFERENCES))),
        ("a.json", lambda path: path.write_text(json.dumps(dict(enumerate(REFERENCES))))),
        ("a.jsonl", lambda path: path.write_text("\n".join(json.dumps({"text": ref}) for ref in REFERENCES))),
    ],
)
def test_with_a_copy_it_is_recomputed(kolisten, tmp_path, run, name, write):
    write(tmp_path / name)
    done = kolisten("verify", run, "--references", name)
    assert done.code == 0, done
    assert f"canonical CER {simple.pooled(ANSWERS):.6f}" in done.out
    assert "match 7 of 7 hashes" in done.out


@pytest.mark.parametrize("form", [lambda ref: unicodedata.normalize("NFD", ref), "{} ".format, "  ".join])
def test_the_hash_is_of_the_cell_as_it_was(kolisten, tmp_path, form):
    answers = [(form(ref), hyp) for ref, hyp in ANSWERS[2:]]
    run = write_run(tmp_path, answers=answers, hashed=True)
    assert kolisten("verify", run, "--references", copy_of(tmp_path, [ref for ref, _ in answers])).code == 0


def test_an_invisible_character_pasted_into_the_copy_is_not_counted(kolisten, tmp_path, run):
    assert kolisten("verify", run, "--references", copy_of(tmp_path, [f"{ref}\u200b" for ref in REFERENCES])).code == 0


def test_a_reference_that_differs_from_its_hash_is_named(kolisten, tmp_path, run):
    copy = copy_of(tmp_path, [ref.replace("왼쪽입니다.", "왼쪽입니다") for ref in REFERENCES])
    done = kolisten("verify", run, "--references", copy)
    assert done.code == 1
    assert f"(idx 2): none of your references has the hash {simple.digest(REFERENCES[2])}" in done.out


@pytest.mark.parametrize(("column", "value"), [("hyp", "내과"), ("ref_sha256", simple.digest("네")), ("cer_len", 9)])
def test_with_a_copy_a_changed_cell_is_named(kolisten, tmp_path, run, column, value):
    change_cell(ledger_of(run), 2, column, value)
    done = kolisten("verify", run, "--references", copy_of(tmp_path))
    assert done.code == 1
    assert "(idx 2)" in done.out


def test_a_copy_of_another_data_set_verifies_nothing(kolisten, tmp_path, run):
    done = kolisten("verify", run, "--references", copy_of(tmp_path, ["다른 문장"]))
    assert done.code == 1
    assert ": not verifiable" in done.out


def test_a_reference_beside_its_hash_must_match_it(kolisten, tmp_path):
    rows = [{**row, "ref_sha256": simple.digest(row["ref"])} for row in simple.ledger_rows()]
    ledger = write_rows(tmp_path / "a.csv", rows)
    assert kolisten("verify", ledger).code == 0
    change_cell(ledger, 4, "ref_sha256", "0" * 16)
    assert "(idx 4): ref_sha256 is not the hash of ref" in kolisten("verify", ledger).out
