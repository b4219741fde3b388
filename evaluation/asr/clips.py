"""A study's clips as tables: what each recogniser wrote, and the votes on the very same audio."""

from collections.abc import Mapping

import pandas as pd

from evaluation.analysis.scored import score_rows
from evaluation.asr.transcripts.stored import Stored, Transcript
from evaluation.scoring.languages import scorer_for
from evaluation.scoring.scorer import Scorer, is_numeric
from evaluation.study.model import Clip, Study

CLIP = ["system", "sentence"]
COUNTS = ["errors", "length", "raw_errors", "raw_length", "variant_errors"]

Transcripts = Mapping[str, Stored[Transcript]]


def scorer_of(study: Study) -> Scorer:
    return scorer_for(study.settings.readings.as_stored())


def _describe(study: Study, clip: Clip) -> dict[str, object]:
    return {
        "system": clip.system,
        "sentence": clip.sentence,
        "reference": clip.text,
        "variants": clip.variants,
        "numeric": is_numeric(clip.text, clip.variants, clip.tags),
        "held_out": clip.held_out,
        "withheld": clip.held_out or study.settings.restricted,
    }


def score_transcripts(study: Study, transcripts: Transcripts) -> pd.DataFrame:
    """A row for each recogniser and clip, with its `COUNTS`, and its Score in `scored`."""
    scorer = scorer_of(study)
    rows = []
    for name, stored in transcripts.items():
        for clip, transcript in stored.current.items():
            score = scorer.score(clip.text, transcript.text, clip.variants)
            counts = {count: getattr(score, count) for count in COUNTS}
            rows.append(
                {"recogniser": name, **_describe(study, clip), "heard": transcript.text, "scored": score, **counts}
            )
    return pd.DataFrame(rows)


def votes_on_clips(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """The scored votes that were cast on the clips as they are now, scored against the study's present texts."""
    clips = {(clip.system, clip.sentence): clip for clip in study.clips_to_deal("test")}
    found = [clips.get(key) for key in zip(rows["system"], rows["sentence"], strict=True)]
    same = [
        clip is not None and (digest == clip.sha256 if digest else reference in ("", clip.text))
        for clip, digest, reference in zip(found, rows["clip_sha256"].tolist(), rows["reference"].tolist(), strict=True)
    ]
    votes = rows.loc[pd.Series(same, rows.index, bool)]
    heard = [clip for clip, kept in zip(found, same, strict=True) if clip and kept]
    texts = ["reference", "variants", "readings"]
    readings = study.settings.readings.as_stored()
    now = pd.DataFrame([(clip.text, clip.variants, readings) for clip in heard], votes.index, texts)
    outdated = (votes["reference"] != "") & (votes[texts] != now).any(axis="columns")
    if not outdated.any():
        return votes
    rescored = score_rows(votes[outdated].assign(**{name: now[name][outdated] for name in texts}))
    return pd.concat([votes[~outdated], rescored]).sort_index()


def with_parts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row under the `part` "all" and, where some are held out, again under "public" or "held_out"."""
    parts = [rows.assign(part="all")]
    if rows["held_out"].any():
        parts += [rows[~rows["held_out"]].assign(part="public"), rows[rows["held_out"]].assign(part="held_out")]
    return pd.concat(parts, ignore_index=True)
