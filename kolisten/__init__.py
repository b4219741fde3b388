"""A blind listening test for Korean text-to-speech. These two functions are the whole Python interface."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

    from evaluation.analysis.analyse import Analysis
    from evaluation.scoring.result import Score

__all__ = ["analyse", "score"]


def score(reference: str, heard: str, variants: Sequence[str] = ()) -> "Score":
    """How far what was heard is from the reference: `.cer` by what the texts say, `.cer_raw` as they are written."""
    from evaluation.scoring.scorer import score

    return score(reference, heard, variants)


def analyse(votes: "DataFrame") -> "Analysis":
    """Each system's figures with 95% intervals in `.systems`, and each pair's difference in `.pairs`.

    `votes` needs the columns listener, system and sentence, and score, or reference and heard, or all three.
    """
    from evaluation.analysis.analyse import analyse

    return analyse(votes)
