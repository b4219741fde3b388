import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.web.admission import MOST_REQUESTS_A_MINUTE
from kolisten.web.http import MOST_REQUEST_BYTES
from kolisten.web.server import start_server
from tests.helpers import run_kolisten, write_study
from tests.running import API, Listener, Server, fetch, free_port


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    for path in write_study(folder / "study").glob("clips/*"):
        samples, rate = soundfile.read(path)
        with soundfile.SoundFile(path, "w", rate, 1) as file:
            file.artist = f"made by {path.stem}"
            file.write(samples)
    server = Server(folder, EVAL_STUDY="study").start()
    yield server
    server.kill()
    assert "Traceback" not in server.log


def own_votes(server, listener):
    pseudonym = listener.call("hello")["listener"]
    return [vote for vote in server.records() if vote["listener"] == pseudonym]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"trial": "A" * 96}, 403, "did not deal"),
        ({"scores": [11]}, 400, "from 0 to 10"),
        ({"scores": [-1]}, 400, "from 0 to 10"),
        ({"scores": [7.5]}, 400, "integer"),
        ({"scores": [True]}, 400, "integer"),
        ({"scores": [7, 7]}, 400, "asks for 1"),
        ({"heard": "가" * 201}, 400, "at most 200 characters"),
        ({"heard": None}, 400, "heard"),
        ({"heard": "\ud83d"}, 400, "JSON"),
        ({"plays": 0}, 400, "plays"),
        ({"seconds": float("nan")}, 400, "seconds"),
    ],
)
def test_a_bad_vote_is_refused_and_the_trial_stays_open(server, change, status, words):
    listener = Listener(server)
    got, reply = listener.post("vote", **listener.answer(**change))
    assert (got, words in reply["message"]) == (status, True), reply
    listener.vote(heard="가" * 200)
    assert [vote["position"] for vote in own_votes(server, listener)] == [1]


def test_anothers_trial_is_refused(server):
    assert Listener(server).post("vote", **Listener(server).answer())[0] == 403


def test_a_double_click_stores_one_and_a_second_answer_is_not_acknowledged(server):
    listener = Listener(server)
    answer = listener.answer()
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: listener.call("vote", **answer), range(8)))
    assert len({reply["receipt"]["key"] for reply in replies}) == 1
    assert listener.post("vote", **{**answer, "heard": "다른 답"})[1]["error"] == "answered"
    assert [vote["heard"] for vote in own_votes(server, listener)] == [answer["heard"]]


def test_under_reveal_none_nothing_is_told_even_at_the_end(server):
    listener = Listener(server)
    assert listener.call("finish")["stage"] == "trial"
    assert listener.vote(10)["feedback"] is None
    summary = listener.call("finish")["summary"]
    assert (summary["votes"], summary["systems"], summary["can_go_on"]) == (10, [], False)


def test_a_clip_keeps_its_samples_and_loses_its_tags(server):
    listener = Listener(server)
    _, content = fetch(f"{server.url}{API}/clip/{listener.answer()['trial']}")
    listener.vote()
    [vote] = own_votes(server, listener)
    path = server.folder / "study" / "clips" / f"{vote['system']}-{vote['sentence'][1:]}.flac"
    assert b"made by" in path.read_bytes()
    assert b"made by" not in content
    assert np.array_equal(soundfile.read(io.BytesIO(content))[0], soundfile.read(path)[0])


@pytest.mark.parametrize(
    "file", ["study/manifest.json", "study/clips/alpha-1.flac", "data/votes.sqlite3", "data/secret"]
)
def test_no_file_can_be_fetched_by_path(server, file):
    path = server.folder / file
    climb = "..%2F" * 12 + str(path).lstrip("/")
    for address in (
        *(f"{prefix}{name}" for prefix in ("/", "/file=", "/gradio_api/file=") for name in (file, path)),
        *(f"{prefix}/{climb}" for prefix in ("/static", "/assets", f"{API}/static", f"{API}/clip")),
    ):
        assert path.read_bytes() not in fetch(server.url + address)[1], address


@pytest.mark.parametrize(
    ("path", "chunked"), [(f"{API}/vote", False), (f"{API}/vote", True), ("/gradio_api/queue/join", False)]
)
def test_a_large_request_is_refused(server, path, chunked):
    body = json.dumps({"heard": "x" * MOST_REQUEST_BYTES}).encode()
    assert fetch(server.url + path, iter([body]) if chunked else body)[0] == 413


def test_uploads_are_refused(server):
    assert fetch(f"{server.url}/gradio_api/upload", b"x", {"content-type": "multipart/form-data; boundary=x"})[0] == 415


def test_one_listeners_haste_slows_no_other(server):
    hasty = Listener(server)
    # Twice the limit, since the minute may turn on the way.
    statuses = (hasty.post("hello")[0] for _ in range(2 * MOST_REQUESTS_A_MINUTE + 1))
    assert next(count for count, status in enumerate(statuses) if status == 429) >= MOST_REQUESTS_A_MINUTE
    assert Listener(server).vote()["votes"] == 1


def test_a_withdrawal_reaches_the_running_server_and_a_resend_does_not_undo_it(server):
    listener = Listener(server)
    receipt, pseudonym = listener.vote()["receipt"], listener.call("hello")["listener"]
    assert run_kolisten("withdraw", pseudonym, cwd=server.folder).returncode == 0
    assert receipt["key"] in listener.call("resend", receipts=[receipt["sealed"], "forged"])["withdrawn"]
    assert listener.post("vote", **listener.answer())[1]["error"] == "withdrawn"
    assert pseudonym not in {vote["listener"] for vote in server.records()}


def test_without_a_password_there_is_no_organisers_page(server):
    assert fetch(f"{server.url}{API}/organiser/sign-in", {"password": ""})[0] in (404, 405)
    assert b"organiser.js" not in fetch(f"{server.url}/organiser")[1]


def test_a_broken_study_stops_the_start_with_every_problem(tmp_path, kolisten):
    study = write_study(tmp_path / "study")
    (study / "clips/alpha-1.flac").unlink()
    (study / "clips/bravo-2.flac").write_bytes(b"not audio")
    done = kolisten("serve", study, "--port", free_port())
    assert (done.code, "alpha-1.flac" in done.err, "bravo-2.flac" in done.err) == (2, True, True)


def test_scripts_are_found_behind_a_proxy_that_removes_a_path(launch):
    server = launch(GRADIO_ROOT_PATH="/listen")
    assert fetch(f"{server.url}{API}/static/main.js")[0] == 200


def test_behind_a_local_proxy_a_label_follows_the_address_that_it_reports(server):
    pseudonyms = []
    for forwarded in ("192.0.2.7", "198.51.100.9, 192.0.2.7", "192.0.2.7, 198.51.100.9"):
        listener = Listener(server)
        pseudonyms.append(listener.call("hello")["listener"])
        body = {"key": listener.key, **listener.answer()}
        assert fetch(f"{server.url}{API}/judge", body, {"x-forwarded-for": forwarded})[0] == 200
    labels = {arrival["listener"]: arrival["network"] for arrival in server.records("arrivals")}
    assert labels[pseudonyms[0]] == labels[pseudonyms[1]] != labels[pseudonyms[2]]
    assert "192.0.2.7" not in server.log


def test_a_server_that_cannot_make_audio_does_not_start(tmp_path, monkeypatch):
    def unfit(*_, **__):
        raise TypeError("unexpected keyword argument")

    study = write_study(tmp_path / "study")
    monkeypatch.setattr(soundfile, "write", unfit)
    with pytest.raises(InputError, match=r"cannot be made ready for listeners \(TypeError"):
        start_server([study], Environment(tmp_path / "data"), port=free_port())
