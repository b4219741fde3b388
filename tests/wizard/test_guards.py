import struct
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import gradio as gr
import pytest

from kolisten import InputError, Study
from kolisten.evaluation.study.settings import OPTIONS, Settings
from kolisten.wizard import uploads
from kolisten.wizard.form import SettingsForm
from kolisten.wizard.words import IN_KOREAN, Words
from tests.helpers import ROOT, SENTENCES, write_study
from tests.running import fetch
from tests.wizard.zips import zip_of


@pytest.mark.slow
def test_only_the_wizards_own_page_is_answered(open_wizard):
    url = open_wizard(GRADIO_SERVER_NAME="0.0.0.0").url
    own, port = url.rstrip("/"), urlsplit(url).port
    assert urlsplit(url).hostname == "127.0.0.1"
    assert fetch(f"{url}en/config", headers={"Origin": own, "Sec-Fetch-Site": "same-origin"})[0] == 200
    for headers in (
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},  # such as the listeners' page
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": f"example.org:{port}", "Origin": f"http://example.org:{port}"},
    ):
        assert fetch(f"{url}en/config", headers=headers)[0] == 403, headers
        assert fetch(f"{url}ko/gradio_api/upload", b"", headers)[0] == 403, headers


def test_the_listeners_app_has_no_wizard(launch):
    assert b"The sheet of sentences" not in fetch(f"{(url := launch().url)}/config")[1]
    assert fetch(f"{url}/en/config")[0] == 404


def gathered(tmp_path, files):
    folder = uploads.gather([zip_of(tmp_path / "a.zip", files)], tmp_path / "deep" / "out")
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def test_only_audio_is_unpacked_under_its_real_name(tmp_path):
    names = ["둘레/똠.wav".encode("cp949"), "./맥.WAV".encode(), "utf/가.mp3", "utf/", "__MACOSX/._a.wav", "wav.scp"]
    assert gathered(tmp_path, dict.fromkeys(names, b"")) == ["utf/가.mp3", "둘레/똠.wav", "맥.WAV"]


@pytest.mark.parametrize(
    "name", ["../1.wav", "a/../../1.wav", "..\\1.wav", "/1.wav", "C:/1.wav", "a/C:1.wav", ".. /1.wav"]
)
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    with pytest.raises(InputError, match="outside"):
        gathered(tmp_path, {"2.wav": b"x", name: b"x"})
    assert list(tmp_path.rglob("*.wav")) == []


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_FILES", "too many"), ("_LARGEST_INDEX", "too many"), ("LARGEST_UNPACKED", "unpacked")]
)
def test_a_zip_past_a_limit_is_refused_before_anything_is_unpacked(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(uploads, limit, 99)
    with pytest.raises(InputError, match=message):
        gathered(tmp_path, {f"{number}.wav": b"x" for number in range(100)})
    assert list(tmp_path.rglob("*.wav")) == []


@pytest.mark.parametrize(("place", "value", "message"), [(24, 10, "damaged"), (8, 1, "password")], ids=["size", "flag"])
def test_a_zip_that_lies_about_a_size_or_has_a_password_is_refused(tmp_path, place, value, message):
    packed = bytearray(zip_of(tmp_path / "a.zip", {"1.wav": bytes(10**6)}).read_bytes())
    struct.pack_into("<I" if place == 24 else "<H", packed, packed.index(zipfile.stringCentralDir) + place, value)
    (tmp_path / "a.zip").write_bytes(packed)
    with pytest.raises(InputError, match=message):
        uploads.gather([tmp_path / "a.zip"], tmp_path / "out")
    assert sum(file.stat().st_size for file in (tmp_path / "out").iterdir()) <= 10


def test_every_message_that_has_a_korean_meaning_is_still_given():
    files = (file for folder in ("evaluation", "kolisten") for file in (ROOT / folder).rglob("*.py"))
    source = "".join(file.read_text("utf-8") for file in files)
    assert [phrase for phrase in IN_KOREAN if phrase not in source] == []


def test_a_message_names_a_field_and_no_flag():
    message = "/a/study/manifest.json, clip 3: add it, or use `allow_missing=True` or `configure(STUDY, practice=N)`."
    assert Words("en").plainly(message) == (
        "add it, or use “Let a system lack some sentences” or “Practice trials, which are not counted”.", "",
    )  # fmt: skip


def test_the_form_shows_every_setting_and_gives_back_what_it_shows(tmp_path):
    sentences = [*SENTENCES, {"text": "안녕하세요", "kind": "attention"}]
    full = Study(write_study(tmp_path / "full", sentences)).configure(
        test="mos", scale="1-7", ask="좋은가요? // Good?", labels="나쁨 // Bad | 좋음", dictation=True, max_plays=2,
        drop_hasty=False, sitting=5,
        consent={"ko": "동의\n\n둘째", "en": "Agreed"}, questions=["native", "age=나이 | 20대 | 30대"],
        attention={"rate": 0.2}, margins={"score": 0.3, "cer": 0.02}, stop_when="best", crowd={"completion_code": "C"},
        readings={"units": {"iu": ["아이유", "단위"]}, "counters": {"포": "native"}},
    )  # fmt: skip
    with gr.Blocks():
        form = SettingsForm(Words("en"))
    assert len(form.fields) == len(OPTIONS)

    def values(settings):
        shown = form.showing(settings, [])
        return {field: shown[field]["value"] for field in form.fields} | {form.same_question: False}

    study = Study(write_study(Path(tmp_path, "plain"), sentences))
    assert form.changes(values(full), full) == {}
    assert study.configure(**form.changes(values(full), study.settings)) == full
    assert study.configure(**form.changes(values(Settings()), study.settings)) == Settings()
