"""The screens of the standard listening tests, from the first play to the stored answer."""

from functools import cache

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.helpers import write_study, write_tone
from tests.running import API
from tests.study.studies import write_test_study
from tests.web.visitor import PHONE

# Plays two tones through the page's mixer, into a recording instead of a loudspeaker.
RECORD_SWITCHES = """async ([address, tones, switches]) => {
    const context = new OfflineAudioContext(1, 48000, 48000);
    window.AudioContext = function () { return context };
    const mixer = new (await import(address)).Mixer();
    mixer.use(await mixer.decode(tones.map((bytes) => new Blob([Uint8Array.from(bytes)]))));
    for (const [time, index] of switches) context.suspend(time).then(() => mixer.play(index));
    return Array.from((await context.startRendering()).getChannelData(0));
}"""


@pytest.fixture(scope="module")
def server_of(serve):
    return cache(lambda test: serve(lambda folder: write_test_study(folder, test)))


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
    visitor["score-4"].tap()
    expect(visitor["submit"]).to_be_disabled()
    visitor.listen()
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
    expect(visitor["needed"]).to_contain_text("위의 음성부터")
    visitor.listen("play-reference")
    visitor["score-5"].click()
    expect(visitor["submit"]).to_be_disabled()
    visitor.listen("play-0")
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
    visitor["score-0"].click()
    with visitor.in_one_moment():
        visitor.page.keyboard.type(keys)
    visitor.page.reload()
    expect(visitor[f"score-{score}"]).to_have_attribute("aria-pressed", "true")
    visitor.submit()
    expect(visitor["chosen"].locator("dd")).to_have_text(words)
    judgement = last_judgement(server)
    assert (judgement["score"], [clip["plays"] for clip in judgement["clips"]]) == (score, [1, 2])


def test_mushra_stores_only_sliders_that_were_set_by_touch_or_key(server_of, visit):
    server = server_of("mushra")
    visitor = visit(server.url, **PHONE).start()
    page = visitor.page
    visitor.insist("submit")
    visitor.hear_all()
    expect(visitor["needed"]).to_have_text("모든 음성에 점수를 매겨 주세요.")
    expect(page.locator(".play[aria-pressed=true]")).to_have_attribute("data-testid", "play-4")
    expect(page.get_by_role("slider", name="음성 1")).to_have_attribute("aria-valuetext", "점수 없음")

    visitor["slider-0"].tap()  # on the thumb, which does not move
    visitor["slider-1"].tap(position={"x": 3, "y": 22})
    touch, (x, y) = page.context.new_cdp_session(page), visitor.centre_of("slider-2")
    for kind, points in [("Start", [x]), ("Move", [x + 40]), ("Move", [x + 100]), ("Move", [388]), ("End", [])]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": at, "y": y} for at in points]}
        )
    for key in ("End", "PageDown", "ArrowLeft", "Space"):
        visitor["slider-3"].press(key)
    expect(visitor["play-3"]).to_have_attribute("aria-pressed", "true")
    expect(visitor["slider-3"]).to_have_attribute("aria-valuetext", "89 매우 좋음")
    page.keyboard.press("Enter")
    expect(visitor["slider-4"]).to_be_focused()
    page.keyboard.press("ArrowLeft")

    page.reload()
    visitor.submit()
    clips = last_judgement(server)["clips"]
    assert [(clip["score"], clip["plays"]) for clip in clips] == [(50, 1), (0, 1), (100, 1), (89, 2), (49, 1)]
    visitor["next"].click()
    expect(page.locator(".slider.unrated")).to_have_count(5)


def test_scrolling_a_phone_over_a_slider_does_not_set_it(server_of, visit):
    visitor = visit(server_of("mushra").url, **PHONE).start()
    x, y = visitor.centre_of("slider-2")
    touch = visitor.page.context.new_cdp_session(visitor.page)
    for kind, heights in [("Start", [y]), *(("Move", [y - step]) for step in range(20, 200, 20)), ("End", [])]:
        points = [{"x": x + 90, "y": at} for at in heights]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    visitor.page.wait_for_function("scrollY > 50")
    expect(visitor.page.locator(".slider.unrated")).to_have_count(5)


def test_mushra_without_the_loop_falls_silent_at_the_end(server_of, visit):
    visitor = visit(server_of("mushra").url).start()
    visitor["loop"].uncheck()
    visitor["play-0"].click()
    expect(visitor["play-0"].locator(".heard")).to_be_visible()
    expect(visitor["play-0"]).to_have_attribute("aria-pressed", "false")


def test_mushra_switches_and_loops_without_a_gap_or_a_click(server_of, visit, tmp_path):
    server, pitches = server_of("mushra"), (310, 470)
    tones = [list(write_tone(tmp_path / f"{pitch}.flac", pitch, 0.6).read_bytes()) for pitch in pitches]
    switches = [(0.01, 0), (0.2, 1), (0.4, 0), (0.8, 1)]
    arguments = [f"{server.url}{API}/static/sound/mixer.js", tones, switches]
    sound = np.array(visit(server.url).page.evaluate(RECORD_SWITCHES, arguments))

    steepest = 0.2 * 2 * np.pi * max(pitches) / 48000
    assert np.abs(np.diff(sound)).max() < 1.2 * steepest
    # From the first sound to the end, past the loop's seam at 0.63 s, no 10 ms are quiet.
    assert np.abs(sound[2400:]).reshape(-1, 480).max(axis=1).min() > 0.1
    tenths = np.abs(np.fft.rfft(sound.reshape(10, -1))).argmax(axis=1) * 10
    assert list(tenths[[1, 3, 5, 7, 9]]) == [310, 470, 310, 310, 470]


@pytest.mark.parametrize("test", ["mos", "smos", "cmos", "ab", "mushra"])
def test_every_screen_fits_the_smallest_phone_in_english(server_of, visit, test):
    visitor = visit(server_of(test).url, **{**PHONE, "viewport": {"width": 320, "height": 568}})
    page = visitor.page
    page.get_by_role("button", name="English").tap()
    texts = page.inner_text("main")
    texts += visitor.start().page.inner_text("main")
    assert not [letter for letter in texts.replace("한국어", "") if "가" <= letter <= "힣"]
    boxes = [control.bounding_box() for control in page.locator(":is(button, [type=range], .check):visible").all()]
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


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
