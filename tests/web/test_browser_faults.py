"""Faults that the browser takes part in. Each test ends with every acknowledged vote stored exactly once."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.loopback_hub import TOKEN
from tests.running import wait_until
from tests.study.studies import write_test_study
from tests.web.visitor import Visitor


def heard(votes):
    return sorted(vote["heard"] for vote in votes)


def test_after_an_empty_disk_the_browser_resends_and_the_open_trial_counts(launch, visit, hub):
    server = launch(**hub.variables)
    visitor = visit(server.url).start()
    expect(visitor["storage-warning"]).to_be_hidden()
    visitor.vote(3)
    visitor.fill()
    server.kill()
    shutil.rmtree(server.data)
    assert not hub.records()
    visitor["submit"].click()
    expect(visitor["problem"]).to_contain_text("자동으로 다시 시도")
    server.start()
    expect(visitor["feedback"]).to_be_visible()
    assert [(vote["position"], vote["heard"]) for vote in server.records()] == list(enumerate(visitor.typed, 1))

    assert visitor.kept() == 4
    server.terminate()
    server.start()
    visitor.page.reload()
    visitor.sees("20개 중 5번째")
    assert visitor.kept() == 0
    assert heard(hub.records()) == sorted(visitor.typed)


def test_what_a_browser_stored_in_format_1_is_resumed_and_resent(launch, visit, tmp_path):
    """The sample is a browser's storage after two answers, with a third typed and scored. The server lost its disk."""
    sample = Path(__file__).with_name("samples") / "format-1"
    server = launch(EVAL_STUDY=shutil.copytree(sample / "study", tmp_path / "study"), EVAL_SECRET="sample secret")
    visitor = visit(server.url)
    stored = json.loads((sample / "local-storage.json").read_text("utf-8"))
    visitor.page.evaluate("stored => { localStorage.clear(); Object.assign(localStorage, stored) }", stored)
    visitor.page.reload()
    visitor.sees("4개 중 3번째")
    visitor.submit()
    answers = [(vote["heard"], vote["score"]) for vote in server.records()]
    assert answers == [("첫째 답", 7), ("둘째 답", 7), ("셋째 답", 4)]


def test_comparisons_are_resent_after_an_empty_disk(launch, visit, hub, tmp_path):
    server = launch(EVAL_STUDY=write_test_study(tmp_path / "study", "cmos"), **hub.variables)
    visitor = visit(server.url).start()
    for score in (-3, 2):
        visitor.hear_all()
        visitor[f"score-{score}"].click()
        server.kill()
        shutil.rmtree(server.data)
        visitor["submit"].click()
        server.start()
        visitor["next"].click()
    assert [judgement["score"] for judgement in server.records("judgements")] == [-3, 2]


def test_a_submit_survives_a_lost_request_and_a_lost_reply(launch, visit):
    server = launch()
    visitor = visit(server.url).start()
    visitor.fill()
    visitor.page.context.set_offline(True)
    visitor["submit"].click()
    expect(visitor["problem"]).to_contain_text("답은 그대로")
    expect(visitor["heard"]).to_have_value(visitor.typed[0])

    def lose_the_reply(route):
        assert route.fetch().ok
        route.abort()

    visitor.page.route("**/judge", lose_the_reply, times=1)
    visitor.page.context.set_offline(False)
    expect(visitor["feedback"]).to_be_visible()
    assert heard(server.records()) == visitor.typed


def test_two_tabs_are_one_listener(launch, visit):
    server = launch()
    first = visit(server.url).start()
    second = visit(server.url, tab_of=first)
    second.fill("늦은 답")
    first.vote()
    second["submit"].click()
    expect(second["problem"]).to_contain_text("이미 답한")
    second["recover"].click()
    second.sees("20개 중 2번째")
    second.vote()
    votes = server.records()
    assert [vote["heard"] for vote in votes] == [first.typed[0], second.typed[1]]
    assert [(vote["listener"], vote["position"]) for vote in votes] == [(votes[0]["listener"], n) for n in (1, 2)]


@pytest.fixture
def other_site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    site = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=site.serve_forever, daemon=True).start()
    yield folder, f"http://localhost:{site.server_port}"
    site.shutdown()
    site.server_close()


def test_a_cross_site_frame_without_storage_still_votes_and_resends(launch, visit, hub, other_site):
    server, (folder, address) = launch(**hub.variables), other_site
    (folder / "index.html").write_text(f'<iframe src="{server.url}" width="800" height="780"></iframe>')

    def block_third_party_storage(page):
        tools = page.context.new_cdp_session(page)
        tools.send("Network.enable")
        tools.send("Network.setCookieControls", {"enableThirdPartyCookieRestriction": True})

    page = visit(address, prepare=block_third_party_storage).page
    visitor = Visitor(page, page.frame_locator("iframe"))
    visitor.sees("진행 상황을 기억할 수 없습니다")
    visitor.start().vote(2)
    server.kill()
    shutil.rmtree(server.data)
    server.start()
    visitor.vote()
    server.terminate()
    assert heard(hub.records()) == sorted(visitor.typed)


def test_a_full_disk_acknowledges_nothing_and_says_so(launch, visit):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit a running process's files")
    server = launch()
    visitor = visit(server.url).start()
    visitor.vote()
    visitor.fill()
    size = (server.data / "votes.sqlite3-wal").stat().st_size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    visitor["submit"].click()
    expect(visitor["problem"]).to_contain_text("디스크에 쓸 수 없어")
    expect(visitor["heard"]).to_have_value(visitor.typed[1])
    assert heard(server.records()) == visitor.typed[:1]
    assert "NOT stored" in server.log
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    expect(visitor["feedback"]).to_be_visible()
    assert heard(server.records()) == visitor.typed


def test_the_warning_says_what_is_not_on_the_hub_and_why(launch, visit, hub):
    hub.tokens[TOKEN] = "read"
    server = launch(sync_every=0.3, **hub.variables)
    visitor = visit(server.url).start()
    visitor.vote(2)
    expect(visitor["storage-warning"]).to_contain_text("(토큰에 쓰기 권한이 없음). 아직 올리지 못한 내 기록 2개")
    assert TOKEN not in visitor.page.content()
    hub.tokens[TOKEN] = "write"
    wait_until(hub.records)
    expect(visitor["storage-warning"]).to_be_hidden()
    assert heard(hub.records()) == sorted(visitor.typed)
