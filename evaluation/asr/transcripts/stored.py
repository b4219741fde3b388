"""What recognisers and automatic metrics made of a study's clips, kept beside the study.

`transcripts/NAME.jsonl` and `metrics/NAME.jsonl` hold a row for each clip. A row names the clip's hash, so it stops
counting when the clip changes.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from kolisten.evaluation.engines.recogniser import RecogniserSettings, Word
from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.study.model import Clip, Study

_NAME = re.compile(r"\w[\w.+-]{0,59}")


class ClipRow(BaseModel):
    model_config = ConfigDict(frozen=True)

    folder: ClassVar[str]  # where in the study rows of this class are kept

    format: Literal[1] = 1
    system: str
    sentence: str
    clip_sha256: str

    @classmethod
    def about(cls, clip: Clip, **fields: object) -> Self:
        return cls.model_validate(
            {"system": clip.system, "sentence": clip.sentence, "clip_sha256": clip.sha256, **fields}
        )


class Transcript(ClipRow):
    folder = "transcripts"

    recogniser: str
    text: str
    seconds: FiniteFloat | None = None  # processing time; unknown for an import
    settings: RecogniserSettings = {}
    words: tuple[Word, ...] = ()


class Measurement(ClipRow):
    folder = "metrics"

    metric: str
    value: FiniteFloat


Row = TypeVar("Row", bound=ClipRow)


@dataclass(frozen=True)
class StoredRows(Generic[Row]):
    """One recogniser's or metric's rows, set against the study's test clips as they are now."""

    current: dict[Clip, Row]
    stale: tuple[Clip, ...]  # the audio changed after the row was made
    missing: tuple[Clip, ...]

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.current), len(self.stale), len(self.missing)


Transcripts = Mapping[str, StoredRows[Transcript]]  # by recogniser


@dataclass(frozen=True)
class RowFile(Generic[Row]):
    """The file of one recogniser or metric."""

    study: Study
    kind: type[Row]
    name: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(
                f"{self.name!r} cannot name a recogniser or metric. Use up to 60 letters, digits and the signs _ . + -"
            )

    @property
    def path(self) -> Path:
        return self.study.folder / self.kind.folder / f"{self.name}.jsonl"

    def rows(self) -> list[Row]:
        rows = []
        lines = self.path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n") if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                rows.append(self.kind.model_validate_json(line))
            except ValidationError as error:
                if number == len(lines) and error.errors()[0]["type"] == "json_invalid":
                    break  # a run was killed while it wrote this row
                advice = "Only `kolisten transcribe` writes here: move the file away, then transcribe or import again."
                raise InputError(f"{next(explain(error, f'{self.path}, line {number}'))} {advice}") from None
        return rows

    def load(self) -> StoredRows[Row]:
        latest = _latest(self.rows())
        current, stale, missing = {}, [], []
        for clip in self.study.clips_to_deal("test"):
            row = latest.get((clip.system, clip.sentence))
            if row is None:
                missing.append(clip)
            elif row.clip_sha256 != clip.sha256:
                stale.append(clip)
            else:
                current[clip] = row
        return StoredRows(current, tuple(stale), tuple(missing))

    def replace(self, rows: Iterable[Row]) -> None:
        """Rewrite the file, all or nothing. Of two rows for one clip, the later stays."""
        try:
            with replacing(self.path) as draft:
                draft.write_bytes(b"".join(map(_line, _latest(rows).values())))
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be written: {error.strerror}. "
                f"Copy {self.study.folder} to a folder of your own, and give that as the study."
            ) from None

    def append(self, row: Row) -> None:
        with self.path.open("ab") as file:
            file.write(_line(row))


def load_transcripts(study: Study) -> dict[str, StoredRows[Transcript]]:
    return _load_all(study, Transcript)


def load_metrics(study: Study) -> dict[str, StoredRows[Measurement]]:
    """The error rates in the manifest's clips, and what was imported, which wins where both have one name."""
    clips, written = study.clips_to_deal("test"), {}
    for name in sorted({name for clip in clips for name in clip.metrics}):
        rows = {c: Measurement.about(c, metric=name, value=c.metrics[name]) for c in clips if name in c.metrics}
        written[name] = StoredRows(rows, (), tuple(clip for clip in clips if clip not in rows))
    return written | _load_all(study, Measurement)


def _load_all(study: Study, kind: type[Row]) -> dict[str, StoredRows[Row]]:
    names = sorted(path.stem for path in (study.folder / kind.folder).glob("[!.]*.jsonl"))
    return {name: RowFile(study, kind, name).load() for name in names}


def _latest(rows: Iterable[Row]) -> dict[tuple[str, str], Row]:
    return {(row.system, row.sentence): row for row in rows}


def _line(row: ClipRow) -> bytes:
    return row.model_dump_json().encode() + b"\n"
