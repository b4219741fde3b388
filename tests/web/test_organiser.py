import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from kolisten.web.organiser.routes import DOWNLOADS, PAGE, SESSION_HEADER
from kolisten.web.organiser.sessions import SESSION_SECONDS, Gate
from kolisten.web.protocol import RefusalError
from tests.helpers import write_study
from tests.loopback_hub import TOKEN, VOTE_REPO, LoopbackHub
from tests.running import API, Listener, Server, fetch

PASSWORD = "열려라 참깨"
GUARDED = ["status", "clips", "clips/0", *(f"files/{name}" for name in (PAGE, *DOWNLOADS))]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, hub = tmp_path_factory.mktemp("organiser"), LoopbackHub()
    study = write_study(folder / "study")
    server = Server(folder, EVAL_STUDY=study, EVAL_ORGANISER_PASSWORD=PASSWORD, **hub.variables).start()
    yield server
    server.kill()
    hub.close()


def get(server, path, session):
    return fetch(f"{server.url}{API}/organiser/{path}", headers={SESSION_HEADER: session})


def sign_in(server):
    return json.loads(fetch(f"{server.url}{API}/organiser/sign-in", {"password": PASSWORD})[1])["session"]


def test_every_route_checks_the_session_and_none_shows_the_token(server):
    session = sign_in(server)
    for path in GUARDED:
        assert [get(server, path, wrong)[0] for wrong in ("", session[:-1])] == [401, 401]
        status, content = get(server, path, session)
        assert status == 200
        assert TOKEN.encode() not in content
    assert get(server, "files/votes.sqlite3", session)[0] == 404
    assert b"alpha" not in fetch(f"{server.url}/organiser")[1]


def test_listeners_vote_while_results_are_computed(server):
    session, listener = sign_in(server), Listener(server)
    listener.vote()
    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(get, server, f"files/{PAGE}", session)
        listener.vote(3)
        assert not results.done()
        assert results.result()[0] == 200


def test_the_page_shows_live_results_clips_the_sync_and_downloads(server, visit):
    typed = "<script>parent.boom()</script>"
    Listener(server).vote(4, heard=typed)
    desk = visit(f"{server.url}/organiser")
    desk["password"].fill("틀린 암호")
    desk["sign-in"].click()
    expect(desk["problem"]).to_contain_text("not the organiser's password")
    desk["password"].fill(PASSWORD)
    desk["sign-in"].click()
    expect(desk["sync"]).to_contain_text(f"{VOTE_REPO}. Votes not on it yet: {len(server.records())}.")
    report = desk["report"].content_frame
    expect(report.locator("body")).to_contain_text(typed, timeout=120_000)
    clip = report.locator("audio").first
    expect(clip).to_have_js_property("error", None)
    expect(report.locator("audio[src^='blob:']").first).to_be_attached()

    Listener(server).vote(4, heard="나중에 온 답")
    expect(report.locator("body")).to_contain_text("나중에 온 답", timeout=120_000)
    with desk.page.expect_download() as download:
        desk.page.get_by_role("button", name="report.zip").click()
    zipped = set(zipfile.ZipFile(download.value.path()).namelist())
    assert {"report.html", "report.md", "report.json", "audit/index.json"} <= zipped


def test_wrong_guesses_queue_and_an_open_session_is_not_slowed():
    now = [0.0]
    gate = Gate(PASSWORD, lambda: now[0])
    session, wait = gate.try_password(PASSWORD)
    assert wait == 0
    assert [gate.try_password("guess") for _ in range(11)] == [(None, seconds) for seconds in range(1, 12)]
    with pytest.raises(RefusalError, match="Too many"):
        gate.try_password(PASSWORD)
    gate.require(session)
    now[0] = SESSION_SECONDS
    with pytest.raises(RefusalError, match="Sign in"):
        gate.require(session)
