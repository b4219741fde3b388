"""What a report states, apart from its wording. The fields are the keys of report.json, which the manual describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# A line of a table whose columns depend on the study's scales. A figure `x` has its interval in `x_low` and `x_high`.
Row = Mapping[str, Any]
Rows = Sequence[Row]


@dataclass(frozen=True, slots=True)
class StudyName:
    id: str | None
    title: str | None
    manifest_sha256: str | None


@dataclass(frozen=True, slots=True)
class Input:
    sha256: str | None  # of the file
    votes_sha256: str
    other_studies: dict[str, int]
