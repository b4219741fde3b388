"""Each recogniser's error rates on each system, and whether people's differ from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evaluation.analysis.intervals import LISTENERS_AND_SENTENCES, SENTENCES, Rates, Shares, contrast, named
from evaluation.analysis.spread import Layout, Mask
from evaluation.asr.clips import CLIP, with_parts
from evaluation.asr.people import OUTCOMES

BY = ["recogniser", "system", "part", "group"]

_Counts = tuple[str, str]  # the columns of errors and of lengths
_RAW, _VARIANTS, _SPOKEN = ("raw_errors", "raw_length"), ("variant_errors", "raw_length"), ("errors", "length")
_CONSENSUS, _WORDS = ("consensus_errors", "length"), ("word_errors", "word_length")
_READ = [
    *("recogniser", *CLIP, "numeric", "held_out", "errors", "length", "raw_errors", "raw_length", "variant_errors"),
    *(*_WORDS, "typed", "consensus_errors", "outcome", "slips", "shared_slips"),
]


@dataclass(frozen=True)
class _Figures:
    """Figures of some rows by `BY`. They share the work of grouping the rows."""

    rows: pd.DataFrame
    clusters: Sequence[str] = SENTENCES
    _layouts: list[Layout] = field(default_factory=list, init=False)

    def rate(self, counts: _Counts) -> pd.DataFrame:
        return Rates(self.rows, *counts, BY, self.clusters, self._layouts).table

    def share(self, column: str) -> pd.DataFrame:
        return Shares(self.rows, column, None, BY, self.clusters, self._layouts).table

    def contrast(self, first: _Counts, second: _Counts) -> pd.DataFrame:
        return contrast(self.rows, first, second, BY, self.clusters, self._layouts)


def asr_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """The rates that need no votes, indexed by `BY`. A `group` is all, numeric or other."""
    # One transcript that repeats itself without end can hold more errors than all the others together.
    rows = _with_groups(rows).assign(clips=1, runaways=lambda rows: rows["errors"] > rows["length"])
    every = _Figures(rows)
    figures = {
        "cer_raw": every.rate(_RAW),
        "cer_variants": every.rate(_VARIANTS),
        "cer": every.rate(_SPOKEN),
        "spelling_left": every.contrast(_VARIANTS, _SPOKEN),
        "cer_without_runaways": _Figures(rows[~rows["runaways"]]).rate(_SPOKEN),
        "wer": every.rate(_WORDS),
    }
    return _joined(rows.groupby(BY)[["clips", "runaways"]].sum(), figures)


def rate_table(rows: pd.DataFrame, votes: pd.DataFrame, on_clips: Mask) -> pd.DataFrame:
    """`asr_rates` with people's beside them. docs/reference/asr.md describes the columns."""
    dictations = votes.loc[on_clips, [*CLIP, "listener", *_SPOKEN, *_WORDS]]
    return asr_rates(rows).join(_against_people(_with_groups(rows), dictations))


def _against_people(rows: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    judged = rows[rows["consensus_errors"].notna()]
    agreed = _Figures(judged.assign(**{outcome: judged["outcome"] == outcome for outcome in OUTCOMES}))
    heard = _Figures(rows[rows["typed"]])
    dictations = _Figures(heard.rows[[*BY, "sentence"]].merge(votes, on=CLIP), LISTENERS_AND_SENTENCES)
    figures = {
        "cer_on_heard": heard.rate(_SPOKEN),
        "human_cer": dictations.rate(_SPOKEN),
        "wer_on_heard": heard.rate(_WORDS),
        "human_wer": dictations.rate(_WORDS),
        "cer_on_consensus": agreed.rate(_SPOKEN),
        "consensus_cer": agreed.rate(_CONSENSUS),
        "gap_raw": _gap(agreed, _RAW),
        "gap_variants": _gap(agreed, _VARIANTS),
        "gap": _gap(agreed, _SPOKEN),
        "shared": Shares(judged[judged["slips"] > 0], "shared_slips", "slips", BY, SENTENCES).table,
        **{f"{outcome}_share": agreed.share(outcome) for outcome in OUTCOMES},
    }
    table = _joined(_counts(rows), figures)
    return table.assign(**{f"verdict{end}": _verdicts(table, f"gap{end}") for end in ("", "_raw", "_variants")})


def _with_groups(rows: pd.DataFrame) -> pd.DataFrame:
    rows = with_parts(rows.filter(_READ))
    kinds = np.where(rows["numeric"], "numeric", "other")
    return pd.concat([rows.assign(group="all"), rows.assign(group=kinds)], ignore_index=True)


def _joined(counts: pd.DataFrame, figures: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([counts, *(named(found, name).reindex(counts.index) for name, found in figures.items())], axis=1)


def _counts(rows: pd.DataFrame) -> pd.DataFrame:
    counted = {
        "heard_clips": rows["typed"],
        "consensus_clips": rows["consensus_errors"].notna(),
        **{outcome: rows["outcome"] == outcome for outcome in OUTCOMES},
        "slips": rows["slips"],
        "shared_slips": rows["shared_slips"],
    }
    return rows[BY].assign(**counted).groupby(BY).sum().astype(int)


def _gap(figures: _Figures, counts: _Counts) -> pd.DataFrame:
    """The recogniser's rate minus the consensus's."""
    gap = figures.contrast(counts, _CONSENSUS)
    # If every clip agrees, the interval has no width, though the rates may differ. The rule of three gives it one.
    bound = (3 / gap["count"]).clip(upper=1).where((gap["low"] == 0) & (gap["high"] == 0), 0)
    return gap.assign(low=gap["low"] - bound, high=gap["high"] + bound)


def _verdicts(table: pd.DataFrame, gap: str) -> "np.ndarray":
    cases = [table[f"{gap}_low"] > 0, table[f"{gap}_high"] < 0]
    return np.select(cases, ["asr_stricter", "asr_more_lenient"], "undecided")
