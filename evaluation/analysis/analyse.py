"""From a table of votes to results."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis import sensitivity
from kolisten.evaluation.analysis.breakdowns import breakdowns
from kolisten.evaluation.analysis.comparisons import PAIR_COLUMNS, judge, with_outlook
from kolisten.evaluation.analysis.consensus import Consensus, clip_consensus
from kolisten.evaluation.analysis.like_with_like import Lineups, like_gaps, lineups_of
from kolisten.evaluation.analysis.listeners import agreement, profile_listeners
from kolisten.evaluation.analysis.looks import Looks, looks_at
from kolisten.evaluation.analysis.measures import DICTATION_MEASURES, Measures, measure_of, score_measures
from kolisten.evaluation.analysis.options import Options, Rules
from kolisten.evaluation.analysis.paired import OrderEffect, Paired
from kolisten.evaluation.analysis.scored import counts_in, score_rows, with_details
from kolisten.evaluation.files.cells import as_text
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.stats.differences import PairDifferences
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import LISTENERS_AND_SENTENCES
from kolisten.evaluation.stats.ranking import Ranking
from kolisten.evaluation.stats.standard_errors import Layout
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.scales import Measure
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.votes.design import Declared, Design
from kolisten.evaluation.votes.importers.reading import STORED_COUNTS, source_of, tidy_votes
from kolisten.evaluation.votes.selection import Selection, select

SYSTEM_COLUMNS = ["votes", "listeners", "score", "score_low", "score_high", "cer", "cer_low", "cer_high", "cer_raw"]
MOST_SYSTEMS = 500  # every pair is compared
_NAMING = ("system", "system_a", "system_b")
_FOR_VERDICTS = (*_NAMING, "listener", "sentence", "anchor", "scale_low", "scale_high", "scored")


@dataclass(frozen=True)
class Sensitivity:
    """The results without some doubtful votes. `changed` has the comparisons whose `better` differs."""

    cause: sensitivity.Doubt
    votes: int
    listeners: int
    without: "Results"
    changed: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Results:
    """The results of a listening test. Each part is computed when it is first asked for."""

    selection: Selection = field(repr=False)
    _votes: pd.DataFrame = field(repr=False)  # the selection's rows, scored
    rules: Rules = field(default_factory=Rules)
    notes: tuple[str, ...] = ()  # what `analyse` assumed about its table
    _labels: dict[str, Any] = field(default_factory=dict, repr=False)  # systems that were given as numbers
    _kept: Mask | None = field(default=None, repr=False)  # set by `without`

    @property
    def design(self) -> Design:
        return self.selection.design

    @property
    def looks(self) -> Looks:
        return self.rules.looks

    @property
    def margins(self) -> Mapping[str, float]:
        return self.rules.margins

    @cached_property
    def error_measure(self) -> str | None:
        """The rate that leads in the votes' language; None without dictation. Withheld texts give only a CER."""
        if self._figures["errors"].isna().all():
            return None
        return language_for(self.design.language).leads_with if self._figures["scored"].notna().any() else "cer"

    @cached_property
    def verdict_measures(self) -> tuple[str, ...]:
        scores = [name for name in score_measures(self._figures) if self._figures[name].notna().any()]
        return tuple(filter(None, [*scores, self.error_measure]))

    def measure(self, name: str) -> Measure:
        return measure_of(self._figures, name)

    def widest_gap(self, name: str) -> float:
        """The largest difference that a measure allows. In a comparison, a vote is itself a difference."""
        measure = self.measure(name)
        return measure.high if self._paired else measure.high - measure.low

    @cached_property
    def contenders(self) -> tuple[str, ...]:
        """The systems other than human recordings, and MUSHRA's reference and anchors."""
        return tuple(self._counts.index[~self._counts["anchor"]])

    @cached_property
    def systems(self) -> pd.DataFrame:
        """By system: votes, listeners, and score and human CER with their 95% intervals. WER too, where it leads."""
        words = ["wer", "wer_low", "wer_high"] if self.error_measure == "wer" else []
        rates = [*self._rates, "cer_raw"]
        return self._table(self._compared_rows, ["score", *rates])[[*SYSTEM_COLUMNS, *words]]

    @cached_property
    def measures(self) -> pd.DataFrame:
        """`systems` with every further scale and rate."""
        return self._table(self.rows, [*score_measures(self.rows), *DICTATION_MEASURES])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair of systems on the score and the rates: a − b, its 95% interval, and p after Holm's correction."""
        tables = [self.pairs_on(name)[PAIR_COLUMNS] for name in ("score", *self._rates)]
        return self._relabelled(pd.concat(tables, ignore_index=True))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """`pairs` on every scale, each with its verdict and, where it is open, what would settle it."""
        names = *score_measures(self._figures), *self._rates
        tables = [with_outlook(self.pairs_on(name), self._gaps(name)[0]) for name in names]
        return self._relabelled(pd.concat([table for table in tables if len(table)] or tables, ignore_index=True))

    def pairs_on(self, name: str) -> pd.DataFrame:
        """The rows of `comparisons` for one measure, without what would settle them."""
        if name not in self._known_pairs:
            self._known_pairs[name] = self._judged(name)
        return self._known_pairs[name]

    def _judged(self, name: str) -> pd.DataFrame:
        gaps, systems, details = self._gaps(name)
        offered = self._lineups.includes(systems)
        pairs = judge(gaps, systems, self.measure(name), self.widest_gap(name), self.rules, offered).assign(**details)
        shares = self._paired and self._is_choice
        ends = {"preference": "difference", "preference_low": "low", "preference_high": "high"} if shares else {}
        return pairs.assign(**{share: (1 + pairs[lead]) / 2 for share, lead in ends.items()})

    @property
    def ranking(self) -> Ranking | None:
        return self._paired.ranking if self._paired else None

    @property
    def order_effect(self) -> OrderEffect | None:
        return self._paired.order_effect if self._paired else None

    @cached_property
    def breakdowns(self) -> dict[str, pd.DataFrame]:
        return {} if self._paired else breakdowns(Measures(self.rows, self._layout))

    @cached_property
    def listeners(self) -> pd.DataFrame:
        return profile_listeners(self._by_trial, self._by_listener, self.doubtful_votes["hasty"])

    @cached_property
    def agreement(self) -> dict[str, float]:
        """Krippendorff's alpha for `score` and `cer`."""
        return agreement(self._by_trial, self._by_listener)

    @cached_property
    def without_flagged(self) -> "Results":
        return self.without(self._of_flagged)

    def without(self, votes: Mask) -> "Results":
        """The results without the marked rows."""
        return replace(self, _votes=self._scored, _kept=~np.asarray(votes))

    @property
    def sensitivities(self) -> Iterator[Sensitivity]:
        """The results without each kind of doubtful vote that is present. Each holds a copy of the votes."""
        doubts = [*self.doubtful_votes.items(), ("flagged", self._of_flagged)]
        return (self._sensitivity(cause, votes) for cause, votes in doubts if votes.any())

    @cached_property
    def doubtful_votes(self) -> dict[sensitivity.Doubt, Mask]:
        """The signs of stuffing."""
        rows, listeners = self._scored, self._by_listener
        return {
            "hasty": sensitivity.hasty_votes(rows, listeners),
            "few_votes": sensitivity.of_brief_listeners(rows, listeners),
            "burst": sensitivity.of_largest_burst(rows, listeners),
        }

    @cached_property
    def consensus(self) -> dict[tuple[str, str], Consensus]:
        return clip_consensus(self._scored)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The votes that count, with all their counts of errors."""
        return with_details(self._scored)

    def __repr__(self) -> str:
        simulated = int(self._scored["simulated"].sum())
        warning = [f"{simulated:,} of these votes are simulated."] if simulated else []
        return "\n".join([*warning, *self.notes, f"{self.systems}\n\n{self.pairs}"])

    @cached_property
    def _scored(self) -> pd.DataFrame:
        return self._votes if self._kept is None else self._votes[self._kept]

    @cached_property
    def _figures(self) -> pd.DataFrame:
        """The few columns that verdicts need, so that leaving votes out does not copy the whole table."""
        figures = self._votes[[*_FOR_VERDICTS, *STORED_COUNTS, *score_measures(self._votes)]]
        return figures if self._kept is None else figures[self._kept]

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self._figures, "system", LISTENERS_AND_SENTENCES)

    @cached_property
    def _by_listener(self) -> Groups:
        return Groups.of(self._figures, "listener")

    @cached_property
    def _lineups(self) -> Lineups:
        lineups = lineups_of(self._votes)
        return lineups if self._kept is None else replace(lineups, of_row=lineups.of_row[self._kept])

    @property
    def _is_choice(self) -> bool:
        return bool(self.design.test and self.design.test.is_choice)

    @cached_property
    def _paired(self) -> Paired | None:
        compared = self.design.trial == "comparison" and (self._figures["system_a"] != self._figures["system_b"]).any()
        return Paired(self._figures, choices=self._is_choice) if compared else None

    @property
    def _rates(self) -> tuple[str, ...]:
        return ("wer", "cer") if self.error_measure == "wer" else ("cer",)

    @cached_property
    def _compared_rows(self) -> pd.DataFrame:
        words = self.error_measure == "wer" or "wer" in self.margins
        return (
            self._figures.assign(**counts_in(self._figures, ("word_errors", "word_length"))) if words else self._figures
        )

    @property
    def _by_trial(self) -> pd.DataFrame:
        """In a comparison, what listeners can agree on is a pair in one order."""
        rows = self._scored
        return rows.assign(system=rows["system_a"] + "\n" + rows["system_b"]) if self._paired else rows

    @property
    def _of_flagged(self) -> Mask:
        return is_filled(self.listeners["flags"])[self._by_listener.of_row]

    @cached_property
    def _counts(self) -> pd.DataFrame:
        if ranking := self.ranking:
            counts = ranking.table[["votes", "listeners", "sentences"]]
            return counts.assign(dictations=0, anchor=counts.index.isin(self.rules.anchors))
        systems, (listener, sentence, _), rows = self._layout.groups, self._layout.clusters, self._figures
        columns = {
            "votes": systems.count(),
            "listeners": systems.count_different(listener),
            "sentences": systems.count_different(sentence),
            "dictations": systems.count(rows["errors"].notna().to_numpy()),
            "anchor": systems.count(rows["anchor"].to_numpy()) > 0,
        }
        return pd.DataFrame(columns, systems.index)

    def _table(self, rows: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
        systems = Measures(rows, self._layout)
        figures = systems.frame(systems.named(measures))
        if ranking := self.ranking:
            figures = figures.reindex(self._counts.index)
            figures[["score", "score_low", "score_high"]] = ranking.table[["value", "low", "high"]]
        table = pd.concat([self._counts, figures], axis="columns")
        return table.rename(index=self._labels) if self._labels else table

    @cached_property
    def _known_gaps(self) -> dict[str, tuple[PairDifferences, pd.Index, dict[str, Any]]]:
        return {}

    @cached_property
    def _known_pairs(self) -> dict[str, pd.DataFrame]:
        return {}

    def _gaps(self, name: str) -> tuple[PairDifferences, pd.Index, dict[str, Any]]:
        """The differences on one measure, their systems, and further columns that say how they were made."""
        if self._paired and name == "score":
            tallies = {str(column): values for column, values in self._paired.tallies.items()}
            details: dict[str, Any] = {"votes_apart": 0, "like_sentences": False, **tallies}
            return self._paired.gaps, self._paired.systems, details
        if name not in self._known_gaps:
            estimates = Measures(self._compared_rows, self._layout).estimates(name)
            like = like_gaps(estimates, self._lineups)
            details = {"votes_apart": like.votes_apart.astype(int), "like_sentences": like.like_sentences}
            self._known_gaps[name] = like.gaps, estimates.groups, details
        return self._known_gaps[name]

    def _sensitivity(self, cause: sensitivity.Doubt, votes: Mask) -> Sensitivity:
        rest = self.without(votes)
        pair = ["system_a", "system_b", "measure"]
        before = self.comparisons[[*pair, "better"]].rename(columns={"better": "better_before"})
        # A pair that has no other votes keeps its row, with no figures.
        both = rest.comparisons.astype(dict(before.dtypes[pair])).merge(before, on=pair, how="right")
        changed = both[both["better"].fillna("") != both["better_before"].fillna("")]
        return Sensitivity(
            cause, int(votes.sum()), int(np.count_nonzero(self._by_listener.count(votes))), rest, changed
        )

    def _relabelled(self, pairs: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in (*_NAMING, "better") if name in pairs and self._labels]
        return pairs.assign(**{name: pairs[name].map(self._labels) for name in names})


def analyse(votes: pd.DataFrame, declared: Declared | None = None, *, watched: bool = False) -> Results:
    """Results from any table of votes. Raises InputError, a ValueError, for one that cannot be analysed."""
    notes: list[str] = []
    table = tidy_votes(votes, declared or Declared(), notes.append)
    analysis = replace(analyse_tidy(table, options=Options(watched=watched)), notes=tuple(notes))
    if analysis.design.strays:
        warnings.warn(" ".join(notes), stacklevel=3)
    columns = [name for name in _NAMING if name in votes.columns and votes[name].notna().any()]
    if columns and all(pd.api.types.is_numeric_dtype(votes[name]) for name in columns):
        given = {cell for name in columns for cell in votes[name].dropna().tolist()}
        return replace(analysis, _labels={as_text(cell): cell for cell in given})
    return analysis


def analyse_tidy(table: pd.DataFrame, track: Track = untracked, options: Options | None = None) -> Results:
    options = options or Options()
    study = options.study
    selection = select(table, study, drop_replaced=options.drop_replaced)
    rows = selection.rows
    systems = {name for column in _NAMING for name in rows[column].unique().tolist()} - {""}
    if len(systems) > MOST_SYSTEMS:
        raise InputError(
            f"{source_of(table)}: {len(systems):,} systems are more than the {MOST_SYSTEMS} that can be compared. "
            "Does the system column name clips?"
        )
    anchors = frozenset(name for name in systems if _is_anchor(name, selection.design, study))
    decisions = [decision for decision in options.decisions if decision.study == selection.study]
    margins = {**(study.settings.margins if study else {}), **options.margins}
    rules = Rules(looks_at(selection, study, decisions, watched=options.watched), margins, anchors)
    scored = score_rows(rows.assign(anchor=rows["anchor"] | rows["system"].isin(anchors)), track)
    return Results(selection, scored.reset_index(drop=True), rules)


def _is_anchor(system: str, design: Design, study: Study | None) -> bool:
    if design.hidden_reference and (system == design.hidden_reference or system.casefold().startswith("anchor")):
        return True
    return bool(study and system in study.systems and study.systems[system].anchor)
