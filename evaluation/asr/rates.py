"""Each recogniser's error rates on each system, and whether people's differ from them."""

import numpy as np
import pandas as pd

from kolisten.evaluation.asr.clips import CLIP, with_parts
from kolisten.evaluation.asr.people import OUTCOMES
from kolisten.evaluation.scoring.result import capped
from kolisten.evaluation.stats.intervals import named, rate, rate_contrast, share
from kolisten.evaluation.stats.standard_errors import SENTENCES

BY = ["recogniser", "system", "part", "group"]

_Counts = tuple[str, str]  # the columns of errors and of lengths
_RAW, _VARIANTS, _SPOKEN = ("raw_errors", "raw_length"), ("variant_errors", "raw_length"), ("errors", "length")
_CONSENSUS, _WORDS = ("consensus_errors", "length"), ("word_errors", "word_length")
_GAPS = {"": _SPOKEN, "_raw": _RAW, "_variants": _VARIANTS}
_READ = [
    *("recogniser", *CLIP, "numeric", "held_out", *_SPOKEN, *_RAW, "variant_errors", "uncapped_errors", *_WORDS),
    *("human_errors", "consensus_errors", "outcome", "slips", "shared_slips"),
]


def asr_rates(transcripts: pd.DataFrame) -> pd.DataFrame:
    """The rates that need no votes, indexed by `BY`. A `group` is all, numeric or other."""
    return _own_rates(_in_groups(transcripts))


def rate_table(transcripts: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """`asr_rates` with people's beside them. docs/reference/asr.md describes the columns."""
    clips = _in_groups(transcripts)
    clips = clips.assign(**{name: clips["outcome"] == name for name in OUTCOMES})
    heard, judged = clips[clips["human_errors"].notna()], clips[clips["consensus_errors"].notna()]
    dictations = heard[[*BY, "sentence"]].merge(votes[["listener", *CLIP, *_SPOKEN, *_WORDS]], on=CLIP)
    counts = clips.groupby(BY).agg(
        heard_clips=("human_errors", "count"),
        consensus_clips=("consensus_errors", "count"),
        **{name: (name, "sum") for name in (*OUTCOMES, "slips", "shared_slips")},
    )
    parts = [
        counts.astype(int),
        _rate("cer_on_heard", heard, _SPOKEN),
        named(rate(dictations, *_SPOKEN, by=BY), "human_cer"),
        _rate("wer_on_heard", heard, _WORDS),
        named(rate(dictations, *_WORDS, by=BY), "human_wer"),
        _rate("cer_on_consensus", judged, _SPOKEN),
        _rate("consensus_cer", judged, _CONSENSUS),
        *(named(_gap(judged, columns), f"gap{end}") for end, columns in _GAPS.items()),
        named(share(judged[judged["slips"] > 0], "shared_slips", "slips", by=BY, clusters=SENTENCES), "shared"),
        *(named(share(judged, name, by=BY, clusters=SENTENCES), f"{name}_share") for name in OUTCOMES),
    ]
    table = _beside(_own_rates(clips), parts)
    return table.assign(**{f"verdict{end}": _verdicts(table, f"gap{end}") for end in _GAPS})


def _in_groups(transcripts: pd.DataFrame) -> pd.DataFrame:
    clips = with_parts(transcripts.filter(_READ))
    kinds = np.where(clips["numeric"], "numeric", "other")
    return pd.concat([clips.assign(group="all"), clips.assign(group=kinds)], ignore_index=True)


def _own_rates(clips: pd.DataFrame) -> pd.DataFrame:
    # A transcript that repeats itself without end has more errors than its sentence is long.
    clips = clips.assign(runaway=clips["uncapped_errors"] > clips["length"])
    spelling = rate_contrast(clips, _VARIANTS, ("uncapped_errors", "length"), by=BY, clusters=SENTENCES)
    parts = [
        _rate("cer_raw", clips, _RAW),
        _rate("cer_variants", clips, _VARIANTS),
        _rate("cer", clips, _SPOKEN),
        named(spelling, "spelling_left"),
        _rate("cer_without_runaways", clips[~clips["runaway"]], _SPOKEN),
        _rate("wer", clips, _WORDS),
    ]
    return _beside(clips.groupby(BY).agg(clips=("runaway", "size"), runaways=("runaway", "sum")), parts)


def _beside(table: pd.DataFrame, parts: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table, *(part.reindex(table.index) for part in parts)], axis="columns")


def _rate(name: str, clips: pd.DataFrame, counts: _Counts) -> pd.DataFrame:
    return named(rate(clips, *counts, by=BY, clusters=SENTENCES), name)


def _gap(clips: pd.DataFrame, counts: _Counts) -> pd.DataFrame:
    """The recogniser's rate minus the consensus's."""
    errors, length = counts
    clips = clips.assign(**{errors: capped(clips[errors], clips[length])})
    gap = rate_contrast(clips, counts, _CONSENSUS, by=BY, clusters=SENTENCES)
    # If every clip agrees, the interval has no width, though the rates may differ. The rule of three gives it one.
    bound = (3 / gap["count"].clip(lower=3)).where((gap["low"] == 0) & (gap["high"] == 0), 0)
    return gap.assign(low=gap["low"] - bound, high=gap["high"] + bound)


def _verdicts(table: pd.DataFrame, gap: str) -> np.ndarray:
    settled = [table[f"{gap}_low"] > 0, table[f"{gap}_high"] < 0]
    return np.select(settled, ["asr_stricter", "asr_more_lenient"], "undecided")
