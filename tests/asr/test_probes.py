import json
import random

import numpy as np
import pandas as pd
import pytest
import soundfile

from kolisten.evaluation.asr.probes.numbers import find_numbers, heard_at
from kolisten.evaluation.asr.transcripts.running import transcribe_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.scoring.languages import scorer_for
from tests.asr.constructed import (
    NUMERIC,
    PLAIN,
    RATE,
    Cheat,
    Honest,
    in_digits,
    listen,
    recognise,
    slip,
    study_of,
    tone_study,
)


@pytest.fixture
def probe(kolisten, tmp_path):
    """Runs the command. Gives probe.json, with what was printed under "said"."""

    def run(study, *votes):
        options = []
        for number, table in enumerate(votes):
            table.to_csv(tmp_path / f"votes{number}.csv", index=False)
            options += ["--votes", f"votes{number}.csv"]
        code, said, notes = kolisten("probe", getattr(study, "folder", study), *options)
        assert code == 0, notes
        return json.loads((tmp_path / "probe/probe.json").read_text(encoding="utf-8")) | {"said": said}

    return run


def counts(rows, part="all"):
    return {row.get("recogniser"): (row["count"], row["of"]) for row in rows if row["part"] == part}


@pytest.mark.parametrize(
    ("reference", "variants", "numbers"),
    [
        ("11시 40분에 17,800원, 3만 5천 원", [], ["11", "40", "17,800", "3만 5천"]),
        ("열한 시 사십 분에 만 칠천팔백 원을", [], ["열한", "사십", "만 칠천팔백"]),
        ("삼십분쯤 열두명이 세 번", [], ["삼십", "열두", "세"]),
        ("삼십팔 점 오 도라서 이 점 일 미터", [], ["삼십팔 점 오", "이 점 일"]),
        ("일인실은 유월에", ["1인실은 6월에"], ["일", "유"]),
        ("이 분은 일반 사원이고 이번 세대는 사과를 천천히 만일 오세요 네 알겠습니다", [], []),
    ],
)
def test_numbers_are_found_in_either_spelling(reference, variants, numbers):
    assert [reference[start:end] for start, end in find_numbers(reference, variants, scorer_for())] == numbers


@pytest.mark.parametrize(
    ("heard", "number"),
    [
        ("약은 5분 뒤에", "5"),
        ("야근 오분 디에", "오"),
        ("약은 25분 뒤에", None),
        ("약은 이십 오 분 뒤에", None),
        ("약은 오십 분 뒤에", None),
        ("약은 분 뒤에", None),
        ("", None),
    ],
)
def test_a_number_is_heard_only_as_itself(heard, number):
    place = heard_at((3, 4), scorer_for().score("약은 오 분 뒤에", heard).alignment)
    assert (place and heard[slice(*place)]) == number


def misread(clip, _listener=None):
    """What the voice really says: it garbles the end of every other sentence."""
    return slip(clip.text, 2) if PLAIN.index(clip.text) % 2 else clip.text


def test_disagreement_with_listeners_finds_the_cheat(probe, tmp_path):
    study = study_of(tmp_path / "study", PLAIN, systems=["alpha"])
    recognise(study, "cheat", lambda clip: clip.text)
    recognise(study, "honest", lambda clip: "쾅" + misread(clip)[1:])
    found = probe(study, listen(study, lambda clip, listener: misread(clip) if listener else clip.text))
    assert counts(found["disagreement"]["rates"]) == {"cheat": (6, 6), "honest": (0, 6)}
    assert [(row["rate_low"], row["rate_high"]) for row in found["disagreement"]["rates"]] == [(0.5, 1), (0, 0.5)]
    assert len(found["disagreement"]["clips"]) == 6
    assert "agreed:    외과에서기다려주쾅쾅" in found["said"]
    assert "It needs three recognisers" in found["said"]


def test_disagreement_with_other_recognisers_finds_the_cheat(probe, tmp_path):
    study = study_of(tmp_path / "study", PLAIN, systems=["alpha"])
    recognise(study, "cheat", lambda clip: clip.text)
    for name in "abc":
        recognise(study, name, misread)
    assert counts(probe(study)["disagreement"]["rates"]) == {"cheat": (6, 6), "a": (0, 6), "b": (0, 6), "c": (0, 6)}


def test_different_mistakes_and_other_spellings_are_no_agreement(probe, tmp_path):
    study = study_of(tmp_path / "study", NUMERIC, systems=["alpha"])
    recognise(study, "asr", lambda clip: clip.text)
    found = probe(study, listen(study, lambda clip, listener: in_digits(clip.text)[:-1] + "쾅쿵킹"[listener]))
    assert found["disagreement"]["rates"] == []
    assert "In 12 clips, listeners never agree" in found["said"]


@pytest.fixture
def spoken(tmp_path):
    """Eleven numbers that can be located, a numeric sentence without one, and a plain one. Four are held out."""
    numeric = [{"text": text, "tags": ["숫자+단위"], "held_out": at >= 7} for at, text in enumerate(NUMERIC[:11])]
    study = tone_study(tmp_path / "study", [*numeric, {"text": PLAIN[11], "tags": ["숫자+단위"]}, PLAIN[0]])
    transcribe_study(study, Honest(), "honest")
    return study


def test_silenced_numbers_find_the_cheat(probe, spoken, tmp_path):
    first = probe(spoken)["silenced"]
    assert (first["copies"], first["unlocated"]) == (7, [{"system": "alpha", "sentence": "s12"}])
    assert (first["rates"], first["untranscribed"]) == ([], ["honest"])

    copies = load_study(tmp_path / "probe/silenced")
    transcribe_study(copies, Honest(), "honest")
    transcribe_study(copies, Cheat(NUMERIC[:5]), "cheat")
    guesses = listen(copies, lambda clip, _: clip.text[:5] + "십오" + clip.text[7:])
    found = probe(spoken, pd.concat([guesses, listen(spoken, lambda clip, _: clip.text)]))["silenced"]
    assert counts(found["rates"]) == {"cheat": (5, 7), "honest": (0, 7)}
    assert [clip.text for clip in copies.clips] == NUMERIC[:7]  # and none that is held out
    assert {row["recogniser"]: row["intact"] for row in found["rates"]} == {"cheat": None, "honest": 1}
    assert counts(found["listeners"]) == {None: (3, 21)}


def test_the_copies_are_a_study_in_which_only_the_number_is_gone(probe, kolisten, spoken, tmp_path):
    probe(spoken)
    copies = load_study(tmp_path / "probe/silenced")
    assert (copies.id, copies.settings.reveal) == ("tones-silenced", "none")
    assert kolisten("check", copies.folder)[0] == 0
    original, copy = (soundfile.read(study.clips[0].path)[0] for study in (spoken, copies))
    original[round(0.5 * RATE) : round(0.8 * RATE)] = 0
    assert np.array_equal(original, copy)


def test_copies_outlast_their_transcripts_but_not_their_original(probe, spoken, tmp_path):
    probe(spoken)
    before = load_study(tmp_path / "probe/silenced").clips
    (spoken.folder / "transcripts/honest.jsonl").unlink()
    spoken.clips[0].path.write_bytes(spoken.clips[1].path.read_bytes())
    recognise(load_study(spoken.folder), "untimed", lambda clip: clip.text)
    probe(spoken)
    assert load_study(tmp_path / "probe/silenced").clips == before[1:]


def test_another_study_is_never_overwritten(kolisten, spoken, tmp_path):
    other = study_of(tmp_path / "probe/silenced", PLAIN[:1])
    code, _, said = kolisten("probe", spoken.folder)
    assert (code, "Give another --out" in said) == (2, True)
    assert load_study(other.folder) == other


def test_spelling_switch_tells_habit_chance_and_knowledge_apart(probe, tmp_path):
    rng = random.Random(0)
    writers = {
        "digits": lambda text, _: in_digits(text),
        "hangul": lambda text, _: text,
        "chance": lambda text, _: rng.choice([str, in_digits])(text),
        "cheat": lambda _, reference: reference,
    }
    rows = [
        {"id": number, "인식기": name, "정답": reference, "전사": writes(text, reference)}
        for number, text in enumerate(NUMERIC * 20)
        for reference in [text if number % 3 else in_digits(text)]
        for name, writes in writers.items()
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "pairs.csv", index=False, sep=";", encoding="cp949")
    switches = {row["recogniser"]: row for row in probe("pairs.csv")["spelling"]["switches"]}
    assert [switches[name]["rate"] for name in ("digits", "hangul", "cheat")] == [0, 0, 1]
    assert (switches["digits"]["of"], switches["hangul"]["of"]) == (160, 80)
    assert 0.3 < switches["chance"]["rate_low"] < 0.5 < switches["chance"]["rate_high"] < 0.7


def test_a_pasted_space_does_not_hide_a_number(probe, tmp_path):
    (tmp_path / "pairs.tsv").write_text("REF\tHYP\n세\N{NO-BREAK SPACE}번 드세요\t3번 드세요\n", encoding="utf-8")
    assert counts(probe("pairs.tsv")["spelling"]["spellings"]) == {"transcripts": (0, 1)}


@pytest.mark.parametrize("yes", ["네", "O", "비공개", "yes"])
def test_a_table_says_held_out_in_the_words_that_build_reads(probe, tmp_path, yes):
    table = f"reference,transcript,held_out\n세 번,3번,{yes}\n네 번,4번,\n두 번,두 번,아니요\n"
    (tmp_path / "pairs.csv").write_text(table, encoding="utf-8")
    spellings = probe("pairs.csv")["spelling"]["spellings"]
    assert counts(spellings, "held_out") == {"transcripts": (0, 1)}
    assert counts(spellings, "public") == {"transcripts": (1, 2)}


def test_one_spelling_gives_no_switch(probe, tmp_path):
    study = study_of(tmp_path / "study", NUMERIC)
    recognise(study, "cheat", lambda clip: clip.text)
    found = probe(study)
    assert found["spelling"]["switches"] == []
    assert "only one spelling (Hangul, in 12 numbers)" in found["said"]


def test_held_out_sentences_find_the_cheat_and_stay_unshown(probe, tmp_path):
    sentences = [{"text": text, "held_out": at >= 6} for at, text in enumerate(PLAIN)]
    study = study_of(tmp_path / "study", sentences)
    recognise(study, "cheat", lambda clip: slip(clip.text) if clip.held_out else clip.text)
    recognise(study, "honest", misread)
    found = probe(study, listen(study, misread))
    cheat, honest, people = found["held_out"]
    assert (cheat["public"], cheat["held_out"], cheat["gap_low"] > 0) == (0, 0.1, True)
    for row in (honest, people):
        assert row["gap_low"] < row["gap"] == 0 < row["gap_high"]
    assert counts(found["disagreement"]["rates"], "public")["cheat"] == (6, 6)
    assert counts(found["disagreement"]["rates"], "held_out")["cheat"] == (0, 6)
    assert not any(text[:2] in str(found) for text in PLAIN[6:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bare"], "Run `kolisten transcribe` first"),
        (["study", "--votes", "other.csv"], "other.csv: no vote here counts"),
        (["other.csv", "--model", "tiny"], "need a study"),
        (["pairs.csv"], 'pairs.csv, row 3: "reference" has no letters'),
    ],
)
def test_bad_input_is_explained(kolisten, spoken, tmp_path, arguments, message):
    listen(study_of(tmp_path / "bare", PLAIN[:2]), misread).to_csv(tmp_path / "other.csv", index=False)
    (tmp_path / "pairs.csv").write_text("reference,transcript\n30분,30분\n,네\n", encoding="utf-8")
    code, _, said = kolisten("probe", *arguments)
    assert code == 2
    assert message in said
