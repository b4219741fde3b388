"""The listener's page, as a person uses it."""

import pytest
from playwright.sync_api import expect

from tests.helpers import write_study
from tests.web.visitor import SMALL_PHONE

SENTENCE = "삼십 분 기다리세요"


@pytest.fixture(scope="module")
def server(serve):
    systems = ("alpha", "bravo", "charlie")
    return serve(lambda folder: write_study(folder, [SENTENCE], systems, reveal="answer", sitting=2))


def test_submit_waits_for_the_clips_end_an_answer_and_a_score(server, visit):
    visitor, stored = visit(server.url).start(), len(server.records())
    expect(visitor.page.locator("[aria-pressed=true]")).to_have_count(0)
    expect(visitor["heard"]).to_have_attribute("autocorrect", "off")
    expect(visitor.page.locator("audio")).to_have_count(1)
    expect(visitor.page.locator("audio")).to_have_js_property("controls", False)
    visitor["heard"].fill(SENTENCE)
    visitor.insist("score-0")
    expect(visitor.page.locator("[aria-pressed=true]")).to_have_count(0)
    expect(visitor["submit"]).to_be_disabled()
    visitor.insist("submit")
    expect(visitor["play"]).to_be_focused()
    visitor.listen()
    visitor.listen()
    visitor["score-0"].click()
    visitor["submit"].dblclick()
    expect(visitor["feedback"]).to_be_visible()
    assert [(vote["score"], vote["plays"], vote["cer"]) for vote in server.records()[stored:]] == [(0, 2, 0)]


def test_feedback_marks_what_was_said_differently_and_typed_text_stays_text(server, visit):
    visitor = visit(server.url).start()
    visitor.fill("30분 기다려세요")
    expect(visitor["hint"]).to_contain_text("한글로")
    visitor.submit()
    expect(visitor["feedback"].locator("mark")).to_have_text(["리", "려"])
    expect(visitor["feedback"].locator(".rates dd")).to_have_text(["12.5%", "37.5%"])  # 1 and 3 of 8
    visitor["next"].click()
    visitor.fill("<img src=x onerror=boom()>${1}")
    visitor.submit()
    expect(visitor["feedback"]).to_contain_text("<img src=x onerror=boom()>${1}")
    assert [vote["first_hearing"] for vote in server.records()[-2:]] == [True, False]


def test_nothing_understood_is_a_vote_and_a_skip_is_not_and_the_end_is_proper(server, visit):
    visitor, stored = visit(server.url).start(), len(server.records())
    with visitor.page.expect_response("**/skip"):
        visitor["skip"].dblclick()
    visitor.listen()
    visitor["nothing"].check()
    visitor["score-1"].click()
    visitor.submit()
    visitor["next"].click()
    visitor.vote(heard=SENTENCE)
    visitor.sees("더 들을 음성이 없습니다")
    expect(visitor["more"]).to_be_hidden()
    votes = server.records()[stored:]
    assert [(vote["heard"], vote["cer"]) for vote in votes] == [("", 1), (SENTENCE, 0)]
    assert sum(skip["listener"] == votes[0]["listener"] for skip in server.records("skips")) == 1


def test_going_on_after_the_voices_were_named_marks_the_votes(server, visit):
    visitor = visit(server.url).start()
    visitor.vote(2)
    visitor["finish"].click()
    visitor.sees("들으신 목소리")
    visitor["more"].click()
    visitor.vote()
    assert [(vote["sitting"], vote["unblinded"]) for vote in server.records()[-3:]] == [(1, False)] * 2 + [(2, True)]


def test_keyboard_alone_and_enter_while_a_syllable_is_composed(server, visit):
    visitor = visit(server.url)
    page, keys = visitor.page, visitor.page.keyboard
    expect(visitor["start"]).to_be_visible()
    keys.press("Tab")
    keys.press("Enter")
    expect(visitor["play"]).to_be_focused()
    expect(visitor["play"]).to_be_enabled()
    keys.press("Space")
    keys.press("Tab")
    keys.type("삼십 ")
    expect(page.locator("audio")).to_have_js_property("ended", True)
    keys.press("Enter")
    expect(page.get_by_role("group", name="얼마나")).to_be_focused()
    keys.press("9")
    keys.press("ArrowRight")

    visitor["heard"].focus()
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "분", "selectionStart": 1, "selectionEnd": 1})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "분"})
    keys.type(" 기다리세요")
    with visitor.in_one_moment():
        keys.press("Enter")
        expect(visitor["next"]).to_be_focused()
    assert (server.records()[-1]["heard"], server.records()[-1]["score"]) == (SENTENCE, 10)
    keys.press("Enter")
    expect(visitor["play"]).to_be_focused()


def test_on_a_phone_targets_are_large_and_replay_keeps_the_keyboard(server, visit):
    visitor = visit(server.url, **SMALL_PHONE).start()
    controls = visitor.page.locator("#kolisten :is(button, textarea, label.check):visible").all()
    assert len(controls) == 18
    assert min(min(box["width"], box["height"]) for control in controls if (box := control.bounding_box())) >= 44
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 320
    visitor["heard"].tap()
    visitor["play"].tap()
    visitor.sees("1회 들음")
    expect(visitor["heard"]).to_be_focused()


def test_controls_have_names_for_a_screen_reader_in_either_language(server, visit):
    visitor = visit(server.url).start()
    page = visitor.page
    expect(page.get_by_role("textbox", name="들린 그대로 적어 주세요")).to_be_visible()
    page.get_by_role("button", name="English").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.get_by_role("textbox", name="Type what you heard")).to_be_visible()
    expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
    expect(page.get_by_role("group", name="How natural and clear is it?").get_by_role("button")).to_have_count(11)
    expect(visitor["score-0"]).to_have_accessible_description("very unnatural and unclear")


def test_a_reload_resumes_with_the_typing(server, visit):
    visitor = visit(server.url).start()
    visitor.vote()
    visitor.fill("삼십", score=4)
    visitor.page.reload()
    visitor.sees("2개 중 2번째")
    expect(visitor["heard"]).to_have_value("삼십")
    visitor.submit()
    assert [server.records()[-1][name] for name in ("heard", "score", "position")] == ["삼십", 4, 2]


@pytest.mark.parametrize(
    ("change", "words"),
    [({"heard": "가" * 201}, "200자까지"), ({"trial": "forged"}, "이 서버가 낸 문제가 아니"), ({"scores": [11]}, "10")],
    ids=["too long", "forged", "out of range"],
)
def test_a_refusal_is_explained_and_the_typing_stays(server, visit, change, words):
    visitor, stored = visit(server.url).start(), len(server.records())
    visitor.page.route("**/judge", lambda route: route.continue_(post_data=route.request.post_data_json | change))
    visitor.fill(SENTENCE)
    visitor["submit"].click()
    expect(visitor["problem"]).to_contain_text(words)
    expect(visitor["heard"]).to_have_value(SENTENCE)
    assert len(server.records()) == stored
    visitor.page.unroute("**/judge")
    visitor.submit()
