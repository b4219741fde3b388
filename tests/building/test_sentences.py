import openpyxl
import pytest

from kolisten.evaluation.building.sentences import read_sentences
from kolisten.evaluation.problems import InputError


def read(folder, text, name="sentences.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return list(read_sentences(folder / name).rows.values())


def test_korean_headers_from_excel(tmp_path):
    text = (
        "번호,문장,범주,태그,허용표기,종류,비공개\n01,세 시입니다,안내,숫자+단위 | 시각,3시입니다 | 3시 입니다,연습,O\n"
    )
    [entry] = read(tmp_path, text, encoding="cp949")
    assert (entry.sentence, entry.category, entry.tags) == ("01", "안내", ("숫자+단위", "시각"))
    assert (entry.variants, entry.kind, entry.held_out) == (("3시입니다", "3시 입니다"), "practice", True)


@pytest.mark.parametrize(
    ("name", "header"), [("list.txt", ""), ("list.txt", "문장\n"), ("list.csv", "text\n"), ("list.csv", "")]
)
def test_one_sentence_a_line_may_hold_commas_and_quotes(tmp_path, name, header):
    entries = read(tmp_path, header + '어서 오세요\n\n네, 맞아요\n"예" 하세요\n번호, 이름 순서예요\n', name)
    assert [(entry.sentence, entry.text) for entry in entries] == [
        ("1", "어서 오세요"),
        ("2", "네, 맞아요"),
        ("3", '"예" 하세요'),
        ("4", "번호, 이름 순서예요"),
    ]


def test_one_column_saved_by_excel_loses_its_quotes(tmp_path):
    assert [entry.text for entry in read(tmp_path, '어서 오세요\n"네, 맞아요"\n')] == ["어서 오세요", "네, 맞아요"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "1,어서 오세요\n2,안녕히 가세요\n"),
        ("a.txt", "a1\t어서 오세요\t인사\n"),
        ("a.txt", "a1;어서 오세요\n"),
        ("a.csv", "키,말\n가,어서 오세요\n"),
        ("a.csv", "id,words\n1,어서 오세요\n"),
    ],
)
def test_a_table_without_a_known_header_is_not_taken_for_sentences(tmp_path, name, text):
    with pytest.raises(InputError, match='no column is called "text"'):
        read(tmp_path, text, name)


@pytest.mark.parametrize(
    ("name", "header", "line"), [("a.csv", "id,text\n", "1,가"), ("text", "", "a_1 가"), ("a.lst", "", "1|가")]
)
def test_a_million_sentences_are_refused_before_they_are_parsed(tmp_path, name, header, line):
    # The last line would be an error of its own, if it were read.
    with pytest.raises(InputError, match="limit of 50,000"):
        read(tmp_path, header + f"{line}\n" * 1_000_000 + "\0", name)


def test_every_bad_row_is_named(tmp_path):
    with pytest.raises(InputError) as error:
        read(tmp_path, "id,text,held_out\n1,가,\n1,나,\n3,,\n4,가,\n,다,\n6,라,maybe\n")
    assert sorted(problem.split(".csv, ")[1].split(".")[0] for problem in error.value.problems) == [
        "row 3: the id 1 is also in row 2",
        'row 4: "text" is missing or empty',
        "row 5: the same sentence is in row 2",
        "row 6: the sentence has no id",
        'row 7, held_out: "maybe" is not a clear yes or no',
    ]


def test_a_numbered_list_gives_the_ids(tmp_path):
    entries = read(tmp_path, "1. 어서 오세요\n3) 2.5배입니다\n", "list.txt")
    assert [(entry.sentence, entry.text) for entry in entries] == [("1", "어서 오세요"), ("3", "2.5배입니다")]


@pytest.mark.parametrize("above", [[], ["접수 목록", None, "문장"]])
def test_a_workbook_of_one_column_needs_no_header(tmp_path, above):
    book = openpyxl.Workbook()
    for text in [*above, "네,맞아요", '"어서 오세요"']:
        book.active.append([None, text])
    book.save(tmp_path / "list.xlsx")
    entries = read_sentences(tmp_path / "list.xlsx").rows.values()
    assert [(entry.sentence, entry.text) for entry in entries] == [("1", "네,맞아요"), ("2", '"어서 오세요"')]


def test_a_line_break_in_a_cell_of_one_column_does_not_split_the_sentence(tmp_path):
    entries = read(tmp_path, '"네,맞아요\n들어오세요"\n"예,그래요"\n')
    assert [entry.text for entry in entries] == ["네,맞아요 들어오세요", "예,그래요"]


def test_rows_numbered_past_the_last_sentence_are_left_out(tmp_path):
    assert [entry.sentence for entry in read(tmp_path, "번호,문장\n1,가\n2,나\n3,\n4,\n")] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("text,id\n\x1b[32m가,1\n", "row 2.* unprintable"), ("문장,종류\n가,접수\n", 'belongs under "category"')],
)
def test_a_cell_that_cannot_be_meant_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
