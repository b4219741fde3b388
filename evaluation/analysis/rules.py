"""All that the systems' estimates depend on besides the rows that count. An audit folder stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from kolisten.evaluation.analysis.looks import Monitoring, looks_at
from kolisten.evaluation.analysis.measures import COUNTS, score_measures
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.stats.fits import Setup
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.votes.selection import Selection

METHOD = 2  # raised whenever the rule behind an estimate changes, so that `verify` leaves older reports unchecked
COLUMNS_READ = (
    *("listener", "visit", "system", "system_a", "system_b", "sentence", "speaker", "time", "doubts"),
    *("category", "tags", "numbers", "held_out", "score", *COUNTS),
    *("fault", "round", "round_size", "group", "group_size"),
)  # and each further `score_<name>`
FEWEST_SPEAKERS = 5  # with fewer, an interval over speakers would be too wide to say anything


@dataclass(frozen=True, slots=True)
class Rules:
    test: str = ""  # unknown for another tool's ratings
    scale: tuple[float, float] = (0, 10)
    measures: tuple[str, ...] = ("score",)  # those that have verdicts, the main one first
    error_measure: str | None = None  # the rate that leads in the votes' language; None without dictation
    looks: Monitoring = field(default_factory=Monitoring)
    margins: Mapping[str, float] = field(default_factory=dict)
    anchors: frozenset[str] = frozenset()  # human recordings, and MUSHRA's reference and anchors
    hidden_reference: str | None = None
    baseline: str = ""
    by_speaker: bool = False  # intervals are over speakers in place of sentences
    unheard: frozenset[str] = frozenset()  # too many of their clips lack votes for them to be compared

    @property
    def kind(self) -> type[TrialKind]:
        return trial_kind_of(self.test)

    @property
    def setup(self) -> Setup:
        choices = self.test in TESTS and TESTS[self.test].is_choice
        return Setup(("listener", "speaker" if self.by_speaker else "sentence"), choices, self.baseline)

    def role(self, system: str) -> str | None:
        """What a system is, if it is no contender."""
        if system == self.hidden_reference:
            return "reference"
        if self.hidden_reference and system.casefold().startswith("anchor"):
            return "anchor"
        return "human" if system in self.anchors else None


def rules_for(rows: pd.DataFrame, selection: Selection, options: Options) -> Rules:
    """`rows` are the selection's, scored."""
    design, study = selection.design, options.study
    error_measure = None
    if rows["errors"].notna().any():  # withheld texts give only a CER
        error_measure = language_for(design.language).leads_with if rows["scored"].notna().any() else "cer"
    scores = [name for name in score_measures(rows) if rows[name].notna().any()]
    faults = ["fault_rate"] * bool(rows["fault"].notna().any())
    systems = {name for column in ("system", "system_a", "system_b") for name in rows[column].unique()} - {""}
    marked = Rules(anchors=_humans(rows, study), hidden_reference=design.hidden_reference)
    return Rules(
        test=design.test.name if design.test else "",
        scale=(design.scale.low, design.scale.high),
        measures=tuple(filter(None, [*scores, *faults, error_measure])),
        error_measure=error_measure,
        looks=looks_at(selection, options),
        margins={**(study.settings.margins if study else {}), **options.margins},
        anchors=frozenset(filter(marked.role, systems)),
        hidden_reference=design.hidden_reference,
        baseline=study.settings.baseline if study else _in_every_pair(rows, systems),
        by_speaker=not faults and _has_enough_speakers(rows),  # a fault rate is of the clips that there are
        unheard=selection.unheard,
    )


def _humans(rows: pd.DataFrame, study: Study | None) -> frozenset[str]:
    declared = [name for name, system in study.systems.items() if system.anchor] if study else []
    return frozenset([*declared, *rows["system"][rows["anchor"]].unique()])


def _in_every_pair(rows: pd.DataFrame, systems: set[str]) -> str:
    """Without the study, the baseline is the one system that all the others were compared with."""
    sides = pd.concat([rows["system_a"], rows["system_b"]]).value_counts().drop("", errors="ignore")
    return str(sides.index[0]) if len(systems) > 2 and len(sides) and sides.iloc[0] == len(rows) else ""


def _has_enough_speakers(rows: pd.DataFrame) -> bool:
    """Another tool's `speaker` may be a system's one voice, or be crossed with a few sentences. Neither counts."""
    named = rows.loc[is_filled(rows["speaker"]), ["system", "speaker", "sentence"]]
    if 2 * len(named) <= len(rows):
        return False
    speakers, sentences = named.groupby("system").nunique().median()
    return bool(FEWEST_SPEAKERS <= speakers <= sentences)
