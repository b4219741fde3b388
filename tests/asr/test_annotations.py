"""What recognisers add to the speech is taken out, and speech that looks like it stays."""

import json

import pytest

from kolisten.evaluation.asr.transcripts.annotations import Cleaner, without_tokens
from kolisten.evaluation.asr.transcripts.formats import read_clip_transcript
from kolisten.evaluation.asr.transcripts.stored import load_transcripts
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import scorer_for
from tests.asr.constructed import study_of

TEXT = "30분 기다리세요"
VTT = (
    "WEBVTT - 자막\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE 메모\n둘째 줄\n\n"
    "first\n00:00.000 --> 00:01.000 align:start\n<v 김 간호사><c.loud>30</c><00:00.500>분</v>\n\n"
    "00:01.000 --> 00:02.000\n기다리세요&nbsp;\n"
)


def whisper_cpp(*texts):
    segments = [{"timestamps": {"from": "00:00:00,000"}, "offsets": {"from": 0}, "text": text} for text in texts]
    return json.dumps({"model": {"type": "small"}, "result": {"language": "ko"}, "transcription": segments})


def cleaned(text, reference="삼십 분 기다리세요", language="ko"):
    return Cleaner().speech_in(without_tokens(text), [reference], scorer_for("", language))


@pytest.mark.parametrize(
    "written",
    [
        "[00:00:00.000 --> 00:00:01.000]   30분\n[00:00:01.000 --> 00:00:02.000]   기다리세요",
        "[00:00.000 --> 00:02.000] 30분 기다리세요",
        "[0.00s -> 1.00s] 30분 [1.00s -> 2.50s] 기다리세요",
        "[0.0 - 2.5] 30분 기다리세요",
        "(0.00s - 2.50s): 30분 기다리세요",
        "1\n00:00:00,000 --> 00:00:01,000\n30분\n\n2\n00:00:01,000 --> 00:00:02,000\n기다리세요",
        "00:00:00,000 --> 00:00:02,000 30분 기다리세요",
        "[00:01] 30분 (00:02) 기다리세요",
        "0:00\n30분\n0:01\n기다리세요",
        "00:00:01.200 30분 기다리세요",
        "0.000000\t2.480000\t30분 기다리세요",
        "30분 기다리세요\n [BLANK_AUDIO]",
        "[음악] 30분 [ Silence ] 기다리세요 (박수) *coughs* ♪♪",
        "[_BEG_] 30분 <unk> 기다리세요[_TT_150]",
        "<|startoftranscript|><|ko|><|transcribe|><|0.00|>30분 기다리세요<|2.00|><|endoftext|>",
        "SPEAKER_00: 30분 SPEAKER_01: 기다리세요",
        "[SPEAKER_00]: 30분 기다리세요 [SPEAKER_TURN]",
        "(speaker 0) 30분 기다리세요",
        "화자 1: 30분 기다리세요",
        "참석자 1 00:03\n30분 기다리세요",
        "[S1] 30분 기다리세요",
        "김 간호사: 30분\nB:기다리세요",
        "[00:00.000 --> 00:02.000] [음악] Dr. Kim: 30분 기다리세요",
        "00:00:01 A: 30분 기다리세요",
    ],
)
def test_annotations_are_taken_out(written):
    assert cleaned(written) == TEXT


@pytest.mark.parametrize(
    ("reference", "heard", "language"),
    [
        ("주의: 식후에 드세요", "주의: 식후에 드세요", "ko"),
        ("주의 식후에 드세요", "주이: 식후에 드세요", "ko"),  # misheard, and still speech
        ("세 시 삼십 분 기차입니다", "3:30 기차입니다", "ko"),
        ("진료는 9:00 - 12:30 입니다", "진료는 9:00 - 12:30 입니다", "ko"),
        ("9:00~12:30 진료합니다", "9:00~12:30 진료합니다", "ko"),
        ("비율은 3:1입니다", "비율은 3:1입니다", "ko"),
        ("속보 비가 옵니다", "[속보] 비가 옵니다", "ko"),
        ("타이레놀 해열제 한 알", "타이레놀 (해열재) 한 알", "ko"),
        ("타이레놀 한 알", "타이레놀(약)을 한 알", "ko"),
        ("체온이 36.5 - 37.5 사이", "체온이 36.5 - 37.5 사이", "ko"),
        ("36.5 37.5 순서입니다", "36.5 37.5 순서입니다", "ko"),
        ("Speaker one: please stand", "Speaker 1: please stand", "en"),
        ("It took 9.58s - 9.69s to run", "It took 9.58s - 9.69s to run", "en"),
        ("Note the door is open", "Note: the door is open", "en"),
    ],
)
def test_speech_that_looks_like_an_annotation_stays(reference, heard, language):
    assert cleaned(heard, reference, language) == heard


def test_a_label_goes_although_the_sentence_has_its_word():
    assert cleaned("[Music] I love music", "I love music", "en") == "I love music"
    assert cleaned("[Applause]", "Please pause", "en") == ""


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.vtt", VTT, "30분\n기다리세요"),
        ("a.vtt", "WEBVTT\n00:00.000 --> 00:01.000\n네\n", "네"),
        ("a.vtt", "WEBVTT\n\n", ""),
        ("a.json", whisper_cpp(" 30", "분", " 기다리세요", " [BLANK_AUDIO]"), TEXT),
        ("a.json", whisper_cpp(), ""),
    ],
)
def test_vtt_and_whisper_cpp_are_read(tmp_path, name, content, text):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_clip_transcript(tmp_path / name) == text


@pytest.mark.parametrize("content", ["WEBVTT\n\n네\n", "WEBVTT\n\n00:00.000 --> 00:01.000\n"])
def test_a_malformed_vtt_is_refused(tmp_path, content):
    (tmp_path / "a.vtt").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.vtt"):
        read_clip_transcript(tmp_path / "a.vtt")


def test_perfect_transcripts_score_zero_in_transcribe_and_compare(kolisten, tmp_path):
    study = study_of(tmp_path / "study", ["삼십 분 기다리세요", "네"], systems=["alpha"])
    (tmp_path / "out").mkdir()
    files = {
        "s1.wav.vtt": VTT,
        "s1.wav.json": whisper_cpp(f" {TEXT}"),
        "s2.txt": "[00:00.000 --> 00:01.000] 간호사: 네",
    }
    for name, content in files.items():
        (tmp_path / "out" / name).write_text(content, encoding="utf-8")
    done = kolisten("transcribe", study.folder, "--import", "out")
    assert [row.text for row in load_transcripts(study)["out"].current.values()] == [TEXT, "네"]
    assert "not speech: 간호사:" in done.err
    assert kolisten("compare", study.folder, "out").out.splitlines()[1].split()[0] == "0.0%"
