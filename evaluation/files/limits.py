"""How large a user's table may be. A table far past a limit is refused before it is parsed."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from kolisten.evaluation.files.text import LARGEST_FILE, require_file
from kolisten.evaluation.problems import InputError

MOST_ROWS = 1_000_000
MOST_COLUMNS = 2000
MOST_CELLS = 30_000_000
LARGEST_JSON_ARRAY = 200_000_000  # bytes; an array is parsed whole, where JSON Lines are parsed one at a time
_WORKBOOK_BYTES_A_ROW = 2000
_EMPTY = b' \t\r\n\0,;|"'


def require_width(path: Path | str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{path}: the table is over the limit of {MOST_COLUMNS:,} columns. Give each answer a row.")


@dataclass(frozen=True, slots=True)
class Size:
    path: Path
    most_rows: int

    def require(self, rows: int, columns: int = 1) -> None:
        require_width(self.path, columns)
        if rows > self.most_rows:
            raise InputError(f"{self.path}: the table is over the limit of {self.most_rows:,} rows. Split it.")
        if rows * columns > MOST_CELLS:
            raise InputError(f"{self.path}: the table is over the limit of {MOST_CELLS:,} cells. Remove some columns.")

    def glance_at_lines(self) -> None:
        """Counts filled lines without decoding them. A cell may hold line breaks, so a row is allowed two."""
        require_file(self.path)
        with self.path.open("rb") as file:
            filled = (line for line in file if line.strip(_EMPTY))
            if next(islice(filled, 2 * self.most_rows + 100, None), None):
                self.require(self.most_rows + 1)

    def glance_at_workbook(self) -> None:
        """A workbook is compressed, so its own size says little."""
        with ZipFile(self.path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
        if unpacked > (most := min(LARGEST_FILE, max(10**7, _WORKBOOK_BYTES_A_ROW * self.most_rows))):
            raise InputError(
                f"{self.path}: the workbook is over the limit of {most // 10**6} MB once unpacked. "
                f"Save the sheet as CSV, with at most {self.most_rows:,} rows."
            )

    def require_whole_json(self) -> None:
        if self.path.stat().st_size > LARGEST_JSON_ARRAY:
            raise InputError(
                f"{self.path}: a JSON array is over the limit of {LARGEST_JSON_ARRAY // 10**6} MB. "
                "Save it as JSON Lines, CSV or Parquet."
            )
