"""The kinds of trial. Other code asks a `TrialKind`, and never asks which test a study runs."""

from kolisten.evaluation.study.listening_tests import TESTS, TrialKindName
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.comparison import Comparison
from kolisten.evaluation.trials.mushra import Mushra
from kolisten.evaluation.trials.rating import Rating

_METHODS: dict[TrialKindName, type[TrialKind]] = {"rating": Rating, "comparison": Comparison, "mushra": Mushra}


def trial_kind_of(test: str) -> type[TrialKind]:
    return _METHODS[TESTS[test].trial]


def trial_kind_for(study: Study) -> TrialKind:
    return trial_kind_of(study.settings.test)(study)
