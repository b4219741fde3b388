"""Automatic predictors such as UTMOS: their mean for each system, and the VoiceMOS Challenge's four figures."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.engines.recogniser import name_from
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.intervals import mean, named
from kolisten.evaluation.stats.standard_errors import SENTENCES
from kolisten.evaluation.study.entries import is_error_rate
from kolisten.evaluation.votes.columns import PREDICTOR

FEWEST_TO_CORRELATE = 3  # any two points lie on a line

_DISTANCE = re.compile(r"(?i)(?<![a-z])(mcd|rmse|lsd)(?![a-z])")
_SOURCE = ["name", "kind", "lower_is_better"]


class Challenge(NamedTuple):
    """How well a predictor follows the mean scores of some clips or systems."""

    level: str
    points: int
    lcc: float
    srcc: float
    ktau: float
    mse: float


def predicted_in(votes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each predictor column's `value` for each clip. Where a clip's rows differ, it is their mean."""
    columns = [name for name in votes.columns if name.startswith(PREDICTOR)]
    clips = votes.loc[votes["system"] != "", [*CLIP, *columns]].groupby(CLIP).mean() if columns else pd.DataFrame()
    return {name.removeprefix(PREDICTOR): clips[name].dropna().reset_index(name="value") for name in columns}


def lower_names(typed: Collection[str], names: Sequence[str]) -> set[str]:
    """The well-known distances, and the predictors that `typed` names, whatever their letter case."""
    found = set(filter(_DISTANCE.search, names))
    for wanted in typed:
        if not (meant := [name for name in names if loose(name) in (loose(wanted), loose(name_from(wanted)))]):
            raise InputError(
                f"`lower_is_better={wanted!r}`: no predictor or metric has that name. There are: {some_of(names)}. "
                f"If it is a column of the votes, add `columns={{'predictor': {wanted!r}}}`."
            )
        found.update(meant)
    return found


def system_means(points: pd.DataFrame) -> pd.DataFrame:
    """Each predictor's `mean` over a system's clips, best first, beside people's figures on those clips."""
    if points.empty:
        return pd.DataFrame()
    by = [*_SOURCE, "system"]
    people = points.groupby(by).agg(clips=("value", "size"), **{name: (name, "mean") for name in _human(points)})
    table = named(mean(points, "value", by=by, clusters=SENTENCES), "mean").join(people).reset_index()
    merit = table["mean"].where(table["lower_is_better"], -table["mean"])
    return table.assign(merit=merit).sort_values(["name", "kind", "merit"], ignore_index=True).drop(columns="merit")


def challenge_figures(points: pd.DataFrame) -> pd.DataFrame:
    """As in the challenge, a clip's score is the mean of its votes, and a system's is the mean of its clips'.

    An error rate is set `against` people's, where they typed.
    """
    found = []
    score, rate = _human(points)
    for (name, kind, lower_is_better), measured in points.groupby(_SOURCE):
        against = rate if is_error_rate(str(name)) and measured[rate].notna().any() else score
        clips = measured.dropna(subset=against)
        for level, pairs in (("clip", clips), ("system", clips.groupby("system")[["value", against]].mean())):
            figures = _figures(level, pairs["value"].round(9), pairs[against].round(9))
            # A distance such as MCD does not estimate the score, and an error rate may be a fraction or per cent.
            figures = figures._replace(mse=np.nan) if lower_is_better else figures
            found += [(name, kind, lower_is_better, against, *figures)] * bool(len(clips))
    return pd.DataFrame(found, columns=[*_SOURCE, "against", *Challenge._fields])


def _human(points: pd.DataFrame) -> tuple[str, str]:
    return "score", "human_wer" if "human_wer" in points else "human_cer"


def _figures(level: str, predicted: "pd.Series[float]", scores: "pd.Series[float]") -> Challenge:
    mse = float(((predicted - scores) ** 2).mean())
    if len(scores) < FEWEST_TO_CORRELATE or predicted.nunique() < 2 or scores.nunique() < 2:
        return Challenge(level, len(scores), np.nan, np.nan, np.nan, mse)
    lcc, srcc, ktau = (predicted.corr(scores, method) for method in ("pearson", "spearman", "kendall"))
    return Challenge(level, len(scores), lcc, srcc, ktau, mse)
