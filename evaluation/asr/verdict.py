"""The one answer on ASR: does it order the systems as people do, and what is its CER made of?"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.asr.agreement import best_first, merits
from kolisten.evaluation.asr.clips import CLIP

Agreement = Literal["same", "opposite", "partly", "unsettled"]  # over the pairs that people have settled


class Split(NamedTuple):
    """ASR's CER as written, in its parts: cer_raw = spelling + spoken, and spoken = recogniser + voice.

    With dictations it is of the clips that people typed. Without any, the last three are NaN.
    """

    clips: int
    cer_raw: float
    spelling: float
    spoken: float
    recogniser: float  # errors beyond those that people make in the same clip, runaways included
    voice: float
    missed: float  # errors that only people hear, which are no part of cer_raw


@dataclass(frozen=True)
class AsrVerdict:
    name: str  # the main recogniser, or else an error rate that the study's owner brought
    kind: str
    order: tuple[str, ...]  # best first
    pairs: pd.DataFrame  # what people have settled: better, worse, measure, agrees, agrees_as_written
    split: pd.DataFrame  # a `Split` for each system; empty without transcripts
    total: Split | None

    @property
    def agreement(self) -> Agreement:
        return _agreement(self.pairs["agrees"])

    @property
    def agreement_as_written(self) -> Agreement:
        return _agreement(self.pairs["agrees_as_written"])


def asr_verdict(points: pd.DataFrame, transcripts: pd.DataFrame, results: Results) -> AsrVerdict:
    """`points` and `transcripts` are of one measure. One that is not a recogniser has no transcripts."""
    as_written = points
    if len(transcripts):
        rates = {"value": transcripts["raw_errors"] / transcripts["raw_length"], "weight": transcripts["raw_length"]}
        as_written = transcripts[CLIP].assign(**rates, lower_is_better=True)
    pairs = _settled_by_people(results, set(points["system"]))
    pairs = pairs.assign(agrees=_agrees(pairs, points), agrees_as_written=_agrees(pairs, as_written))
    clips = _judged(transcripts) if len(transcripts) else None
    splits = {} if clips is None else {system: _split(own) for system, own in clips.groupby("system")}
    return AsrVerdict(
        name=points["name"].iloc[0],
        kind=points["kind"].iloc[0],
        order=tuple(best_first(merits(points))),
        pairs=pairs.dropna().astype({"agrees": bool, "agrees_as_written": bool}),
        split=pd.DataFrame(splits.values(), pd.Index(splits, name="system"), Split._fields),
        total=None if clips is None else _split(clips),
    )


def _settled_by_people(results: Results, systems: set[str]) -> pd.DataFrame:
    """ASR is a measure of errors, so a pair goes by people's errors where those are settled, and else by the score."""
    measures = [results.error_measure, results.main_measure]
    settled = pd.concat(results.comparisons[results.comparisons["measure"] == name] for name in measures)
    settled = settled.dropna(subset="better").drop_duplicates(["system_a", "system_b"])
    settled = settled[settled["system_a"].isin(systems) & settled["system_b"].isin(systems)]
    worse = settled["system_a"].where(settled["system_a"] != settled["better"], settled["system_b"])
    return settled.assign(worse=worse)[["better", "worse", "measure"]].reset_index(drop=True)


def _agrees(pairs: pd.DataFrame, points: pd.DataFrame) -> "pd.Series[bool]":
    """Two systems are compared on the sentences that both have. None stands for a pair that shares none."""
    by_system = dict(list(points.groupby("system")))

    def agrees(better: str, worse: str) -> bool | None:
        both = pd.concat([by_system[better], by_system[worse]])
        merit = merits(both[both["sentence"].duplicated(keep=False)])
        return bool(merit[better] > merit[worse]) if len(merit) else None

    return pd.Series(list(map(agrees, pairs["better"], pairs["worse"])), pairs.index, object)


def _agreement(agrees: "pd.Series[bool]") -> Agreement:
    if agrees.empty:
        return "unsettled"
    return "same" if agrees.all() else "partly" if agrees.any() else "opposite"


def _judged(transcripts: pd.DataFrame) -> pd.DataFrame:
    """People's errors in a clip are their consensus's where there is one, since that leaves typos out."""
    clips = transcripts.assign(people=transcripts["consensus_errors"].fillna(transcripts["human_errors"]))
    return clips.dropna(subset="people") if clips["people"].notna().any() else clips


def _split(clips: pd.DataFrame) -> Split:
    errors, people, length = clips["uncapped_errors"], clips["people"], clips["length"].sum()
    raw = clips["raw_errors"].sum() / clips["raw_length"].sum()
    # A misread number can cost more in syllables than it does in digits.
    spoken = min(errors.sum() / length, raw)
    shared = people.clip(upper=errors).sum(min_count=1) / length
    voice = min(shared, spoken)
    return Split(len(clips), raw, raw - spoken, spoken, spoken - voice, voice, people.sum() / length - shared)
