import json

import numpy as np
import pytest
from scipy import stats

from tests.audit import simple
from tests.audit.simple import write_rows
from tests.helpers import write_study

REFERENCES = {
    "001": "삼십 분 기다리세요",
    "002": "타이레놀을 드세요",
    "003": "내과는 왼쪽입니다",
    "004": "네",
}
GOOD = {**REFERENCES, "001": "30분 기다리세요"}
POOR = {"001": "사십 분 기다리세요", "002": "아스피린을 드세요", "003": "내과는 왼쪽입니다", "004": "네 네 네"}


def table(path, texts, column="text"):
    return write_rows(path, [{"id": name, column: text} for name, text in texts.items()])


@pytest.fixture
def compare(kolisten, tmp_path):
    entities = {"002": "타이레놀:drug", "003": "내과:place"}
    write_rows(
        tmp_path / "refs.csv", [{"id": i, "text": t, "entities": entities.get(i, "")} for i, t in REFERENCES.items()]
    )
    table(tmp_path / "good.csv", GOOD)
    table(tmp_path / "poor.csv", dict(reversed(POOR.items())), "hyp")

    def run(*arguments, references="refs.csv"):
        done = kolisten("compare", references, *arguments)
        assert done.code == 0, done.err
        return json.loads((tmp_path / "comparison" / "report.json").read_text(encoding="utf-8"))

    return run


def test_the_rates_pooled_and_averaged(compare):
    good, poor = compare("poor.csv", "good.csv")["systems"]
    assert (good["system"], good["cer"], good["ser"], good["crr"]) == ("good", 0, 0, 1)
    assert good["cer_raw"] == pytest.approx(2 / 25)
    expected = {  # 네 네 네 has two errors as written, and counts as its sentence's one syllable
        "cer": (1 + 4 + 0 + 1) / 25,
        "cer_mean": (1 / 8 + 4 / 8 + 0 + 1) / 4,
        "cer_raw": simple.pooled([(REFERENCES[name], POOR[name]) for name in POOR]),
        "wer": (1 + 1 + 0 + 1) / 8,
        "wer_mean": (1 / 3 + 1 / 2 + 0 + 1) / 4,
        "crr": 19 / 25,
        "crr_mean": (7 / 8 + 4 / 8 + 1 + 0) / 4,
        "ser": 3 / 4,
    }
    assert {name: poor[name] for name in expected} == pytest.approx(expected)
    assert all(poor[f"{name}_low"] <= poor[name] <= poor[f"{name}_high"] for name in expected)


def test_a_runaway_does_not_decide_the_ranking(compare, tmp_path):
    table(tmp_path / "runaway.csv", {**GOOD, "004": "네 " * 200})
    first, second = compare("poor.csv", "runaway.csv")["systems"]
    assert (first["system"], first["cer"], second["system"]) == ("runaway", pytest.approx(1 / 25), "poor")
    assert first["cer_raw"] == pytest.approx((2 + 199) / 25)


def test_the_difference_is_paired_over_sentences(compare, tmp_path):
    rng = np.random.default_rng(0)
    hard = rng.integers(0, 7, 30)
    errors = {"a": hard + rng.integers(0, 2, 30), "b": hard + rng.integers(0, 4, 30)}
    table(tmp_path / "long.csv", dict.fromkeys(range(30), "가" * 10))
    for name, counts in errors.items():
        table(tmp_path / f"{name}.csv", {i: "나" * count + "가" * (10 - count) for i, count in enumerate(counts)})
    pair = compare("a.csv", "b.csv", references="long.csv")["pairs"][0]
    paired = stats.ttest_rel(errors["a"] / 10, errors["b"] / 10)
    assert (pair["measure"], pair["better"]) == ("cer", "a")
    assert (pair["p"], pair["high"]) == pytest.approx((paired.pvalue, paired.confidence_interval().high))


def test_entities_keywords_and_confusions(compare, tmp_path):
    (tmp_path / "words.txt").write_text("타이레놀\n아스피린\n내과=내꽈\n", encoding="cp949")
    document = compare("poor.csv", "--keywords", "words.txt", "--texts")
    entities = {row["label"]: (row["recall"], row["cer"]) for row in document["entities"]}
    assert entities == {None: (1 / 2, pytest.approx(4 / 6)), "drug": (0, 1), "place": (1, 0)}
    keywords = [(row["keyword"], row["recall"], row["precision"], row["invented"]) for row in document["keywords"]]
    assert keywords == [(None, 1 / 2, 1 / 2, 1), ("타이레놀", 0, None, 0), ("아스피린", None, 0, 1), ("내과", 1, 1, 0)]
    confused = {(row["part"], row["expected"], row["heard"]) for row in document["confusions"]}
    assert {("syllable", "삼", "사"), ("final", "ㅁ", "")} <= confused


def test_texts_are_hashed_unless_asked_for(compare, tmp_path):
    def written():
        return [(tmp_path / "comparison" / name).read_text(encoding="utf-8") for name in ("report.json", "report.md")]

    (tmp_path / "words.csv").write_text("keyword\n타이레놀\n", encoding="utf-8")
    compare("poor.csv", "--keywords", "words.csv")
    for text in written():
        assert not any(word in text for word in ("타이레놀", "아스피린", "기다리세요"))
        assert simple.digest(REFERENCES["002"]) in text
        assert simple.digest(POOR["002"]) in text
    compare("poor.csv", "--texts")
    assert all(REFERENCES["002"] in text and POOR["002"] in text for text in written())


@pytest.mark.parametrize(
    ("suffix", "form"),
    [
        ("txt", "{}\n"),
        ("json", '{{"segments": [{{"text": "{}"}}]}}'),
        ("srt", "1\n00:00:00,000 --> 00:00:01,000\n{}\n"),
        ("tsv", "start\tend\ttext\n0\t1000\t{}\n"),
    ],
)
def test_a_folder_in_any_format_equals_the_table(compare, tmp_path, suffix, form):
    (tmp_path / "files").mkdir()
    for name, text in POOR.items():
        (tmp_path / "files" / f"{int(name)}.wav.{suffix}").write_text(form.format(text), encoding="utf-8")
    assert compare("poor=files", "--segments") == compare("poor.csv")


def test_one_table_may_hold_every_system(compare, tmp_path):
    systems = {"good": GOOD, "poor": POOR}
    rows = [{"system": name, "id": i, "hyp": text} for name, texts in systems.items() for i, text in texts.items()]
    assert compare(write_rows(tmp_path / "all.csv", rows)) == compare("good.csv", "poor.csv")


def test_a_study_gives_its_variants_and_readings(compare, tmp_path):
    texts = [
        {"text": "2 fur 가세요"},
        {"text": "자장면", "variants": ["짜장면"]},
        {"text": "연습", "kind": "practice"},
    ]
    write_study(tmp_path / "study", texts, readings={"units": {"fur": "펄롱"}})
    table(tmp_path / "a.csv", {"s1": "2펄롱 가세요", "s2": "짜장면"})
    [system] = compare("a.csv", references="study")["systems"]
    assert (system["sentences"], system["cer"], system["cer_high"]) == (2, 0, None)


def test_a_missing_transcript_is_never_dropped_silently(kolisten, compare, tmp_path):
    table(tmp_path / "short.csv", {name.replace("003", "03x"): text for name, text in GOOD.items()})
    done = kolisten("compare", "refs.csv", "short.csv")
    assert done.code == 2
    assert "short has no transcript of 003. These ids are of no reference: 03x." in done.err
    assert not (tmp_path / "comparison").exists()
    [silent] = compare("short.csv", "--missing", "empty")["systems"]
    assert (silent["cer"], silent["missing"]) == (pytest.approx(8 / 25), 1)
    assert [row["sentences"] for row in compare("short.csv", "poor.csv", "--missing", "skip")["systems"]] == [3, 3]


@pytest.mark.parametrize(
    ("references", "arguments", "said"),
    [
        ("id,text\n001,가\n001,나\n", ["good.csv"], "row 3: the id 001 is also in"),
        ("id,text\n001,?!\n", ["good.csv"], "row 2: the reference has no letters"),
        ("id,text\nx,가\n", ["good.csv"], "none of its ids"),
        ("id,words\n001,가\n", ["good.csv"], "no column is called"),
        ("id,text\n001,가\n", ["a=good.csv", "a=poor.csv"], 'another system is called "a"'),
        ("id,text\n001,가\n", ["nowhere.csv"], "no such file"),
        ("id,text\n001,가\n", ["good.csv", "--out", "poor.csv"], "is a file"),
    ],
)
@pytest.mark.usefixtures("compare")
def test_bad_input_exits_2(kolisten, tmp_path, references, arguments, said):
    (tmp_path / "bad.csv").write_text(references, encoding="utf-8")
    done = kolisten("compare", "bad.csv", *arguments)
    assert done.code == 2
    assert said in done.err


def test_markup_in_a_transcript_stays_text(compare, tmp_path):
    table(tmp_path / "a.csv", {**GOOD, "001": "<b>x</b> | [y](z)"})
    compare("<i>=a.csv", "--texts")
    page = (tmp_path / "comparison" / "report.md").read_text(encoding="utf-8")
    assert r"&lt;b&gt;x&lt;/b&gt; \| \[y\](z)" in page
    assert "<" not in page
