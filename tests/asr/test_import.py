import unicodedata

import pandas as pd
import pytest

from kolisten.evaluation.asr.transcripts.formats import read_clip_transcript
from kolisten.evaluation.asr.transcripts.stored import load_metrics, load_transcripts
from kolisten.evaluation.problems import InputError
from tests.asr.constructed import study_of

TEXT = "30분 기다리세요"
SRT = "1\n00:00:00,000 --> 00:00:01,000\n<i>30분</i>\n\n2\n00:00:01,000 --> 00:00:02,000\n기다리세요\n"
TABLE = f"system,id,transcript\nalpha,s1,{TEXT}\nalpha,s2,네\nbravo,s1,아니요\nbravo,s2,\n"
STORED = {"alpha/s1": TEXT, "alpha/s2": "네", "bravo/s1": "아니요", "bravo/s2": ""}


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path / "study", ["삼십 분 기다리세요", "네"])


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def stored(study, name):
    return {f"{row.system}/{row.sentence}": row.text for row in load_transcripts(study)[name].current.values()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "30분\r\n기다리세요\r\n"),
        ("a.json", f'{{"text": " {TEXT}", "segments": [{{"text": "다른 말"}}]}}'),
        ("a.json", '{"Text": "30분\\u00a0기다리세요\\u0000"}'),
        ("a.tsv", "start\tend\ttext\n0E+00\t1 000\t30분 기다리세요\n"),
        ("a.SRT", SRT.replace("\n", "\r\n")),
        ("a.tsv", "start\tend\ttext\n0\t1000\t30분\n1000\t2000\t기다리세요\n"),
    ],
)
def test_each_format_gives_the_text(tmp_path, name, content, encoding):
    assert read_clip_transcript(write(tmp_path / name, content, encoding)).split() == TEXT.split()


def test_segments_are_joined_only_on_request(tmp_path):
    path = write(tmp_path / "a.json", '{"segments": [{"text": "30분"}, {"text": "기다리세요"}]}')
    assert read_clip_transcript(path, segments=True).split() == TEXT.split()
    with pytest.raises(InputError, match="segments=True"):
        read_clip_transcript(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s2.json", '{"text": "네'),
        ("s2.json", ""),
        ("s2.json", '{"text": null}'),
        ("s2.json", '{"error": "quota exceeded"}'),
        ("s2.srt", "네\n"),
        ("s2.srt", "1\n"),
        ("s2.srt", "1\n00:00:00,000 -> 00:00:01,000\n네\n"),
        ("s2.srt", "1\n00:00:00,000 --> 00:00:01,000\n"),
        ("s2.tsv", "0\t1000\t네\n"),
        ("s2.tsv", "start\tend\ttext\n0\t네\n"),
        ("s2.tsv", "start\tend\ttext\n0\t1000\n"),
        ("s2.txt", "RIFF\0\0\0\1\2"),
    ],
)
def test_a_malformed_file_is_named_and_nothing_is_stored(kolisten, study, tmp_path, name, content):
    write(tmp_path / "other/alpha/s1.txt", TEXT)
    write(tmp_path / "other/alpha" / name, content)
    code, _, said = kolisten("transcribe", study.folder, "--import", "other")
    assert code == 2
    assert name in said
    assert load_transcripts(study) == {}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (TABLE, "utf-8"),
        (TABLE.replace(",", ";").replace("\n", "\r\n"), "cp949"),
        (unicodedata.normalize("NFD", TABLE), "utf-8-sig"),
        ("인식 결과표\n\n" + TABLE.replace("system,id,transcript", "시스템,번호,전사"), "cp949"),
        (TABLE.replace("system,id", "File").replace("alpha,", "wav/alpha-").replace("bravo,", "wav/bravo-"), "utf-8"),
    ],
)
def test_a_table_is_imported_however_it_was_saved(kolisten, study, tmp_path, content, encoding):
    code, said, notes = kolisten(
        "transcribe", study.folder, "--import", write(tmp_path / "My ASR.csv", content, encoding)
    )
    assert code == 0
    assert stored(study, "My-ASR") == STORED
    assert "wholly wrong: bravo/s2" in notes
    assert "alpha: CER 0.0%" in said


def test_systems_are_imported_one_at_a_time(kolisten, study, tmp_path):
    write(tmp_path / "out/s1.srt", SRT)
    code, _, said = kolisten("transcribe", study.folder, "--import", "out")
    assert (code, "--system" in said) == (2, True)
    for system in ("alpha", "bravo"):
        assert kolisten("transcribe", study.folder, "--import", "out", "--system", system)[0] == 0
    assert stored(study, "out") == {"alpha/s1": TEXT, "bravo/s1": TEXT}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "alpha,s1,또\n", "row 6: alpha/s1 is also in row 2"),
        (TABLE.replace("alpha,s2", "alpha,s9"), "no clip alpha/s9"),
        (TABLE.replace("bravo", "bravvo"), "bravvo/s1"),
        (TABLE.replace("alpha,s2", "alpha,"), 'row 3: "id" is empty'),
        (TABLE.replace("transcript", "words"), 'no column is called "transcript"'),
    ],
)
def test_a_bad_table_is_explained(kolisten, study, tmp_path, content, message):
    code, _, said = kolisten("transcribe", study.folder, "--import", write(tmp_path / "a.csv", content))
    assert code == 2
    assert message in said
    assert load_transcripts(study) == {}


def test_metrics_are_imported_from_columns(kolisten, study, tmp_path):
    files = [f"clips/{system}-{number}.flac" for number in (1, 2) for system in ("alpha", "bravo")]
    pd.DataFrame({"file": files, "utmos": [3.5, 2, None, 4], "SIM": 0.5}).to_excel(tmp_path / "m.xlsx", index=False)
    assert kolisten("transcribe", study.folder, "--import", "m.xlsx", "--metric", "UTMOS", "--metric", "SIM")[0] == 0
    metrics = load_metrics(study)
    assert [row.value for row in metrics["UTMOS"].current.values()] == [3.5, 2, 4]
    assert len(metrics["SIM"].current) == 4


def test_a_fault_in_one_metric_stores_none(kolisten, study, tmp_path):
    write(tmp_path / "m.csv", "system,id,a,b\nalpha,s1,1,good\n")
    code, _, said = kolisten("transcribe", study.folder, "--import", "m.csv", "--metric", "a", "--metric", "b")
    assert (code, 'row 2: "good" is not a number' in said) == (2, True)
    assert load_metrics(study) == {}


@pytest.mark.parametrize(
    "columns", ["system,id,transcript\nalpha,4.0,네\nalpha,5.0,예", "id,transcript\n4.0,네\n5.0,예"]
)
def test_ids_that_a_spreadsheet_saved_as_decimals_are_found(kolisten, tmp_path, columns):
    study = study_of(tmp_path / "study", [{"sentence": "004", "text": "네"}, {"sentence": "5", "text": "예"}])
    write(tmp_path / "mine.csv", columns)
    assert kolisten("transcribe", "study", "--import", "mine.csv", "--system", "alpha").code == 0
    assert stored(study, "mine") == {"alpha/004": "네", "alpha/5": "예"}


def test_quotation_marks_in_whispers_tsv_are_text(tmp_path):
    path = write(
        tmp_path / "a.tsv", 'start\tend\ttext\n0\t900\t"Stop," he said.\n900\t1800\t"Wait\n1800\t2000\there."\n'
    )
    assert read_clip_transcript(path).split("\n") == ['"Stop," he said.', '"Wait', 'here."']
