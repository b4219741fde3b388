from functools import cache

import pytest

from tests.running import Server
from tests.study.studies import write_test_study
from tests.web.visitor import DESKTOP, Visitor


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Starts a server that a module's tests share. `write` is given the folder in which to write the study."""
    servers = []

    def start(write, **variables):
        folder = tmp_path_factory.mktemp("shared")
        servers.append(Server(folder, EVAL_STUDY=write(folder / "study"), **variables))
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def server_of(serve):
    """A module's server for each listening test. It has no practice, so that a first trial is an ordinary one."""
    return cache(lambda test: serve(lambda folder: write_test_study(folder, test, practice=0)))


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser, or in another tab of one. A script error fails the test."""
    contexts, errors = [], []

    def open_page(address, tab_of=None, prepare=None, **device):
        if not tab_of:
            contexts.append(browser.new_context(**(device or DESKTOP)))
        page = (tab_of.page.context if tab_of else contexts[-1]).new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: errors.append(error))
        if prepare:
            prepare(page)
        page.goto(address)
        return Visitor(page)

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
