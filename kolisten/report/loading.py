"""Reads the votes that were asked for, from a file or from all that the app has collected, and finds their study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from kolisten.collected import Collected, Source, collect
from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.scales import parse_range
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.evaluation.votes.records import Decision, StudyVersion
from kolisten.report.study_choice import choose_study
from kolisten.report.translation import ReportLanguage

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Request:
    """What the user chose."""

    votes: Path | None = None  # without a file, all that the app has collected
    study: str | Study | None = None
    study_id: str = ""  # needed only without the study, where the votes are of several
    source: Source = "both"
    declared: Declared = field(default_factory=Declared)
    where: Sequence[str] = ()
    watched: bool = False
    one_look: bool = False
    keep_replaced: bool = False
    margins: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: Sequence[str] = ()
    old: str = ""  # two releases whose words are compared
    new: str = ""
    language: ReportLanguage = "en"


@dataclass(frozen=True, slots=True)
class Origin:
    """What is known besides the votes. A file has a hash, and only the store has the rest."""

    file_sha256: str | None = None
    skips: pd.DataFrame | None = None
    decisions: Sequence[Decision] = ()
    manifests: Sequence[StudyVersion] = ()
    other_tests: int = 0  # votes that have already been left out

    @classmethod
    def of(cls, collected: Collected) -> "Origin":
        skips = pd.DataFrame([skip.model_dump() for skip in collected.skips])
        return cls(None, skips, collected.decisions, collected.manifests)


@dataclass(frozen=True, slots=True)
class Loaded:
    table: pd.DataFrame  # tidy, with the votes of every study
    study: Study | None
    origin: Origin = field(default_factory=Origin)


def load(environment: Environment, request: Request, warn: Warn) -> Loaded:
    if request.votes:
        table, origin = read_votes(request.votes, warn, request.declared), Origin(file_hash(request.votes))
    else:
        collected = collect(environment, request.source)
        table, origin = tidy_votes(collected.votes, request.declared, warn), Origin.of(collected)
    if isinstance(request.study, Study):
        return Loaded(table, request.study, origin)
    return Loaded(table, choose_study(environment, table, request.study, request.study_id, warn), origin)


def declared_by(
    test: TestName | None = None,
    scale: str | None = None,
    language: str | None = None,
    hidden_reference: str | None = None,
    positive: Literal["a", "b"] | None = None,
    columns: Sequence[str] = (),
) -> Declared:
    """From a command's flags, as they were typed."""
    try:
        ends = None if scale is None else parse_range(scale)
    except ValueError as error:
        raise InputError(f"--scale: {error}.") from None
    return Declared(test, ends, language, hidden_reference, positive, dict(map(_column, columns)))


def load_votes(
    path: Path | None, environment: Environment, declared: Declared, warn: Callable[[str], None]
) -> tuple[pd.DataFrame, Origin]:
    """A tidy table, and what is known besides it."""
    if path:
        return read_votes(path, warn, declared), Origin(file_hash(path))
    collected = collect(environment)
    return tidy_votes(collected.votes, declared, warn), Origin.of(collected)


def _column(typed: str) -> tuple[str, str]:
    ours, _, theirs = (part.strip() for part in typed.partition("="))
    if not (ours and theirs):
        raise InputError(f"--column {typed}: write our name, = and the table's, as in --column listener=WorkerId.")
    return ours.lower(), theirs
