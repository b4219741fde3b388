"""The kinds of trial. Other code asks a `TrialKind`, and never asks which test a study runs."""

from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.base import Answer, TrialKind
from kolisten.evaluation.trials.comparison import Comparison
from kolisten.evaluation.trials.mushra import Mushra
from kolisten.evaluation.trials.proofreading import Proofreading
from kolisten.evaluation.trials.rating import Rating

_ALL: tuple[type[TrialKind], ...] = (Rating, Comparison, Mushra, Proofreading)
_KINDS = {kind.name: kind for kind in _ALL}


def _taking_scores(method):  # type: ignore[no-untyped-def]
    def call(self, clips, answer):  # type: ignore[no-untyped-def]
        if not isinstance(answer, Answer):
            answer = Answer("" if self.settings.dictates else None, tuple(answer), (1,) * len(clips))
        return method(self, clips, answer)

    return call


for _kind in _ALL:
    for _name in ("passes", "answer_problem"):
        setattr(_kind, _name, _taking_scores(getattr(_kind, _name)))  # type: ignore[no-untyped-call]


def trial_kind_of(test: str) -> type[TrialKind]:
    """Another tool's table that names no test holds ratings."""
    return _KINDS[TESTS[test].trial] if test else Rating


def trial_kind_for(study: Study) -> TrialKind:
    return trial_kind_of(study.settings.test)(study)
