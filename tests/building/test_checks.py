import json

import numpy as np

from kolisten.evaluation.building.checks import check_study
from tests.sound.audio import babble, write_audio


def study_of(folder, clips):
    """Each clip is its system, text, samples or None, and any further fields."""
    entries = []
    for number, (system, text, samples, *more) in enumerate(clips, 1):
        fields = {"system": system, "text": text, "file": f"{number}.wav", **dict(*more)}
        if samples is not None:
            write_audio(folder / fields["file"], samples, fields.pop("rate", 16000))
        entries.append(fields)
    (folder / "manifest.json").write_text(json.dumps({"id": "x", "clips": entries}))
    return folder


def assert_lists(lines, *parts):
    assert [part for part in parts if not any(part in line for line in lines)] == []
    assert len(lines) == len(parts), "\n".join(lines)


def test_faulty_clips_are_all_named_with_errors_apart_from_warnings(kolisten, tmp_path):
    take = np.round(babble(1) * 2**15).astype("int16")
    clips = [
        ("a", "가", take),
        ("a", "나", None),
        ("a", "다", np.zeros(8000)),
        ("a", "라", take, {"file": "copy.flac"}),
        ("a", "마", babble(2), {"sha256": "0" * 64}),
        ("a", "바", np.clip(babble(3), -0.2, 0.2)),
        ("a", "사", babble(4)[:11000]),
        ("a", "아주 긴 문장인데 소리는 금방 끝나 버리고 맙니다", babble(5)),
        ("a", "자", babble(6, peak=0.05)),
        ("a", "3번 누르세요", babble(7), {"entities": ["타이레놀"]}),
        ("a", "", babble(8)),
    ]
    findings = check_study(study_of(tmp_path, clips))
    assert_lists(
        findings.errors,
        "clip 2: 2.wav is missing",
        "clip 3: 3.wav is silent",
        "clip 4: copy.flac is a duplicate of 1.wav",
        "clip 5: 5.wav has changed",
        'clip 11: "text" is missing',
    )
    assert_lists(
        findings.warnings,
        "clip 6: 6.wav is clipped",
        "clip 7: 7.wav stops in mid-sound",
        "clip 8: 8.wav has 1.2 s of sound for 20 syllables",
        "clip 9: 9.wav differs in loudness",
        "a has FLAC 16000 Hz mono (clip 4: copy.flac)",
        'in "3번 누르세요", ',
        'clip 10: the entity "타이레놀"',
    )
    assert kolisten("check", tmp_path).code == 1


def test_what_gives_a_system_away(kolisten, tmp_path):
    clips = [
        ("a", "가", babble(1), {"variants": ["카"]}),
        ("a", "나", babble(2)),
        ("b", "가", babble(3, rate=24000, peak=0.1, before=0.6), {"rate": 24000}),
    ]
    done = kolisten("check", study_of(tmp_path, clips))
    assert done.code == 0
    assert_lists(
        done.out.splitlines(),
        "b has WAV 24000 Hz mono (clip 3: 3.wav)",
        "differ in loudness",
        "differ in silence before the speech: a 0.1 s, b 0.6 s",
        "b lacks 1 of the 2 sentences",
        "clip 3: its variants differ",
        "Clips: 3. Errors: 0. Warnings: 5.",
    )


def test_a_study_that_is_not_there_is_bad_input(kolisten, tmp_path):
    done = kolisten("check", "nowhere")
    assert (done.code, "no such study" in done.err) == (2, True)
