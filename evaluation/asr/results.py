"""All that a report says about recognisers and automatic predictors."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.consensus import clip_consensus
from kolisten.evaluation.analysis.measures import RATIOS
from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.asr.agreement import clip_correlations, system_orders
from kolisten.evaluation.asr.clips import CLIP, is_on_clips, score_transcripts
from kolisten.evaluation.asr.main_recogniser import main_recogniser
from kolisten.evaluation.asr.people import beside_people, with_people
from kolisten.evaluation.asr.predictors import challenge_figures, lower_names, predicted_in, system_means
from kolisten.evaluation.asr.rates import rate_table
from kolisten.evaluation.asr.transcripts.stored import Transcripts, load_metrics, load_transcripts
from kolisten.evaluation.asr.verdict import AsrVerdict, asr_verdict
from kolisten.evaluation.engines.recogniser import RecogniserSettings
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.study.entries import is_error_rate
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_of

Kind = Literal["asr", "metric", "predictor"]  # a recogniser, a metric stored with the study, a column of the votes


@dataclass(frozen=True, slots=True)
class Source:
    """A recogniser, metric or predictor, and how many clips it covers."""

    name: str
    kind: Kind
    clips: int
    stale: int = 0
    missing: int = 0
    settings: RecogniserSettings = field(default_factory=dict)


@dataclass(frozen=True)
class AsrResults:
    """A table is empty where there is nothing to put in it."""

    sources: tuple[Source, ...] = ()
    language: str = DEFAULT_LANGUAGE
    dictated: bool = False  # the test asks listeners to type
    paired: bool = False  # each vote compares two clips, so no clip has a score of its own
    unmatched_votes: int = 0  # on other audio than the study's
    verdict: AsrVerdict | None = None
    clips: pd.DataFrame = field(default_factory=pd.DataFrame)  # the scored transcripts
    rates: pd.DataFrame = field(default_factory=pd.DataFrame)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    correlations: pd.DataFrame = field(default_factory=pd.DataFrame)
    orders: pd.DataFrame = field(default_factory=pd.DataFrame)
    means: pd.DataFrame = field(default_factory=pd.DataFrame)
    challenge: pd.DataFrame = field(default_factory=pd.DataFrame)


def analyse_asr(study: Study | None, results: Results, lower_is_better: Collection[str] = ()) -> AsrResults:
    """`results` must have been given the same study, so that its votes are scored against the same texts."""
    rows, design = results.rows, results.design
    if study and design.language_source == "declared":
        study = replace(study, settings=study.settings.model_copy(update={"language": design.language}))
    language = language_for(study.settings.language if study else design.language)
    kind = trial_kind_of(study.settings.test) if study and rows.empty else design.kind
    transcripts, metrics = (load_transcripts(study), load_metrics(study)) if study else ({}, {})
    predicted = predicted_in(rows)
    lower = lower_names(lower_is_better, [*metrics, *predicted])
    found = AsrResults(
        sources=(
            *_recognisers(transcripts),
            *(Source(name, "metric", *stored.counts) for name, stored in metrics.items()),
            *(Source(name, "predictor", len(values)) for name, values in predicted.items()),
        ),
        language=language.code,
        dictated=bool(rows["errors"].notna().any() if len(rows) else study and study.settings.dictates),
        paired=kind.relative,
    )
    if not any(source.clips for source in found.sources):
        return found

    # A column of the votes describes the audio that was heard. A study's files describe the audio that it has now.
    rated = rows[rows["system"] != ""]
    on_clips = rated[is_on_clips(study, rated)] if study else rated
    if transcripts or metrics:
        others = rated["system"].drop(on_clips.index)
        found = replace(found, unmatched_votes=int((~others.isin(kind.hidden)).sum()))
    measured = [(values.assign(name=name, kind="predictor", weight=1), rated) for name, values in predicted.items()]
    for name, stored in metrics.items():
        values = pd.DataFrame(
            ((r.system, r.sentence, r.value) for r in stored.current.values()), None, [*CLIP, "value"]
        )
        measured.append((values.assign(name=name, kind="metric", weight=1), on_clips))
    if study and main_recogniser(transcripts):
        agreed = results.consensus if len(on_clips) == len(rows) else clip_consensus(on_clips)
        clips = with_people(score_transcripts(study, transcripts, rows), on_clips, agreed)
        found = replace(found, clips=clips, rates=rate_table(clips, on_clips))
        errors, length = (clips[count] for count in RATIOS[language.leads_with])
        values = clips[CLIP].assign(name=clips["recogniser"], kind="asr", value=errors / length, weight=length)
        measured.append((values, on_clips))

    beside = [(_points(values, votes, language.leads_with, lower), votes) for values, votes in measured if len(values)]
    points = pd.concat([own for own, _ in beside], ignore_index=True)
    predictors = points[points["kind"] != "asr"]
    return replace(
        found,
        verdict=_verdict(points, found.clips, main_recogniser(transcripts), results),
        points=points,
        correlations=clip_correlations(points),
        orders=pd.concat([system_orders(own, votes, results) for own, votes in beside], ignore_index=True),
        means=system_means(predictors),
        challenge=challenge_figures(predictors),
    )


def _recognisers(transcripts: Transcripts) -> Iterator[Source]:
    for name, stored in transcripts.items():
        yield Source(name, "asr", *stored.counts, next((row.settings for row in stored.current.values()), {}))


def _points(values: pd.DataFrame, votes: pd.DataFrame, rate: str, lower: Collection[str]) -> pd.DataFrame:
    errors = (values["kind"] == "asr") | values["name"].map(is_error_rate)
    return beside_people(values.assign(lower_is_better=errors | values["name"].isin(lower)), votes, rate)


def _verdict(points: pd.DataFrame, clips: pd.DataFrame, recogniser: str | None, results: Results) -> AsrVerdict | None:
    if recogniser:
        own = points[(points["kind"] == "asr") & (points["name"] == recogniser)]
        return asr_verdict(own, clips[clips["recogniser"] == recogniser], results)
    brought = [own for _, own in points[points["name"].map(is_error_rate)].groupby(["kind", "name"])]
    return asr_verdict(max(brought, key=len), clips, results) if brought else None
