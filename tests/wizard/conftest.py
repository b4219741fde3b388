import re
import subprocess
import sys

import pytest

from tests.helpers import clean_environment


@pytest.fixture
def open_wizard(tmp_path):
    """Starts `kolisten wizard` in the test's folder, and gives its process with its `url`."""
    started = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "kolisten", "wizard", *arguments]
        environment = clean_environment(HF_HOME=tmp_path / "hf", **variables)
        with (tmp_path / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=log)
        started.append(process)
        line = process.stdout.readline().decode()
        assert line, (tmp_path / "log").read_text("utf-8")
        process.url = re.search(r"http://\S+", line)[0]
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
