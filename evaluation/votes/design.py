"""What kind of test a table of votes comes from: what its user declared, what it records, or else what is assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.study.listening_tests import TESTS, ListeningTest, TestName
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials import trial_kind_of
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.votes.columns import source_of

KnownBy = Literal["recorded", "declared", "assumed"]
_OF_A_DESIGN = ["test", "scale_low", "scale_high", "language"]


@dataclass(frozen=True, slots=True)
class Declared:
    """What a user says about a table."""

    test: TestName | None = None
    scale: tuple[float, float] | None = None
    language: str | None = None
    hidden_reference: str | None = None
    positive: Literal["a", "b"] | None = None  # the system that a comparison's positive score favours
    columns: Mapping[str, str] = field(default_factory=dict)  # the table's own name for each of our columns
    where: tuple[str, ...] = ()  # conditions that the caller will apply, such as native=yes


@dataclass(frozen=True, slots=True)
class OutOfRange:
    """A score outside the scale. It is left out of every estimate."""

    value: float
    rows: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Design:
    test: ListeningTest | None  # unknown for another tool's ratings, unless declared
    scale: Scale
    scale_source: KnownBy
    language: str = DEFAULT_LANGUAGE
    language_source: KnownBy = "assumed"
    hidden_reference: str | None = None
    out_of_range: tuple[OutOfRange, ...] = ()

    @property
    def kind(self) -> type[TrialKind]:
        return trial_kind_of(self.test.name if self.test else "")


def design_of(table: pd.DataFrame, settings: Settings | None = None) -> Design:
    """The design of a tidy table, or of its study while it has no rows. Call it before votes are left out."""
    if table.empty:
        known: KnownBy = "recorded" if settings else "assumed"
        settings = settings or Settings()
        screen = trial_kind_of(settings.test).screen(scale := settings.scales_asked[0])
        hidden = screen.hidden_reference if screen else None
        return Design(settings.listening_test, replace(scale, name="score"), known, settings.language, known, hidden)
    require_one_design(table)
    first = table.iloc[0]
    test = TESTS.get(first["test"])
    scale, outside = _scale(first, test), table["stray"].dropna()
    screen = trial_kind_of(test.name if test else "").screen(scale, first["hidden_reference"])
    return Design(
        test=test,
        scale=scale,
        scale_source=first["scale_source"],
        language=first["language"],
        language_source=first["language_source"],
        hidden_reference=screen.hidden_reference if screen else None,
        out_of_range=tuple(
            OutOfRange(float(own.iloc[0]), tuple(map(str, own.index))) for _, own in outside.groupby(outside)
        ),
    )


def require_one_design(table: pd.DataFrame) -> None:
    designs = table[_OF_A_DESIGN].value_counts().reset_index()
    if len(designs) > 1:
        listed = "; ".join(
            f"{test} on {Scale(low, high)} in {language} ({count:,} votes)"
            for test, low, high, language, count in designs.itertuples(index=False)
        )
        raise InputError(
            f"{source_of(table)}: votes of different tests cannot be pooled: {listed}. "
            "Give the `study`, choose with `test` and `scale`, or say with `language` what all the sentences are in."
        )


def _scale(vote: "pd.Series[Any]", test: ListeningTest | None) -> Scale:
    """Its wording is known only where the app asked the test's usual question."""
    ends = Scale(float(vote["scale_low"]), float(vote["scale_high"]))
    if test is None or vote["scale_source"] != "recorded":
        return ends
    usual = test.scale
    if vote["question"] and usual.question and vote["question"] != usual.question.ko:
        return replace(ends, question=Wording(ko=vote["question"], en=vote["question_en"]))
    return usual if (usual.low, usual.high) == (ends.low, ends.high) else replace(ends, question=usual.question)
