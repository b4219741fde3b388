"""A whole sitting of each kind of trial in Firefox and in WebKit, which is Safari's engine."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import ElementClickInterceptedException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.running import wait_until
from tests.study.studies import write_test_study
from tests.web.programs import program


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def desktop():
    """The environment of a private screen and a loudspeaker that nobody hears."""
    screen, speaker = program("Xvfb"), program("pulseaudio")
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        socket = Path(home, "sound")
        environment = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "LANG": "C.UTF-8"}
        modules = ["-L", "module-null-sink", "-L", f"module-native-protocol-unix socket={socket}"]
        with (
            running([screen, "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as display,
            running([speaker, "-n", "--exit-idle-time=-1", *modules], env=environment),
        ):
            wait_until(socket.exists)
            yield {**environment, "DISPLAY": f":{display.stdout.readline().strip()}", "PULSE_SERVER": f"unix:{socket}"}


def firefox(environment):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=environment))


def webkit(environment):
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


def press(driver, test_id):
    """Waits until the control is shown, allowed and uncovered, as a person would."""

    def pressed(_):
        control = driver.find_element(By.CSS_SELECTOR, f"[data-testid='{test_id}']")
        is_ready = control.is_displayed() and control.get_attribute("aria-disabled") != "true"
        return is_ready and (control.click() or control)

    return WebDriverWait(driver, 60, 0.05, [ElementClickInterceptedException]).until(pressed, test_id)


def dictate(driver):
    press(driver, "play")
    press(driver, "heard").send_keys("30분 기다리세요")
    press(driver, "score-10")


def compare(driver):
    for test_id in ("play-0", "play-1", "score--2"):
        press(driver, test_id)


def set_sliders(driver):
    press(driver, "play-reference")
    for place in range(5):
        press(driver, f"play-{place}")
        press(driver, f"slider-{place}").send_keys(Keys.HOME, *[Keys.RIGHT] * place)


def twice(answer, driver):
    for _ in range(2):
        answer(driver)
        press(driver, "submit")
        press(driver, "next")


def pass_two_clips(driver):
    press(driver, "play")
    press(driver, "nothing-wrong")
    wait_until(lambda: "2개 중 2번째" in driver.find_element(By.ID, "kolisten").text)
    press(driver, "nothing-wrong")  # allowed once the clip has played by itself


SITTINGS = {
    "dictation": partial(twice, dictate),
    "cmos": partial(twice, compare),
    "mushra": partial(twice, set_sliders),
    "proofread": pass_two_clips,
}


@pytest.mark.parametrize("open_browser", [firefox, webkit])
def test_whole_sittings(launch, tmp_path, open_browser):
    stored = {}
    with desktop() as environment, open_browser(environment) as driver:
        for test, take_sitting in SITTINGS.items():
            server = launch(EVAL_STUDY=write_test_study(tmp_path / test, test, sitting=2, practice=0))
            driver.get(server.url)
            press(driver, "start")
            take_sitting(driver)
            press(driver, "finish")
            wait_until(lambda: "고맙습니다" in driver.find_element(By.ID, "kolisten").text)
            stored[test] = server.records() + server.records("judgements")

    assert [(vote["heard"], vote["score"]) for vote in stored["dictation"]] == [("30분 기다리세요", 10)] * 2
    assert [judgement["score"] for judgement in stored["cmos"]] == [-2, -2]
    assert [judgement["marks"] for judgement in stored["proofread"]] == [[], []]
    assert [[clip["score"] for clip in each["clips"]] for each in stored["mushra"]] == [[0, 1, 2, 3, 4]] * 2
