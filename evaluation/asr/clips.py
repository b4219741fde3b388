"""A study's clips as tables: what each recogniser wrote, and the votes on the very same audio."""

import pandas as pd

from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.asr.transcripts.stored import Transcripts
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.scorer import Scorer
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.withheld import withheld_in

CLIP = ["system", "sentence"]
_OF_A_CLIP = (*CLIP, "variants", "category", "tags", "held_out")


def scorer_of(study: Study) -> Scorer:
    return scorer_for(study.settings.readings.as_stored(), study.settings.language)


def score_transcripts(study: Study, transcripts: Transcripts, votes: pd.DataFrame | None = None) -> pd.DataFrame:
    """The transcripts as scored votes, with each `recogniser` as a listener. What `votes` withhold is withheld."""
    withheld = Withheld.of(study) if votes is None else withheld_in(votes, study)
    answers = pd.DataFrame(
        {
            **{name: getattr(clip, name) for name in _OF_A_CLIP},
            "listener": recogniser,
            "reference": clip.text,
            "heard": transcript.text,
            "withheld": withheld.covers(study.id, clip.sentence, clip.text),
            "clip_sha256": clip.sha256,
            "seconds": transcript.seconds,
            "clip_seconds": clip.seconds,
        }
        for recogniser, stored in transcripts.items()
        for clip, transcript in stored.current.items()
    )
    table = tidy_votes(answers).assign(readings=study.settings.readings.as_stored(), language=study.settings.language)
    return with_details(score_rows(table)).assign(recogniser=table["listener"])


def is_on_clips(study: Study, votes: pd.DataFrame) -> "pd.Series[bool]":
    """Which votes were cast on the study's present audio. A vote that names no audio must have the clip's text."""
    present = [(clip.system, clip.sentence, clip.sha256, clip.text) for clip in study.clips_to_deal("test")]
    clips = votes[CLIP].join(pd.DataFrame(present, columns=[*CLIP, "sha256", "text"]).set_index(CLIP), on=CLIP)
    same_text = clips["text"].notna() & ((votes["reference"] == "") | (votes["reference"] == clips["text"]))
    return (votes["clip_sha256"] == clips["sha256"]) | ((votes["clip_sha256"] == "") & same_text)


def with_parts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row under the `part` "all" and, where some are held out, again under "public" or "held_out"."""
    parts = [rows.assign(part="all")]
    if rows["held_out"].any():
        parts += [rows[~rows["held_out"]].assign(part="public"), rows[rows["held_out"]].assign(part="held_out")]
    return pd.concat(parts, ignore_index=True)
