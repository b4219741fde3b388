"""What kind of test a table of votes comes from: what its user declared, what it records, or else what is assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS, ListeningTest, TestName, TrialKindName
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.wording import Wording

Source = Literal["recorded", "declared", "assumed"]
_OF_A_DESIGN = ["test", "scale_low", "scale_high", "language"]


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
    trial: TrialKindName
    scale: Scale
    scale_source: Source
    language: str = DEFAULT_LANGUAGE
    language_source: Source = "assumed"
    hidden_reference: str | None = None
    strays: tuple[Stray, ...] = ()


def design_of(table: pd.DataFrame) -> Design:
    """The design of a tidy table. Call it before votes are left out, or the strays go with them."""
    if table.empty:
        return Design(TESTS["dictation"], "rating", TESTS["dictation"].scale, "assumed")
    _require_one_design(table)
    first = table.iloc[0]
    test = TESTS.get(first["test"])
    trial: TrialKindName = test.trial if test else "rating"
    strays = table["stray"].dropna()
    return Design(
        test=test,
        trial=trial,
        scale=_scale(first, test),
        scale_source=first["scale_source"],
        language=first["language"],
        language_source=first["language_source"],
        hidden_reference=(first["hidden_reference"] or REFERENCE) if trial == "mushra" else None,
        strays=tuple(Stray(float(own.iloc[0]), tuple(map(str, own.index))) for _, own in strays.groupby(strays)),
    )


def _require_one_design(table: pd.DataFrame) -> None:
    if len(distinct_rows(table, _OF_A_DESIGN)[1]) > 1:
        designs = table[_OF_A_DESIGN].value_counts().reset_index()
        listed = "; ".join(
            f"{test} on {Scale(low, high)} in {language} ({count:,} votes)"
            for test, low, high, language, count in designs.itertuples(index=False)
        )
        raise InputError(
            f"{table.attrs.get('source', 'The votes')}: votes of different tests cannot be pooled: {listed}. "
            "Choose with --test and --scale, or say with --language what language all the sentences are in."
        )


def _scale(vote: "pd.Series[Any]", test: ListeningTest | None) -> Scale:
    """Its wording is known only where the app asked the test's usual question."""
    ends = Scale(float(vote["scale_low"]), float(vote["scale_high"]))
    if test is None or vote["scale_source"] != "recorded":
        return ends
    usual = test.scale
    if vote["question"] and usual.question and vote["question"] != usual.question.ko:
        return replace(ends, question=Wording(ko=vote["question"]))
    return usual if (usual.low, usual.high) == (ends.low, ends.high) else replace(ends, question=usual.question)
