"""The public leaderboard of a running study."""

import json

import pytest
from playwright.sync_api import expect

from tests.helpers import SENTENCES, write_study
from tests.running import Listener, fetch, wait_until
from tests.web.desk import PROMPT_WORKERS
from tests.web.visitor import SMALL_PHONE

PAUSE = "kolisten.web.leaderboard.SHORTEST_PAUSE_SECONDS"


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study", leaderboard=True, sitting=1, drop_hasty=False)


def votes_on(server):
    return sum(row["votes"] for row in json.loads(fetch(f"{server.url}/leaderboard.json")[1])["systems"])


def test_without_the_setting_no_system_is_named(launch):
    server = launch()
    for path in ("leaderboard", "leaderboard.json"):
        status, content = fetch(f"{server.url}/{path}")
        assert (status, b"alpha" in content) == (404, False)


def test_it_follows_the_votes_and_gives_nothing_away(launch, study):
    server = launch(EVAL_STUDY=study, constants=PROMPT_WORKERS | {PAUSE: 0.1})
    assert votes_on(server) == 0
    listeners = [Listener(server) for _ in range(3)]
    for listener in listeners:
        listener.vote(4)
    wait_until(lambda: votes_on(server) == 12)
    secrets = [*SENTENCES, *(text for vote in server.records() for text in (vote["heard"], vote["listener"]))]
    for path in ("leaderboard?language=ko", "leaderboard?language=en", "leaderboard.json"):
        text = fetch(f"{server.url}/{path}")[1].decode()
        assert "alpha" in text
        assert not [secret for secret in [*secrets, ".flac", "<audio"] if secret in text]
    assert fetch(f"{server.url}/leaderboard.json?study=another")[0] == 404


def test_a_listeners_ending_leads_to_the_cached_board_and_back(launch, visit, study):
    server = launch(EVAL_STUDY=study, constants=PROMPT_WORKERS | {PAUSE: 3600})
    assert votes_on(server) == 0
    visitor = visit(server.url, **SMALL_PHONE).start()
    visitor.vote()
    expect(visitor["leaderboard"]).to_be_hidden()
    visitor["finish"].tap()
    with visitor.page.expect_popup() as popup:
        visitor["leaderboard"].tap()
    board = popup.value
    expect(board.locator("html")).to_have_attribute("lang", "ko")
    expect(board.locator("body")).to_contain_text("bravo")
    assert board.evaluate("document.documentElement.scrollWidth") <= 320
    assert votes_on(server) == 0
    board.get_by_role("link", name="English").tap()
    expect(board.locator("html")).to_have_attribute("lang", "en")
    board.locator("a[href='./']").first.tap()
    expect(board.locator("#kolisten")).to_contain_text("고맙습니다")


def test_it_does_not_link_to_a_test_that_would_turn_its_reader_away(launch, tmp_path):
    server = launch(
        EVAL_STUDY=write_study(tmp_path / "study", leaderboard=True, invited=True), constants=PROMPT_WORKERS
    )
    status, content = fetch(f"{server.url}/leaderboard")
    assert (status, b'href="./"' in content) == (200, False)
