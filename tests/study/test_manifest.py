import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.manifest_file import read_manifest
from tests.helpers import SENTENCES, write_study, write_tone

CLIP = {"system": "a", "text": "약을 드세요", "file": "a.wav"}


def by_hand(folder, document, encoding="utf-8"):
    write_tone(folder / "a.wav")
    write_tone(folder / "b.wav", 300)
    (folder / "manifest.json").write_text(json.dumps(document, ensure_ascii=False), encoding=encoding)
    return folder


def problems_of(folder):
    with pytest.raises(InputError) as error:
        load_study(folder)
    return error.value.problems


def test_a_study_loads_from_its_folder_or_its_manifest(tmp_path):
    study = load_study(write_study(tmp_path, sitting=3))
    assert (study.id, study.settings.sitting, list(study.systems)) == ("tones", 3, ["alpha", "bravo"])
    assert [clip.text for clip in study.clips[::2]] == SENTENCES
    assert study.clips[0].seconds == pytest.approx(0.3)
    assert load_study(tmp_path / "manifest.json") == study


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
def test_a_bare_list_with_models_and_no_ids(tmp_path, encoding):
    clips = [
        {"Model": "a", "Text": " 약을  드세요", "File": "a.wav"},
        {"model": "b", "text": "약을 드세요", "file": "b.wav"},
    ]
    first, second = load_study(by_hand(tmp_path, clips, encoding)).clips
    assert (first.system, second.system, first.text) == ("a", "b", "약을 드세요")
    assert first.sentence == second.sentence != ""


def test_ids_survive_new_clips_and_a_move(tmp_path):
    before = load_study(by_hand(tmp_path / "here", [CLIP]))
    shutil.move(tmp_path / "here", tmp_path / "there")
    after = load_study(by_hand(tmp_path / "there", [{"system": "b", "text": "물", "file": "b.wav"}, CLIP]))
    assert (after.id, after.clips[1].sentence) == (before.id, before.clips[0].sentence)


@pytest.mark.parametrize(
    ("systems", "anchor"),
    [(["a"], False), ([{"name": "a", "anchor": True}], True), ({"a": {"anchor": "예"}}, True), ({"a": "v2"}, False)],
)
def test_ways_to_list_systems(tmp_path, systems, anchor):
    assert load_study(by_hand(tmp_path, {"systems": systems, "clips": [CLIP]})).systems["a"].anchor is anchor


@pytest.mark.parametrize(
    "entities",
    [
        "약=알약:drug | 3:30",
        ["약=알약:drug", "3:30"],
        [{"text": "약", "label": "drug", "aliases": ["알약"]}, "3:30"],
        '[{"text": "약", "type": "drug", "aliases": "알약"}, {"text": "3:30"}]',
    ],
)
def test_ways_to_write_entities(tmp_path, entities):
    [clip] = load_study(by_hand(tmp_path, [{**CLIP, "entities": entities, "tags": "가, 나 다", "sentence": 7}])).clips
    assert clip.entities == (Entity(text="약", label="drug", aliases=("알약",)), Entity(text="3:30"))
    assert (clip.tags, clip.sentence) == (("가", "나 다"), "7")


def test_a_file_named_on_another_system_is_found(tmp_path):
    path = write_tone(tmp_path / unicodedata.normalize("NFD", "음성/첫 문장.WAV"))
    [clip] = load_study(by_hand(tmp_path, [{**CLIP, "file": ".\\음성\\첫 문장.wav"}])).clips
    assert clip.path == path


def test_every_problem_is_listed_at_once(tmp_path):
    folder = tmp_path / "study"
    whole = write_tone(folder / "short.flac", seconds=3).read_bytes()
    (folder / "short.flac").write_bytes(whole[: len(whole) // 2])
    (folder / "words.wav").write_text("not audio")
    write_tone(tmp_path / "outside.wav")
    clips = [
        {**CLIP, "sentence": "s1"},
        {**CLIP, "sentence": "s1"},
        {**CLIP, "sentence": "s1", "system": "b", "text": "다른 말"},
        {"system": "a", "file": "lost.wav"},
        {**CLIP, "text": "..."},
        "a.wav",
        {**CLIP, "text": "가", "kind": "exam"},
        {**CLIP, "text": "나", "file": "gone.wav"},
        {**CLIP, "text": "다", "file": "words.wav"},
        {**CLIP, "text": "라", "file": "short.flac"},
        {**CLIP, "text": "마", "file": "../outside.wav"},
    ]
    found = problems_of(by_hand(folder, {"settings": {"siting": 5}, "reveal": "all", "clips": clips}))
    expected = [
        'settings: "siting" is not a known name',
        'move "reveal" into "settings"',
        "clip 2: a already says this sentence",
        'clip 3: sentence s1 has another "text"',
        'clip 4: "text" is missing',
        "clip 4: lost.wav is missing",
        'clip 5: "..." has no letters',
        "clip 6: this must be a JSON object",
        "clip 7, kind",
        "clip 8: gone.wav is missing",
        "clip 9: words.wav cannot be decoded",
        "clip 10: short.flac is damaged",
        "clip 11: ../outside.wav is outside",
    ]
    assert [part for part in expected if not any(part in problem for problem in found)] == []
    assert len(found) == len(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"clips": [\n{"system": "a"\n]}', "line 3"),
        ('{"clips": [], "clips": []}', '"clips" is given twice'),
        ('{"format": 2, "clips": []}', "Upgrade kolisten"),
        ("[]", "at least one clip"),
        ("7", "a list of clips"),
        pytest.param("[" * 100_000, "cannot be read", id="nested"),
    ],
)
def test_a_file_that_is_no_manifest(tmp_path, text, message):
    (tmp_path / "manifest.json").write_text(text)
    assert message in problems_of(tmp_path)[0]


def test_settings_need_their_clips(tmp_path):
    practice, attention = problems_of(write_study(tmp_path, practice=1, attention={}))
    assert "1 practice sentences and the study has 0" in practice
    assert "attention checks and the study has none" in attention


@pytest.mark.parametrize(("anchor", "dealt"), [(True, ["b"]), (False, ["a", "b"])])
def test_an_anchor_alone_speaks_the_checks_that_it_has(tmp_path, anchor, dealt):
    check = {"text": "안녕하세요", "kind": "주의"}
    clips = [CLIP, {**CLIP, **check}, {**check, "system": "b", "file": "b.wav"}]
    study = load_study(by_hand(tmp_path, {"systems": {"b": {"anchor": anchor}}, "clips": clips}))
    assert [clip.system for clip in study.clips_to_deal("attention")] == dealt


def test_settings_as_people_type_them(tmp_path):
    typed = {"Reveal": " ALL ", "max-plays": "2", "sitting": None, "Crowd": {"Completion Code": "C0DE"}}
    settings = load_study(by_hand(tmp_path, {"settings": typed, "clips": [CLIP]})).settings
    assert (settings.reveal, settings.max_plays, settings.sitting) == ("all", 2, 20)
    assert settings.crowd.completion_code == "C0DE"
    [problem] = problems_of(by_hand(tmp_path, {"settings": {"sitting": 5, "Sitting": 6}, "clips": [CLIP]}))
    assert '"Sitting"' in problem


def test_the_nan_that_pandas_writes_is_an_empty_cell(tmp_path):
    [clip] = load_study(by_hand(tmp_path, [{**CLIP, "variants": float("nan"), "category": float("nan")}])).clips
    assert (clip.variants, clip.category) == ((), "")


def test_format_1_keeps_its_meaning():
    """The sample uses every field of format 1. Later releases must read it, so it is never edited."""
    path = Path(__file__).parent / "data" / "manifest-format-1.json"
    stored, manifest = json.loads(path.read_text("utf-8")), read_manifest(path)

    def as_read(entry):
        return entry.model_dump(mode="json", exclude_defaults=True)

    assert (manifest.problems, manifest.id, manifest.title) == ([], "every-field", "모든 항목")
    assert as_read(manifest.settings) == stored["settings"]
    assert list(map(as_read, manifest.systems.values())) == stored["systems"]
    assert list(map(as_read, manifest.clips.values())) == stored["clips"]
    # A field that a later release forgot would still come back, as one of the author's notes.
    assert not any(entry.model_extra for entry in [*manifest.systems.values(), *manifest.clips.values()])
