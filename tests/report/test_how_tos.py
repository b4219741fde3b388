"""The how-to pages, followed with scripted listeners on the real routes."""

import re
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from random import Random
from statistics import mean

import pandas as pd

from kolisten import deployment
from kolisten.evaluation.building.loading import load_study
from tests.asr.constructed import PLAIN, recognise
from tests.helpers import write_tone
from tests.loopback_hub import VOTE_REPO, Repo
from tests.manual import follow
from tests.report.studies import document_in
from tests.report.test_paper import typeset
from tests.web.routes.site import Site


def record(sentences, *folders):
    pd.DataFrame({"id": range(len(sentences)), "text": sentences}).to_csv("sentences.csv", index=False)
    pitches = count(200, 7)
    for folder in folders:
        for number in range(len(sentences)):
            write_tone(Path(folder, f"{number}.wav"), next(pitches), seconds=1)


@contextmanager
def served(folder, then=()):
    site = Site(Path(folder), Path("data"), then=then)
    yield site
    site.stop()


def listen(site, listeners, score):
    """Each listener takes every part. `score` is given the systems of a trial's clips."""
    for _ in range(listeners):
        visitor = site.visitor()
        visitor.call("deal")
        while visitor.state["stage"] == "trial":
            visitor.vote(scores=[score(*(clip.system for clip in visitor.clips))])


def test_a_papers_three_tests_give_one_table(kolisten, tmp_path):
    rng, answers = Random(0), []

    def score(*systems):
        if "baseline" in systems and "ours" in systems:
            return rng.choice([1, 2]) * (1 if systems[-1] == "ours" else -1)
        return rng.choice([4, 5] if "ours" in systems else [2, 3])

    def serve(first, *others):
        with served(first, then=[Path(folder) for folder in others[:-1]]) as site:
            listen(site, 8, score)
            answers.extend(site.answers())

    record(PLAIN[:6], "ours", "baseline", "real")
    follow("write-a-paper", kolisten, serve=serve)
    table = (tmp_path / "results/paper/systems.tex").read_text(encoding="utf-8")
    assert "System & MOS & SMOS & CMOS" in table
    [row] = [line for line in table.splitlines() if line.startswith("{ours}")]
    by_test = {test: [each for each in answers if each.test == test] for test in ("mos", "smos", "cmos")}
    means = [mean(each.score for each in by_test[test] if each.system == "ours") for test in ("mos", "smos")]
    means.append(mean(abs(each.score) for each in by_test["cmos"]))
    assert re.findall(r"textbf\{([\d.]+)\}", row) == [f"{value:.2f}" for value in means]
    text = " ".join(typeset(tmp_path / "results/paper").split())
    assert "of whom 8 counted" in text


def test_a_leaderboard_gains_a_model_that_a_lenient_panel_does_not_lift(kolisten, hub, monkeypatch, tmp_path):
    truth, panels, rng = {"ljspeech": 7, "john": 2, "cori": 5}, iter([0, 2]), Random(0)

    def transcribe(folder, *_):
        recognise(load_study(Path(folder)), "whisper", lambda clip: clip.text + " oh" * truth[clip.system])

    def deploy(_space, folder):
        assert kolisten("deploy", "tester/voices", folder).code == 0
        with served(folder) as site:
            lenience = next(panels)
            listen(site, 12, lambda system: truth[system] + lenience + rng.choice([-1, 0, 1]))

    hub.serve_this_process(monkeypatch)
    hub.repos["dataset", VOTE_REPO] = Repo()  # as the Space makes it when it starts
    monkeypatch.setattr(deployment, "app_files", lambda: {"app.py": b"pass", "kolisten/__init__.py": b"pass"})
    record([f"Please wait at the {place} desk" for place in ("red", "blue", "green", "black", "white")], *truth)
    done = follow("keep-a-leaderboard", kolisten, transcribe=transcribe, deploy=deploy)
    assert "No: whisper does not order the systems as people do" in done[4].out

    assert kolisten("report", "--study", "board", "--out", "results").code == 0
    board = pd.read_csv(tmp_path / "results/leaderboard.csv")
    assert board["system"].tolist() == ["ljspeech", "cori", "john"]
    assert (board["rank_best"].tolist(), board["added"].notna().all()) == ([1, 2, 3], True)
    assert document_in(tmp_path / "results")["set_aside"] == {}
