"""Lines up two spoken forms and points back at the texts as typed."""

from collections.abc import Iterable
from itertools import groupby, repeat
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from evaluation.scoring.folding import Span, origins, said_characters
from evaluation.scoring.korean.numerals import Choices
from evaluation.scoring.korean.reader import Utterance
from evaluation.scoring.leaderboard import normalise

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
    left_spans, right_spans = typed_spans(reference, said), typed_spans(answer, heard)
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


def folded_spans(utterance: Utterance, choices: Choices) -> list[Span]:
    """For each spoken character, its part of the folded text. All the syllables of a number share the number's."""
    text, keep = utterance.folded, normalise if utterance.is_foreign else said_characters
    spans: list[Span] = []
    position = 0
    ends = [*((piece.start, piece.end) for piece in utterance.pieces), (len(text), len(text))]
    for (start, end), reading in zip(ends, (*choices[1::2], ""), strict=True):
        for at in range(position, start):
            character = text[at]
            if "가" <= character <= "힣":
                spans.append((at, at + 1))
            elif character != " ":
                spans += [(at, at + 1)] * len(keep(character))
        spans += [(start, end)] * len(reading)
        position = end
    return spans


def typed_spans(utterance: Utterance, choices: Choices) -> list[Span]:
    spans = folded_spans(utterance, choices)
    if utterance.typed == utterance.folded:
        return spans
    source = [*origins(utterance.typed), (len(utterance.typed),) * 2]
    return [(source[start][0], source[end - 1][1] if start < end else source[start][0]) for start, end in spans]


def marks(text: str, differing: Iterable[Span]) -> Marks:
    """The text cut into runs, each with whether it differs. The runs join up to the whole text."""
    positions = {position for start, end in differing for position in range(start, end)}
    runs = groupby(range(len(text)), key=positions.__contains__)
    return tuple(("".join(text[position] for position in run), differs) for differs, run in runs)
