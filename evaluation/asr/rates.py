"""Each recogniser's error rates on each system, and whether people's differ from them."""

import numpy as np
import pandas as pd

from evaluation.analysis.intervals import SENTENCES, Rates, Shares, contrast, named
from evaluation.analysis.spread import Mask
from evaluation.asr.clips import CLIP, with_parts
from evaluation.asr.people import OUTCOMES

BY = ["recogniser", "system", "part", "group"]

_RAW, _VARIANTS, _SPOKEN = ("raw_errors", "raw_length"), ("variant_errors", "raw_length"), ("errors", "length")
_CONSENSUS, _WORDS = ("consensus_errors", "length"), ("word_errors", "word_length")
_READ = [
    *("recogniser", *CLIP, "numeric", "held_out", "errors", "length", "raw_errors", "raw_length", "variant_errors"),
    *(*_WORDS, "typed", "consensus_errors", "outcome", "slips", "shared_slips"),
]


def asr_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """The rates that need no votes, indexed by `BY`. A `group` is all, numeric or other."""
    # One transcript that repeats itself without end can hold more errors than all the others together.
    rows = _with_groups(rows).assign(clips=1, runaways=lambda rows: rows["errors"] > rows["length"])
    figures = {
        "cer_raw": _rates(rows, _RAW),
        "cer_variants": _rates(rows, _VARIANTS),
        "cer": _rates(rows, _SPOKEN),
        "spelling_left": contrast(rows, _VARIANTS, _SPOKEN, BY, SENTENCES),
        "cer_without_runaways": _rates(rows[~rows["runaways"]], _SPOKEN),
        "wer": _rates(rows, _WORDS),
    }
    return _joined(rows.groupby(BY)[["clips", "runaways"]].sum(), figures)


def rate_table(rows: pd.DataFrame, votes: pd.DataFrame, on_clips: Mask) -> pd.DataFrame:
    """`asr_rates` with people's beside them. docs/reference/asr.md describes the columns."""
    dictations = votes.loc[on_clips, [*CLIP, "listener", *_SPOKEN, *_WORDS]]
    return asr_rates(rows).join(_against_people(_with_groups(rows), dictations))


def _against_people(rows: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    heard, agreed = rows[rows["typed"]], rows[rows["consensus_errors"].notna()]
    dictations = heard[[*BY, "sentence"]].merge(votes, on=CLIP)
    figures = {
        "cer_on_heard": _rates(heard, _SPOKEN),
        "human_cer": Rates(dictations, "errors", "length", BY).table,
        "wer_on_heard": _rates(heard, _WORDS),
        "human_wer": Rates(dictations, *_WORDS, BY).table,
        "cer_on_consensus": _rates(agreed, _SPOKEN),
        "consensus_cer": _rates(agreed, _CONSENSUS),
        "gap_raw": _gap(agreed, _RAW),
        "gap_variants": _gap(agreed, _VARIANTS),
        "gap": _gap(agreed, _SPOKEN),
        "shared": Shares(agreed[agreed["slips"] > 0], "shared_slips", "slips", BY, SENTENCES).table,
    }
    for outcome in OUTCOMES:
        sorted_so = agreed.assign(is_so=agreed["outcome"] == outcome)
        figures[f"{outcome}_share"] = Shares(sorted_so, "is_so", None, BY, SENTENCES).table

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


def _rates(rows: pd.DataFrame, counts: tuple[str, str]) -> pd.DataFrame:
    return Rates(rows, *counts, BY, SENTENCES).table


def _gap(rows: pd.DataFrame, counts: tuple[str, str]) -> pd.DataFrame:
    """The recogniser's rate minus the consensus's."""
    gap = contrast(rows, counts, _CONSENSUS, BY, SENTENCES)
    # If every clip agrees, the interval has no width, though the rates may differ. The rule of three gives it one.
    bound = (3 / gap["count"]).clip(upper=1).where((gap["low"] == 0) & (gap["high"] == 0), 0)
    return gap.assign(low=gap["low"] - bound, high=gap["high"] + bound)


def _verdicts(table: pd.DataFrame, gap: str) -> "np.ndarray":
    cases = [table[f"{gap}_low"] > 0, table[f"{gap}_high"] < 0]
    return np.select(cases, ["asr_stricter", "asr_more_lenient"], "undecided")
