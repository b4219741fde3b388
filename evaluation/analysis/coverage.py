"""How evenly the clips were heard, and which would not play."""

import pandas as pd

from evaluation.analysis.consensus import FEWEST_HEARINGS
from evaluation.study.model import Study

_CLIP = ["system", "sentence"]


def clip_counts(rows: pd.DataFrame, study: Study | None, skips: pd.DataFrame | None) -> pd.DataFrame:
    """`votes` and `skips` by (system, sentence). Only the study knows of clips that nobody has heard."""
    listed = [(clip.system, clip.sentence) for clip in study.clips_to_deal("test")] if study else []
    parts = [pd.DataFrame(listed, columns=_CLIP).assign(votes=0, skips=0), rows[_CLIP].assign(votes=1, skips=0)]
    if skips is not None and len(skips):
        parts.append(skips.loc[skips["kind"] == "test", _CLIP].assign(votes=0, skips=1))
    return pd.concat(parts).groupby(_CLIP).sum()


def coverage(clips: pd.DataFrame) -> pd.DataFrame:
    """A summary of `clip_counts` for each system."""
    clips = clips.assign(heard=clips["votes"] > 0, well_heard=clips["votes"] >= FEWEST_HEARINGS)
    return clips.groupby("system").agg(
        clips=("votes", "size"),
        heard=("heard", "sum"),
        well_heard=("well_heard", "sum"),
        fewest_votes=("votes", "min"),
        median_votes=("votes", "median"),
        most_votes=("votes", "max"),
        skips=("skips", "sum"),
    )
