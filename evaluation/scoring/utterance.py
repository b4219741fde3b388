"""A text as a scorer has read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from kolisten.evaluation.scoring.folding import Span, origins, said_characters
from kolisten.evaluation.scoring.lattice import Choices, Lattice
from kolisten.evaluation.scoring.leaderboard import normalise


class Piece(NamedTuple):
    """A part of a folded text that is not said as it is written, such as a number."""

    start: int
    end: int
    readings: Choices


class Ambiguity(NamedTuple):
    """A number in a reference that can be read in two ways, because its sentence does not show what it means."""

    text: str
    readings: Choices
    remedy: str  # a sentence that says how to declare the intended reading

    @property
    def warning(self) -> str:
        return f"{self.text} can be read two ways ({' or '.join(self.readings)}), and both are accepted. {self.remedy}"


@dataclass(slots=True)
class Utterance:
    """A text and its readings. The lattice's slots are the plain text and the pieces in turn, plain text first."""

    typed: str
    folded: str
    pieces: Sequence[Piece]
    lattice: Lattice
    # The same slots with their spaces, in a language where a reading's words are never in doubt.
    spaced: Sequence[Choices] = ()
    is_foreign: ClassVar[bool] = False  # whether it is in another language than its scorer's

    def as_written(self) -> str:
        """The text under the leaderboard's normalisation."""
        return normalise(self.typed)

    def counted(self, text: str) -> str:
        """The characters of plain text that are scored."""
        return said_characters(text)

    def words(self) -> list[str]:
        """The words of an utterance that has no pieces."""
        return list(filter(None, map(self.counted, self.folded.split())))

    def folded_spans(self, choices: Choices) -> list[Span]:
        """For each scored character, its place in the folded text. The syllables of a number all get the number's."""
        text = self.folded
        spans: list[Span] = []
        position = 0
        ends = [*((piece.start, piece.end) for piece in self.pieces), (len(text), len(text))]
        for (start, end), reading in zip(ends, (*choices[1::2], ""), strict=True):
            for at in range(position, start):
                if "가" <= text[at] <= "힣":
                    spans.append((at, at + 1))
                elif text[at] != " ":
                    spans += [(at, at + 1)] * len(self.counted(text[at]))
            spans += [(start, end)] * len(reading)
            position = end
        return spans

    def typed_spans(self, choices: Choices) -> list[Span]:
        """For each scored character, its place in the text as it was typed."""
        spans = self.folded_spans(choices)
        if self.typed == self.folded:
            return spans
        source = [*origins(self.typed), (len(self.typed),) * 2]
        return [(source[start][0], source[end - 1][1] if start < end else source[start][0]) for start, end in spans]
