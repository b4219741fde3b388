"""A blind listening test for text-to-speech. The names in `__all__` are the whole Python interface."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pandas import DataFrame

    from kolisten.api import Progress, Study, build
    from kolisten.evaluation.analysis.results import Results
    from kolisten.evaluation.problems import InputError
    from kolisten.evaluation.scoring.result import Score
    from kolisten.evaluation.study.listening_tests import TestName

__all__ = ["InputError", "Progress", "Study", "analyse", "build", "score"]

# A wheel has evaluation/ and storage/ inside this package. A checkout and a Space have them beside it.
if not Path(__file__).with_name("evaluation").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[1]))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads the libraries for audio only when they are needed, since every command imports this file."""
        if name not in __all__:
            raise AttributeError(f"module 'kolisten' has no attribute {name!r}")
        return getattr(import_module("kolisten.api"), name)

    def __dir__() -> list[str]:
        return __all__


def score(reference: str, heard: str, variants: Sequence[str] = (), language: str = "ko") -> "Score":
    """How far what was heard is from the reference: `.cer` by what the texts say, `.cer_raw` as they are written.

    >>> kolisten.score("삼십 분 기다리세요", "30분 기다리세요").cer
    0.0
    """
    from kolisten.evaluation.scoring.languages import scorer_for

    return scorer_for(language=language).score(reference, heard, variants)


def analyse(
    votes: "DataFrame",
    *,
    scale: tuple[float, float] | None = None,
    language: str | None = None,
    watched: bool = False,
    one_look: bool = False,
    positive: Literal["a", "b"] | None = None,
    test: "TestName | None" = None,
    hidden_reference: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> "Results":
    """Each system's figures with 95% intervals in `.systems`, and each pair's difference in `.pairs`.

    A table of ratings needs the columns listener, system and sentence, and score, or reference and heard, or all three.
    A table of comparisons needs listener, sentence, system_a, system_b, and winner or score.

    `scale` is the lowest and the highest score. `language` is that of the dictations. `positive` is the system that a
    comparison's positive score favours. `hidden_reference` is MUSHRA's. An export records all of these, and its `test`.
    `columns` gives the table's own name for a column, as in {"listener": "WorkerId"}.

    The app's votes get a test that holds however often you look, unless you pass `one_look=True`. Another tool's votes
    get that test with `watched=True`.

    >>> list(kolisten.analyse(kolisten.Study("study").votes()).systems.index)
    ['new', 'old']
    """
    from pandas import DataFrame

    from kolisten.evaluation.analysis.analyse import analyse
    from kolisten.evaluation.problems import InputError
    from kolisten.evaluation.votes.design import Declared

    if not isinstance(votes, DataFrame):
        raise InputError("The votes must be a DataFrame, as pandas.read_csv gives one.")
    declared = Declared(test, scale, language, hidden_reference, positive, columns or {})
    return analyse(votes, declared, watched=watched, one_look=one_look)
