"""Text files as people save them."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from kolisten.evaluation.problems import InputError

LARGEST_FILE = 400_000_000
_ENCODINGS = ["utf_8", "cp949", "utf_16"]  # the first that fits wins: é in UTF-8 is also a syllable in CP949
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def without_controls(text: str) -> str:
    """Pasting can bring a NUL, which makes a CSV file unreadable. Tabs and line breaks stay."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "", text)


def first_unprintable(text: str) -> str | None:
    """A control character that is no space, or half of a surrogate pair, which cannot be written to a file."""
    found = re.search(rf"(?!\s){_CONTROLS.pattern}|[\ud800-\udfff]", text)
    return found[0] if found else None


def printable_line(text: str) -> str:
    """For a terminal or a typesetter. A user's text could hold escape codes, or a line break and a false verdict."""
    return "".join(letter if letter.isprintable() else " " * letter.isspace() for letter in text)


def one_line(text: str) -> str:
    """NFC with single spaces, and without the invisible characters that pasting brings."""
    return " ".join(nfc(re.sub("[\u200b\u2060\ufeff]", "", without_controls(text))).split())


def loose(name: str) -> str:
    """What is left of a header or a keyword once case, spacing and punctuation are set aside."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", name).casefold() if letter.isalnum())


def some_of(names: Sequence[str], most: int = 8) -> str:
    """A list short enough for one line of a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (", ".join(names[:most]) or "none") + rest


def require_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: the file is over the limit of {LARGEST_FILE // 10**6} MB. Split it.")


def read_text(path: Path | str, *, allow_nul: bool = False) -> str:
    """A UTF-8, CP949 or UTF-16 file as NFC text, without a BOM and with Unix line ends."""
    return "".join(read_lines(Path(path), allow_nul=allow_nul))


def read_lines(path: Path, *, allow_nul: bool = False) -> Iterator[str]:
    """The lines of `read_text`, one at a time. A NUL is refused unless the file holds what listeners pasted."""
    with path.open(encoding=_encoding_of(path)) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line and not allow_nul:
                raise InputError(
                    f"{path}, line {number}: a NUL character is not text. Save the file as plain text in UTF-8."
                )
            yield nfc(line.removeprefix("\ufeff") if number == 1 else line)


def _encoding_of(path: Path) -> str:
    require_file(path)
    # No threshold of "mess": listeners' answers are messy, and are still text.
    matches = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=float("inf"))
    if not matches:
        raise InputError(f"{path}: this is not text in UTF-8, CP949 or UTF-16. Save it as UTF-8.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """JSON from a user's file. A key given twice is refused, because one of its values would be lost."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        where = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{where}: this is not valid JSON ({error.msg}). Check the commas and quotes.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: the JSON that starts on line {first_line} cannot be read ({error}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'"{repeated}" is given twice in one object')
    return found


def _constant(name: str) -> float | None:
    return None if name == "NaN" else float(name)  # NaN is how pandas writes an empty cell


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_constant)
