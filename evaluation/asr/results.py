"""All that a report says about recognisers and automatic metrics."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evaluation.analysis.consensus import clip_consensus
from evaluation.asr.agreement import clip_correlations, system_orders
from evaluation.asr.clips import CLIP, score_transcripts, votes_on_clips
from evaluation.asr.people import clip_totals, with_people
from evaluation.asr.rates import rate_table
from evaluation.asr.transcripts.stored import Measurement, Stored, load_metrics, load_transcripts
from evaluation.engines.recogniser import RecogniserSettings
from evaluation.study.model import Study


@dataclass(frozen=True, slots=True)
class Source:
    """A recogniser (`kind` "asr") or an imported "metric", and how much of the study it covers."""

    name: str
    kind: str
    clips: int
    stale: int
    missing: int
    settings: RecogniserSettings


@dataclass(frozen=True)
class AsrResults:
    """Every table is empty where the study has nothing for it."""

    sources: tuple[Source, ...] = ()
    unmatched_votes: int = 0  # on other audio than the study's
    clips: pd.DataFrame = field(default_factory=pd.DataFrame)
    rates: pd.DataFrame = field(default_factory=pd.DataFrame)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    correlations: pd.DataFrame = field(default_factory=pd.DataFrame)
    orders: pd.DataFrame = field(default_factory=pd.DataFrame)


def analyse_asr(study: Study | None, rows: pd.DataFrame) -> AsrResults:
    """`rows` are the scored votes that count. There may be none."""
    if study is None:
        return AsrResults()
    transcripts, metrics = load_transcripts(study), load_metrics(study)
    sources = (
        *(_source(name, "asr", stored) for name, stored in transcripts.items()),
        *(_source(name, "metric", stored) for name, stored in metrics.items()),
    )
    if not any(source.clips for source in sources):
        return AsrResults(sources)

    votes = votes_on_clips(study, rows)
    totals = clip_totals(votes)
    clips, rates = score_transcripts(study, transcripts, rows), pd.DataFrame()
    if len(clips):
        clips = with_people(clips, totals, clip_consensus(votes))
        rates = rate_table(clips, votes)
    points = _points(clips, metrics, totals)
    return AsrResults(
        sources, len(rows) - len(votes), clips, rates, points, clip_correlations(points), system_orders(points, votes)
    )


def _source(name: str, kind: str, stored: Stored[Any]) -> Source:
    settings: RecogniserSettings = next((row.settings for row in stored.current.values() if kind == "asr"), {})
    return Source(name, kind, len(stored.current), len(stored.stale), len(stored.missing), settings)


def _points(clips: pd.DataFrame, metrics: Mapping[str, Stored[Measurement]], totals: pd.DataFrame) -> pd.DataFrame:
    """Each automatic measure of each clip beside people's. `weight` is the clip's part in its system's figure."""
    measured = [
        (row["recogniser"], "asr", row["system"], row["sentence"], row["scored"].cer, row["length"])
        for row in clips.to_dict("records")
    ]
    for name, stored in metrics.items():
        measured += [(name, "metric", clip.system, clip.sentence, row.value, 1) for clip, row in stored.current.items()]
    people = totals[["score"]].assign(human_cer=totals["human_errors"] / totals["human_length"])
    return pd.DataFrame(measured, columns=["name", "kind", *CLIP, "value", "weight"]).join(people, on=CLIP)
