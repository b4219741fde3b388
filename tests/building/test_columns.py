"""Speakers, prompts and instructions in the sentence table."""

import json
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from tests.helpers import write_study
from tests.sound.audio import write_recordings

TABLE = """id,text,화자,prompt,instruction
1,약을 드세요,kim,prompts/Kim.wav,슬프게 // Say it sadly
2,약을 드세요,kim,prompts/Kim.wav,기쁘게 // Say it happily
3,물을 드세요,7,prompts/lee.wav,
"""


@pytest.fixture
def build(kolisten):
    write_recordings(Path("a"), ["1.wav", "2.wav", "3.wav"])
    write_recordings(Path("prompts"), ["kim.wav", "lee.wav"], first_seed=5)

    def run(*options, table=TABLE):
        Path("table.csv").write_text(table, encoding="cp949")
        return kolisten("build", "table.csv", "--system", "a=a", "--out", "study", *options)

    return run


def test_sentences_share_a_prompt_and_a_text_may_be_said_in_two_ways(kolisten, build):
    for _ in range(2):
        done = build()
        assert (done.code, "warning" in done.err) == (0, False), done.err
    assert kolisten("configure", "study", "--test", "smos", "--show-text", "--comments").code == 0
    study = load_study("study")
    assert [(clip.speaker, clip.instruction and clip.instruction.en) for clip in study.clips] == [
        ("kim", "Say it sadly"), ("kim", "Say it happily"), ("7", None),
    ]  # fmt: skip
    first, second, third = (study.companions[sentence]["reference"].path for sentence in "123")
    assert (first == second != third, len(study.audio_files)) == (True, 5)


def test_prompts_that_are_not_beside_the_table_are_asked_for(build):
    Path("prompts").rename("elsewhere")
    done = build()
    assert (done.code, done.err.count("is missing"), "--reference" in done.err) == (2, 2, True)
    assert build("--reference", "elsewhere").code == 0


def test_a_prompt_column_of_words_is_not_used(build):
    done = build(table="id,text,prompt\n1,약,Read this calmly\n")
    assert (done.code, "not used: prompt" in done.err) == (0, True)


def test_a_note_on_one_systems_clips_is_not_shown_to_listeners(kolisten, tmp_path):
    manifest = write_study(tmp_path, ["약"]) / "manifest.json"
    document = json.loads(manifest.read_bytes())
    document["clips"][0] |= {"instruction": "Qwen's style prompt", "speaker": {"name": "Sohee"}}
    manifest.write_text(json.dumps(document))
    assert [(clip.instruction, clip.speaker) for clip in load_study(tmp_path).clips] == [(None, "")] * 2
    assert '"instruction" has no effect' in kolisten("check", ".").out


def test_mos_can_ask_two_questions_on_its_own_scale(kolisten, tmp_path):
    assert kolisten("configure", write_study(tmp_path), "--test", "mos", "--scales", "naturalness,clarity").code == 0
    asked = [(scale.name, str(scale)) for scale in load_study(tmp_path).settings.scales_asked]
    assert asked == [("score_naturalness", "1 to 5"), ("score_clarity", "1 to 5")]
