"""Several studies behind one link, from a paid participant's consent to the paper's joint table."""

import json
import re
import subprocess
from collections import defaultdict
from statistics import fmean

import pytest
from playwright.sync_api import expect

from tests.helpers import SENTENCES, run_kolisten
from tests.running import Listener
from tests.study.studies import write_test_study
from tests.web.desk import WITH_DESK, desk_at
from tests.web.programs import program
from tests.web.visitor import PHONE

TESTS = ("mos", "smos", "cmos")
WELCOME = {"consent": "동의문", "sound_check": True, "crowd": {"completion_code": "C0DE42"}}
PRACTICE = {"text": "연습 문장입니다", "kind": "practice"}


def write_part(folder, test, **settings):
    manifest = write_test_study(folder, test, [*SENTENCES[:2], PRACTICE], **settings) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"id": test, "title": ""}))
    return folder


def answer(visitor, *scores):
    for score in scores:
        visitor.hear_all()
        visitor[f"score-{score}"].click()
        visitor.submit()
        visitor["next"].click()


def mean_scores(judgements):
    by_system = defaultdict(list)
    for judgement in judgements:
        by_system[judgement["clips"][0]["system"]].append(judgement["score"])
    return {system: fmean(scores) for system, scores in by_system.items()}


def test_a_paid_participant_takes_three_tests_by_one_link(launch, visit, hub, tmp_path):
    parts = [
        write_part(tmp_path / "mos", "mos", practice=1, **WELCOME),
        write_part(tmp_path / "smos", "smos", practice=1, **WELCOME),
        write_part(tmp_path / "cmos", "cmos", **WELCOME),
    ]
    variables = {"EVAL_STUDY": "", **WITH_DESK, **hub.variables}
    server = launch(arguments=list(map(str, parts)), sync_every=0.3, **variables)
    link = f"{server.url}/?PROLIFIC_PID=5f3ab0c1"

    phone = visit(link, **PHONE)
    phone.sees("3부 중 1부")
    phone["consent"].check()
    phone.page.get_by_role("radio", name=phone.count_beeps()).check()
    phone.start().sees("연습")
    answer(phone, 3, 5, 4, 2, 2)  # however they are dealt, no two cells of the table are equal
    phone.sees("3부 중 2부")
    phone.sees("기준 음성을 먼저 듣고")
    expect(phone["consent"]).to_be_hidden()
    phone.start().sees("연습")
    answer(phone, 3, 1)
    server.kill()
    server.start()
    answer(phone, 1)

    laptop = visit(link)
    laptop.sees("3부 중 2부")
    laptop.sees("4개 중 3번째")
    answer(laptop, 1, 2)
    laptop.sees("3부 중 3부")
    laptop.start()
    answer(laptop, -3)
    assert "C0DE42" not in laptop.page.content()
    answer(laptop, 2)
    expect(laptop["completion-code"]).to_have_text("C0DE42")
    phone.page.reload()
    expect(phone["completion-code"]).to_have_text("C0DE42")

    stored = sorted(hub.records("judgements"), key=lambda judgement: judgement["time"])
    tested = {test: [each for each in stored if (each["study"], each["kind"]) == (test, "test")] for test in TESTS}
    assert [[each["score"] for each in tested[test]] for test in TESTS] == [[5, 4, 2, 2], [1, 1, 1, 2], [-3, 2]]
    assert len({each["listener"] for each in stored}) == 1

    desk = desk_at(visit, server)
    expect(desk["study"]).to_have_count(3)
    desk.page.get_by_role("button", name="CMOS").click()
    expect(desk["report"].content_frame.locator("body")).to_contain_text("2 votes", timeout=60_000)

    studies = [argument for part in parts for argument in ("--study", part)]
    done = run_kolisten(
        "report", *studies, "--paper", "--out", "out", cwd=tmp_path, EVAL_DATA_DIR=server.data, **hub.variables
    )
    assert done.returncode == 0, done.stderr
    paper = tmp_path / "out/paper"
    subprocess.run([program("pdflatex"), "-halt-on-error", "paper.tex"], cwd=paper, check=True, capture_output=True)
    table = subprocess.run(
        [program("pdftotext"), "-layout", "paper.pdf", "-"], cwd=paper, capture_output=True, text=True
    ).stdout
    assert re.search(r"MOS.*SMOS.*CMOS", table)
    bravo_better = fmean(
        each["score"] * (1 if each["clips"][1]["system"] == "bravo" else -1) for each in tested["cmos"]
    )
    for system, sign in [("alpha", -1), ("bravo", 1)]:
        row = re.search(system + r"\s+(-?\d\.\d\d)" * 3, table.replace("−", "-"))
        assert row, table
        expected = [*(mean_scores(tested[test])[system] for test in TESTS[:2]), sign * bravo_better / 2]
        assert list(map(float, row.groups())) == pytest.approx(expected, abs=0.006)


def test_a_closed_part_is_passed_over(launch, visit, tmp_path):
    settings = {"sitting": 1, "drop_hasty": False}
    parts = [
        write_part(tmp_path / "mos", "mos", listeners=2, **settings),
        write_part(tmp_path / "ab", "ab", **settings),
    ]
    server = launch(arguments=list(map(str, parts)), EVAL_STUDY="")
    for earlier in (Listener(server), Listener(server)):
        earlier.call("judge", trial=earlier.call("deal")["trials"][0]["token"], scores=[3], plays=[1], seconds=5)
    visitor = visit(server.url)
    visitor.sees("2부 중 2부")
    visitor.sees("두 음성을 듣고 비교해")
    answer(visitor.start(), 1)
    assert [each["study"] for each in server.records("judgements")] == ["mos", "mos", "ab"]


def test_parts_with_other_screens_follow_each_other(launch, visit, tmp_path):
    parts = [write_part(tmp_path / test, test, sitting=1, practice=0) for test in ("mushra", "proofread")]
    server = launch(arguments=list(map(str, parts)), EVAL_STUDY="")
    visitor = visit(server.url).start()
    visitor["play-reference"].click()
    for place in range(5):
        visitor[f"play-{place}"].click()
        visitor[f"slider-{place}"].press("End")
    expect(visitor["submit"]).to_be_enabled()
    visitor.submit()
    visitor["next"].click()
    visitor.sees("‘이상 없음’을 누르세요")
    visitor.start().listen()
    visitor.page.keyboard.press("n")
    visitor.sees("2개를 평가")
    assert [each["study"] for each in server.records("judgements")] == ["mushra", "proofread"]
