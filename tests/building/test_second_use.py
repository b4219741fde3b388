"""A study that is used again: another release, another test, another wording."""

import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.study.manifest_file import give_id, settings_in
from kolisten.evaluation.study.scales import QUALITY
from kolisten.evaluation.study.settings import Settings
from tests.helpers import write_study
from tests.sound.audio import write_recordings

BOTH = "--system a=a --system b=b"


@pytest.mark.parametrize("table", [[], ["study"], ["study/manifest.json"]], ids=str)
def test_a_release_is_added_without_the_table(kolisten, built, table):
    built("--system a=a")
    done = kolisten("build", *table, "--system", "v2=b", "--out", "study")
    assert done.code == 0, done.err
    study = load_study("study")
    assert [(clip.sentence, clip.text, clip.kind) for clip in study.clips if clip.system == "v2"] == [
        ("1", "약을 드세요", "test"), ("2", "물을 드세요", "test"), ("3", "안녕하세요", "attention"),
    ]  # fmt: skip
    assert study.systems["v2"].added == date.today()


def test_a_new_study_needs_a_table(kolisten, built):
    built("--system a=a")
    assert "name the sentences" in kolisten("build", "--system", "a=a", "--out", "other").err


def bare_list(folder):
    manifest = write_study(folder, ["약을 드세요", "물을 드세요"], ["old"]) / "manifest.json"
    clips = [
        {key: clip[key] for key in ("system", "text", "file")} for clip in json.loads(manifest.read_bytes())["clips"]
    ]
    manifest.write_text(json.dumps(clips))
    return folder


def test_a_release_of_a_hand_written_study_is_matched_by_the_names_of_its_files(kolisten):
    give_id(bare_list(Path("study")))
    before = load_study("study")
    write_recordings(Path("new"), ["old-2.wav", "old-1.wav"])
    assert kolisten("build", "--system", "new=new", "--out", "study").code == 0
    after = load_study("study")
    assert [clip.text for clip in after.clips if clip.system == "new"] == ["약을 드세요", "물을 드세요"]
    assert (after.ids, after.systems["old"].added) == (before.ids, None)


def test_bare_lists_get_ids_that_differ_and_last(tmp_path):
    folders = [bare_list(tmp_path / year / "study") for year in ("2025", "2026")]
    for folder in folders:
        give_id(folder)
    first, second = map(load_study, folders)
    assert (first.id != second.id, first.ids[1:]) == (True, ("untitled",))
    assert first.documents["manifest.id"].strip() == first.id

    assert load_study(shutil.move(folders[0], tmp_path / "moved")).id == first.id
    shutil.rmtree(folders[1])
    assert second.id in load_study(bare_list(folders[1])).ids


def test_a_second_test_from_the_same_clips_has_an_id_of_its_own(kolisten, built):
    built(f"{BOTH} --reference ref")
    Path("study/transcripts").mkdir()
    Path("study/transcripts/asr.jsonl").touch()
    before = Path("study/manifest.json").read_bytes()
    for test in ("mushra", "proofread"):
        done = kolisten("configure", "study", "--test", test, "--out", test)
        assert done.code == 0, done.err
    studies = [load_study(name) for name in ("study", "mushra", "proofread")]
    assert [study.settings.test for study in studies] == ["dictation", "mushra", "proofread"]
    assert len({study.id for study in studies}) == 3
    assert len({tuple(clip.sha256 for clip in study.clips) for study in studies}) == 1
    assert Path("mushra/transcripts/asr.jsonl").exists()
    assert Path("study/manifest.json").read_bytes() == before
    assert "is there already" in kolisten("configure", "study", "--test", "mos", "--out", "mushra").err


def test_a_second_test_that_cannot_run_leaves_no_folder(kolisten, built):
    built(BOTH)
    done = kolisten("configure", "study", "--test", "smos", "--out", "smos")
    assert (done.code, done.err[:18], Path("smos").exists()) == (2, f"{Path('smos').absolute()}"[:18], False)
    assert ".part" not in done.err


def test_a_second_question_on_the_same_clips_says_nothing_of_lost_votes(kolisten, tmp_path):
    done = kolisten("configure", write_study(tmp_path / "study"), "--ask", "슬픈가요?", "--out", "sad")
    assert (done.code, done.err, load_study("sad").settings.ask.ko) == (0, "", "슬픈가요?")


@pytest.mark.parametrize("twice", ["--test mos --test smos --test cmos", "--ask 좋은가요? --ask 슬픈가요?"])
def test_several_tests_in_one_command_are_refused_with_the_way_to_have_them(kolisten, tmp_path, twice):
    done = kolisten("configure", write_study(tmp_path), *twice.split())
    assert (done.code, load_study(tmp_path).settings) == (2, Settings())
    assert "`kolisten configure mos/ --test smos --out smos/`" in done.err
    assert "`kolisten serve mos/ smos/`" in done.err


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"sitting": 5, "comments": True, "scale": "1-5", "language": "ko"}, True),
        ({"ask": QUALITY.question, "labels": QUALITY.labels}, True),
        ({"ask": "소음이 거슬리나요?"}, False),
        ({"labels": ["싫음", "좋음"]}, False),
        ({"scale": "1-7"}, False),
        ({"scales": ["clarity"]}, False),
        ({"test": "smos"}, False),
        ({"language": "en"}, False),
        ({"condition": {"telephone": True}}, False),
        ({"show_text": True}, False),
    ],
)  # fmt: skip
def test_what_makes_another_question(change, is_same):
    assert (Settings(**{"test": "mos"} | change).question_id == Settings(test="mos").question_id) == is_same


def test_a_question_keeps_its_id_in_every_release():
    assert settings_in("[]").question_id == "1b7505b0af57"


def test_a_rewording_is_the_same_question_only_if_the_organiser_says_so(kolisten, tmp_path):
    def configure(*options):
        done = kolisten("configure", ".", *options)
        return done, load_study(tmp_path).settings

    first = load_study(write_study(tmp_path, test="mos")).settings.question_id
    assert configure("--ask", "품질은?", "--same-question")[1].question_id == first
    assert configure("--labels", "나쁨|좋음", "--same-question")[1].question_id == first

    done, other = configure("--ask", "음질은?")
    assert (first in other.question_ids, "--same-question" in done.err) == (False, True)
    _, afterwards = configure("--same-question")
    assert (afterwards.question_id, other.question_id in afterwards.question_ids) == (first, True)

    done, unchanged = configure("--scale", "1-7", "--same-question")
    assert (done.code, unchanged) == (2, afterwards)
    assert first not in configure("--scale", "1-7")[1].question_ids
    assert configure("--same-question")[0].code == 2


def test_hasty_votes_are_left_out_unless_a_manifest_says_otherwise(tmp_path):
    assert load_study(bare_list(tmp_path / "bare")).settings.drop_hasty
    assert not load_study(write_study(tmp_path, drop_hasty=False)).settings.drop_hasty


def test_the_owners_own_error_rates_are_read_from_the_clips(tmp_path):
    write_study(tmp_path, [{"text": "약", "Whisper CER": 0.25, "wer": "0.5", "producer": "kim", "utmos": 4}])
    assert load_study(tmp_path).clips[0].metrics == {"whisper_cer": 0.25, "wer": 0.5}


def test_mushra_shows_its_training_trial_until_it_is_switched_off(kolisten, built):
    built(f"{BOTH} --reference ref")
    assert "practice      1" in kolisten("configure", "study", "--test", "mushra").out
    assert "practice      0" in kolisten("configure", "study", "--practice", "0").out
