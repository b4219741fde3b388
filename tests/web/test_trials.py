"""The screens of the standard listening tests, from the first play to the stored answer."""

import pytest
from playwright.sync_api import expect

from tests.helpers import write_study, write_tone
from tests.study.studies import write_test_study
from tests.web.visitor import PHONE, SMALL_PHONE


def last_judgement(server):
    return server.records("judgements")[-1]


def test_mos_has_labelled_scores_and_no_typing(server_of, visit):
    server = server_of("mos")
    visitor = visit(server.url, **PHONE)
    visitor.sees("전반적인 품질은 어떤가요? (1점부터 5점까지)")
    assert "적어 주세요" not in visitor.page.inner_text("main")
    visitor.start()
    expect(visitor["heard"]).to_be_hidden()
    expect(visitor.page.locator(".scores button")).to_have_count(5)
    expect(visitor["score-4"]).to_be_disabled()
    expect(visitor["elapsed"]).to_be_hidden()
    visitor.listen()
    visitor["score-4"].tap()
    visitor.page.keyboard.press("7")
    visitor.submit()
    expect(visitor["chosen"]).to_contain_text("4 좋음")
    judgement = last_judgement(server)
    assert ([clip["score"] for clip in judgement["clips"]], judgement["heard"]) == ([4], None)


def test_smos_plays_the_reference_first(server_of, visit):
    server = server_of("smos")
    visitor = visit(server.url).start()
    expect(visitor["play-reference"]).to_be_enabled()
    visitor.insist("play-0")
    expect(visitor["needed"]).to_contain_text("앞의 음성부터")
    visitor.listen("play-reference")
    expect(visitor["score-5"]).to_be_disabled()
    visitor.listen("play-0")
    visitor["score-5"].click()
    visitor.submit()
    assert [(clip["score"], clip["plays"]) for clip in last_judgement(server)["clips"]] == [(5, 1)]


@pytest.mark.parametrize(
    ("test", "keys", "score", "words"),
    [
        ("cmos", "-3", -3, "−3 훨씬 나쁨"),
        ("cmos", "2", 2, "+2 좋음"),
        ("ab", "1", -1, "첫 번째"),
        ("ab", "2", 1, "두 번째"),
    ],
)
def test_a_comparison_opens_after_both_clips_and_takes_keys(server_of, visit, test, keys, score, words):
    server = server_of(test)
    visitor = visit(server.url).start()
    visitor.listen("play-0")
    visitor.insist(f"score-{score}")
    expect(visitor["needed"]).to_contain_text("두 음성을 끝까지")
    expect(visitor.page.locator("[aria-pressed=true]")).to_have_count(0)
    visitor.listen("play-1")
    visitor.listen("play-1")
    with visitor.in_one_moment():
        visitor.page.keyboard.type(keys)
    visitor.page.reload()
    expect(visitor[f"score-{score}"]).to_have_attribute("aria-pressed", "true")
    visitor.submit()
    expect(visitor["chosen"].locator("dd")).to_have_text(words)
    judgement = last_judgement(server)
    assert (judgement["score"], [clip["plays"] for clip in judgement["clips"]]) == (score, [1, 2])


@pytest.mark.parametrize("test", ["mos", "smos", "cmos", "ab", "mushra", "proofread"])
def test_every_screen_fits_the_smallest_phone_in_english(server_of, visit, test):
    visitor = visit(server_of(test).url, **SMALL_PHONE)
    page = visitor.page
    page.get_by_role("button", name="English").tap()
    texts = page.inner_text("main")
    texts += visitor.start().page.inner_text("main")
    words = "".join(page.locator(".words").all_inner_texts())
    assert not [letter for letter in texts.replace(words, "").replace("한국어", "") if "가" <= letter <= "힣"]
    boxes = [control.bounding_box() for control in page.locator(":is(button, [type=range], .check):visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize("language", ["한국어", "English"])
def test_the_whole_of_a_cmos_trial_is_on_a_phones_screen(server_of, visit, language):
    visitor = visit(server_of("cmos").url, **{**PHONE, "viewport": {"width": 390, "height": 664}})
    if language == "English":
        visitor.page.get_by_role("button", name=language).tap()
    visitor.start()
    for test_id in ("play-0", "submit"):
        expect(visitor[test_id]).to_be_in_viewport(ratio=1)


@pytest.fixture
def long_clip(launch, visit, tmp_path):
    study = write_study(tmp_path / "study", ["긴 문장"], ["alpha"], test="mos")
    write_tone(study / "clips/alpha-1.flac", seconds=70)
    server = launch(EVAL_STUDY=study)
    visitor = visit(server.url, **PHONE).start()
    expect(visitor["elapsed"]).to_have_text("0:00 / 1:10")
    return server, visitor, visitor.page.locator("audio")


def test_a_long_clip_shows_its_time_and_can_be_paused_and_gone_back_in(long_clip):
    server, visitor, audio = long_clip
    visitor["play"].tap()
    expect(visitor["elapsed"]).not_to_have_text("0:00 / 1:10")
    visitor["pause"].tap()
    expect(audio).to_have_js_property("paused", True)
    audio.evaluate("audio => { audio.currentTime = 62 }")
    visitor["go-back"].tap()
    expect(visitor["elapsed"]).to_have_text("0:57 / 1:10")
    audio.evaluate("audio => { audio.currentTime = 69.8 }")
    visitor["play"].dblclick()  # it goes on, and the second press does not start it again
    visitor["score-3"].tap()
    visitor.submit()
    assert last_judgement(server)["clips"][0]["plays"] == 1


def test_a_clip_that_was_paused_before_it_sounded_is_counted_when_it_is_played(long_clip):
    server, visitor, audio = long_clip
    audio.evaluate("""audio => {
        audio.load();
        for (const id of ["play", "pause"]) audio.getRootNode().querySelector(`[data-testid=${id}]`).click();
    }""")
    expect(audio).to_have_js_property("paused", True)
    visitor["play"].tap()
    expect(visitor["elapsed"]).not_to_have_text("0:00 / 1:10")
    audio.evaluate("audio => { audio.currentTime = 69.8 }")
    visitor["score-3"].tap()
    visitor.submit()
    assert last_judgement(server)["clips"][0]["plays"] == 1


def test_an_instruction_the_text_two_scales_and_a_comment(launch, visit, tmp_path):
    sentence = {"text": "<i>안녕</i> 하세요", "instruction": "<b>슬프게</b> // sadly"}
    settings = {"test": "mos", "scales": ["naturalness", "clarity"], "show_text": True, "comments": True}
    server = launch(EVAL_STUDY=write_study(tmp_path / "study", [sentence], **settings))
    visitor = visit(server.url).start()
    expect(visitor["shown-text"]).to_have_text("<i>안녕</i> 하세요")
    expect(visitor["instruction"]).to_contain_text("<b>슬프게</b>")
    visitor.page.get_by_role("button", name="English").click()
    expect(visitor["instruction"]).to_contain_text("sadly")
    visitor.listen()
    visitor.page.keyboard.press("4")
    visitor["score-clarity-2"].click()
    visitor["comment"].press_sequentially("1 click")
    visitor.page.reload()
    visitor.submit()
    stored = last_judgement(server)
    fields = ("score_naturalness", "score_clarity", "comment", "page_language")
    assert [stored[name] for name in fields] == [4, 2, "1 click", "en"]
    visitor["next"].click()
    expect(visitor["comment"]).to_have_value("")


def test_a_studys_own_question_scale_and_language_reach_the_page(launch, visit, tmp_path):
    settings = {
        "language": "en",
        "scale": "1-7",
        "ask": "따뜻한가요?",
        "labels": ["차가움", "<i>따뜻함</i>"],
        "dictation": True,
    }
    server = launch(EVAL_STUDY=write_test_study(tmp_path / "study", "mos", ["It costs forty two dollars"], **settings))
    visitor = visit(server.url)
    visitor.sees("English speech listening test")
    visitor.sees("Capitals and punctuation are not scored")
    assert "Hangul" not in visitor.page.inner_text("main")
    visitor.start().fill("it costs $42", score=7)
    expect(visitor["heard"]).to_have_attribute("lang", "en")
    expect(visitor["hint"]).to_be_empty()
    expect(visitor["score-7"]).to_have_accessible_description("<i>따뜻함</i>")
    visitor.submit()
    assert (last_judgement(server)["heard"], last_judgement(server)["errors"]) == ("it costs $42", 0)


def test_the_welcome_names_only_the_question_that_is_asked(launch, visit, tmp_path):
    visitor = visit(launch(EVAL_STUDY=write_study(tmp_path / "study", scales=["clarity"])).url)
    visitor.sees("얼마나 또렷한가요? (0점부터 10점까지)")
    assert "자연스" not in visitor.page.inner_text("main")


def test_a_question_that_changed_under_an_open_page_is_asked_again(launch, visit, tmp_path, kolisten):
    server = launch(EVAL_STUDY=write_test_study(tmp_path / "study", "mos"))
    visitor = visit(server.url).start()
    visitor.listen()
    visitor["score-5"].click()
    server.kill()
    assert kolisten("configure", "study", "--scale", "1-7").code == 0
    server.start()
    visitor["submit"].click()
    visitor["recover"].click()
    expect(visitor["score-7"]).to_be_visible()
    expect(visitor.page.locator("[aria-pressed=true]")).to_have_count(0)
    assert not server.records("judgements")
