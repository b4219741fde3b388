import os
import shutil
from typing import NamedTuple

import pytest

from kolisten.cli import main
from tests.helpers import write_study
from tests.loopback_hub import LoopbackHub
from tests.running import Server

_SLOW_FIXTURES = {"browser", "launch", "server", "open_site", "hub", "kolisten"}
_NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        names = [os.environ.get("CHROMIUM", "chromium"), playwright.chromium.executable_path, "google-chrome"]
        if not (path := next(filter(None, map(shutil.which, names)), None)):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium is not on PATH, and CHROMIUM does not name it")
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=path, args=_NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def hub():
    hub = LoopbackHub()
    yield hub
    hub.close()


@pytest.fixture
def launch(tmp_path):
    """Starts servers, on a study of tones unless EVAL_STUDY is given, and kills them afterwards."""
    servers = []

    def start(**options):
        if "EVAL_STUDY" not in options:
            options["EVAL_STUDY"] = write_study(tmp_path / "study", [f"문장 {'가' * n}" for n in range(1, 31)])
        servers.append(Server(tmp_path / f"server-{len(servers)}", **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()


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
