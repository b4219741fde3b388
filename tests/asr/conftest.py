import pytest

from kolisten.cli import main


@pytest.fixture
def kolisten(capsys, monkeypatch, tmp_path):
    """Runs a command in this process. Gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)
    for name in ("EVAL_STUDY", "EVAL_DATA_DIR", "EVAL_DATASET_REPO", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, "".join(capsys.readouterr())

    return run
