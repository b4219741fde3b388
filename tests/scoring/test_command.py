import pytest

from tests.helpers import write_study


@pytest.fixture
def run(kolisten):
    """The exit code, and the printed lines with single spaces."""

    def run(*arguments):
        code, out, err = kolisten("score", *arguments)
        return code, [" ".join(line.split()) for line in (out + err).splitlines()]

    return run


def test_rates_and_alignment(run):
    code, lines = run("삼십 분 기다리세요", "40분 기다리세")
    assert code == 0
    assert lines == [
        "cer 0.2500 2/8 what the texts say",
        "cer_variants 0.3750 3/8 as written, with variants",
        "cer_raw 0.3750 3/8 as written",
        "sound 0.1111 2/18 jamo after sound rules",
        "wer 0.6667 2/3 words",
        "crr 0.7500 recognition rate, 1 - cer",
        "",
        "reference 삼 십 분 기 다 리 세 요",
        "heard 사 십 분 기 다 리 세 *",
        "S D",
        "S substituted: 1. D deleted: 1. I inserted: 0.",
        "Scorer: ko-spoken:3|tables:default",
    ]


def test_a_long_alignment_wraps_to_the_terminal(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "23")
    _, lines = run("가나다라마바", "가나다라마바")
    assert [line for line in lines if line.startswith("heard")] == ["heard 가 나 다 라", "heard 마 바"]


@pytest.mark.parametrize(("arguments", "line"), [
    (["엑스선", "엑스레이", "--variant", "방사선", "--variant", "X-ray"], "Aligned with variant 2."),
    (["1/2", "반"], "1/2 can be read two ways (이분의 일 or 일월 이 일), and both are accepted. "
                    "To accept only one, write the number in Hangul."),
    (["--", "-5℃", "영하 오 도"], "cer 0.0000 0/4 what the texts say"),
    (["네", ""], "cer 1.0000 1/1 what the texts say"),
])  # fmt: skip
def test_other_uses(run, arguments, line):
    code, lines = run(*arguments)
    assert code == 0
    assert line in lines


def test_a_studys_own_tables(run, tmp_path):
    study = write_study(tmp_path, ["2카트리지"], readings={"counters": {"카트리지": "native"}})
    assert run("2카트리지", "두 카트리지", "--study", study)[1][0] == "cer 0.0000 0/5 what the texts say"


def test_english_leads_with_wer_and_aligns_words(run):
    code, lines = run("It costs forty two dollars.", "it cost $42", "--language", "en-US")
    assert code == 0
    assert lines[:2] == ["wer 0.2000 1/5 words", "cer 0.0455 1/22 what the texts say"]
    assert lines[-5:] == [
        "reference it costs forty two dollars",
        "heard it cost forty two dollars",
        "S",
        "S substituted: 1. D deleted: 0. I inserted: 0.",
        "Scorer: en-spoken:1",
    ]


def test_a_script_without_spaces_has_no_wer_and_is_said_to_be_compared_as_written(run):
    _, lines = run("今日は3時です", "今日は三時です", "--language", "ja")
    assert [line.split()[0] for line in lines[:4]] == ["cer", "cer_variants", "cer_raw", "crr"]
    assert lines[-2].startswith("Texts were compared as written")


def test_a_sentence_without_hangul_is_scored_and_the_flag_is_named(kolisten):
    undeclared = kolisten("score", "Take two pills", "take 2 pills")
    assert undeclared.code == 0
    assert "--language" in undeclared.err
    assert kolisten("score", "Take two pills", "take 2 pills", "--language", "ko").err == ""


def test_a_study_gives_its_language(run, tmp_path):
    study = write_study(tmp_path, ["Take two pills"], language="en")
    assert run("Take two pills", "take 2 pills", "--study", study)[1][0] == "wer 0.0000 0/3 words"
    code, [message] = run("Take two pills", "", "--study", study, "--language", "ja")
    assert code == 2
    assert "is a study in English" in message


@pytest.mark.parametrize(("arguments", "cause"), [
    (["네", "네", "--language", "xx"], '"xx" is not a language'),
    (["...", "네"], "REFERENCE has nothing to be said"),
    (["가" * 1001, "네"], "REFERENCE is longer than 1,000"),
    (["네", "가" * 3001], "HEARD is longer than 3,000"),
    (["네", "네", "--variant", "가" * 1001], "A variant is longer than 1,000"),
])  # fmt: skip
def test_bad_input(run, arguments, cause):
    code, [message] = run(*arguments)
    assert code == 2
    assert message.startswith(cause)
