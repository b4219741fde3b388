"""Reads a large CSV file that a program wrote, much faster than the reader that puts up with people's slips."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kolisten.evaluation.files.limits import Size
from kolisten.evaluation.files.memory import release_memory
from kolisten.evaluation.files.text import nfc

SMALLEST = 2_000_000  # bytes; a smaller file is read quickly either way
_BLOCK = 2**22


def regular_header(path: Path) -> list[str] | None:
    """The first row of a UTF-8 file with commas, where every row has as many cells and no quote is out of place."""
    if path.stat().st_size < SMALLEST:
        return None
    with path.open("rb") as file:
        first = file.readline(5000)
    if not re.fullmatch(rb"(\xef\xbb\xbf)?\w+(,\w+){1,99}\r?\n", first):
        return None
    names = first.decode("utf-8-sig").strip().split(",")
    cell = r'(?:"(?:[^"\x00\r]|""|\r\n)*"|(?:[^ ",\x00\r\n][^",\x00\r\n]*)?)'
    with pa.memory_map(str(path)) as mapped:
        content = mapped.read_buffer()
        ends = pa.py_buffer(np.array([len(first), content.size], np.int64))
        body = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, content])
        rows = rf"\A(?:{cell}(?:,{cell}){{{len(names) - 1}}}\r?\n)*\z"
        if not pc.match_substring_regex(body, rows)[0].as_py():
            return None
        try:
            body.cast(pa.large_string())
        except pa.ArrowInvalid:
            return None
    return names


def regular_columns(width: int, size: Size) -> Iterator[pa.Array]:
    """The columns below the header, as NFC text. Until each is asked for, its repeated cells are held once."""
    places = list(map(str, range(width)))
    chunks: list[list[pa.Array]] = [[] for _ in places]
    rows = 0
    with pyarrow.csv.open_csv(
        size.path,
        pyarrow.csv.ReadOptions(column_names=places, skip_rows=1, block_size=_BLOCK, use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.dictionary(pa.int32(), pa.string()))),
    ) as reader:
        for batch in reader:
            size.require(rows := rows + len(batch), width)
            for column, chunk in zip(chunks, batch.columns, strict=True):
                column.append(chunk)
    while chunks:
        release_memory()
        yield composed(pa.chunked_array(chunks.pop(0)).combine_chunks())


def composed(coded: pa.DictionaryArray) -> pa.Array:
    """Text as stripped NFC with Unix line ends."""
    texts = coded.dictionary
    if not pc.all(pc.ascii_is_printable(texts), min_count=0).as_py():
        texts = pa.array([nfc(text).replace("\r\n", "\n") for text in texts.to_pylist()])
    return pc.utf8_trim_whitespace(texts).cast(pa.large_string()).take(coded.indices)
