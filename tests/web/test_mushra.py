"""The MUSHRA screen, and its sound, beside ITU-R BS.1534-3."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from kolisten.evaluation.building.configure import configure_study
from tests.helpers import SENTENCES, write_tone
from tests.running import API
from tests.study.studies import write_test_study
from tests.web.visitor import PHONE, SMALL_PHONE

RATE = 48_000
# Plays clips through the page's mixer, into a recording instead of a loudspeaker.
RECORD_SWITCHES = """async ([address, clips, switches]) => {
    const context = new OfflineAudioContext(1, 48000, 48000);
    window.AudioContext = function () { return context };
    const mixer = new (await import(address)).Mixer();
    mixer.use(await mixer.decode(clips.map((bytes) => new Blob([Uint8Array.from(bytes)]))));
    for (const [time, index] of switches) context.suspend(time).then(() => mixer.play(index));
    return Array.from((await context.startRendering()).getChannelData(0));
}"""
COUNT_SOURCES = """window.sources = 0;
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) { window.sources++; return start.apply(this, when) }"""


@pytest.fixture(scope="module")
def server(server_of):
    return server_of("mushra")


def scores(visitor):
    readings = visitor.page.locator(".reading").all_inner_texts()
    return [int(number) if (number := reading.split()[0]).isdigit() else None for reading in readings]


def record(visitor, server, clips, switches):
    arguments = [f"{server.url}{API}/static/sound/mixer.js", [list(clip.read_bytes()) for clip in clips], switches]
    return np.array(visitor.page.evaluate(RECORD_SWITCHES, arguments))


def test_only_sliders_that_were_set_by_touch_or_key_are_stored(server, visit):
    visitor = visit(server.url, **PHONE).start()
    page = visitor.page
    visitor["play-reference"].tap()
    expect(page.get_by_role("slider", name="음성 1")).to_have_attribute("aria-valuetext", "점수 없음")
    visitor["play-0"].tap()
    visitor["slider-0"].tap()  # on the thumb, which does not move
    visitor["play-1"].tap()
    visitor["slider-1"].tap(position={"x": 3, "y": 22})
    visitor["play-2"].tap()
    x, y = visitor.centre_of("slider-2")
    visitor.touch([(x, y)], [(x + 40, y)], [(x + 100, y + 9)], [(388, y + 30)])
    for key in ("Space", "End", "PageDown", "ArrowLeft"):
        visitor["slider-3"].press(key)
    expect(visitor["slider-3"]).to_have_attribute("aria-valuetext", "89 매우 좋음")
    page.keyboard.press("Enter")
    expect(visitor["play-4"]).to_be_focused()
    page.keyboard.press("Space")
    page.keyboard.press("ArrowLeft")
    expect(visitor["submit"]).to_be_enabled()

    page.reload()
    visitor.submit()
    assert [clip["score"] for clip in server.records("judgements")[-1]["clips"]] == [50, 0, 100, 89, 49]
    visitor["next"].click()
    assert scores(visitor) == [None] * 5


def test_only_the_slider_of_the_clip_played_last_moves(server, visit):
    visitor = visit(server.url).start()
    keys = visitor.page.keyboard
    visitor["play-0"].click()
    visitor["slider-0"].press("End")
    visitor["play-2"].click()
    keys.press("ArrowLeft")
    keys.press("ArrowLeft")
    visitor.insist("slider-1")
    visitor["slider-0"].press("Home")
    expect(visitor["needed"]).to_contain_text("이 음성을 재생해야")
    keys.press("r")
    expect(visitor["play-reference"]).to_have_attribute("aria-pressed", "true")
    visitor["slider-2"].press("Home")
    assert scores(visitor) == [100, None, 48, None, None]
    expect(visitor["slider-0"]).to_have_value("100")


@pytest.mark.parametrize(
    "gesture",
    [
        [[(0, -step)] for step in range(0, 200, 20)],
        [[(-0.9 * step, -step)] for step in range(0, 160, 8)],
        [[(-1.3 * step, -step)] for step in range(0, 100, 8)],
        [[(0, 0)], *([(-step, 0), (40 + step, -70)] for step in range(0, 90, 10))],
        [[(0, 0)], [(-20, 0)], [(-40, 0)], [(-40, 0), (40, -70)], [(-80, 0), (80, -70)]],
    ],
    ids=["scroll", "slanted scroll", "flat scroll", "pinch", "pinch with a late finger"],
)
def test_a_scroll_or_a_pinch_that_starts_on_a_slider_leaves_its_score(server, visit, gesture):
    visitor = visit(server.url, **PHONE).start()
    visitor["play-2"].tap()
    visitor["slider-2"].press("End")
    x, y = visitor.centre_of("slider-2")
    visitor.touch(*([(x + across, y + down) for across, down in fingers] for fingers in gesture))
    expect(visitor["slider-2"]).to_have_value("100")
    visitor.page.reload()
    expect(visitor["slider-2"]).to_have_value("100")


def test_two_tabs_keep_each_others_scores_and_the_loop_stays_off(server, visit):
    first = visit(server.url).start()
    second = visit(server.url, tab_of=first)
    first["loop"].uncheck()
    for tab, place, key in [(first, 0, "Home"), (second, 1, "End"), (first, 2, "End")]:
        tab[f"play-{place}"].click()
        tab[f"slider-{place}"].press(key)
    expect(first["play-2"]).to_have_attribute("aria-pressed", "false")  # without the loop it falls silent
    second.page.reload()
    expect(second["loop"]).not_to_be_checked()
    assert scores(second) == [0, 100, 100, None, None]
    expect(second.page.locator(".heard:visible")).to_have_count(3)


def test_with_twelve_clips_on_a_small_phone_the_playing_one_can_be_seen_and_stopped(launch, visit, tmp_path):
    study = write_test_study(tmp_path / "study", "mushra", SENTENCES[:1], [f"v{n}" for n in range(9)], practice=0)
    visitor = visit(launch(EVAL_STUDY=study).url, **SMALL_PHONE)
    page = visitor.page
    page.get_by_role("button", name="English").tap()
    visitor.start()["play-9"].tap()
    visitor["play-reference"].tap()
    for test_id in ("play-9", "play-reference"):
        button, tick = visitor[test_id].bounding_box(), visitor[test_id].locator(".heard").bounding_box()
        assert tick["x"] + tick["width"] < button["x"] + button["width"]
    assert len({band.bounding_box()["height"] for band in page.locator(".bands span").all()}) == 1
    assert page.locator(".bands").bounding_box()["height"] < 24  # one line

    visitor["play-0"].tap()
    visitor["submit"].scroll_into_view_if_needed()
    expect(visitor["play-0"]).not_to_be_in_viewport()
    expect(visitor["silence"]).to_have_text("Clip 1")
    expect(visitor["silence"]).to_be_in_viewport(ratio=1)
    visitor["silence"].tap()
    expect(page.locator(".play[aria-pressed=true]")).to_have_count(0)


def test_a_long_trial_can_be_paused_and_gone_back_in(launch, visit, tmp_path):
    study = write_test_study(tmp_path / "study", "mos", SENTENCES[:1])
    write_tone(study / "companions/reference/s1.flac", seconds=20, rate=22050)
    configure_study(study, {"test": "mushra", "practice": 0})
    visitor = visit(launch(EVAL_STUDY=study).url).start()
    visitor["play-0"].click()
    expect(visitor["elapsed"]).not_to_have_text("0:00 / 0:20")
    visitor["pause"].click()
    expect(visitor["play-0"]).to_have_attribute("aria-pressed", "false")
    expect(visitor["elapsed"]).not_to_have_text("0:00 / 0:20")
    for _ in range(3):
        visitor["go-back"].click()
    expect(visitor["elapsed"]).to_have_text("0:00 / 0:20")
    visitor["pause"].click()
    expect(visitor["play-0"]).to_have_attribute("aria-pressed", "true")


def test_the_sound_check_plays_through_web_audio_as_the_trials_do(launch, visit, tmp_path):
    server = launch(EVAL_STUDY=write_test_study(tmp_path / "study", "mushra", sound_check=True))
    visitor = visit(server.url, prepare=lambda page: page.add_init_script(COUNT_SOURCES))
    visitor["sound-check"].click()
    assert visitor.page.evaluate("[sources, document.querySelector('audio').src]") == [1, ""]


def test_a_switch_fades_out_and_then_in_with_raised_cosines_of_5_ms(server, visit, tmp_path):
    clips = [tmp_path / "up.flac", tmp_path / "down.flac"]
    for clip, level in zip(clips, (0.5, -0.5), strict=True):
        soundfile.write(clip, np.full(RATE, level), RATE)
    sound = record(visit(server.url), server, clips, [(0.01, 0), (0.2, 1)])

    silent = 4800 + np.abs(sound[4800:24000]).argmin()
    milliseconds = np.arange(-480, 480) / 48
    expected = -0.5 * np.sign(milliseconds) * (1 - np.cos(np.pi * np.minimum(abs(milliseconds), 5) / 5)) / 2
    assert sound[silent - 480 : silent + 480] == pytest.approx(expected, abs=0.005)


def test_switches_keep_the_position_and_the_loop_has_no_click(server, visit, tmp_path):
    pitches = (310, 470)
    tones = [write_tone(tmp_path / f"{pitch}.flac", pitch, 0.6) for pitch in pitches]
    sound = record(visit(server.url), server, tones, [(0.01, 0), (0.2, 1), (0.4, 0), (0.8, 1)])

    steepest = 0.2 * 2 * np.pi * max(pitches) / RATE
    assert np.abs(np.diff(sound)).max() < 1.2 * steepest
    # From the first sound to the end, past the loop's seam at 0.63 s, no 10 ms are quiet.
    assert np.abs(sound[2400:]).reshape(-1, 480).max(axis=1).min() > 0.1
    tenths = np.abs(np.fft.rfft(sound.reshape(10, -1))).argmax(axis=1) * 10
    assert list(tenths[[1, 3, 5, 7, 9]]) == [310, 470, 310, 310, 470]
