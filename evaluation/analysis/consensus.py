"""What most listeners heard in a clip. One listener's typo is not the voice's error."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import pandas as pd
from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.analysis.scored import kept_score
from kolisten.evaluation.scoring.result import Score, capped
from kolisten.evaluation.scoring.scorer import Scorer

FEWEST_HEARINGS = 3
_TEXT = ["reference", "variants", "readings", "language"]


@dataclass(frozen=True, slots=True)
class Slot:
    """A spoken syllable of the reference, or a gap beside one (`expected` is then empty)."""

    expected: str
    heard: str  # by the majority; `expected` unless more than half heard something else
    missed: int  # how many heard something else


@dataclass(frozen=True, slots=True)
class TypedAnswer:
    heard: str
    listeners: int
    score: Score


@dataclass(frozen=True, slots=True)
class Consensus:
    misheard: Mapping[int, Slot] = field(hash=False)  # by their places among `slots`
    hearings: int
    errors: float
    length: int
    spoken: str  # the reading of the reference that most listeners followed
    answers: tuple[TypedAnswer, ...] = field(repr=False)

    @property
    def slots(self) -> tuple[Slot, ...]:
        """Gap, syllable, gap, ..., gap."""
        return tuple(_slots(self.spoken, self.misheard))

    @property
    def text(self) -> str:
        """The majority's syllables. They may add up to a word that nobody typed, so this is not for showing."""
        return "".join(slot.heard for slot in self.slots)

    def mishearings(self, score: Score) -> dict[int, str]:
        """What one more answer to the same reference has in each slot where it differs from it."""
        return _mishearings(self.spoken, score)

    def departs_at(self, place: int) -> bool:
        """Whether most listeners heard something other than the reference in this slot."""
        slot = self.misheard.get(place)
        return slot is not None and slot.heard != slot.expected

    @property
    def shared_slips(self) -> int:
        """Mishearings, over all the answers, at the places where most listeners went wrong."""
        return sum(slot.missed for slot in self.misheard.values() if slot.heard != slot.expected)

    @property
    def lone_slips(self) -> int:
        return sum(slot.missed for slot in self.misheard.values() if slot.heard == slot.expected)


def consensus(
    reference: str, answers: Sequence[str], variants: Sequence[str], scorer: Scorer, minimum: int = FEWEST_HEARINGS
) -> Consensus | None:
    """The majority at each aligned syllable; None with fewer than `minimum` answers. A tie goes to the reference."""
    if not answers or len(answers) < minimum:
        return None
    score = partial(scorer.score, reference, variants=variants)
    return _majority(typed_answers(answers, {answer: score(answer) for answer in set(answers)}), score)


def typed_answers(answers: Iterable[str], scores: Mapping[str, Score]) -> tuple[TypedAnswer, ...]:
    """Each different answer with its count, in alphabetical order."""
    return tuple(TypedAnswer(heard, count, scores[heard]) for heard, count in sorted(Counter(answers).items()))


def clip_consensus(rows: pd.DataFrame) -> dict[tuple[str, str], Consensus]:
    """By (system, sentence), for the clips of scored rows that enough different listeners heard for the first time."""
    clip = ["system", "sentence"]
    typed = rows.loc[rows["scored"].notna(), [*clip, "listener", "heard", *_TEXT]].drop_duplicates([*clip, "listener"])
    # If the text was corrected during the study, the last version stands.
    texts = typed.drop_duplicates(clip, keep="last").set_index(clip)[_TEXT]
    answers = typed.groupby(clip)["heard"].agg(list)
    return {
        key: _of_clip(heard, *text)
        for key, heard, text in zip(answers.index, answers, texts.reindex(answers.index).to_numpy(object), strict=True)
        if len(heard) >= FEWEST_HEARINGS
    }


def _of_clip(answers: list[str], reference: str, variants: tuple[str, ...], readings: str, language: str) -> Consensus:
    def score(heard: str) -> Score:
        return kept_score(reference, heard, variants, readings, language, True)

    return _majority(typed_answers(answers, {answer: score(answer) for answer in set(answers)}), score)


def _majority(answers: tuple[TypedAnswer, ...], score: Callable[[str], Score]) -> Consensus:
    readings: dict[str, int] = {}
    for answer in answers:
        reading = answer.score.spoken[0]
        readings[reading] = readings.get(reading, 0) + answer.listeners
    spoken, hearings = max(readings, key=readings.__getitem__), sum(readings.values())

    misheard: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for answer in answers:
        for position, heard in _mishearings(spoken, answer.score).items():
            others = misheard[position]
            others[heard] = others.get(heard, 0) + answer.listeners

    slots, departs = {}, False
    for position, others in misheard.items():
        expected, missed = spoken[position // 2] if position % 2 else "", sum(others.values())
        by_most = 2 * missed > hearings
        slots[position] = Slot(expected, max(others, key=others.__getitem__) if by_most else expected, missed)
        departs |= by_most
    text = "".join([slot.heard for slot in _slots(spoken, slots)]) if departs else spoken
    length = answers[0].score.length
    errors = 0.0 if text == spoken else float(capped(score(text).errors, length))
    return Consensus(slots, hearings, errors, length, spoken, answers)


def _slots(spoken: str, misheard: Mapping[int, Slot]) -> list[Slot]:
    expected = [*(part for syllable in spoken for part in ("", syllable)), ""]
    return [misheard.get(position) or Slot(part, part, 0) for position, part in enumerate(expected)]


def _respelled(score: Score, spoken: str) -> str:
    """The answer, in the reading `spoken` wherever it rightly followed another (세 번 for 삼 번)."""
    reading, answer = score.spoken
    if reading == spoken:
        return answer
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
    for tag, at, heard_at in Levenshtein.editops(spoken, heard).as_list():  # type: ignore[misc]  # wrong stub
        position = 2 * at + (tag != "insert")
        slots[position] = slots.get(position, "") + ("" if tag == "delete" else heard[heard_at])
    return slots
