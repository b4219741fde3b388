"""Measures how well the names that a study marks, such as drugs or departments, were heard."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from kolisten.evaluation.scoring.alignment import AlignmentStep
from kolisten.evaluation.scoring.folding import Span
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.scoring.scorer import Scorer, as_tuple


@dataclass(frozen=True, slots=True)
class EntityCounts:
    """Counts that add up over a corpus. A rate with nothing to divide by is None."""

    errors: int = 0
    length: int = 0
    found: int = 0
    missed: int = 0
    invented: int = 0  # names that the answer has where the reference has something else

    def __add__(self, other: "EntityCounts") -> "EntityCounts":
        return EntityCounts(
            self.errors + other.errors,
            self.length + other.length,
            self.found + other.found,
            self.missed + other.missed,
            self.invented + other.invented,
        )

    @property
    def cer(self) -> float | None:
        return _ratio(self.errors, self.length)

    @property
    def precision(self) -> float | None:
        return _ratio(self.found, self.found + self.invented)

    @property
    def recall(self) -> float | None:
        return _ratio(self.found, self.found + self.missed)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.found, 2 * self.found + self.missed + self.invented)


def _ratio(count: int, total: int) -> float | None:
    return count / total if total else None


class _Side:
    """One side of an alignment: its spoken text, each character's step, and the positions of word breaks."""

    def __init__(self, typed: str, syllables: Iterable[tuple[str, Span]], scorer: Scorer) -> None:
        self._attached = scorer.attached
        self.steps: list[int] = []
        self.breaks = {0}
        said: list[str] = []
        previous_end = 0
        for step, (syllable, (start, end)) in enumerate(syllables):
            if syllable:
                if start > previous_end and not typed[previous_end:start].isalnum():
                    self.breaks.add(len(said))
                said.append(syllable)
                self.steps.append(step)
                previous_end = end
        self.text = "".join(said)
        self.breaks.update([len(said)] if scorer.language.has_words else range(len(said) + 1))

    def ends_word(self, position: int) -> bool:
        return position in self.breaks or bool(self._attached and self._attached.match(self.text, position))


class _Mention(NamedTuple):
    entity: Entity
    start: int  # in a side's spoken text
    end: int


class _Expected(NamedTuple):
    entity: Entity
    span: Span  # in the reference as typed
    length: int
    forms: frozenset[str]
    said: str  # the reference's spoken text
    place: Span  # of `span` in it


class EntityScorer:
    """`vocabulary` holds every entity of the study, so that it is noticed when one is heard for another."""

    def __init__(self, vocabulary: Iterable[Entity], scorer: Scorer | None = None) -> None:
        self._scorer = scorer or scorer_for()
        self._vocabulary = self._index(vocabulary)
        self._longest = max((len(form) for forms in self._vocabulary.values() for form in forms), default=0)
        self._expected = lru_cache(maxsize=4096)(self._find_expected)

    def tally(
        self, reference: str, heard: str, entities: Iterable[Entity] | None = None, variants: Iterable[str] = ()
    ) -> dict[str, EntityCounts]:
        """The counts for each label. Without `entities`, the whole vocabulary is looked for in the reference."""
        marked = None if entities is None else tuple(entities)
        expected, all_found = self._expected(reference, marked, as_tuple(variants))
        result = self._scorer.score(reference, heard)
        if not result.errors or self._errs_elsewhere(*result.spoken, expected):
            return dict(all_found)

        tallies: dict[str, EntityCounts] = {}
        steps = result.alignment
        answer = _Side(heard, ((step.heard, step.heard_span) for step in steps), self._scorer)
        mentions = _mentions(answer, self._vocabulary)
        for entity, span, length, forms, *_ in expected:
            start, end = _counterpart(steps, span, answer)
            overlapping = [mention for mention in mentions if mention.start < end and start < mention.end]
            candidates = [answer.text[start:end]]
            candidates += (
                text for mention in overlapping if (text := answer.text[mention.start : mention.end]) in forms
            )
            errors = min(Levenshtein.distance(form, candidate) for form in forms for candidate in candidates)
            errors = errors if start < end else length
            _add(tallies, entity.label, EntityCounts(errors, length, found=int(not errors), missed=int(errors > 0)))
            if not errors:
                mentions = [mention for mention in mentions if mention not in overlapping]
        for entity, start, end in mentions:
            if any(step.op != "equal" for step in steps[answer.steps[start] : answer.steps[end - 1] + 1]):
                _add(tallies, entity.label, EntityCounts(invented=1))
        return tallies

    def _errs_elsewhere(self, said: str, heard: str, expected: list[_Expected]) -> bool:
        """Whether no error touches an entity or makes one. That is true of most answers, and needs no alignment."""
        for _, at, heard_at in Levenshtein.editops(said, heard).as_list():  # type: ignore[misc]  # wrong stub
            for each in expected:
                start, end = each.place
                if each.said != said or start <= at <= end or end - start != each.length:
                    return False
            for start in range(max(heard_at - self._longest + 1, 0), min(heard_at + 1, len(heard))):
                for form in self._vocabulary.get(heard[start], ()):
                    if start + len(form) > heard_at and heard.startswith(form, start):
                        return False
        return True

    def _forms(self, entity: Entity) -> list[str]:
        return [form for name in (entity.text, *entity.aliases) for form in self._scorer.spoken_forms(name) if form]

    def _index(self, entities: Iterable[Entity]) -> dict[str, dict[str, Entity]]:
        """The entities' spoken forms, grouped by their first character, with the longest first."""
        index: dict[str, dict[str, Entity]] = defaultdict(dict)
        forms = [(form, entity) for entity in entities for form in self._forms(entity)]
        for form, entity in sorted(forms, key=lambda pair: -len(pair[0])):
            index[form[0]].setdefault(form, entity)
        return dict(index)

    def _find_expected(
        self, reference: str, entities: tuple[Entity, ...] | None, variants: tuple[str, ...]
    ) -> tuple[list[_Expected], dict[str, EntityCounts]]:
        """The entities in a reference, and the counts of an answer that has them all."""
        steps = self._scorer.score(reference, reference).alignment
        side = _Side(reference, ((step.reference, step.reference_span) for step in steps), self._scorer)
        if entities is None:
            mentions = _mentions(side, self._vocabulary)
        else:
            mentions = _mentions(side, self._index(entities))
            # An entity that the organiser marked counts even inside a longer word.
            inside_words = set(entities) - {mention.entity for mention in mentions}
            mentions += _mentions(side, self._index(e for e in entities if e in inside_words), whole_words=False)

        expected = []
        all_found: dict[str, EntityCounts] = {}
        for entity, start, end in mentions:
            span = steps[start].reference_span[0], steps[end - 1].reference_span[1]
            respelled = (self._respelling(reference, span, variant) for variant in variants)
            forms = frozenset(filter(None, (side.text[start:end], *self._forms(entity), *respelled)))
            expected.append(_Expected(entity, span, end - start, forms, side.text, _counterpart(steps, span, side)))
            _add(all_found, entity.label, EntityCounts(length=end - start, found=1))
        return expected, all_found

    def _respelling(self, reference: str, span: Span, variant: str) -> str:
        steps = self._scorer.score(reference, variant).alignment
        side = _Side(variant, ((step.heard, step.heard_span) for step in steps), self._scorer)
        return side.text[slice(*_counterpart(steps, span, side))]


def _add(tallies: dict[str, EntityCounts], label: str, more: EntityCounts) -> None:
    tallies[label] = tallies[label] + more if label in tallies else more


def _mentions(side: _Side, index: dict[str, dict[str, Entity]], whole_words: bool = True) -> list[_Mention]:
    """Finds the longest name at the start of each word. Only a particle may follow it, and 불안과 holds no 안과."""
    found: list[_Mention] = []
    for start in sorted(side.breaks) if whole_words else range(len(side.text)):
        if not (forms := index.get(side.text[start : start + 1])) or (found and start < found[-1].end):
            continue
        for form, entity in forms.items():
            if side.text.startswith(form, start) and (not whole_words or side.ends_word(start + len(form))):
                found.append(_Mention(entity, start, start + len(form)))
                break
    return found


def _counterpart(steps: Sequence[AlignmentStep], span: Span, answer: _Side) -> Span:
    """The part of the answer that is aligned with `span`, and anything joined to it, such as 신경내과 for 내과."""
    low, high = span
    inside = [at for at, (_, said, _, (start, end), _) in enumerate(steps) if low <= start and end <= high and said]
    start, end = (bisect_left(answer.steps, inside[0]), bisect_right(answer.steps, inside[-1])) if inside else (0, 0)
    if start == end:
        return 0, 0
    while start not in answer.breaks and steps[answer.steps[start - 1]].op == "insert":
        start -= 1
    while not answer.ends_word(end) and steps[answer.steps[end]].op == "insert":
        end += 1
    return start, end
