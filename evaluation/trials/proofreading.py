"""The listener reads a sentence while hearing one clip of it, and marks the words that were said wrongly."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

import regex

from kolisten.evaluation.scoring.vocabulary import split_words
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import TrialKind, TrialSetup, TrialText
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Answer, Cells, Response, cells_of

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.evaluation.stats.fits import Fit, Setup

_LETTERS = regex.compile(r"\w(?:.*\w)?")  # unlike `re`, it takes a vowel sign for a letter
_SENTENCES_FOR_DECOYS = 200

_TRIAL = Wording(
    ko="청취자는 문항마다 문장을 보면서 어느 시스템인지 모르는 채 음성 하나를 듣고, 잘못 읽거나 빠뜨린 낱말을 "
    "표시했습니다. 다른 문제가 있다거나 아무 문제가 없다고 답할 수도 있었습니다.",
    en="In each trial a listener read a sentence while hearing one clip of it, without being told its system. They "
    "marked each word that was said wrongly or left out, or said that something else was wrong, or that nothing was.",
)
_EVEN = Wording(ko="음성은 시스템마다 무작위로 뽑았습니다.", en="Each system's clips were drawn at random.")
_GUIDED = Wording(
    ko="시스템마다 음성을 음성 인식 오류율과 앞서 발견된 결함에 따라 묶고, 결함이 있을 법한 묶음에서 더 자주 "
    "무작위로 뽑았습니다. 결함률은 묶음의 크기로 가중했습니다.",
    en="Each system's clips were grouped by the recogniser's error rate and by faults found earlier, and drawn at "
    "random within the groups, more often where faults were likely. The fault rate weights each group by its size.",
)
_CONFIRMING = Wording(
    ko="표시된 음성은 두 사람의 답이 일치하거나 세 사람이 들을 때까지 다른 청취자에게 표시 없이 다시 배정했으며, "
    "결함률에는 음성마다 첫 응답만 썼습니다.",
    en="A marked clip was dealt again to other listeners, who saw no marks, until two agreed or three had heard it. "
    "The fault rate uses only each clip's first answer.",
)
_CHECK = Wording(
    ko="주의력 확인 문항은 낱말 하나를 바꾼 문장과 함께 들려준 음성이었으며, 그 낱말을 표시하지 않거나 낱말을 절반 "
    "넘게 표시하면 실패로 보았습니다.",
    en="An attention check was a clip shown with one word changed, failed by missing that word or by marking more "
    "than half of the words.",
)


class Proofreading(TrialKind):
    name = "proofreading"
    measures = ("fault_rate",)
    rates_each_clip = True
    seeks_faults = True

    @classmethod
    def usable_checks(cls, settings: Settings, contents: Contents) -> list[str]:
        return [s for s in contents.of_kind("attention") if contents.sentences[s].expected_score is None]

    @classmethod
    def check_scores(cls, scale: Scale) -> list[int]:
        return []

    def completes(self, item: Item, response: Response) -> bool:
        """Marks on a text that has been corrected since say nothing of the voice."""
        return response.reference == item.text and super().completes(item, response)

    @property
    def shows_text(self) -> bool:
        return True

    def text_of(self, clips: Sequence[Clip]) -> TrialText:
        clip = clips[0]
        words = self._changed(clip)[0] if clip.kind == "attention" else self._words(clip.text)
        return TrialText(words=words, instruction=clip.instruction)

    def passes(self, clips: Sequence[Clip], answer: Answer) -> bool:
        (words, changed), marks = self._changed(clips[0]), set(answer.marks or ())
        return changed in marks and len(marks) <= max(1, len(words) / 2)

    @staticmethod
    def rows(response: Response) -> list[Cells]:
        return [{**cells_of(response.clips[0]), "fault": int(response.marked)}]

    @staticmethod
    def estimate(rows: "pd.DataFrame", measure: str, setup: "Setup") -> "Fit":
        from kolisten.evaluation.stats.stratified import stratified_shares

        return stratified_shares(rows, measure, setup)

    @classmethod
    def describe(cls, setup: TrialSetup) -> list[Wording]:
        return [_TRIAL, _GUIDED if setup.guided else _EVEN, _CONFIRMING]

    @classmethod
    def describe_check(cls, dictates: bool, max_cer: float) -> Wording:
        return _CHECK

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        return [Item(clip.system, clip.sha256, (clip,)) for clip in spoken]

    def _check_clips(self, clip: Clip) -> tuple[Clip, ...]:
        return (clip,) if clip.expected is None else ()

    @staticmethod
    def _unusable_checks(sentences: str) -> str:
        return (
            "a check in proofreading is an ordinary sentence that is shown with one word changed, and these tell the "
            f'listener to choose a score: {sentences}. Add sentences of kind "attention", or use `attention=None`.'
        )

    def _choice_problem(self, clips: Sequence[Clip], answer: Answer) -> str:
        if answer.scores:
            return "scores: the study asks for none."
        if answer.marks is None:
            return "marks: give the places of the wrong words, or an empty list if there are none."
        places = range(len(self.text_of(clips).words or ()))
        if any(mark not in places for mark in answer.marks):
            return f"marks: the sentence has {len(places)} words, whose places count from 0."
        return ""

    def _choices(self, clips: Sequence[Clip], answer: Answer) -> Cells:
        # A bar parts a list's items in a CSV file, so one inside a word would shift the places.
        words = [word.strip().replace("|", "¦") for word in self.text_of(clips).words or ()]
        return {"words": words, "marks": sorted(set(answer.marks or ())), "other": answer.other}

    def _words(self, text: str) -> tuple[str, ...]:
        starts = [word.start for word in split_words(text, self.settings.language)][1:]
        return tuple(text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))

    def _changed(self, clip: Clip) -> tuple[tuple[str, ...], int]:
        """The sentence with one word swapped for another that sounds unlike it, and that word's place.

        The clip's hash decides, so a trial is judged after a restart as it was shown before.
        """
        rng, words = Random(clip.sha256), list(self._words(clip.text))
        said = [found[0] if (found := _LETTERS.search(word)) else word for word in words]
        # A short word is easily missed by someone who does listen.
        by_length = sorted(range(len(words)), key=lambda place: -len(said[place]))
        place = rng.choice(by_length[: (len(words) + 1) // 2])
        old = said[place].lower()
        decoys = [word for word in self._decoys if word not in clip.text.lower()] or [str(rng.randrange(1000, 10_000))]
        decoys.sort(key=lambda word: (len(set(word) & set(old)) / len(word), abs(len(word) - len(old))))
        new = rng.choice([word for word in decoys if len(word) >= len(old) / 2][:10] or decoys)
        words[place] = words[place].replace(said[place], new.capitalize() if said[place].istitle() else new, 1)
        return tuple(words), place

    @cached_property
    def _decoys(self) -> list[str]:
        """A check's words may be published, so none comes from a held-out sentence."""
        texts = sorted({clip.text for clip in self.study.clips if not clip.held_out and clip.expected is None})
        words = (word for text in texts[:_SENTENCES_FOR_DECOYS] for word in self._words(text))
        return sorted({found[0].lower() for word in words if (found := _LETTERS.search(word))})
