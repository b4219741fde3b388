import json
import unicodedata

import openpyxl
import pandas as pd
import pytest

from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import read_text
from kolisten.evaluation.problems import InputError

COLUMNS = {"id": ["번호"], "text": ["문장", "sentence"]}
CLEAN = "id,text\n001,똠방각하 어서 오세요\n002,NA\n"
ROWS = [["001", "똠방각하 어서 오세요"], ["002", "NA"]]


def read(path):
    return read_table(path, COLUMNS, ["text"])


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (CLEAN, [2, 3]),
        (CLEAN.encode("cp949"), [2, 3]),  # 똠 is not in EUC-KR
        (CLEAN.encode("utf-8-sig"), [2, 3]),
        (CLEAN.replace(",", "\t").encode("utf-16"), [2, 3]),  # Excel's "Unicode text"
        (unicodedata.normalize("NFD", CLEAN.replace("id,text", "번호,문장")), [2, 3]),
        (CLEAN.replace("\n", "\r"), [2, 3]),
        (CLEAN.replace(",", ";").replace("\n", ";\r\n"), [2, 3]),
        (CLEAN.replace("id,text", " ID , Text "), [2, 3]),
        ("문장\n\n" + CLEAN, [4, 5]),  # a title that is itself a column's name
        (CLEAN.replace("\n002", "\n\n,\n002"), [2, 5]),
        (CLEAN.replace("\n002", "\nid,text\n002"), [2, 4]),  # two files joined
    ],
)
def test_text_tables_as_people_save_them(tmp_path, content, rows):
    frame = read(saved(tmp_path, content))
    assert frame[["id", "text"]].to_numpy().tolist() == ROWS
    assert list(frame.index) == rows


def test_a_standard_name_wins_over_an_alias_and_other_columns_stay(tmp_path):
    frame = read(saved(tmp_path, 'sentence,text,메모\ns1,"네, 맞아요\n정말로",null\ns2,아니요\n'))
    assert frame.to_dict("index") == {
        2: {"sentence": "s1", "text": "네, 맞아요\n정말로", "메모": "null"},
        3: {"sentence": "s2", "text": "아니요", "메모": ""},
    }


def test_the_sheet_with_the_table_is_found(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["읽어 보세요"])
    sheet = book.create_sheet("목록")
    for row in (["접수 문장"], [], [None, "번호", "문장"], [None, 1.0, "어서 오세요"]):
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    assert read(tmp_path / "table.xlsx").to_dict("index") == {4: {"id": "1", "text": "어서 오세요"}}

    book.copy_worksheet(sheet)
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read(tmp_path / "table.xlsx")


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".parquet"])
def test_typed_values_are_written_as_in_a_csv_export(tmp_path, suffix):
    records = [
        {"text": unicodedata.normalize("NFD", "약"), "n": 7.0, "ok": True, "tags": ["a", "b"], "deep": [{"k": 1}]},
        {"text": "물", "n": None, "ok": None, "tags": [], "deep": None},
    ]
    path = tmp_path / f"table{suffix}"
    if suffix == ".parquet":
        pd.DataFrame(records).to_parquet(path)
    else:
        path.write_text(json.dumps(records) if suffix == ".json" else "\n".join(map(json.dumps, records)))
    assert read(path).to_dict("index") == {
        1: {"text": "약", "n": "7", "ok": "true", "tags": "a | b", "deep": '[{"k": 1}]'},
        2: {"text": "물", "n": "", "ok": "", "tags": "", "deep": ""},
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,words\n1,가\n", 'no column is called "text"'),
        ("a.csv", "text,TEXT\n가,나\n", "two columns"),
        ("a.csv", "id,text\n1,네, 맞아요\n", "row 2: the row has more cells"),
        ("a.csv", 'id,text\n1,가\n2,"나\n3,다\n', "row 3: the row cannot be read"),
        ("a.csv", b"\x80\xff\x00\xfe" * 50, "not text"),
        ("a.csv", "id,text\n1,가\0\n", "line 2: a NUL"),
        ("a.xlsx", "id,text", "not an Excel workbook"),
        ("a.xls", "x", "Save it as .xlsx"),
        ("a.parquet", "x", "not a Parquet file"),
        ("a.jsonl", '{"text": "가"}\n\n{"text": \n', "line 3"),
        ("a.jsonl", '{"text": "가"}\n7\n', "row 2"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        read(saved(tmp_path, content, name))
    assert name in str(error.value)


@pytest.mark.parametrize("text", ["네", "ㅋㅋㅋ ㅠㅠ ??? ...", "번호", "약 2알", "§§ ±±± ㎎㎎ 약"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp949", "utf-16"])
def test_short_or_messy_text_keeps_its_letters(tmp_path, text, encoding):
    assert read_text(saved(tmp_path, text.encode(encoding))) == text


def test_utf8_that_is_also_valid_cp949_is_utf8(tmp_path):
    text = '[{"model": "a", "text": "Dië Vögä-Maçläfâ", "file": "a.wav"}]'
    assert read_text(saved(tmp_path, text)) == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text\n" + "가\n" * 11, "limit of 10 rows"),
        ("a.csv", b"text\n" + b"\xff\x00\x80\n" * 200, "limit of 10 rows"),  # counted before it is decoded
        ("a.jsonl", '{"text": "가"}\n' * 11, "limit of 10 rows"),
        ("a.csv", "text," + ",".join(f"c{n}" for n in range(40_000)), "limit of 2,000 columns"),
        ("a.jsonl", json.dumps({f"c{n}": 1 for n in range(40_000)}), "limit of 2,000 columns"),
    ],
    ids=range(5),
)
def test_limits(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, content, name), {"text": ()}, most_rows=10)


def test_empty_rows_and_columns_count_for_no_limit(tmp_path):
    content = "text" + "," * 3000 + "\n가\n" + ",,\n" * 500
    assert read_table(saved(tmp_path, content), {"text": ()}, most_rows=10)["text"].tolist() == ["가"]


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        (['"Stop," he said.', "Go."], None),  # Whisper
        (['"It was late.', "We left.", 'It rained."'], None),  # Common Voice
        (['"Yes."', 'He said "no".'], None),
        (['"""Stop,"" he said."', '"One,\ntwo."', "Go."], ['"Stop," he said.', "One,\ntwo.", "Go."]),  # Excel
    ],
)
@pytest.mark.parametrize("row", ["{0}\t{1}\n", "{1}\t{0}\n", "{0}\t{1}\tup\n", "{0}|{1}\n"])
def test_a_quotation_mark_in_tsv_is_text_unless_the_file_is_quoted(tmp_path, row, cells, texts):
    content = row.format("id", "text") + "".join(row.format(*numbered) for numbered in enumerate(cells))
    assert read(saved(tmp_path, content, "a.tsv"))["text"].tolist() == (texts or cells)


def test_parquet_text_is_composed(tmp_path):
    pd.DataFrame({"text": [unicodedata.normalize("NFD", "약 한 알"), None, "a"]}).to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")["text"].to_dict() == {1: "약 한 알", 3: "a"}
