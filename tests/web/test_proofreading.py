"""The proofreading screen, and the faulty words that the organiser then hears."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import SENTENCES, write_study
from tests.running import Listener
from tests.web.desk import WITH_DESK, desk_at
from tests.web.visitor import PHONE, SMALL_PHONE


@pytest.fixture(scope="module")
def server(server_of):
    return server_of("proofread")


def answers(server):
    return [(stored["marks"], stored["other"]) for stored in server.records("judgements")]


def test_a_clean_clip_takes_one_tap_and_then_the_next_plays(server, visit):
    visitor, before = visit(server.url, **PHONE).start(), len(answers(server))
    visitor.insist("nothing-wrong")
    visitor.listen()
    visitor.insist("submit")
    expect(visitor["needed"]).to_contain_text("‘이상 없음’")
    assert len(answers(server)) == before
    for position in (2, 3):
        visitor["nothing-wrong"].tap()
        visitor.sees(f"{position}번째")
        expect(visitor["play"]).to_contain_text("1회 들음")
    assert answers(server)[before:] == [([], False)] * 2
    assert not any(system in visitor.page.content() for system in ("alpha", "bravo"))


def test_a_double_tap_on_nothing_wrong_passes_one_clip(server, visit):
    visitor, before = visit(server.url, **PHONE).start(), len(answers(server))
    visitor.listen()
    place = visitor.centre_of("nothing-wrong")
    with visitor.in_one_moment():
        visitor.page.touchscreen.tap(*place)
        visitor.sees("2번째")
        expect(visitor["nothing-wrong"]).to_be_enabled()
        visitor.page.touchscreen.tap(*place)
    visitor.sees("2번째")
    assert len(answers(server)) == before + 1


def test_marks_survive_a_reload_and_a_slip_onto_nothing_wrong(server, visit):
    visitor = visit(server.url, **PHONE).start()
    visitor["word-0"].tap()
    expect(visitor["needed"]).to_contain_text("먼저 음성을")
    visitor.listen()
    for test_id in ("word-1", "word-0", "word-0", "other-wrong"):
        visitor[test_id].tap()
    visitor.page.reload()
    visitor.insist("nothing-wrong")
    expect(visitor["needed"]).to_contain_text("표시한 곳이 있습니다")
    visitor["submit"].tap()
    visitor.sees("2번째")
    assert answers(server)[-1] == ([1], True)
    expect(visitor.page.locator("[aria-pressed=true]")).to_have_count(0)


def test_by_keyboard_and_screen_reader_in_english(server, visit):
    visitor = visit(server.url)
    page, keys = visitor.page, visitor.page.keyboard
    page.get_by_role("button", name="English").click()
    visitor.start()
    expect(visitor["play"]).to_be_enabled()
    for key in ("Space", "Tab", "ArrowRight"):
        keys.press(key)
    expect(visitor["nothing-wrong"]).to_be_enabled()
    keys.press("Space")
    word = visitor["word-1"].inner_text().strip()
    sentence = page.get_by_role("group", name=re.compile("|".join(SENTENCES)))
    expect(sentence.get_by_role("button", name=word, pressed=True)).to_be_focused()
    expect(sentence).to_have_attribute("lang", "ko")
    for key in ("End", "Tab", "Tab", "Tab", "Enter"):
        keys.press(key)
    visitor.sees("Clip 2 of")
    expect(page.get_by_role("button", name="Nothing wrong")).to_be_focused()
    expect(visitor["nothing-wrong"]).to_have_accessible_description("Clip 2 of 10")
    expect(visitor["nothing-wrong"]).to_be_enabled()
    keys.press("n")
    visitor.sees("Clip 3 of")
    assert answers(server)[-2:] == [([1], False), ([], False)]


def test_a_sentence_without_spaces_has_words_to_tap(launch, visit, tmp_path):
    sentence = "今日は天気がいいので、公園まで散歩に行きましょう。"
    server = launch(EVAL_STUDY=write_study(tmp_path / "study", [sentence], test="proofread", language="ja"))
    visitor = visit(server.url, **SMALL_PHONE).start()
    words = visitor.page.locator(".words button").all_inner_texts()
    assert ("".join(words), len(words) > 3) == (sentence, True)
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 320
    visitor.listen()
    visitor["word-2"].tap()
    visitor["submit"].tap()
    visitor.sees("Clip 2 of 2")
    [stored] = server.records("judgements")
    assert (stored["words"], stored["marks"]) == (words, [2])


def test_a_faulty_word_plays_its_clip_on_the_organisers_page(launch, visit, tmp_path):
    study = write_study(tmp_path / "study", systems=["alpha"], test="proofread", drop_hasty=False)
    server = launch(EVAL_STUDY=study, **WITH_DESK)
    for listener in [Listener(server) for _ in range(4)]:
        listener.call("deal")
        while trials := listener.state["trials"]:
            marks = [place for place, word in enumerate(trials[0]["words"]) if word.startswith("신분증")]
            listener.call("judge", trial=trials[0]["token"], marks=marks, plays=[1], seconds=5)
    report = desk_at(visit, server)["report"].content_frame
    player = report.locator("#words :is(tr, li, article)", has_text="신분증").locator("audio[src^='blob:']").first
    assert player.evaluate("async (audio) => { await audio.play(); return audio.duration }") == pytest.approx(0.3, 0.1)
