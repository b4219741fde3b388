"""What kind of test a table of votes comes from: what its user declared, what it records, or else what is assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from evaluation.scoring.languages import DEFAULT_LANGUAGE
from evaluation.study.listening_tests import REFERENCE, TESTS, ListeningTest, TestName, TrialKind
from evaluation.study.scales import Scale

Source = Literal["recorded", "declared", "assumed"]


@dataclass(frozen=True, slots=True)
class Declared:
    """What the flags of `report`, or the arguments of `analyse`, say about a table."""

    test: TestName | None = None
    scale: tuple[float, float] | None = None
    language: str | None = None
    hidden_reference: str | None = None
    positive: Literal["a", "b"] | None = None  # the system that a comparison's positive score favours
    columns: Mapping[str, str] = field(default_factory=dict)  # the table's own name for each of our columns


@dataclass(frozen=True, slots=True)
class Stray:
    """A score outside an assumed scale. It is left out of every figure."""

    value: float
    rows: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Design:
    test: ListeningTest | None  # unknown for another tool's ratings, unless declared
    trial: TrialKind
    scale: Scale
    scale_source: Source
    language: str = DEFAULT_LANGUAGE
    language_source: Source = "assumed"
    hidden_reference: str | None = None
    strays: tuple[Stray, ...] = ()


def design_of(table: pd.DataFrame) -> Design:
    """The design of a tidy table, which holds one test."""
    if table.empty:
        return Design(TESTS["dictation"], "rating", TESTS["dictation"].scale, "assumed")
    first = table.iloc[0]
    test = TESTS.get(first["test"])
    trial: TrialKind = test.trial if test else "rating"
    ends = {"low": float(first["scale_low"]), "high": float(first["scale_high"])}
    scale = replace(test.scale, **ends) if test and first["scale_source"] == "recorded" else Scale(**ends)  # type: ignore[arg-type]
    hidden = (first["hidden_reference"] or REFERENCE) if trial == "mushra" else None
    language_source: Source = "recorded" if first["language"] else "assumed"
    return Design(
        test, trial, scale, first["scale_source"], first["language"] or DEFAULT_LANGUAGE, language_source, hidden
    )
