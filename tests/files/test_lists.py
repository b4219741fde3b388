import pytest

from kolisten.evaluation.files.lists import read_list
from kolisten.evaluation.problems import InputError

KOREAN = ["어서 오세요.", "약은 세 번 드세요.", "내과는 왼쪽입니다."]
BARE = ["open the gate", "close the door", "feed the cat"]


def read(folder, *lines):
    (folder / "list.txt").write_text("\n".join(lines), encoding="utf-8")
    return list(read_list(folder / "list.txt", ["text"], titled=True).values())


@pytest.mark.parametrize(("title", "sentences"), [
    (["병원 안내 문장 목록"], KOREAN),
    (["병원 안내 문장 목록"], [text.rstrip(".") for text in KOREAN]),
    (["Reception", ""], KOREAN),
    (["Test set v2", "May 2030", ""], BARE),
    (["# Farm"], BARE),
    (["Farm", "===="], BARE),
    (["[접수]"], KOREAN),
    (["Farm"], [f"{number}. {text}" for number, text in enumerate(BARE, 1)]),
    (["Farm", "text"], BARE),
    ([], BARE),
    ([], KOREAN),
    ([], ["어서 오세요", *KOREAN]),
    ([], ["여기가 내과죠", *KOREAN]),
])  # fmt: skip
def test_a_title_is_no_sentence(tmp_path, title, sentences):
    assert read(tmp_path, *title, *sentences) == sentences


def test_empty_lines_between_sentences_make_no_title(tmp_path):
    assert read(tmp_path, "\n\n".join(BARE)) == BARE
    assert read(tmp_path, KOREAN[0], "", *KOREAN[1:]) == KOREAN


@pytest.mark.parametrize(
    "lines", [["Reception", *KOREAN], ["Farm sentences", *BARE], ["접수 안내", *KOREAN, "왼쪽 끝"]]
)
def test_a_line_that_may_be_either_is_asked_about_and_both_answers_work(tmp_path, lines):
    first, *rest = lines
    with pytest.raises(InputError, match=r"row 1: .* may be a title or a sentence"):
        read(tmp_path, *lines)
    assert read(tmp_path, first, "", *rest) == rest
    assert read(tmp_path, first + ".", *rest) == [first + ".", *rest]
