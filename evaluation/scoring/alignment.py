"""Lines up two spoken forms and points back at the texts as typed."""

from collections.abc import Iterable
from itertools import groupby, repeat
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from evaluation.scoring.folding import Span
from evaluation.scoring.lattice import Choices
from evaluation.scoring.utterance import Utterance

Operation = Literal["equal", "substitute", "delete", "insert"]
Marks = tuple[tuple[str, bool], ...]


class Step(NamedTuple):
    """One spoken syllable. A side that lacks it has an empty text and an empty span, at the place of the gap."""

    op: Operation
    reference: str
    heard: str
    reference_span: Span
    heard_span: Span


def align(reference: Utterance, said: Choices, answer: Utterance, heard: Choices) -> tuple[Step, ...]:
    left, right = "".join(said), "".join(heard)
    left_spans, right_spans = reference.typed_spans(said), answer.typed_spans(heard)
    steps: list[Step] = []
    for tag, start, end, heard_start, heard_end in Levenshtein.opcodes(left, right).as_list():
        if tag == "delete":
            gap = _gap(right_spans, heard_start)
            steps += (Step("delete", left[at], "", left_spans[at], gap) for at in range(start, end))
        elif tag == "insert":
            gap = _gap(left_spans, start)
            steps += (Step("insert", "", right[at], gap, right_spans[at]) for at in range(heard_start, heard_end))
        else:
            op: Operation = "equal" if tag == "equal" else "substitute"
            here, there = slice(start, end), slice(heard_start, heard_end)
            steps += map(Step, repeat(op), left[here], right[there], left_spans[here], right_spans[there])
    return tuple(steps)


def _gap(spans: list[Span], index: int) -> Span:
    position = spans[index - 1][1] if index else 0
    return position, position


def marks(text: str, differing: Iterable[Span]) -> Marks:
    """The text cut into runs, each with whether it differs. The runs join up to the whole text."""
    positions = {position for start, end in differing for position in range(start, end)}
    runs = groupby(range(len(text)), key=positions.__contains__)
    return tuple(("".join(text[position] for position in run), differs) for differs, run in runs)
