import os
from typing import NamedTuple

import pytest

from kolisten.cli import main


class Done(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def kolisten(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in the test's own folder."""
    for name in [name for name in os.environ if name.startswith(("EVAL_", "HF_TOKEN"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Done(stop.value.code, *capsys.readouterr())

    return run
