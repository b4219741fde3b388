"""From a table of votes to results."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from evaluation.analysis.breakdowns import breakdowns
from evaluation.analysis.comparisons import compare, pairs_of
from evaluation.analysis.consensus import Consensus, clip_consensus
from evaluation.analysis.listeners import agreement, profile_listeners
from evaluation.analysis.measures import DICTATION_MEASURES, Measures, score_measures
from evaluation.analysis.scored import Progress, score_rows, with_details
from evaluation.analysis.selection import Selection, select
from evaluation.analysis.votes import source_of, tidy_votes
from evaluation.problems import InputError

SYSTEM_COLUMNS = ["votes", "listeners", "score", "score_low", "score_high", "cer", "cer_low", "cer_high", "cer_raw"]
MOST_SYSTEMS = 500  # every pair is compared


@dataclass(frozen=True, eq=False)
class Analysis:
    """The results of a listening test. Each part is computed when it is first asked for."""

    selection: Selection = field(repr=False)
    _scored: pd.DataFrame = field(repr=False)
    _labels: dict[str, Any] = field(default_factory=dict, repr=False)  # systems that were given as numbers

    @cached_property
    def systems(self) -> pd.DataFrame:
        """By system: votes, listeners, and score and human CER with their 95% intervals."""
        table = Measures(self._scored).table(["score", "cer", "cer_raw"])
        table["listeners"] = self._scored.groupby("system")["listener"].nunique()
        return table[SYSTEM_COLUMNS].rename(index=self._labels)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair of systems on `score` and on `cer`: a − b, its 95% interval, and p after Holm's correction."""
        measures = Measures(self._scored)
        pairs = pd.concat([pairs_of(measures.estimates(name), name) for name in ("score", "cer")], ignore_index=True)
        return self._relabelled(pairs)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """`systems` with every further scale and rate."""
        table = Measures(self.rows).table([*score_measures(self.rows), *DICTATION_MEASURES])
        systems = self.rows.groupby("system")
        table.insert(1, "listeners", systems["listener"].nunique())
        table.insert(2, "sentences", systems["sentence"].nunique())
        table.insert(3, "dictations", systems["errors"].count())
        table.insert(4, "anchor", systems["anchor"].any())
        return table.rename(index=self._labels)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """`pairs` on every scale, each with a plain verdict and, where it is open, what would settle it."""
        measures = Measures(self._scored)
        tables = [compare(measures.estimates(name), name) for name in (*score_measures(self._scored), "cer")]
        return self._relabelled(pd.concat(tables, ignore_index=True))

    @cached_property
    def breakdowns(self) -> dict[str, pd.DataFrame]:
        return breakdowns(self.rows)

    @cached_property
    def listeners(self) -> pd.DataFrame:
        return profile_listeners(self._scored)

    @cached_property
    def agreement(self) -> dict[str, float]:
        """Krippendorff's alpha for `score` and `cer`."""
        return agreement(self._scored)

    @cached_property
    def without_flagged(self) -> "Analysis":
        unflagged = self.listeners.index[self.listeners["flags"].map(len) == 0]
        return replace(self, _scored=self._scored[self._scored["listener"].isin(unflagged)])

    @cached_property
    def consensus(self) -> dict[tuple[str, str], Consensus]:
        return clip_consensus(self._scored)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The votes that count, with all their counts of errors."""
        return with_details(self._scored)

    def __repr__(self) -> str:
        simulated = int(self._scored["simulated"].sum())
        warning = f"{simulated:,} of these votes are simulated.\n" if simulated else ""
        return f"{warning}{self.systems}\n\n{self.pairs}"

    def _relabelled(self, pairs: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in ("system_a", "system_b", "better") if name in pairs and self._labels]
        return pairs.assign(**{name: pairs[name].map(self._labels) for name in names})


def analyse(votes: pd.DataFrame) -> Analysis:
    """Results from a table with `listener`, `system`, `sentence`, and `score` or `reference` + `heard`, or all three.

    Raises InputError, a ValueError, for a table that cannot be analysed.
    """
    table = tidy_votes(votes)
    analysis = analyse_tidy(table)
    if "system" in votes.columns and pd.api.types.is_numeric_dtype(votes["system"]):
        given = votes["system"].dropna().tolist()
        return replace(analysis, _labels=dict(zip(table["system"], given, strict=True)))
    return analysis


def analyse_tidy(table: pd.DataFrame, progress: Progress | None = None) -> Analysis:
    selection = select(table)
    if (systems := selection.rows["system"].nunique()) > MOST_SYSTEMS:
        raise InputError(
            f"{source_of(table)}: {systems:,} systems are more than the {MOST_SYSTEMS} that can be compared. "
            "Does the system column name clips?"
        )
    return Analysis(selection, score_rows(selection.rows, progress).reset_index(drop=True))
