import subprocess
import sys

import pytest

from tests.helpers import clean_environment, run_kolisten


@pytest.mark.slow
def test_an_ascii_locale(tmp_path):
    rows = "".join(f"L{n},{system},{n % 3},{n % 5 + 1}\n" for n in range(9) for system in ("가", "나"))
    (tmp_path / "votes.csv").write_text("listener,system,sentence,score\n" + rows, encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": 0, "PYTHONUTF8": 0}
    done = run_kolisten("report", "votes.csv", cwd=tmp_path, **ascii_only)
    assert (done.returncode, "가" in done.stdout) == (0, True), done.stderr


def test_score_loads_no_heavy_library():
    program = (
        "import atexit, sys; from kolisten.cli import main;"
        "atexit.register(lambda: print({'pandas', 'scipy', 'gradio'} & set(sys.modules))); main(['score', '가', '나'])"
    )
    done = subprocess.run([sys.executable, "-c", program], env=clean_environment(), capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "set()")
