"""All four steps in a real browser. With SCREENSHOTS set to a folder, it leaves a picture of each there."""

import json
import os
import shlex
import shutil
import unicodedata
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kolisten import Study
from kolisten.evaluation.building.loading import load_study
from tests.loopback_hub import TOKEN
from tests.sound.audio import write_recordings
from tests.web.visitor import DESKTOP, PHONE, Visitor
from tests.wizard.zips import zip_of

SHEET = "접수 문장\n번호,문장\n첫째,약을 드세요.\n둘째,<b>물</b>을 드세요.\n셋째,3번 누르세요.\n"
FILES = ["첫째.wav", "둘째.wav", "셋째.wav"]


@pytest.fixture
def open_page(browser):
    contexts, requests = [], []

    def visit(address, **device):
        contexts.append(browser.new_context(**device))
        contexts[-1].on("request", lambda request: requests.append(request.url))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert [url for url in requests if url.startswith("http") and "//127.0.0.1:" not in url] == []


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(1000)
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def upload(page, place, *files):
    page.locator(f"#{place} input[type=file]").first.set_input_files(files)
    expect(page.locator(f"#{place} .file-preview").first).to_be_visible()
    expect(page.locator(f"#{place} .uploading")).to_have_count(0)


def press(page, button, outcome, words):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator(f"#{outcome}")).to_contain_text(words, timeout=45_000)


def vote_at(page, outcome):
    with page.context.expect_page() as opened:
        page.locator(f"#{outcome} a").click()
    visitor = Visitor(opened.value).start()
    visitor.listen()
    visitor["score-4"].click()
    with opened.value.expect_response("**/judge") as stored:
        visitor["submit"].click()
    assert stored.value.ok
    opened.value.close()


def test_a_sheet_and_two_zips_become_a_stored_vote(open_page, open_wizard, hub, kolisten, tmp_path):
    given = tmp_path / "given"
    for seed, name in enumerate(["새것", "old"]):
        write_recordings(given / name, FILES, first_seed=4 * seed, seconds=0.9)
    (given / "문장.csv").write_text(SHEET, encoding="cp949")
    zip_of(
        given / "새것.zip", {f"녹음\\{name}".encode("cp949"): (given / "새것" / name).read_bytes() for name in FILES}
    )
    from_a_mac = {f"old/{unicodedata.normalize('NFD', name)}": (given / "old" / name).read_bytes() for name in FILES}
    from_a_mac["__MACOSX/old/._첫째.wav"] = b"notes"
    zip_of(given / "Archive.zip", {name.encode(): content for name, content in from_a_mac.items()})
    (tmp_path / "uploads").mkdir()
    wizard = open_wizard(**hub.variables | {"HF_TOKEN": "", "TMPDIR": tmp_path / "uploads"})
    page = open_page(wizard.url, **DESKTOP)

    expect(page.locator("#state")).to_contain_text("A new study")
    upload(page, "sheet", given / "문장.csv")
    expect(page.locator("#sentences")).to_contain_text("<b>물</b>을 드세요.")
    upload(page, "audio-1", given / "새것.zip")
    page.get_by_label("Name of system 2").fill("old")
    page.get_by_label("These are human recordings").nth(1).check()
    upload(page, "audio-2", given / "Archive.zip")
    press(page, "Make the study", "built", "ready, with 새것, old")
    expect(page.locator("#built .warning")).to_contain_text("3번")
    expect(page.locator("#player")).to_contain_text("0:01")
    photograph(page, "1-materials")

    page.get_by_role("button", name="Next: 2").click()
    page.get_by_label("Does it sound like the target speaker?").check()
    press(page, "Save, and go on to 3. Try", "saved", "needs a reference recording")
    page.get_by_label("How good is each voice?").check()
    page.get_by_label("Trials in a sitting").fill("4")
    expect(page.locator("#needed")).to_contain_text("from 1 to 5")
    photograph(page, "2-test")
    page.get_by_role("tab", name="4. Link").click()
    press(page, "Start the test", "serving", "not saved yet")
    page.get_by_role("tab", name="2. Test").click()

    page.get_by_role("button", name="Save, and go on").click()
    press(page, "Start a try-out", "trying", "Take the test")
    vote_at(page, "trying")
    assert not (tmp_path / "data").exists()
    photograph(page, "3-try")

    page.get_by_role("button", name="Next: 4").click()
    press(page, "Start the test", "serving", "http://127.0.0.1")
    vote_at(page, "serving")
    press(page, "Show the results", "reported", "Open the whole report")
    assert hub.requests == []
    page.get_by_label("The Space's name").fill("tester/listening")
    page.get_by_label("Your Hugging Face token").fill(TOKEN)
    press(page, "Put it on the Space", "deployed", "takes some minutes")
    assert hub.repos["space", "tester/listening"].secrets["HF_TOKEN"] == TOKEN
    page.get_by_role("button", name="The same as commands").click()
    photograph(page, "4-link")
    with page.context.expect_page() as opened:
        page.locator("#reported a").click()
    expect(opened.value.locator("body")).to_contain_text("MOS")

    build, configure, *_ = page.locator("#command textarea").input_value().splitlines()
    python = page.locator("#python textarea").input_value().splitlines()[:2]
    assert TOKEN not in json.dumps(page.context.storage_state(indexed_db=True)) + page.evaluate(
        "JSON.stringify(sessionStorage)"
    )
    assert [file for file in tmp_path.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()] == []
    wizard.terminate()
    assert wizard.wait(60) == 0
    assert list((tmp_path / "uploads").rglob("*.zip")) == []
    assert Study("study").votes("local")[["test", "score"]].to_numpy().tolist() == [["mos", 4]]

    made = load_study("study")
    assert {name: system.anchor for name, system in made.systems.items()} == {"새것": False, "old": True}
    os.chdir(given)
    assert [kolisten(*shlex.split(line)[1:]).code for line in (build, configure)] == [0, 0]
    assert (load_study("study").id, load_study("study").settings) == (made.id, made.settings)
    shutil.rmtree("study")
    exec("\n".join(["import kolisten", *python]), {})
    assert (load_study("study").id, load_study("study").settings) == (made.id, made.settings)


def test_in_korean_a_system_is_added_to_a_study_from_its_files(open_page, open_wizard, kolisten, tmp_path):
    Path("sheet.csv").write_text(SHEET, encoding="utf-8")
    write_recordings(Path("v1"), FILES)
    write_recordings(Path("v2"), FILES, first_seed=5)
    assert kolisten("build", "sheet.csv", "--system", "v1=v1", "--out", "mine").code == 0
    page = open_page(open_wizard("mine").url, locale="ko-KR", **PHONE)

    expect(page.locator("#state")).to_contain_text("v1 시스템이 있습니다")
    page.get_by_label("시스템 1 이름").fill("cmd:touch ran")
    upload(page, "audio-1", *(tmp_path / "v2" / name for name in FILES[:2]))
    press(page, "평가 만들기", "built", "음성이 없는 문장이 있습니다")
    photograph(page, "korean-1")
    page.get_by_role("button", name="기준 음성과 그 밖의 선택").click()
    page.get_by_label("음성이 없는 문장 허용").check()
    press(page, "평가 만들기", "built", "평가를 만들었습니다")
    assert ([system.engine for system in load_study("mine").systems.values()], Path("ran").exists()) == (
        ["recordings"] * 2,
        False,
    )

    page.get_by_role("button", name="다음: 2").click()
    page.get_by_role("button", name="그 밖의 설정").click()
    page.get_by_role("button", name="시작하기 전에").click()
    page.get_by_label("참가자에게 물을 것").fill("native")
    photograph(page, "korean-2")
    page.get_by_role("button", name="저장하고 다음").click()
    expect(page.get_by_role("button", name="체험 시작")).to_be_visible()
    assert [question.id for question in load_study("mine").settings.questions] == ["native"]


def test_sentences_that_are_not_korean_are_not_built_until_their_language_is_chosen(open_page, open_wizard, tmp_path):
    (tmp_path / "list.txt").write_text("Take the pills.\nSit down.\n")
    write_recordings(tmp_path / "mine", ["1.wav", "2.wav"])
    page = open_page(open_wizard().url, **DESKTOP)
    expect(page.locator("#state")).to_contain_text("A new study")
    upload(page, "sheet", tmp_path / "list.txt")
    expect(page.locator("#reading")).to_contain_text("Choose their language")
    page.get_by_label("Name of system 1").fill("mine")
    upload(page, "audio-1", *(tmp_path / "mine").iterdir())
    press(page, "Make the study", "built", "Choose their language")
    page.get_by_label("The sentences' language").click()
    page.get_by_role("option", name="English").click()
    press(page, "Make the study", "built", "ready, with mine")
    assert load_study(tmp_path / "study").settings.language == "en"
