"""How evenly the clips were heard, and which would not play."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.consensus import FEWEST_HEARINGS
from kolisten.evaluation.stats.columns import floats, is_filled
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.study.model import Kind, Study

CLIP = ["system", "sentence"]
_RECORDING = [*CLIP, "clip_sha256"]


def by_clip(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """These columns, with a row for each clip that was judged. Each side of a comparison gets its own advantage."""
    if not is_filled(rows["system_a"]).any():
        return rows[list(columns)]
    first = rows.assign(system=rows["system_a"], clip_sha256=rows["clip_a_sha256"], score=0 - rows["score"])
    second = rows.assign(system=rows["system_b"], clip_sha256=rows["clip_b_sha256"])
    return pd.concat([first[list(columns)], second[list(columns)]], ignore_index=True)


def clip_counts(rows: pd.DataFrame, study: Study | None, skips: pd.DataFrame | None) -> pd.DataFrame:
    """Each clip's `system`, `sentence`, `votes` and `skips`. Only the study knows of clips that nobody has heard."""
    listed = [(clip.system, clip.sentence) for clip in study.clips_to_deal("test")] if study else []
    votes = _votes_by_clip(by_clip(rows, CLIP))
    skipped = _votes_by_clip(skips[skips["kind"] == "test"]) if skips is not None and len(skips) else {}
    found = [(*clip, votes.get(clip, 0), skipped.get(clip, 0)) for clip in sorted({*listed, *votes, *skipped})]
    return pd.DataFrame(found, columns=[*CLIP, "votes", "skips"])


def _votes_by_clip(rows: pd.DataFrame) -> dict[tuple[str, ...], int]:
    clips = Groups.of(rows, CLIP)
    return dict(zip(clips.keys, clips.count().tolist(), strict=True))


def recordings_in(rows: pd.DataFrame) -> list[tuple[Any, ...]]:
    """Each different system, sentence and hash of a clip that was judged. The hash is empty if unknown."""
    return Groups.of(by_clip(rows, _RECORDING), _RECORDING).keys


def skips_of(kind: Kind, skips: pd.DataFrame | None) -> int:
    return int((skips["kind"] == kind).sum()) if skips is not None and len(skips) else 0


def coverage(clips: pd.DataFrame) -> pd.DataFrame:
    """A summary of `clip_counts` for each system."""
    systems, votes = Groups.of(clips, "system"), floats(clips["votes"])
    summary = {
        "clips": systems.count(),
        "heard": systems.count(votes > 0),
        "well_heard": systems.count(votes >= FEWEST_HEARINGS),
        "fewest_votes": systems.least(votes).astype(int),
        "median_votes": [np.median(votes[own]) for own in systems.rows],
        "most_votes": systems.most(votes).astype(int),
        "skips": systems.total(floats(clips["skips"])).astype(int),
    }
    return pd.DataFrame(summary, systems.index)
