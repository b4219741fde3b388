"""Recognisers' rates, probes, ledgers and comparisons follow the declared language."""

import json

import pandas as pd
import pytest

from kolisten.evaluation.asr.probes.numbers import find_numbers, heard_at
from kolisten.evaluation.asr.transcripts.stored import RowFile, Transcript
from kolisten.evaluation.engines.whisper import Whisper
from kolisten.evaluation.scoring.languages import language_for, scorer_for
from kolisten.report.render import render_markdown
from tests.asr.constructed import listen, recognise, study_of
from tests.report.studies import report_of

ENGLISH = {
    "It costs forty two dollars": "it costs $42",
    "Wait thirteen minutes please": "Wait 30 minutes, please.",
    "Take 3 pills daily": "Take three pills daily",
}
JAPANESE = {"今日は晴れです": "今日は晴れです", "三十分待ちます": "30分待ちます", "駅は左です": "駅は右です"}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def transcribed(folder, texts, language):
    study = study_of(folder, list(texts), systems=["alpha"], language=language)
    recognise(study, "asr", lambda clip: texts[clip.text])
    return study


def test_english_leads_with_wer(kolisten, tmp_path):
    study = transcribed(tmp_path / "study", ENGLISH, "en")
    listen(study, lambda clip, _: clip.text).to_csv(tmp_path / "votes.csv", index=False)
    assert kolisten("report", "votes.csv", "--study", "study", "--language", "en").code == 0
    document = read(tmp_path / "report/report.json")
    [row] = document["asr"]
    assert (row["wer"], row["human_wer"]) == (pytest.approx(1 / 13), 0)  # thirteen is not 30
    assert document["asr_details"]["leads_with"] == "wer"
    assert (
        list(read(tmp_path / "report/audit/runs/run_asr-asr/summary.json")["kolisten"]["scorers"])
        == document["scorers"]
    )
    assert kolisten("verify", "report").code == 0


def test_a_script_without_spaces_has_no_wer_and_is_compared_as_written(kolisten, tmp_path):
    transcribed(tmp_path / "study", JAPANESE, "ja")
    assert kolisten("report", "--study", "study").code == 0
    [row] = read(tmp_path / "report/report.json")["asr"]
    assert (row["cer"], row["wer"]) == (pytest.approx(3 / 19), None)
    assert "By spoken form" not in (tmp_path / "report/report.md").read_text(encoding="utf-8")
    assert kolisten("verify", "report").code == 0
    assert "Not run: this language is compared as written" in kolisten("probe", "study").out


@pytest.mark.parametrize(("texts", "language", "heading", "rates"), [
    (ENGLISH, "en", ["WER", "95%", "interval", "CER"], {"wer": pytest.approx(1 / 13)}),
    (JAPANESE, "ja", ["CER", "95%", "interval", "Raw", "CER", "System"], {"cer": pytest.approx(3 / 19), "wer": None}),
])  # fmt: skip
def test_compare_takes_the_language_from_a_flag_or_a_study(kolisten, tmp_path, texts, language, heading, rates):
    study = transcribed(tmp_path / "study", texts, language)
    ids = [clip.sentence for clip in study.clips]
    for name, column in (("refs", texts), ("a", texts.values()), ("b", texts.values())):
        pd.DataFrame({"id": ids, "text": list(column)}).to_csv(tmp_path / f"{name}.csv", index=False)
    assert "--language" in kolisten("compare", "refs.csv", "a.csv").err
    for references in (["refs.csv", "--language", language], ["study"]):
        done = kolisten("compare", *references, "a.csv", "b.csv")
        assert done.out.split()[: len(heading)] == heading
        assert "--language" not in done.err
        system = read(tmp_path / "comparison/report.json")["systems"][0]
        assert {name: system[name] for name in rates} == rates


def test_the_spelling_switch_knows_english_numbers(kolisten, tmp_path):
    pd.DataFrame(ENGLISH.items(), columns=["reference", "transcript"]).to_csv(tmp_path / "pairs.csv", index=False)
    assert kolisten("probe", "pairs.csv", "--language", "en").code == 0
    found = read(tmp_path / "probe/probe.json")["spelling"]
    assert found["references"] == {"digits": 1, "words": 2}
    assert [(row["spelling"], row["count"], row["of"]) for row in found["spellings"]] == [
        ("digits", 0, 1),
        ("words", 0, 1),
    ]


def test_english_numbers_are_found_and_heard_only_as_themselves():
    scorer, text = scorer_for("", "en"), "No one often paid two hundred and twenty-one or five"
    numbers = find_numbers(text, [], scorer)
    assert [text[start:end] for start, end in numbers] == ["two hundred and twenty-one", "five"]
    heard = [heard_at(numbers[1], scorer.score(text, text[:-4] + end).alignment) for end in ("5", "50", "25", "")]
    assert [place is not None for place in heard] == [True, False, False, False]


def test_whisper_is_told_the_language():
    pytest.importorskip("faster_whisper")
    assert Whisper("small", "cpu", language_for("en")).settings["language"] == "en"


def test_transcripts_made_in_another_language_are_pointed_out(tmp_path):
    study = study_of(tmp_path, list(ENGLISH), language="en")
    rows = [
        Transcript.about(clip, recogniser="old", text="잇 코스트", settings={"language": "ko"}) for clip in study.clips
    ]
    RowFile(study, Transcript, "old").replace(rows)
    assert "old was told that the clips are in another language" in render_markdown(report_of([], study))
