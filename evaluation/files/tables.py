"""The one reader of the tables that users bring."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa

from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.limits import MOST_ROWS, Size, require_width
from kolisten.evaluation.files.streams import batches
from kolisten.evaluation.files.text import nfc, parse_json, read_lines, read_text, require_file
from kolisten.evaluation.problems import InputError

Row = tuple[int, list[str]]

HEADER_WITHIN = 50  # rows
DELIMITERS = ",\t;|"
WORKBOOKS = (".xlsx", ".xlsm")
_CELLS_A_BATCH, _RECORDS_A_BATCH = 100_000, 2000  # held as Python objects at a time
_UNREAD_FORMATS = (".xls", ".ods", ".numbers", ".cell", ".hwp", ".hwpx", ".docx", ".pdf")


def read_table(
    path: Path | str,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str] = (),
    *,
    most_rows: int = MOST_ROWS,
    allow_nul: bool = False,
    quoted: bool | None = None,
    sheet: str | None = None,
    renames: bool = True,
) -> pd.DataFrame:
    """A CSV, TSV, xlsx, JSON, JSONL or Parquet table as stripped NFC strings, indexed by the row that the user sees.

    `columns` maps each standard name to its aliases. Other columns keep their names; absent ones are not added.
    Typed values are written as `cells.as_text` writes them. `quoted` is for a caller that knows whether a quotation
    mark in the file is text, and `sheet` for one that knows which sheet of a workbook holds the table.
    Without `renames`, the names only serve to find the header, and a table with none has column1, column2 and so on.
    """
    path = Path(path)
    require_file(path)
    suffix = path.suffix.lower()
    if suffix in _UNREAD_FORMATS:
        raise InputError(f"{path}: {suffix} files cannot be read. Save it as .xlsx or .csv.")
    headers = Headers(path, columns, required, renames=renames)
    size = Size(path, most_rows)
    if suffix in WORKBOOKS:
        frame = _read_workbook(headers, size, sheet)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        frame = _from_records(_json_records(path, size), headers, size)
    elif suffix == ".parquet":
        frame = _read_parquet(path, headers, size)
    else:
        frame = _read_delimited(headers, size, allow_nul, quoted)
    frame = frame.drop(columns="", errors="ignore").rename_axis("row")
    for name in frame.columns:
        frame[name] = frame[name].str.strip()
    return frame[(frame != "").any(axis="columns")]


def _read_delimited(headers: Headers, size: Size, allow_nul: bool, quoted: bool | None) -> pd.DataFrame:
    size.glance_at_lines()
    lines = read_lines(size.path, allow_nul=allow_nul)
    opening = list(islice(lines, HEADER_WITHIN))

    def fit(delimiter: str) -> tuple[int, int]:
        known = max((headers.fit(line[:10_000].split(delimiter)) for line in opening), default=0)
        return known, 0 if known else sum(line.count(delimiter) for line in opening)

    delimiter = max(DELIMITERS, key=fit)
    if quoted is None:
        quoted = delimiter in ",;" or _is_quoted(read_text(size.path, allow_nul=allow_nul), delimiter)
    return _from_rows(_delimited_rows(chain(opening, lines), delimiter, quoted, size.path), headers, size)


def _is_quoted(text: str, delimiter: str) -> bool:
    """Excel quotes a whole cell. Whisper and Common Voice never quote, so there a mark may stand anywhere.

    Two such marks in different rows can look like one quoted cell, but that cell would hold rows of its own.
    """
    inside = f"[^{delimiter}\n]"
    cells = (found[0] for found in re.finditer(f'(?<!{inside}) *"(?:[^"]++|"")*+"(?!{inside})|"', text))
    return not any(cell == '"' or ("\n" in cell and delimiter in cell) for cell in cells)


def _delimited_rows(lines: Iterator[str], delimiter: str, quoted: bool, path: Path) -> Iterator[Row]:
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: the row cannot be read ({error}). "
            'A cell that starts with " must end with it, and a " inside it is written "".'
        ) from None


@contextmanager
def _visible_sheets(size: Size) -> Iterator[list[Any]]:
    import openpyxl

    path = size.path
    try:
        size.glance_at_workbook()
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"] or book.worksheets
    except (BadZipFile, KeyError, ParseError):
        raise InputError(f"{path}: this is not an Excel workbook, or it is locked or damaged. Save it again.") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record them wrongly, which would hide rows
    return enumerate(([_cell(value) for value in row] for row in sheet.iter_rows(values_only=True)), 1)


def sheet_names(path: Path) -> list[str]:
    """The visible sheets of a workbook. Any other file has none."""
    if path.suffix.lower() not in WORKBOOKS:
        return []
    require_file(path)
    with _visible_sheets(Size(path, MOST_ROWS)) as sheets:
        return [sheet.title for sheet in sheets]


def _read_workbook(headers: Headers, size: Size, title: str | None) -> pd.DataFrame:
    def fit(sheet: Any) -> int:
        return max((headers.fit(cells) for _, cells in islice(_sheet_rows(sheet), HEADER_WITHIN)), default=0)

    with _visible_sheets(size) as sheets:
        sheets = [sheet for sheet in sheets if title in (None, sheet.title)]
        fits = [fit(sheet) for sheet in sheets]
        best = [sheet for sheet, found in zip(sheets, fits, strict=True) if found == max(fits)]
        if len(best) > 1 and max(fits):
            titles = ", ".join(sheet.title for sheet in best)
            raise InputError(f"{size.path}: several sheets hold such a table ({titles}). Keep one, or hide the others.")
        return _from_rows(_sheet_rows(best[0]), headers, size)


def read_only_column(path: Path, size: Size) -> dict[int, str]:
    """The filled cells of a workbook that uses just one column, by row, and nothing if it uses more."""
    require_file(path)
    found: dict[int, str] = {}
    columns = set()
    with _visible_sheets(size) as sheets:
        for sheet in sheets:
            for row, cells in _sheet_rows(sheet):
                for column, cell in enumerate(cells):
                    if cell.strip():
                        found[row] = cell.strip()
                        columns.add((sheet.title, column))
                if len(columns) > 1:
                    return {}
                size.require(len(found))
    return found


def _from_rows(rows: Iterator[Row], headers: Headers, size: Size) -> pd.DataFrame:
    path = size.path
    rows = (row for row in rows if any(row[1]) and not row[1][0].startswith("```"))  # the fence round a pasted table
    opening = []
    for number, cells in islice(rows, HEADER_WITHIN):
        while cells and not cells[-1].strip():  # a sheet may be saved with thousands of empty columns
            cells.pop()
        require_width(path, len(cells))
        opening.append((number, cells))
    if not opening:
        raise InputError(f"{path}: the file is empty.")
    start = headers.place_among([cells for _, cells in opening])
    stand_in = headers.stand_in([cells for _, cells in opening[start:]])
    header, body = (stand_in, opening[start:]) if stand_in else (opening[start][1], opening[start + 1 :])
    names = headers.rename(header)
    width = len(names)

    def squared() -> Iterator[Row]:
        for number, cells in chain(body, rows):
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{path}, row {number}: the row has more cells than the header's {width}. "
                        "Give every column a name, and put quotes round text that holds the separator."
                    )
                cells = (cells + [""] * width)[:width]
            if cells != header:  # files joined end to end repeat it
                yield number, cells

    frames, count = [], 0
    for batch in batches(squared(), max(1, _CELLS_A_BATCH // max(1, width))):
        size.require(count := count + len(batch), width)
        numbers, table = zip(*batch, strict=True)
        columns = [pa.array(column, pa.large_string()) for column in zip(*table, strict=True)]
        frames.append(pa.table(columns, names=names).to_pandas().set_axis(numbers))
    return pd.concat(frames) if frames else pd.DataFrame(columns=names, dtype="str")


def _json_records(path: Path, size: Size) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = dropwhile(lambda numbered: not numbered[1].strip(), enumerate(read_lines(path), 1))
    first, opening = next(lines, (1, ""))
    records: Iterable[tuple[int, Any]]
    if opening.lstrip().startswith("["):
        size.require_whole_json()
        records = enumerate(parse_json(opening + "".join(line for _, line in lines), path, first), 1)
    else:
        size.glance_at_lines()
        filled = ((number, line) for number, line in chain([(first, opening)], lines) if line.strip())
        records = ((number, parse_json(line.rstrip(), path, number)) for number, line in filled)
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{path}, row {number}: a row must be a JSON object, in {{braces}}.")
        yield number, record


def _from_records(records: Iterator[tuple[int, dict[str, Any]]], headers: Headers, size: Size) -> pd.DataFrame:
    frames, count = [], 0
    keys: set[str] = set()
    for batch in batches(records, _RECORDS_A_BATCH):
        keys.update(*(record for _, record in batch))
        size.require(count := count + len(batch), len(keys))
        rows = [{nfc(key): _cell(value) for key, value in record.items()} for _, record in batch]
        frames.append(pd.DataFrame(rows, index=[number for number, _ in batch], dtype="str"))
    frame = pd.concat(frames).fillna("") if frames else pd.DataFrame()
    return frame.set_axis(headers.rename(list(frame.columns)), axis="columns")


def _read_parquet(path: Path, headers: Headers, size: Size) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            size.require(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError(f"{path}: this is not a Parquet file, or it is damaged.") from None
    names = headers.rename(table.column_names)
    frame = pa.table([_strings(column) for column in table.columns], names=names).to_pandas().astype("str")
    return pd.DataFrame(frame).set_axis(range(1, len(table) + 1))


def _strings(column: Any) -> Any:
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pa.array(column.to_pandas().fillna("").astype("str").map(_cell).astype("str").str.replace("\r\n", "\n"))
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string()).fill_null("")
    return pa.array([_cell(value) for value in column.to_pylist()], pa.string())


def _cell(value: object) -> str:
    return nfc(as_text(value)).encode(errors="replace").decode()  # JSON can escape half of a surrogate pair
