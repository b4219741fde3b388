"""The kinds of trial. Other code asks a `Method`, and never asks which test a study runs."""

from evaluation.listening.methods.base import Method
from evaluation.listening.methods.comparison import Comparison
from evaluation.listening.methods.mushra import Mushra
from evaluation.listening.methods.rating import Rating
from evaluation.study.listening_tests import TESTS, TrialKind
from evaluation.study.model import Study

_METHODS: dict[TrialKind, type[Method]] = {"rating": Rating, "comparison": Comparison, "mushra": Mushra}


def method_of(test: str) -> type[Method]:
    return _METHODS[TESTS[test].trial]


def method_for(study: Study) -> Method:
    return method_of(study.settings.test)(study)
