"""What a report states, apart from its wording. The fields are the keys of report.json, which the manual describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kolisten.evaluation.analysis.looks import Looks
from kolisten.evaluation.study.listening_tests import TestName, TrialKindName
from kolisten.evaluation.study.settings import Condition
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.votes.design import Source, Stray
from kolisten.report.plain import UNLISTED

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
    where: tuple[str, ...]  # the conditions that the votes were filtered by
    filtered_out: int  # votes that do not meet them
    other_tests: int  # votes that the live page leaves out, as the study had another test or scale then


@dataclass(frozen=True, slots=True)
class Counts:
    received: int
    duplicates: int
    practice: int
    attention: int
    blank: int
    excluded: int  # votes of listeners who failed attention checks
    dodged: int  # votes of listeners who skipped every attention check
    screened: int  # votes of listeners who failed MUSHRA's screening
    hasty_dropped: int
    replaced_dropped: int
    votes: int  # those that count; the counts below are of these
    listeners: int
    systems: int
    sentences: int
    scores: int
    dictations: int
    stored_counts: int
    repeats: int
    simulated: int
    unblinded: int
    withheld: int
    hasty: int
    corrected: int
    on_replaced: int
    replaced_clips: int


@dataclass(frozen=True, slots=True)
class DesignFacts:
    test: TestName | None  # unknown for another tool's ratings, unless it was declared
    trial: TrialKindName
    is_choice: bool
    scale_low: float
    scale_high: float
    scale_source: Source
    strays: tuple[Stray, ...]
    language: str
    language_source: Source
    language_doubted: bool  # the sentences do not look like that language
    hidden_reference: str | None
    measures: tuple[str, ...]  # those on which systems are compared
    margins: dict[str, float]
    conditions: tuple[Condition | None, ...]  # None is clean speech; empty if unknown

    @property
    def compares(self) -> bool:
        return self.trial == "comparison"


@dataclass(frozen=True, slots=True)
class Asked:
    """A question as the page showed it. The labels are empty where they are not known."""

    measure: str
    low: float
    high: float
    question: Wording
    labels: tuple[Wording, ...]


@dataclass(frozen=True, slots=True)
class Audio:
    """As measured on some of the clips that were voted on."""

    measured: int
    clips: int
    sample_rates: tuple[int, ...]
    quietest: float | None  # LUFS
    loudest: float | None


@dataclass(frozen=True, slots=True)
class Procedure:
    cast_in_app: bool
    reveal: tuple[str, ...]
    settings: Row | None  # known only if they were the same for every vote
    asked: tuple[Asked, ...] = field(metadata=UNLISTED)  # the methods paragraph quotes them
    audio: Audio | None
    recruitment: str


@dataclass(frozen=True, slots=True)
class Choice:
    answer: Wording
    listeners: int


@dataclass(frozen=True, slots=True)
class Answered:
    """How the listeners who count answered one question about themselves."""

    name: str  # what --where calls it
    question: Wording | None
    choices: tuple[Choice, ...]
    unanswered: int


@dataclass(frozen=True, slots=True)
class Checks:
    skipped: int | None  # unknown for a file of votes
    dodging_listeners: int  # they skipped every check, so their votes are left out
    unchecked_listeners: int  # they count, though they answered no attention check
    unchecked_votes: int


@dataclass(frozen=True, slots=True)
class Without:
    """The results without some of the votes that count. A pair whose verdict differs has `changed` set."""

    cause: str
    votes: int
    listeners: int
    changes: int  # how many verdicts differ
    systems: Rows
    pairs: Rows


@dataclass(frozen=True, slots=True)
class Listeners:
    alpha: Row
    flags: dict[str, str]
    profiles: Rows
    without_flagged: Without | None
    answers: tuple[Answered, ...]
    checks: Checks


@dataclass(frozen=True, slots=True)
class Coverage:
    skips_known: bool
    systems: Rows
    skipped: Rows
    skipped_practice: int


@dataclass(frozen=True, slots=True)
class Screening:
    status: str  # "none", "applied", or "no_reference" for a MUSHRA table without its hidden reference
    listeners: Rows


@dataclass(frozen=True, slots=True)
class RankingFacts:
    method: str
    groups: tuple[tuple[str, ...], ...]  # several where the pairs do not connect all systems
    smoothed: bool


@dataclass(frozen=True)
class Facts:
    study: StudyName
    simulated: bool
    input: Input
    scorers: tuple[str, ...]
    design: DesignFacts
    counts: Counts
    excluded: Rows
    screening: Screening
    procedure: Procedure
    looks: Looks
    decisions: Rows
    scales: Rows
    systems: Rows
    pairs: Rows
    ranking: RankingFacts | None
    order_effect: Row | None
    breakdowns: dict[str, Rows]
    sensitivities: tuple[Without, ...]
    worst_clips: Rows
    consensus: Rows
    shared_errors: Rows
    confusions: Rows
    entities: dict[str, Rows]
    listeners: Listeners
    coverage: Coverage
