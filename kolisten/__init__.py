"""A blind listening test for text-to-speech. These two functions are the whole Python interface."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pandas import DataFrame

    from kolisten.evaluation.analysis.analyse import Results
    from kolisten.evaluation.scoring.result import Score

__all__ = ["analyse", "score"]

# A wheel has evaluation/ and storage/ inside this package. A checkout and a Space have them beside it.
if not Path(__file__).with_name("evaluation").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[1]))


def score(reference: str, heard: str, variants: Sequence[str] = (), language: str = "ko") -> "Score":
    """How far what was heard is from the reference: `.cer` by what the texts say, `.cer_raw` as they are written."""
    from kolisten.evaluation.scoring.languages import scorer_for

    return scorer_for(language=language).score(reference, heard, variants)


def analyse(
    votes: "DataFrame",
    *,
    scale: tuple[float, float] | None = None,
    language: str | None = None,
    watched: bool = False,
    positive: Literal["a", "b"] | None = None,
) -> "Results":
    """Each system's figures with 95% intervals in `.systems`, and each pair's difference in `.pairs`.

    A table of ratings needs the columns listener, system and sentence, and score, or reference and heard, or all three.
    A table of comparisons needs listener, sentence, system_a, system_b, and winner or score.

    `scale` is the lowest and the highest score. `language` is that of the dictations. `positive` is the system that a
    comparison's positive score favours. An export records all three. Pass `watched=True` if you analyse the votes more
    than once as they come in: the pairs then get a test that holds however often you look.
    """
    from kolisten.evaluation.analysis.analyse import analyse
    from kolisten.evaluation.votes.design import Declared

    return analyse(votes, Declared(scale=scale, language=language, positive=positive), watched=watched)
