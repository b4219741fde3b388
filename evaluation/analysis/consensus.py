"""What most listeners heard in a clip. One listener's typo is not the voice's error."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from rapidfuzz.distance import Levenshtein

from evaluation.scoring.languages import scorer_for
from evaluation.scoring.result import Score
from evaluation.scoring.scorer import Scorer

FEWEST_HEARINGS = 3


@dataclass(frozen=True, slots=True)
class Slot:
    """A spoken syllable of the reference, or a gap beside one (`expected` is then empty)."""

    expected: str
    heard: str  # by the majority; `expected` unless more than half heard something else
    missed: int  # how many heard something else


@dataclass(frozen=True, slots=True)
class Consensus:
    slots: tuple[Slot, ...]  # gap, syllable, gap, ..., gap
    hearings: int
    errors: float
    length: int

    @property
    def text(self) -> str:
        return "".join(slot.heard for slot in self.slots)

    def mishearings(self, score: Score) -> dict[int, str]:
        """What one more answer to the same reference has in each slot where it differs from it."""
        return _mishearings("".join(slot.expected for slot in self.slots), score)

    @property
    def shared_slips(self) -> int:
        """Mishearings, over all the answers, at the places where most listeners went wrong."""
        return sum(slot.missed for slot in self.slots if slot.heard != slot.expected)

    @property
    def lone_slips(self) -> int:
        return sum(slot.missed for slot in self.slots if slot.heard == slot.expected)


def consensus(
    reference: str, answers: Sequence[str], variants: Sequence[str], scorer: Scorer, minimum: int = FEWEST_HEARINGS
) -> Consensus | None:
    """The majority at each aligned syllable; None with fewer than `minimum` answers. A tie goes to the reference."""
    if not answers or len(answers) < minimum:
        return None
    scores = [(scorer.score(reference, answer, variants), count) for answer, count in sorted(Counter(answers).items())]
    readings: Counter[str] = Counter()
    for score, count in scores:
        readings[_reading(score)] += count
    spoken = readings.most_common(1)[0][0]

    expected = [piece for syllable in spoken for piece in ("", syllable)] + [""]
    misheard: list[Counter[str]] = [Counter() for _ in expected]
    for score, count in scores:
        for position, heard in _mishearings(spoken, score).items():
            misheard[position][heard] += count

    slots = tuple(
        Slot(piece, others.most_common(1)[0][0] if 2 * others.total() > len(answers) else piece, others.total())
        for piece, others in zip(expected, misheard, strict=True)
    )
    text = "".join(slot.heard for slot in slots)
    errors = 0.0 if text == spoken else scorer.score(reference, text, variants).errors
    return Consensus(slots, len(answers), errors, scores[0][0].length)


def clip_consensus(rows: pd.DataFrame) -> dict[tuple[str, str], Consensus]:
    """By (system, sentence), for the clips of scored rows that enough different listeners heard for the first time."""
    typed = rows[rows["scored"].notna()].drop_duplicates(["listener", "system", "sentence"])
    clips: dict[tuple[str, str], list[int]] = {}
    for position, clip in enumerate(zip(typed["system"], typed["sentence"], strict=True)):
        clips.setdefault(clip, []).append(position)
    references, answers, variants, readings = (
        typed[c].tolist() for c in ("reference", "heard", "variants", "readings")
    )
    found = {}
    for clip, positions in sorted(clips.items()):
        # If the text was corrected during the study, the last version stands.
        last = positions[-1]
        heard = [answers[position] for position in positions]
        if agreed := consensus(references[last], heard, variants[last], scorer_for(readings[last])):
            found[clip] = agreed
    return found


def _reading(score: Score) -> str:
    return "".join(step.reference for step in score.alignment)


def _respelled(score: Score, spoken: str) -> str:
    """The answer, in the reading `spoken` wherever it rightly followed another (세 번 for 삼 번)."""
    reading = _reading(score)
    pieces = [""] * max(len(reading), 1)  # what was heard for each syllable, with anything inserted after it
    position = 0
    for step in score.alignment:
        position += len(step.reference)
        pieces[max(position - 1, 0)] += step.heard
    parts = []
    for block in Levenshtein.opcodes(reading, spoken):
        heard = "".join(pieces[block.src_start : block.src_end])
        right = heard == reading[block.src_start : block.src_end]
        parts.append(spoken[block.dest_start : block.dest_end] if right else heard)
    return "".join(parts)


def _mishearings(spoken: str, score: Score) -> dict[int, str]:
    if not score.errors:
        return {}
    heard = _respelled(score, spoken)
    slots: dict[int, str] = {}
    for edit in Levenshtein.editops(spoken, heard):
        position = 2 * edit.src_pos + (edit.tag != "insert")
        slots[position] = slots.get(position, "") + ("" if edit.tag == "delete" else heard[edit.dest_pos])
    return slots
