"""A study's clips as tables: what each recogniser wrote, and the votes on the very same audio."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.asr.transcripts.stored import Transcripts
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.stats.columns import Mask
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.withheld import withheld_in

CLIP = ["system", "sentence"]
_OF_A_CLIP = (*CLIP, "variants", "category", "tags", "held_out")


class _Answer(NamedTuple):
    clip: Clip
    recogniser: str
    heard: str
    seconds: float | None
    withheld: bool


def scorer_of(study: Study) -> Scorer:
    return scorer_for(study.settings.readings.as_stored(), study.settings.language)


def score_transcripts(study: Study, transcripts: Transcripts, votes: pd.DataFrame | None = None) -> pd.DataFrame:
    """The transcripts as scored votes, with each `recogniser` as a listener. What `votes` withhold is withheld."""
    withheld = Withheld.of(study) if votes is None else withheld_in(votes, study)
    answers = tuple(
        _Answer(
            clip, recogniser, transcript.text, transcript.seconds, withheld.covers(study.id, clip.sentence, clip.text)
        )
        for recogniser, stored in transcripts.items()
        for clip, transcript in stored.current.items()
    )
    return _scored(answers, study.settings.readings.as_stored(), study.settings.language).copy()


@lru_cache(maxsize=1)  # the organiser's page asks again after each new vote
def _scored(answers: tuple[_Answer, ...], readings: str, language: str) -> pd.DataFrame:
    votes = pd.DataFrame(
        {
            **{name: getattr(clip, name) for name in _OF_A_CLIP},
            "listener": recogniser,
            "reference": clip.text,
            "heard": heard,
            "withheld": withheld,
            "clip_sha256": clip.sha256,
            "seconds": seconds,
            "clip_seconds": clip.seconds,
        }
        for clip, recogniser, heard, seconds, withheld in answers
    )
    table = tidy_votes(votes).assign(readings=readings, language=language)
    return with_details(score_rows(table)).assign(recogniser=table["listener"])


def is_on_clips(study: Study, votes: pd.DataFrame) -> Mask:
    """Which votes were cast on the study's present audio. A vote that names no audio must have the clip's text."""
    clips = {(clip.system, clip.sentence): clip for clip in study.clips_to_deal("test")}
    codes, heard = distinct_rows(votes, [*CLIP, "clip_sha256", "reference"])
    same = [
        (clip := clips.get((system, sentence))) is not None
        and (digest == clip.sha256 if digest else reference in ("", clip.text))
        for system, sentence, digest, reference in heard
    ]
    return np.array(same, bool)[codes]


def with_parts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row under the `part` "all" and, where some are held out, again under "public" or "held_out"."""
    parts = [rows.assign(part="all")]
    if rows["held_out"].any():
        parts += [rows[~rows["held_out"]].assign(part="public"), rows[rows["held_out"]].assign(part="held_out")]
    return pd.concat(parts, ignore_index=True)
