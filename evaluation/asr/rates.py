"""Each recogniser's error rates on each system, and whether people's differ from them."""

import numpy as np
import pandas as pd

from kolisten.evaluation.asr.clips import CLIP, with_parts
from kolisten.evaluation.asr.people import OUTCOMES
from kolisten.evaluation.stats.columns import Mask
from kolisten.evaluation.stats.distinct import expanded
from kolisten.evaluation.stats.estimates import Counts, Figure, Figures
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.intervals import LISTENERS_AND_SENTENCES, SENTENCES
from kolisten.evaluation.stats.standard_errors import Layout, cluster_codes

BY = ["recogniser", "system", "part", "group"]

_Columns = dict[str, Figure | np.ndarray]
_RAW, _VARIANTS, _SPOKEN = ("raw_errors", "raw_length"), ("variant_errors", "raw_length"), ("errors", "length")
_CONSENSUS, _WORDS = ("consensus_errors", "length"), ("word_errors", "word_length")
_GAPS = {"_raw": _RAW, "_variants": _VARIANTS, "": _SPOKEN}
_READ = [
    *("recogniser", *CLIP, "numeric", "held_out", "errors", "length", "raw_errors", "raw_length", "variant_errors"),
    *(*_WORDS, "typed", "consensus_errors", *OUTCOMES, "slips", "shared_slips"),
]


def asr_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """The rates that need no votes, indexed by `BY`. A `group` is all, numeric or other."""
    clips = _grouped(rows)
    return clips.frame(_own_rates(clips))


def rate_table(rows: pd.DataFrame, votes: pd.DataFrame, on_clips: Mask) -> pd.DataFrame:
    """`asr_rates` with people's beside them. docs/reference/asr.md describes the columns."""
    outcome = rows["outcome"].to_numpy()
    clips = _grouped(rows.filter(_READ).assign(**{name: outcome == name for name in OUTCOMES}))
    return clips.frame(_own_rates(clips) | _against_people(clips, _dictations(clips, votes, on_clips)))


def _grouped(rows: pd.DataFrame) -> Figures:
    rows = with_parts(rows.filter(_READ))
    groups = np.concatenate([np.full(len(rows), "all"), np.where(rows["numeric"], "numeric", "other")])
    return Figures.of(rows.take(np.tile(np.arange(len(rows)), 2)).assign(group=groups), BY, SENTENCES)


def _own_rates(clips: Figures) -> _Columns:
    # One transcript that repeats itself without end can hold more errors than all the others together.
    runaways = clips.column("errors") > clips.column("length")
    return {
        "clips": clips.groups.count(),
        "runaways": clips.groups.count(runaways),
        "cer_raw": clips.rate(_RAW),
        "cer_variants": clips.rate(_VARIANTS),
        "cer": clips.rate(_SPOKEN),
        "spelling_left": clips.contrast(_VARIANTS, _SPOKEN),
        "cer_without_runaways": clips.rate(_SPOKEN, ~runaways),
        "wer": clips.rate(_WORDS),
    }


def _dictations(clips: Figures, votes: pd.DataFrame, on_clips: Mask) -> Figures:
    """The votes on each group's clips, in the same groups."""
    voted = Groups.of(votes, CLIP).take(on_clips)
    rows, hearings = expanded(voted.find(clips.rows), np.append(voted.count(), 0))
    places = np.flatnonzero(on_clips)[voted.order[hearings]]
    clusters = [way[places] for way in cluster_codes(votes, LISTENERS_AND_SENTENCES)]
    return Figures(votes[[*_SPOKEN, *_WORDS]].take(places), Layout(clips.groups.take(rows), clusters))


def _against_people(clips: Figures, dictations: Figures) -> _Columns:
    heard, judged = clips.rows["typed"].to_numpy(), ~np.isnan(clips.column("consensus_errors"))
    gaps = {end: _gap(clips, counts, judged) for end, counts in _GAPS.items()}
    sums = (*OUTCOMES, "slips", "shared_slips")
    return {
        "heard_clips": clips.groups.count(heard),
        "consensus_clips": clips.groups.count(judged),
        **{name: clips.groups.total(clips.column(name)).astype(int) for name in sums},
        "cer_on_heard": clips.rate(_SPOKEN, heard),
        "human_cer": dictations.rate(_SPOKEN),
        "wer_on_heard": clips.rate(_WORDS, heard),
        "human_wer": dictations.rate(_WORDS),
        "cer_on_consensus": clips.rate(_SPOKEN, judged),
        "consensus_cer": clips.rate(_CONSENSUS),
        **{f"gap{end}": gap for end, gap in gaps.items()},
        "shared": clips.share("shared_slips", "slips", clips.column("slips") > 0),
        **{f"{outcome}_share": clips.share(outcome, among=judged) for outcome in OUTCOMES},
        **{f"verdict{end}": _verdicts(gaps[end]) for end in sorted(gaps)},
    }


def _gap(clips: Figures, counts: Counts, judged: Mask) -> Figure:
    """The recogniser's rate minus the consensus's."""
    value, low, high = clips.contrast(counts, _CONSENSUS)
    # If every clip agrees, the interval has no width, though the rates may differ. The rule of three gives it one.
    bound = np.where((low == 0) & (high == 0), 3 / np.maximum(clips.groups.count(judged), 3), 0)
    return Figure(value, low - bound, high + bound)


def _verdicts(gap: Figure) -> np.ndarray:
    return np.select([gap.low > 0, gap.high < 0], ["asr_stricter", "asr_more_lenient"], "undecided")
