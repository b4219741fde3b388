"""All that a report says about recognisers and automatic predictors."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.analyse import Results
from kolisten.evaluation.asr.agreement import clip_correlations, system_orders
from kolisten.evaluation.asr.clips import CLIP, is_on_clips, score_transcripts
from kolisten.evaluation.asr.people import RATE_COUNTS, beside_people, with_people
from kolisten.evaluation.asr.predictors import challenge_figures, lower_names, predicted_in, system_means
from kolisten.evaluation.asr.rates import rate_table
from kolisten.evaluation.asr.transcripts.stored import StoredRows, Transcript, load_metrics, load_transcripts
from kolisten.evaluation.engines.recogniser import RecogniserSettings
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, REFERENCE
from kolisten.evaluation.study.model import Study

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
    clips: pd.DataFrame = field(default_factory=pd.DataFrame)  # the scored transcripts
    rates: pd.DataFrame = field(default_factory=pd.DataFrame)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    correlations: pd.DataFrame = field(default_factory=pd.DataFrame)
    orders: pd.DataFrame = field(default_factory=pd.DataFrame)
    means: pd.DataFrame = field(default_factory=pd.DataFrame)
    challenge: pd.DataFrame = field(default_factory=pd.DataFrame)


def analyse_asr(study: Study | None, analysis: Results, lower_is_better: Collection[str] = ()) -> AsrResults:
    """`analysis` must have been given the same study, so that its votes are scored against the same texts."""
    rows, design = analysis.rows, analysis.design
    if study and design.language_source == "declared":
        study = replace(study, settings=study.settings.model_copy(update={"language": design.language}))
    language = language_for(study.settings.language if study else design.language)
    transcripts, metrics = (load_transcripts(study), load_metrics(study)) if study else ({}, {})
    predicted = predicted_in(rows)
    lower = lower_names(lower_is_better, [*metrics, *predicted])
    results = AsrResults(
        sources=(
            *(Source(name, "asr", *stored.counts, _settings(stored)) for name, stored in transcripts.items()),
            *(Source(name, "metric", *stored.counts) for name, stored in metrics.items()),
            *(Source(name, "predictor", len(values)) for name, values in predicted.items()),
        ),
        language=language.code,
        dictated=bool(rows["errors"].notna().any() if len(rows) else study and study.settings.dictates),
        paired=(design.trial if len(rows) or not study else study.settings.listening_test.trial) == "comparison",
    )
    if not any(source.clips for source in results.sources):
        return results

    # A column of the votes describes the audio that was heard. A study's files describe the audio that it has now.
    every = is_filled(rows["system"])
    masks = {"predictor": every, **dict.fromkeys(("asr", "metric"), is_on_clips(study, rows) if study else every)}
    measured = [values.assign(name=name, kind="predictor", weight=1) for name, values in predicted.items()]
    for name, stored in metrics.items():
        values = [(row.system, row.sentence, row.value) for row in stored.current.values()]
        measured.append(pd.DataFrame(values, columns=[*CLIP, "value"]).assign(name=name, kind="metric", weight=1))
    if study and (transcripts or metrics):
        companions = [REFERENCE, LOW_ANCHOR, MID_ANCHOR] if design.trial == "mushra" else []
        results = replace(
            results, unmatched_votes=int((every & ~masks["asr"] & ~rows["system"].isin(companions).to_numpy()).sum())
        )
    if study and any(stored.current for stored in transcripts.values()):
        clips = with_people(score_transcripts(study, transcripts, rows), analysis, masks["asr"])
        results = replace(results, clips=clips, rates=rate_table(clips, rows, masks["asr"]))
        errors, length = (clips[count] for count in RATE_COUNTS[language.leads_with])
        measured.append(clips[CLIP].assign(name=clips["recogniser"], kind="asr", value=errors / length, weight=length))

    points = pd.concat([values for values in measured if len(values)], ignore_index=True)
    points["lower_is_better"] = (points["kind"] == "asr") | points["name"].isin(lower)
    points = beside_people(points, rows, masks, language.leads_with)
    predictors = points[points["kind"] != "asr"]
    return replace(
        results,
        points=points,
        correlations=clip_correlations(points),
        orders=system_orders(points, analysis, masks),
        means=system_means(predictors),
        challenge=challenge_figures(predictors),
    )


def _settings(stored: StoredRows[Transcript]) -> RecogniserSettings:
    return next((row.settings for row in stored.current.values()), {})
