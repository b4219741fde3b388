"""How evenly the clips were heard, and which would not play."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.analysis.consensus import FEWEST_HEARINGS
from kolisten.evaluation.stats.columns import is_filled
from kolisten.evaluation.study.model import Kind, Study

CLIP = ["system", "sentence"]
_RECORDING = [*CLIP, "clip_sha256"]


def by_clip(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """These columns, with a row for each clip that was judged. Each side of a comparison gets its own advantage."""
    if not is_filled(rows["system_a"]).any():
        return rows[list(columns)]
    first = rows.assign(system=rows["system_a"], clip_sha256=rows.get("clip_a_sha256"), score=0 - rows["score"])
    second = rows.assign(system=rows["system_b"], clip_sha256=rows.get("clip_b_sha256"))
    return pd.concat([first[list(columns)], second[list(columns)]], ignore_index=True)


def clip_counts(rows: pd.DataFrame, study: Study | None, skips: pd.DataFrame | None) -> pd.DataFrame:
    """Each clip's `system`, `sentence`, `votes` and `skips`. Only the study knows of clips that nobody has heard."""
    listed = [(clip.system, clip.sentence) for clip in study.clips_to_deal("test")] if study else []
    votes = _votes_by_clip(by_clip(rows, CLIP))
    skipped = _votes_by_clip(skips[skips["kind"] == "test"]) if skips is not None and len(skips) else Counter()
    found = [(*clip, votes[clip], skipped[clip]) for clip in sorted({*listed, *votes, *skipped})]
    return pd.DataFrame(found, columns=[*CLIP, "votes", "skips"])


def _votes_by_clip(rows: pd.DataFrame) -> Counter[tuple[str, str]]:
    return Counter(zip(rows["system"].tolist(), rows["sentence"].tolist(), strict=True))


def recordings_in(rows: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Each different system, sentence and hash of a clip that was judged. The hash is empty if unknown."""
    return sorted(by_clip(rows, _RECORDING).drop_duplicates().itertuples(index=False, name=None))


def skips_of(kind: Kind, skips: pd.DataFrame | None) -> int:
    return int((skips["kind"] == kind).sum()) if skips is not None and len(skips) else 0


def coverage(clips: pd.DataFrame) -> pd.DataFrame:
    """A summary of `clip_counts` for each system."""
    marked = clips.assign(heard=clips["votes"] > 0, well_heard=clips["votes"] >= FEWEST_HEARINGS)
    return marked.groupby("system").agg(
        clips=("votes", "size"),
        heard=("heard", "sum"),
        well_heard=("well_heard", "sum"),
        fewest_votes=("votes", "min"),
        median_votes=("votes", "median"),
        most_votes=("votes", "max"),
        skips=("skips", "sum"),
    )
