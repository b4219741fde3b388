"""What a report states, apart from its wording. The fields are the keys of report.json, which the manual describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kolisten.evaluation.analysis.looks import Monitoring
from kolisten.evaluation.analysis.results import Counts
from kolisten.evaluation.study.listening_tests import ListeningTest, TestName, TrialKindName
from kolisten.evaluation.study.settings import Condition
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.votes.design import KnownBy, OutOfRange
from kolisten.report.plain import UNLISTED

# A line of a table whose columns depend on the study's scales. The interval of `x` is in `x_low` and `x_high`.
Row = Mapping[str, Any]
Rows = Sequence[Row]


@dataclass(frozen=True, slots=True)
class StudyName:
    id: str | None
    title: str | None = None
    manifest_sha256: str | None = None


@dataclass(frozen=True, slots=True)
class InputFacts:
    sha256: str | None  # of the file
    votes_sha256: str
    other_studies: dict[str, int]
    where: tuple[str, ...]  # the conditions that the votes were filtered by
    filtered_out: int  # votes that do not meet them
    other_tests: int  # votes on another question than the study's present one
    old: str  # the releases whose words are compared, if any
    new: str


@dataclass(frozen=True, slots=True)
class DesignFacts:
    test: TestName | None  # unknown for another tool's ratings, unless it was declared
    trial: TrialKindName
    is_choice: bool
    scale_low: float
    scale_high: float
    scale_source: KnownBy
    strays: tuple[OutOfRange, ...]
    language: str
    language_source: KnownBy
    language_doubted: bool  # the sentences do not look like that language
    hidden_reference: str | None
    measures: tuple[str, ...]  # those on which systems are compared
    margins: dict[str, float]
    conditions: tuple[Condition | None, ...]  # None is clean speech; empty if unknown
    relative: bool  # a score is a difference between two systems
    ranked_by: dict[str, str]  # for each measure, the estimate on which its verdicts rest
    by_speaker: bool  # intervals are over speakers in place of sentences
    listening_test: ListeningTest | None = field(metadata=UNLISTED)
    kind: type[TrialKind] = field(metadata=UNLISTED)


@dataclass(frozen=True, slots=True)
class ShownQuestion:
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
    asked: tuple[ShownQuestion, ...] = field(metadata=UNLISTED)  # the methods paragraph quotes them
    audio: Audio | None
    recruitment: str
    crowdsourced: bool
    consented: bool
    longest_sitting: int  # trials
    speakers: int  # 0 where the sentences name none
    instructed: bool  # some trials showed an instruction, such as "say it sadly"
    page_languages: tuple[str, ...]  # in which listeners read the question
    description: tuple[Wording, ...] = field(metadata=UNLISTED)  # of a trial, by its kind


@dataclass(frozen=True, slots=True)
class Choice:
    answer: Wording
    listeners: int


@dataclass(frozen=True, slots=True)
class ListenerAnswers:
    """How the listeners who count answered one question about themselves."""

    name: str  # what --where calls it
    question: Wording | None
    choices: tuple[Choice, ...]
    unanswered: int


@dataclass(frozen=True, slots=True)
class MissedChecks:
    skipped: int | None  # unknown for a file of votes
    dodging_listeners: int  # they skipped every check, so their votes are left out
    unchecked_listeners: int  # they count, though they answered no attention check
    unchecked_votes: int


@dataclass(frozen=True, slots=True)
class SensitivityFacts:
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
    answers: tuple[ListenerAnswers, ...]
    checks: MissedChecks
    without_flagged: SensitivityFacts | None = None


@dataclass(frozen=True, slots=True)
class Coverage:
    skips_known: bool
    systems: Rows
    skipped: Rows
    skipped_practice: int


@dataclass(frozen=True, slots=True)
class ScreeningFacts:
    status: str  # "none", "applied", or "no_reference" for a MUSHRA table without its hidden reference
    listeners: Rows


@dataclass(frozen=True, slots=True)
class RankingFacts:
    method: str
    groups: tuple[tuple[str, ...], ...]  # several where the pairs do not connect all systems
    smoothed: bool
    baseline: str | None  # the system that stands at zero


@dataclass(frozen=True)
class Facts:
    study: StudyName
    simulated: bool
    input: InputFacts
    scorers: tuple[str, ...]
    design: DesignFacts
    counts: Counts
    set_aside: dict[str, int]  # votes, by cause
    excluded: Rows
    screening: ScreeningFacts
    procedure: Procedure
    looks: Monitoring
    decisions: Rows
    scales: Rows
    systems: Rows
    pairs: Rows
    ranking: RankingFacts | None
    order_effect: Row | None
    breakdowns: dict[str, Rows]
    sensitivities: tuple[SensitivityFacts, ...]
    worst_clips: Rows
    consensus: Rows
    shared_errors: Rows
    confusions: Rows
    entities: dict[str, Rows]
    words: Rows
    word_changes: Rows
    suspects: Rows
    listeners: Listeners
    coverage: Coverage
