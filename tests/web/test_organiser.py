import io
import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import pytest
import soundfile
from playwright.sync_api import expect

from kolisten.web.assets import STATIC
from kolisten.web.organiser.routes import DOWNLOADS, PAGE, SESSION_HEADER
from kolisten.web.organiser.sessions import SESSION_SECONDS, Gate
from kolisten.web.protocol import RefusalError
from tests.helpers import write_study, write_tone
from tests.loopback_hub import TOKEN, VOTE_REPO, LoopbackHub
from tests.running import API, Listener, Server, fetch, wait_until
from tests.web.desk import PASSWORD, WITH_DESK, desk_at, enter, refresh
from tests.web.visitor import PHONE

SENTENCES = [f"문장 {'가' * n}" for n in range(1, 31)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, hub = tmp_path_factory.mktemp("organiser"), LoopbackHub()
    study = write_study(folder / "study", SENTENCES, comments=True, drop_hasty=False)
    server = Server(folder, EVAL_STUDY=study, **WITH_DESK, **hub.variables).start()
    yield server
    server.kill()
    hub.close()


def get(server, path, session):
    return fetch(f"{server.url}{API}/organiser/{path}", headers={SESSION_HEADER: session})


def sign_in(server):
    return json.loads(fetch(f"{server.url}{API}/organiser/sign-in", {"password": PASSWORD})[1])["session"]


@pytest.mark.slow
def test_every_route_checks_the_session_and_none_shows_the_token(server):
    session = sign_in(server)
    clip = f"clips/{json.loads(get(server, 'clips', session)[1])[0]['id']}"
    assert fetch(f"{server.url}{API}/organiser/reopen", {})[0] == 401
    for path in ["status", "clips", clip, f"{clip}/answers", *(f"files/{name}" for name in (PAGE, *DOWNLOADS))]:
        assert [get(server, path, wrong)[0] for wrong in ("", session[:-1])] == [401, 401]
        status, content = get(server, path, session)
        assert status == 200
        assert TOKEN.encode() not in content
    assert get(server, "files/votes.sqlite3", session)[0] == 404
    assert b"alpha" not in fetch(f"{server.url}/organiser")[1]


@pytest.mark.slow
def test_listeners_vote_while_results_are_computed(launch):
    server = launch(**WITH_DESK)
    session, listener = sign_in(server), Listener(server)
    listener.vote()
    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(get, server, f"files/{PAGE}", session)  # the first one waits for its worker to start
        listener.vote(3)
        assert not results.done()
        assert results.result()[0] == 200


@pytest.fixture
def open_desk(server, visit):
    return partial(desk_at, visit, server)


def test_the_page_shows_live_results_clips_the_sync_and_downloads(server, open_desk):
    typed = "<script>parent.boom()</script>"
    Listener(server).vote(20, heard=typed)
    desk = open_desk()
    expect(desk["sync"]).to_contain_text(f"{VOTE_REPO}. Votes not on it yet: ")
    report = desk["report"].content_frame
    expect(report.locator("body")).to_contain_text(typed)
    expect(report.locator("audio[src^='blob:']").first).to_be_attached()
    expect(report.locator("audio").first).to_have_js_property("error", None)

    Listener(server).vote(20, heard="나중에 온 답")
    refresh(desk)
    expect(report.locator("body")).to_contain_text("나중에 온 답")
    desk["downloads"].click()
    with desk.page.expect_download(timeout=120_000) as download:
        desk.page.get_by_role("button", name="report.zip").click()
    zipped = set(zipfile.ZipFile(download.value.path()).namelist())
    assert {"report.html", "report.md", "report.json", "audit/index.json", "paper/paper.tex"} <= zipped


def test_a_reload_keeps_the_session_and_signing_out_ends_it(server, open_desk):
    desk = open_desk()
    desk.page.reload()
    expect(desk["sync"]).to_contain_text(VOTE_REPO)
    session = desk.page.evaluate("sessionStorage.getItem('kolisten:organiser')")
    assert get(server, "status", session)[0] == 200
    with desk.page.expect_navigation():
        desk["sign-out"].click()
    assert get(server, "status", session)[0] == 401
    desk["password"].fill("틀린 암호")
    desk["sign-in"].click()
    expect(desk["problem"]).to_contain_text("not the organiser's password")


def test_every_clip_can_be_found_and_its_answers_opened(server, open_desk):
    listener = Listener(server)
    listener.vote(heard="이 음성의 답", comment="끝이 <b>잘렸어요</b>")
    [vote] = [vote for vote in server.records() if vote["heard"] == "이 음성의 답"]
    desk = open_desk()
    desk["any-clip"].click()
    expect(desk["found"]).to_have_text("Showing 50 of 60 clips.")
    desk["more"].click()
    expect(desk["clips"].locator("li")).to_have_count(60)
    expect(desk["more"]).to_be_hidden()
    desk["search"].fill("없는 말")
    expect(desk["found"]).to_have_text("No clip matches the search.")
    desk["search"].fill(f"{vote['system']} {vote['sentence']}")
    desk["clips"].get_by_role("button", name="Answers").first.click()
    expect(desk["answers"].content_frame.locator("body")).to_contain_text("이 음성의 답")
    expect(desk["answers"].content_frame.locator("body")).to_contain_text("끝이 <b>잘렸어요</b>")


def test_the_last_of_many_commented_clips_can_be_played(launch, visit, tmp_path):
    study = write_study(tmp_path / "study", SENTENCES, ["a1", "b2", "c3"], comments=True, drop_hasty=False)
    server = launch(EVAL_STUDY=study, **WITH_DESK)
    Listener(server).vote(70, comment="잡음")
    last = desk_at(visit, server)["report"].content_frame.locator("#comments article").nth(69)
    last.scroll_into_view_if_needed()
    expect(last).to_contain_text("잡음")
    expect(last.locator("audio")).to_have_attribute("src", re.compile("^blob:"))


def test_a_download_shows_that_it_is_under_way_and_saves_once(open_desk):
    desk, held, saved = open_desk(), [], []
    desk.page.route("**/files/votes.csv*", lambda route: held.append(route))
    desk.page.on("download", lambda download: saved.append(download))
    desk["downloads"].click()
    for _ in range(2):
        desk.page.get_by_role("button", name="votes.csv").click()
    expect(desk["saving"]).to_have_text("Preparing votes.csv…")
    with desk.page.expect_download():
        held[0].continue_()
    expect(desk["saving"]).to_have_text("Downloaded votes.csv.")
    assert (len(held), len(saved)) == (1, 1)


def test_one_clip_plays_at_a_time_and_a_refresh_keeps_a_paused_clips_place(server, open_desk):
    Listener(server).vote(8, heard="틀린 답", scores=[0])
    desk = open_desk()
    players = desk["report"].content_frame.locator("audio[src^='blob:']")
    first, second = players.nth(0), players.nth(1)
    for player in (first, second):
        player.evaluate("audio => { audio.loop = true; return audio.play() }")
    expect(first).to_have_js_property("paused", True)
    clip = second.evaluate("audio => { audio.pause(); audio.currentTime = 0.125; return audio.dataset.clip }")
    skipper = Listener(server)
    skipper.call("skip", trial=skipper.answer()["trial"])
    refresh(desk)
    again = desk["report"].content_frame.locator(f"audio[data-clip='{clip}']").first
    expect(again).to_have_js_property("currentTime", 0.125)


def test_a_refresh_keeps_the_selection_the_focus_and_the_readers_place(server, open_desk):
    Listener(server).vote(20, heard="틀린 답", scores=[0])
    desk = open_desk(**PHONE)
    report = desk["report"].content_frame
    report.locator("details").evaluate_all("folds => folds.forEach((fold) => { fold.open = true })")
    fold = report.locator("#details details").last.get_attribute("id")
    summary, heading = report.locator(f"[id='{fold}'] > summary"), report.locator("h2").last
    summary.focus()
    heading.evaluate("(heading) => { getSelection().selectAllChildren(heading); heading.scrollIntoView() }")
    look = """(heading) => [
        String(getSelection()), document.activeElement.outerHTML, Math.round(heading.getBoundingClientRect().top),
    ]"""
    before, size = heading.evaluate(look), report.locator("header").inner_text()
    for _ in range(3):
        Listener(server).vote(20, scores=[9])
    refresh(desk)
    assert report.locator("header").inner_text() != size
    assert before[0]
    assert heading.evaluate(look) == [*before[:2], pytest.approx(before[2], abs=2)]
    expect(summary).to_be_focused()

    # The page that was patched is the page that a newcomer gets.
    texts = [each["report"].content_frame.locator("main").text_content() for each in (desk, open_desk())]
    assert texts[0] == texts[1]


def test_after_the_study_changed_and_the_session_ended_every_player_has_its_own_clip(launch, visit, tmp_path):
    study = write_study(tmp_path / "study", SENTENCES[:4], ["bravo", "charlie"], drop_hasty=False)
    server = launch(EVAL_STUDY=study, **WITH_DESK)
    for _ in range(3):
        Listener(server).vote(8, heard="틀린 답", scores=[0])
    desk = desk_at(visit, server)
    desk["any-clip"].click()
    desk["clips"].get_by_role("button", name="Answers").first.click()
    expect(desk["answers"]).to_be_visible()

    server.kill()
    manifest = json.loads((study / "manifest.json").read_text("utf-8"))
    del manifest["clips"][0]
    for number, text in enumerate(SENTENCES[:4], 1):
        write_tone(study / f"clips/alpha-{number}.flac", pitch=900 + number)
        added = {"system": "alpha", "sentence": f"s{number}", "file": f"clips/alpha-{number}.flac", "text": text}
        manifest["clips"].insert(0, added)
    (study / "manifest.json").write_text(json.dumps(manifest))
    server.start()
    desk.page.clock.fast_forward(11_000)
    enter(desk)
    expect(desk["found"]).to_have_text("Showing 11 of 11 clips.")
    expect(desk["freshness"]).to_contain_text("as of", timeout=120_000)

    report = desk["report"].content_frame
    expect(report.locator("audio:not([src])")).to_have_count(0)
    read = "async (audio) => Array.from(new Uint8Array(await (await fetch(audio.src)).arrayBuffer()))"
    assert report.locator("audio").count() >= 3
    for player in report.locator("audio").all():
        # A faulty word's player names the word, and no sentence.
        system, number = re.match(r"(\w+), (?:s(\d))?", player.get_attribute("aria-label")).groups(default="?")
        played = soundfile.read(io.BytesIO(bytes(player.evaluate(read))))[0]
        own = [soundfile.read(clip)[0] for clip in study.glob(f"clips/{system}-{number}.flac")]
        assert any(played == pytest.approx(sound, abs=1e-4) for sound in own)
    desk["search"].fill("charlie s1")
    desk["clips"].get_by_role("button", name="Answers").click()
    expect(desk["answers"].content_frame.locator("h4")).to_have_text("charlie · s1")


def test_the_first_screen_says_why_a_study_closed_and_reopens_it(launch, visit, tmp_path):
    study = write_study(tmp_path / "study", SENTENCES[:2], listeners=2, drop_hasty=False)
    server = launch(EVAL_STUDY=study, **WITH_DESK)
    Listener(server).vote(4)
    desk = desk_at(visit, server)
    expect(desk["state"]).to_contain_text("Open. Listeners: 1 of 2. Votes: 4.")
    expect(desk["reopen"]).to_be_hidden()
    Listener(server).vote(4)
    refresh(desk)
    expect(desk["state"]).to_contain_text("Closed: it has its planned listeners. Listeners: 2 of 2.")
    assert Listener(server).call("deal")["stage"] == "closed"
    desk["reopen"].click()
    expect(desk["state"]).to_contain_text("Open.")
    assert Listener(server).call("deal")["stage"] == "trial"


def test_until_the_hub_is_read_there_is_no_result_and_no_leaderboard(launch, visit, hub, tmp_path):
    study = write_study(tmp_path / "study", SENTENCES[:2], leaderboard=True, drop_hasty=False)
    server = launch(EVAL_STUDY=study, sync_every=0.3, **WITH_DESK, **hub.variables)
    Listener(server).vote(4)
    server.terminate()
    shutil.rmtree(server.data)
    hub.faults["/"] = 503
    server.start()
    Listener(server).vote()
    desk = visit(f"{server.url}/organiser?language=en", prepare=lambda page: page.clock.install())
    enter(desk)
    expect(desk["problem"]).to_contain_text("some votes may be missing")
    assert fetch(f"{server.url}/leaderboard.json")[0] == 503
    assert get(server, "files/votes.csv", sign_in(server))[0] == 200
    hub.faults.clear()
    wait_until(lambda: len(hub.records()) == 5)
    refresh(desk)
    expect(desk["report"].content_frame.locator("body")).to_contain_text("5 votes", timeout=120_000)
    expect(desk["problem"]).to_be_hidden()


def test_the_page_gives_the_same_figures_as_the_report_command(launch, visit, tmp_path, kolisten, monkeypatch):
    study = write_study(tmp_path / "study", SENTENCES[:10], drop_hasty=False)
    server, rng = launch(EVAL_STUDY=study, **WITH_DESK), Random(0)
    for listener in [Listener(server) for _ in range(8)]:
        for _ in range(20):
            listener.vote(heard=rng.choice(SENTENCES[:10]), scores=[rng.randint(2, 9)])
    desk = desk_at(visit, server)
    monkeypatch.setenv("EVAL_DATA_DIR", str(server.data))
    assert kolisten("report", "--study", study, "--out", "out").code == 0
    written = visit((tmp_path / "out/report.html").as_uri()).page
    figures = [
        re.findall(r"\d+\.\d+", " ".join(page.locator(".headlines, table").all_text_contents()))
        for page in (desk["report"].content_frame, written)
    ]
    assert len(figures[0]) > 20
    assert figures[0] == figures[1]


def test_on_a_phone_in_korean_the_state_and_the_result_need_no_scrolling(server, open_desk):
    Listener(server).vote(4)
    desk = open_desk("ko", **PHONE)
    expect(desk["state"]).to_be_in_viewport(ratio=1)
    expect(desk["report"].content_frame.locator(".headlines h2").first).to_be_in_viewport(ratio=1)
    desk["downloads"].tap()
    expect(desk["sign-out"]).to_have_text("나가기")
    expect(desk["report"].content_frame.locator("html")).to_have_attribute("lang", "ko")
    for name in DOWNLOADS:
        expect(desk.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    desk["language"].click()
    expect(desk["report"].content_frame.locator("html")).to_have_attribute("lang", "en")
    expect(desk["freshness"]).to_contain_text("Results as of")


def test_both_languages_have_the_same_texts():
    ko, en = (json.loads((STATIC / "organiser" / f"{name}.json").read_text("utf-8")) for name in ("ko", "en"))
    assert {key: set(re.findall("{.*?}", text)) for key, text in ko.items()} == {
        key: set(re.findall("{.*?}", text)) for key, text in en.items()
    }


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="it finds processes in /proc")
def test_the_workers_end_with_a_server_that_is_killed(launch):
    server = launch(**WITH_DESK)
    assert get(server, "files/skips.csv", sign_in(server))[0] == 200
    workers = [pid for pid, parent in living_processes().items() if parent == server.process.pid]
    assert workers
    server.kill()
    wait_until(lambda: living_processes().keys().isdisjoint(workers))


def living_processes():
    """Each one's parent."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                found[int(path.parent.name)] = int(parent)
    return found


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
