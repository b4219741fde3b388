"""Lines up two spoken forms and points back at the texts as typed."""

from collections.abc import Iterable
from itertools import groupby, repeat, zip_longest
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring.folding import Span
from kolisten.evaluation.scoring.lattice import Choices
from kolisten.evaluation.scoring.utterance import Utterance

Operation = Literal["equal", "substitute", "delete", "insert"]
Marks = tuple[tuple[str, bool], ...]

_OPERATIONS: dict[str, Operation] = {"equal": "equal", "replace": "substitute", "delete": "delete", "insert": "insert"}


class AlignmentStep(NamedTuple):
    """One scored character. The side that lacks it has an empty text, and an empty span where the gap is."""

    op: Operation
    reference: str
    heard: str
    reference_span: Span
    heard_span: Span


def align(reference: Utterance, said: Choices, answer: Utterance, heard: Choices) -> tuple[AlignmentStep, ...]:
    left, right = "".join(said), "".join(heard)
    left_spans, right_spans = reference.typed_spans(said), answer.typed_spans(heard)
    steps: list[AlignmentStep] = []
    for tag, start, end, heard_start, heard_end in Levenshtein.opcodes(left, right).as_list():
        if tag == "delete":
            gap = _gap(right_spans, heard_start)
            steps += (AlignmentStep("delete", left[at], "", left_spans[at], gap) for at in range(start, end))
        elif tag == "insert":
            gap = _gap(left_spans, start)
            steps += (
                AlignmentStep("insert", "", right[at], gap, right_spans[at]) for at in range(heard_start, heard_end)
            )
        else:
            here, there = slice(start, end), slice(heard_start, heard_end)
            parts = repeat(_OPERATIONS[tag]), left[here], right[there], left_spans[here], right_spans[there]
            steps += map(AlignmentStep, *parts)
    return tuple(steps)


def align_words(reference: list[str], heard: list[str]) -> list[tuple[Operation, str, str]]:
    return [
        (_OPERATIONS[tag], said, typed)
        for tag, start, end, heard_start, heard_end in Levenshtein.opcodes(reference, heard).as_list()
        for said, typed in zip_longest(reference[start:end], heard[heard_start:heard_end], fillvalue="")
    ]


def _gap(spans: list[Span], index: int) -> Span:
    position = spans[index - 1][1] if index else 0
    return position, position


def differences(reference: Utterance, said: Choices, answer: Utterance, heard: Choices) -> tuple[Marks, Marks]:
    """Both typed texts, with the parts marked that `align` does not find equal."""
    left_spans, right_spans = reference.typed_spans(said), answer.typed_spans(heard)
    left: set[Span] = set()
    right: set[Span] = set()
    for tag, start, end, heard_start, heard_end in Levenshtein.opcodes("".join(said), "".join(heard)).as_list():
        if tag != "equal":
            left.update(left_spans[start:end])
            right.update(right_spans[heard_start:heard_end])
    return _marks(reference.typed, left), _marks(answer.typed, right)


def _marks(text: str, differing: Iterable[Span]) -> Marks:
    """The text cut into runs, each with whether it differs. The runs join up to the whole text."""
    positions = {position for start, end in differing for position in range(start, end)}
    runs = groupby(range(len(text)), key=positions.__contains__)
    return tuple(("".join(map(text.__getitem__, run)), differs) for differs, run in runs)
