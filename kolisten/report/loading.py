"""Reads the votes that were asked for, from a file or from all that the app has collected, and finds their study."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from kolisten.collected import Collected, Source, collect
from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.analysis.coverage import by_clip
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.scales import parse_range
from kolisten.evaluation.votes.columns import source_of
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.evaluation.votes.records import StudyVersion
from kolisten.evaluation.votes.selection import studies_in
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

    def __post_init__(self) -> None:
        if self.watched and self.one_look:
            raise InputError("`watched` and `one_look` say opposite things. Give one of them.")
        if bool(self.old) != bool(self.new) or (self.old and self.old == self.new):
            raise InputError("`old` and `new` go together, and name two different systems.")


@dataclass(frozen=True, slots=True)
class Origin:
    """What is known besides the votes. A file has a hash, and only the store has the rest."""

    file_sha256: str | None = None
    skips: pd.DataFrame | None = None
    manifests: Sequence[StudyVersion] = ()

    @classmethod
    def of(cls, collected: Collected) -> "Origin":
        skips = pd.DataFrame([skip.model_dump() for skip in collected.skips])
        return cls(None, skips, collected.manifests)


@dataclass(frozen=True, slots=True)
class Loaded:
    table: pd.DataFrame  # tidy, with the votes of every study
    study: Study | None
    origin: Origin = field(default_factory=Origin)


def load(environment: Environment, request: Request, warn: Warn) -> Loaded:
    """Without a named study: EVAL_STUDY's, a served one or the shipped one, if the votes are of it."""
    if request.study:
        return load_each(environment, request, [request.study], warn)[0]
    default = list(_still_there(environment, [environment.study]))
    table, origin = _read(environment, request, default, warn)
    voted = list(studies_in(table))
    if request.study_id and request.study_id not in voted:
        raise InputError(f"{source_of(table)}: no vote is of the study {request.study_id}. {_naming(voted)}")
    wanted = [request.study_id] if request.study_id else voted
    study = next((study for study in default if _is_of(study, wanted, table)), None)
    if study or wanted[1:]:  # the votes of several studies are refused when they are selected
        return Loaded(table, study, origin)
    served = [place for name, place in environment.remembered_studies().items() if name in wanted]
    shipped = [] if request.votes and table.empty else [str(SHIPPED_STUDY)]  # an empty file would fit any study
    candidates = _still_there(environment, [*served, *shipped])
    study = next((study for study in candidates if _is_of(study, wanted, table)), None)
    gone = [place for place in (*served, environment.study) if place and not _is_there(environment, place)]
    if gone and not (study or request.study_id):
        raise InputError(
            f"The study at {gone[0]} is gone, and only it knows what is held out and what was replaced. "
            "Give its new folder with `study`. If it was deleted, name it with `study_id`."
        )
    if gone and not study:
        warn(f"The study at {gone[0]} is gone, so only what its votes record is used.")
    latest = max(origin.manifests, key=lambda version: version.time, default=None)
    if voted and latest and not request.study_id and latest.study not in (study.ids if study else voted):
        raise InputError(
            f"{_naming(voted)} The study that was served last, {latest.study}, has none yet. "
            "Say which one you mean, with `study` or `study_id`."
        )
    return Loaded(table, study, origin)


def load_each(environment: Environment, request: Request, named: Sequence[str | Study], warn: Warn) -> list[Loaded]:
    """For the studies of a programme, whose votes are read once."""
    studies = [study if isinstance(study, Study) else environment.open_study(study) for study in named]
    if len({study.id for study in studies}) < len(studies):
        raise InputError(f"Two of these studies have the same id: {', '.join(study.id for study in studies)}.")
    table, origin = _read(environment, request, studies, warn)
    # The app may not have collected a study's votes yet. A file without them is the wrong file.
    wanted = [request.study_id] if request.study_id else list(studies_in(table)) if request.votes else []
    if studies[1:] and request.votes and not wanted:
        raise InputError(f"{source_of(table)}: the votes name no study, so they cannot be of several.")
    for study in studies:
        if wanted and not set(study.ids) & set(wanted):
            raise InputError(
                f"{study.folder} is the study {study.id}. {_naming(wanted)} Give that study, or leave `study` out."
            )
    return [Loaded(table, study, origin) for study in studies]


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


def _column(typed: str) -> tuple[str, str]:
    ours, _, theirs = (part.strip() for part in typed.partition("="))
    if not (ours and theirs):
        raise InputError(f"--column {typed}: write our name, = and the table's, as in --column listener=WorkerId.")
    return ours.lower(), theirs


def _read(
    environment: Environment, request: Request, studies: Sequence[Study], warn: Warn
) -> tuple[pd.DataFrame, Origin]:
    declared = replace(request.declared, where=tuple(request.where))
    if request.votes:
        return read_votes(request.votes, warn, declared), Origin(file_hash(request.votes))
    collected = collect(environment, request.source, studies)
    return tidy_votes(collected.votes, declared, warn), Origin.of(collected)


def _is_there(environment: Environment, place: str) -> bool:
    return environment.study_is_on_hub(place) or Path(place).expanduser().exists()


def _still_there(environment: Environment, places: Sequence[str]) -> Iterator[Study]:
    """One that is there but cannot be read is an error, since it knows of replaced audio and of held-out texts."""
    for place in dict.fromkeys(filter(None, places)):
        if _is_there(environment, place):
            yield environment.open_study(place)


def _is_of(study: Study, wanted: Sequence[str], table: pd.DataFrame) -> bool:
    """Votes that name no study are known by their clips, and those without a text by their clips' ids alone."""
    if wanted:
        return bool(set(study.ids) & set(wanted))
    clips = {(clip.system, clip.sentence, text) for clip in study.clips for text in (clip.text, "")}
    voted = by_clip(table, ["system", "sentence", "reference"]).drop_duplicates()
    return clips.issuperset(voted.itertuples(index=False, name=None))


def _naming(ids: Sequence[str]) -> str:
    return f"The votes are of {', '.join(ids)}." if ids else "The votes name no study."
