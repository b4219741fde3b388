import pytest

from kolisten.cli import main
from tests.helpers import write_study


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["score", *map(str, arguments)])
        printed = capsys.readouterr()
        return stop.value.code, [" ".join(line.split()) for line in (printed.out + printed.err).splitlines()]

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
        "Scorer: ko-spoken:2|tables:default",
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


@pytest.mark.parametrize(("arguments", "cause"), [
    (["...", "네"], "REFERENCE has nothing to be said"),
    (["가" * 1001, "네"], "REFERENCE is longer than 1,000"),
    (["네", "가" * 3001], "HEARD is longer than 3,000"),
    (["네", "네", "--variant", "가" * 1001], "A variant is longer than 1,000"),
])  # fmt: skip
def test_bad_input(run, arguments, cause):
    code, [message] = run(*arguments)
    assert code == 2
    assert message.startswith(cause)
