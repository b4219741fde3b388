"""Ordinary slips of the finger. None of them may store an answer that nobody gave."""

import pytest
from playwright.sync_api import expect

from tests.helpers import write_study, write_tone
from tests.running import API
from tests.web.visitor import PHONE

SENTENCES = [f"문장 {'가' * n}" for n in range(1, 9)]


@pytest.fixture(scope="module")
def server(serve):
    return serve(lambda folder: write_study(folder, SENTENCES, reveal="answer"))


@pytest.fixture(scope="module")
def two_plays(serve):
    """Its clip is long enough to be cut short, and its plays are counted by participant."""

    def write(folder):
        write_study(folder, SENTENCES[:1], ["alpha"], max_plays=2, crowd={})
        write_tone(folder / "clips/alpha-1.flac", seconds=30)
        return folder

    return serve(write)


def chosen(visitor):
    return visitor.page.locator("[aria-pressed=true]")


def skip_to_the_end(visitor):
    visitor.page.locator("audio").evaluate("audio => { audio.currentTime = audio.duration - 0.05 }")


@pytest.mark.parametrize("device", [PHONE, {}], ids=["touch", "mouse"])
def test_a_double_tap_on_next_chooses_nothing_in_the_next_trial(server, visit, device):
    visitor = visit(server.url, **device).start()
    press = visitor.page.touchscreen.tap if device else visitor.page.mouse.click
    visitor.fill()
    score = visitor.centre_of("score-9")
    visitor.submit()
    # Wherever the layout puts Next, this puts it over a score.
    style = f"position: fixed; margin: 0; width: 44px; left: {score[0] - 22}px; top: {score[1] - 22}px"
    visitor["next"].evaluate("(next, style) => { next.style = style }", style)
    with visitor.in_one_moment():
        visitor.page.clock.run_for(1000)
        press(*score)
        visitor.sees("2번째")
        visitor.page.clock.run_for(150)
        press(*score)
    expect(chosen(visitor)).to_have_count(0)
    press(*score)  # later, but before the clip has been heard
    expect(visitor.page.locator(".needed.urgent")).to_contain_text("끝까지 들으면")
    visitor.listen()
    visitor.page.keyboard.press("Enter")
    expect(chosen(visitor)).to_have_count(0)
    press(*score)
    expect(chosen(visitor)).to_have_text("9")


def test_a_scale_is_one_tab_stop_so_tab_and_enter_submit_what_was_chosen(server, visit):
    visitor = visit(server.url).start()
    keys = visitor.page.keyboard
    visitor.listen()
    visitor["heard"].fill("문장")
    for key in ("Tab", "Tab", "7", "Tab"):
        keys.press(key)
    expect(visitor["submit"]).to_be_focused()
    with visitor.in_one_moment():
        keys.press("Enter")
        keys.press("Enter")
        expect(visitor["feedback"]).to_be_visible()
    assert server.records()[-1]["score"] == 7


@pytest.mark.parametrize(
    ("typed", "words", "stored"),
    [
        ("dkssud", "영문으로", "안녕"),
        ("안녕하세요" + "ㅛ" * 300, "계속 눌린", "안녕하세요"),
        ("감사합니다다다다다다", "계속 눌린", "감사합니다"),
        ("잠시만 기다리세요.잠시만 기다리세요.", "두 번", "잠시만 기다리세요."),
        ("dkssudgktpdy dkssudgktpdy", "두 번", "안녕하세요"),
        ("???", "알아듣지 못하셨나요", ""),
        ("잘 모르겠음ㅠㅠㅠㅠㅠ", "알아듣지 못하셨나요", ""),
    ],
)
def test_a_slip_in_the_typing_is_offered_its_fix_before_anything_is_sent(server, visit, typed, words, stored):
    visitor, before = visit(server.url, **PHONE).start(), len(server.records())
    visitor.fill(typed)
    visitor["submit"].dblclick(delay=100)
    expect(visitor["offer"]).to_contain_text(words)
    expect(visitor["fix"]).to_be_in_viewport()
    assert len(server.records()) == before
    assert "문장 가" not in visitor.page.content()
    visitor["fix"].click()
    visitor.submit()
    assert [vote["heard"] for vote in server.records()[before:]] == [stored]


def test_an_offered_fix_can_be_declined(server, visit):
    visitor = visit(server.url).start()
    visitor.fill("모르겠습니다")
    visitor["submit"].click()
    expect(visitor["offer"]).to_be_visible()
    visitor.submit()
    assert server.records()[-1]["heard"] == "모르겠습니다"


def test_ordinary_answers_are_offered_no_fix(server, visit):
    answers = [
        "KTX 타고 가세요",
        "iPhone 16을 샀어요",
        "1000000원입니다",
        "네 네",
        "하하하",
        "길을 모르겠어요",
        "음.....  네",
    ]
    check = (
        "async ([url, answers]) => Promise.all(answers.map(async (text) => (await import(url)).findFix(text, 'ko')))"
    )
    fixes = visit(server.url).page.evaluate(check, [f"{server.url}{API}/static/typing.js", answers])
    assert fixes == [None] * len(answers)


@pytest.mark.parametrize(("keys", "score"), [("10", 10), ("01", 1), ("100", 0), ("78", 8), ("110", 10)])
def test_digits_are_read_as_a_number_and_the_feedback_repeats_it(server, visit, keys, score):
    visitor = visit(server.url).start()
    visitor.fill(score=5)
    with visitor.in_one_moment():
        visitor.page.keyboard.type(keys)
    visitor.page.keyboard.press("Enter")
    expect(visitor["chosen"].locator("dd")).to_have_text(f"{score} / 10")
    assert server.records()[-1]["score"] == score


def test_enter_again_and_again_asks_for_a_score_and_chooses_none(server, visit):
    visitor, stored = visit(server.url).start(), len(server.records())
    page = visitor.page
    visitor.listen()
    visitor["heard"].fill("문")
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "장", "selectionStart": 1, "selectionEnd": 1})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    ime.send("Input.insertText", {"text": "장"})
    with visitor.in_one_moment():
        for pause in (0, 100, 1000, 1000):
            page.clock.run_for(pause)
            page.keyboard.press("Enter")
    expect(page.locator(".needed.urgent")).to_have_text("점수를 골라 주세요.")
    expect(chosen(visitor)).to_have_count(0)
    assert len(server.records()) == stored


def test_enter_held_or_pressed_twice_neither_skips_the_feedback_nor_plays(server, visit):
    visitor = visit(server.url).start()
    keys = visitor.page.keyboard
    visitor.fill()
    with visitor.in_one_moment():
        for screen in ("feedback", "submit"):
            keys.down("Enter")
            expect(visitor[screen]).to_be_visible()
            keys.up("Enter")
            keys.press("Enter")
            expect(visitor[screen]).to_be_visible()
            visitor.page.clock.run_for(1000)
    visitor.fill()
    with visitor.in_one_moment():
        keys.down("Enter")
        expect(visitor["feedback"]).to_be_visible()
        for _ in range(6):
            visitor.page.clock.run_for(300)
            keys.down("Enter")
    expect(visitor["feedback"]).to_be_visible()
    assert [vote["plays"] for vote in server.records()[-2:]] == [1, 1]


def test_a_skip_is_announced_and_a_second_tap_skips_nothing(server, visit):
    visitor, skipped = visit(server.url, **PHONE).start(), len(server.records("skips"))
    place = visitor.centre_of("skip")
    with visitor.in_one_moment():
        visitor.page.touchscreen.tap(*place)
        expect(visitor["skipped"]).to_contain_text("건너뛰었습니다")
        expect(visitor["skipped"]).to_be_in_viewport()
        visitor.page.touchscreen.tap(*place)
    visitor.vote()
    expect(visitor["skipped"]).to_be_empty()
    assert len(server.records("skips")) == skipped + 1


def test_a_skip_asks_before_it_discards_an_answer(server, visit):
    visitor, skipped = visit(server.url, **PHONE).start(), len(server.records("skips"))
    visitor.fill("문장", score=3)
    visitor["skip"].click()
    visitor["cancel"].click()
    expect(visitor["heard"]).to_have_value("문장")
    expect(chosen(visitor)).to_have_text("3")
    assert len(server.records("skips")) == skipped
    visitor.confirm("skip")
    expect(visitor["skipped"]).not_to_be_empty()
    expect(visitor["heard"]).to_have_value("")
    assert len(server.records("skips")) == skipped + 1


def test_a_double_tap_on_play_spends_one_play(two_plays, visit):
    visitor = visit(f"{two_plays.url}/?PROLIFIC_PID=twice", **PHONE).start()
    expect(visitor["play"]).to_be_enabled()
    visitor["play"].dblclick(delay=75)
    expect(visitor["play"]).to_contain_text("재생 중…")
    skip_to_the_end(visitor)
    expect(visitor["play"]).to_be_enabled()
    expect(visitor["play"]).to_contain_text("1/2")


def test_reloads_and_other_devices_give_no_third_play(two_plays, visit):
    link = f"{two_plays.url}/?PROLIFIC_PID=reloads"
    visitor = visit(link).start()
    opened_earlier = visit(link).start()
    for _ in range(2):
        with visitor.page.expect_response("**/play"):
            visitor["play"].click()
        visitor.page.reload()
    opened_earlier["play"].click()
    for device in (visitor, opened_earlier, visit(link).start()):
        expect(device["play"]).to_contain_text("더 들을 수 없습니다2/2")
        device.insist("play")
        expect(device["needed"]).to_contain_text("다 썼습니다")
        expect(device.page.locator("audio")).to_have_js_property("paused", True)
    visitor["heard"].fill("문장")
    visitor["score-3"].click()
    visitor.submit()
    assert two_plays.records()[-1]["plays"] == 2


def test_two_plays_made_offline_count_as_two(two_plays, visit):
    visitor, held = visit(f"{two_plays.url}/?PROLIFIC_PID=offline").start(), []
    visitor.page.route("**/play", lambda route: held.append(route))
    for count in ("1/2", "2/2"):
        visitor["play"].click()
        expect(visitor["play"]).to_contain_text(count)
        skip_to_the_end(visitor)
    visitor["heard"].fill("문장")
    visitor["score-3"].click()
    for route in reversed(held):
        route.fulfill(response=route.fetch())
    visitor.submit()
    assert (len(held), two_plays.records()[-1]["plays"]) == (2, 2)


def test_a_pause_in_the_last_play_is_not_its_end(two_plays, visit):
    visitor = visit(f"{two_plays.url}/?PROLIFIC_PID=pauses").start()
    visitor["play"].click()
    expect(visitor["play"]).to_contain_text("1/2")
    visitor.page.reload()
    visitor["play"].click()
    expect(visitor["play"]).to_contain_text("2/2")
    visitor["pause"].click()
    expect(visitor["score-3"]).to_be_disabled()
    expect(visitor["go-back"]).to_be_hidden()
    visitor["pause"].click()
    skip_to_the_end(visitor)
    expect(visitor["score-3"]).to_be_enabled()


def test_a_clip_that_cannot_be_played_costs_no_play(two_plays, visit):
    def corrupt(page):
        page.route("**/clip/*", lambda route: route.fulfill(body="not audio", content_type="audio/flac"), times=1)

    visitor = visit(f"{two_plays.url}/?PROLIFIC_PID=broken", prepare=corrupt).start()
    visitor["play"].click()
    expect(visitor["problem"]).to_contain_text("재생하지 못했습니다")
    visitor.page.reload()
    expect(visitor["play"]).to_contain_text("듣기0/2")


def test_a_stale_tab_leaves_the_other_tabs_draft_alone(server, visit):
    current = visit(server.url).start()
    stale = visit(server.url, tab_of=current)
    current["heard"].fill("같은 문제")
    stale.listen()
    current.page.reload()
    expect(current["heard"]).to_have_value("같은 문제")
    current.vote()
    current["heard"].fill("다음 문제")
    stale["heard"].fill("지난 문제")
    current.page.reload()
    expect(current["heard"]).to_have_value("다음 문제")


def test_the_too_long_error_goes_when_the_answer_is_shortened(server, visit):
    visitor = visit(server.url).start()
    visitor.fill("가나" * 100 + "다")
    visitor["submit"].click()
    expect(visitor["problem"]).to_contain_text("200자까지")
    visitor["heard"].fill("가")
    expect(visitor["problem"]).to_be_hidden()
    expect(visitor["hint"]).to_be_empty()


def test_nothing_understood_follows_the_language_switch(server, visit):
    visitor = visit(server.url).start()
    visitor.fill("")
    visitor["nothing"].check()
    visitor.submit()
    visitor.sees("(알아듣지 못함)")
    visitor.page.get_by_role("button", name="English").click()
    visitor.sees("(nothing understood)")
