import pytest

from tests.web.visitor import DESKTOP, Visitor


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser, or in another tab of one. A script error fails the test."""
    contexts, errors = [], []

    def open_page(address, tab_of=None, prepare=None, **device):
        if not tab_of:
            contexts.append(browser.new_context(**(device or DESKTOP)))
        page = (tab_of.page.context if tab_of else contexts[-1]).new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(error))
        if prepare:
            prepare(page)
        page.goto(address)
        return Visitor(page)

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
