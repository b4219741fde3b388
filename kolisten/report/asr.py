"""The ASR part of report.json. docs/reference/asr.md describes every key."""

from typing import Any

import pandas as pd

from evaluation.asr.results import AsrResults
from kolisten.report.asr_findings import asr_findings
from kolisten.report.plain import plain

_CLIP_COLUMNS = ["recogniser", "system", "sentence", "numeric", "held_out", "outcome", "cer", "consensus_cer"]
_TEXTS = ["reference", "heard", "consensus"]


def asr_json(results: AsrResults) -> dict[str, Any]:
    groups = plain(results.rates)
    whole = [row for row in groups if row["part"] == row["group"] == "all"]
    return {
        "asr": [{key: value for key, value in row.items() if key not in ("part", "group")} for row in whole],
        "asr_details": {
            "sources": results.sources,
            "unmatched_votes": results.unmatched_votes,
            "findings": asr_findings(groups),
            "groups": groups,
            "clips": _sorted_clips(results.clips),
            "orders": results.orders,
            "correlations": results.correlations,
            "points": _voted_points(results.points),
        },
    }


def _sorted_clips(clips: pd.DataFrame) -> pd.DataFrame:
    """The clips that have a consensus, the widest disagreement first."""
    if clips.empty:
        return clips
    clips = clips[clips["outcome"].notna()]
    table = clips.assign(
        cer=clips["errors"] / clips["length"],
        consensus_cer=clips["consensus_errors"] / clips["length"],
        **{text: clips[text].astype(object).where(~clips["withheld"], None) for text in _TEXTS},
    )[[*_CLIP_COLUMNS, *_TEXTS]]
    return table.loc[(table["cer"] - table["consensus_cer"]).abs().sort_values(ascending=False, kind="stable").index]


def _voted_points(points: pd.DataFrame) -> pd.DataFrame:
    return points if points.empty else points.dropna(subset=["score", "human_cer"], how="all").drop(columns="weight")
