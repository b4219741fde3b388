"""The kinds of trial. Other code asks a `TrialKind`, and never asks which test a study runs."""

from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.comparison import Comparison
from kolisten.evaluation.trials.mushra import Mushra
from kolisten.evaluation.trials.proofreading import Proofreading
from kolisten.evaluation.trials.rating import Rating

_ALL: tuple[type[TrialKind], ...] = (Rating, Comparison, Mushra, Proofreading)
_KINDS = {kind.name: kind for kind in _ALL}


def trial_kind_of(test: str) -> type[TrialKind]:
    """Another tool's table that names no test holds ratings."""
    return _KINDS[TESTS[test].trial] if test else Rating


def trial_kind_for(study: Study) -> TrialKind:
    return trial_kind_of(study.settings.test)(study)
