"""How evenly the clips were heard, and which would not play."""

from collections.abc import Sequence

import pandas as pd

from evaluation.analysis.consensus import FEWEST_HEARINGS
from evaluation.study.model import Kind, Study

CLIP = ["system", "sentence"]


def by_clip(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """These columns, with a row for each clip that was judged. Each side of a comparison gets its own advantage."""
    if not (rows["system_a"] != "").any():
        return rows[list(columns)]
    first = rows.assign(system=rows["system_a"], clip_sha256=rows["clip_a_sha256"], score=0 - rows["score"])
    second = rows.assign(system=rows["system_b"], clip_sha256=rows["clip_b_sha256"])
    return pd.concat([first[list(columns)], second[list(columns)]], ignore_index=True)


def clip_counts(rows: pd.DataFrame, study: Study | None, skips: pd.DataFrame | None) -> pd.DataFrame:
    """`votes` and `skips` by (system, sentence). Only the study knows of clips that nobody has heard."""
    listed = [(clip.system, clip.sentence) for clip in study.clips_to_deal("test")] if study else []
    voted = by_clip(rows, CLIP)
    parts = [pd.DataFrame(listed, columns=CLIP).assign(votes=0, skips=0), voted.assign(votes=1, skips=0)]
    if skips is not None and len(skips):
        parts.append(skips.loc[skips["kind"] == "test", CLIP].assign(votes=0, skips=1))
    return pd.concat(parts).groupby(CLIP).sum()


def skips_of(kind: Kind, skips: pd.DataFrame | None) -> int:
    return int((skips["kind"] == kind).sum()) if skips is not None and len(skips) else 0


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
