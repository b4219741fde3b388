"""What an analysis is told besides its table of votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kolisten.evaluation.analysis.looks import Looks
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.records import Decision


@dataclass(frozen=True, slots=True)
class Options:
    study: Study | None = None  # gives the declared size, margins, anchors and corrected texts
    watched: bool = False  # the results were, or will be, looked at more than once
    decisions: Sequence[Decision] = ()
    margins: Mapping[str, float] = field(default_factory=dict)  # by measure; they replace the study's
    drop_replaced: bool = False  # leave out votes on recordings that have since been replaced


@dataclass(frozen=True, slots=True)
class Rules:
    """All that the results depend on besides the votes that count."""

    looks: Looks = field(default_factory=Looks)
    margins: Mapping[str, float] = field(default_factory=dict)
    anchors: frozenset[str] = frozenset()  # besides those that the votes mark
