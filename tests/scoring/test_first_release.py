"""`kolisten.score` gives a program that was written for the first release what it gave then."""

import json
import runpy

import pytest

from tests.release import run_release
from tests.scoring.pairs import DATA

PROGRAM = f"""
import json, pathlib, kolisten
NAMES = '''cer cer_raw cer_variants wer crr sound_error_rate errors length raw_errors raw_length variant_errors
word_errors word_length sound_errors sound_length substitutions deletions insertions matched alignment
reference_marks heard_marks'''.split()
rows = map(json.loads, pathlib.Path({str(DATA / "korean_cases.jsonl")!r}).read_text("utf-8").splitlines())
cases = [(row["reference"], row["heard"]) for row in rows]
cases += [("Take two pills.", "take 2 pills"), ("엑스선", "엑스래이", ["X-ray"])]
for case in cases:
    result = kolisten.score(*case)
    print(json.dumps([case, {{name: getattr(result, name) for name in NAMES}}]))
"""


@pytest.mark.slow
def test_every_field_is_as_it_was(tmp_path, capsys):
    (program := tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    then = run_release(program, cwd=tmp_path).stdout
    runpy.run_path(str(program))
    now = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(now) == 165
    assert now == [json.loads(line) for line in then.splitlines()]
