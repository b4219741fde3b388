"""Cuts two spoken forms into words, for WER."""

from collections import defaultdict
from itertools import count

from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring.lattice import Choices, Lattice, closest
from kolisten.evaluation.scoring.utterance import Utterance


def closest_words(reference: Utterance, answer: Utterance) -> tuple[list[str], list[str]]:
    """The two readings with the fewest word errors. Each word becomes one character of a lattice."""
    codes: dict[str, str] = defaultdict(map(chr, count(0x100)).__next__)

    def coded(said: str) -> str:
        return "".join(map(codes.__getitem__, said.split()))

    said, heard = closest(*(Lattice([tuple(map(coded, slot)) for slot in side.spaced]) for side in (reference, answer)))
    words = {code: word for word, code in codes.items()}
    return [words[code] for code in "".join(said)], [words[code] for code in "".join(heard)]


def count_words(utterance: Utterance) -> int:
    if utterance.spaced:
        return sum(len(slot[0].split()) for slot in utterance.spaced)
    if not utterance.pieces:
        return len(utterance.words())
    return len(_word_starts(utterance, tuple(choices[0] for choices in utterance.lattice.slots))[0])


def words_of(reference: Utterance, said: Choices, answer: Utterance, heard: Choices) -> tuple[list[str], list[str]]:
    """The words of both texts. In and beside digits and letters, the answer is spaced as the reference is.

    Digits do not show where the spaces of their reading fall, so 30분 must have the two words of 삼십 분.
    """
    left, right = "".join(said), "".join(heard)
    left_starts, left_free = _word_starts(reference, said)
    right_starts, right_free = _word_starts(answer, heard)
    for tag, start, end, heard_start, _ in Levenshtein.opcodes(left, right).as_list():
        if tag in ("equal", "replace"):
            for to, at in enumerate(range(start, end), heard_start):
                if at in left_free or to in right_free:
                    (right_starts.add if at in left_starts else right_starts.discard)(to)
    return _cut(left, left_starts), _cut(right, right_starts)


def _word_starts(utterance: Utterance, choices: Choices) -> tuple[set[int], set[int]]:
    """The positions at which a word starts, and the positions at which the spacing is left open."""
    starts: set[int] = set()
    free: set[int] = set()
    previous_end = 0
    for index, (start, end) in enumerate(utterance.folded_spans(choices)):
        if index == 0 or " " in utterance.folded[previous_end:start]:
            starts.add(index)
        previous_end = end
    position = 0
    for slot, choice in enumerate(choices):
        if slot % 2:
            free.update(range(position, position + len(choice) + 1))
        position += len(choice)
    return starts, free


def _cut(text: str, starts: set[int]) -> list[str]:
    return "".join(f" {character}" if index in starts else character for index, character in enumerate(text)).split()
