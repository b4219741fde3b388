"""A whole sitting of the shipped study, through `python app.py`, watched for anything that would unblind it."""

import csv
import json
import re
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

import kolisten
from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.loading import load_study
from tests.helpers import run_kolisten
from tests.running import API
from tests.web.visitor import DESKTOP, PHONE

STUDY = load_study(SHIPPED_STUDY)
EVERYTHING_IN_THE_BROWSER = """async () => JSON.stringify([
    document.documentElement.outerHTML, window.gradio_config, { ...localStorage }, { ...sessionStorage },
    document.cookie, await indexedDB.databases(), await caches.keys(),
])"""
# Twenty clips at their own pace would take two minutes.
FAST_FORWARD = "addEventListener('play', event => { event.target.playbackRate = 8 }, true)"


class Watch:
    """Collects all that reaches the browser."""

    def __init__(self):
        self.requests, self.unread = [], []

    def attach(self, page):
        page.add_init_script(FAST_FORWARD)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("requestfinished", lambda request: self.unread.append(request))

    def news(self, page):
        """The replies since the last call, and the page and its storage as they are now."""
        texts = [page.evaluate(EVERYTHING_IN_THE_BROWSER)]
        while self.unread:
            request = self.unread.pop()
            if request.url.startswith("http"):
                response = request.response()
                body = response.body().decode(errors="replace")
                texts += [unquote(request.url), json.dumps(response.all_headers()), body]
        return re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), "\n".join(texts))


def named_in(text, words):
    return [word for word in words if word in text]


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_blind_sitting_is_scored_and_exported(launch, visit, device):
    server, watch = launch(EVAL_STUDY=""), Watch()
    visitor = visit(server.url, prepare=watch.attach, **device)
    expect(visitor["storage-warning"]).to_contain_text("이 서버에만")
    assert "only local" in server.log
    visitor.start()

    never = {*STUDY.systems, *(name for clip in STUDY.clips for name in (clip.path.name, clip.sha256[:12]))}
    unheard = {clip.text: (clip.text, *clip.variants) for clip in STUDY.clips}
    answers = []
    for number in range(20):
        visitor.sees(f"20개 중 {number + 1}번째")
        answers.append((f"=잠시만 {number}분 기다려 주세요", number % 11))
        visitor.fill(*answers[-1])
        texts = [text for spellings in unheard.values() for text in spellings]
        assert not named_in(watch.news(visitor.page), [*never, *texts])
        visitor.submit()
        vote = server.records()[-1]
        # The same search finds the sentence once it may be shown, so it is able to find one.
        assert named_in(watch.news(visitor.page) + visitor["feedback"].inner_text(), unheard) == [vote["reference"]]
        del unheard[vote["reference"]]
        visitor["next"].click()

    expect(visitor["more"]).to_be_visible()
    assert not named_in(watch.news(visitor.page), never)
    visitor["finish"].click()
    for system in STUDY.systems:
        visitor.sees(system)

    clips = [address for address in watch.requests if f"{API}/clip/" in address]
    assert len(clips) == len(set(clips)) == 20
    assert {urlsplit(address).hostname for address in watch.requests if address.startswith("http")} == {"127.0.0.1"}

    assert run_kolisten("export", "votes.csv", cwd=server.folder).returncode == 0
    with (server.folder / "votes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["heard"], int(row["score"])) for row in rows] == [(f"'{heard}", score) for heard, score in answers]
    by_hash = {clip.sha256: clip for clip in STUDY.clips}
    for row, (heard, _) in zip(rows, answers, strict=True):
        clip = by_hash[row["clip_sha256"]]
        score = kolisten.score(clip.text, heard, clip.variants)
        assert (row["system"], float(row["cer"]), float(row["cer_raw"])) == (clip.system, score.cer, score.cer_raw)
