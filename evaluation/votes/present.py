"""A study's present question and audio. A vote counts only if it is on both."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.response import Cells, question_cells, typed
from kolisten.evaluation.votes.columns import is_own

# The columns that name a row's recordings.
PLAYED = (("system", "clip_sha256"), ("system_a", "clip_a_sha256"), ("system_b", "clip_b_sha256"))


class RecordedQuestion(NamedTuple):
    """The cells of a vote that say what it answers."""

    test: str
    scale_low: float
    scale_high: float
    question: str
    question_id: str  # unknown for a vote of format 1 whose manifest is lost
    format: float


@dataclass(frozen=True, slots=True)
class Present:
    question: RecordedQuestion | None  # None where no vote is the app's own
    question_ids: Set[str]
    recordings: Mapping[tuple[str, str], str]  # the hash, by system and sentence
    prompts: Mapping[str, str]  # the open reference's hash, by sentence
    instructions: Mapping[str, str]
    texts: Mapping[str, str]
    # Format 1 may call any study Korean, so naming the language later is a correction, and no new question.
    ids_as_korean: Set[str] = frozenset()

    @classmethod
    def of(cls, kind: TrialKind) -> Self:
        study, settings = kind.study, kind.settings
        companions = [clip for of_sentence in study.companions.values() for clip in of_sentence.values()]
        asked: Cells = {**question_cells(settings), "format": 2}
        return cls(
            question=RecordedQuestion(*(asked[name] for name in RecordedQuestion._fields)),
            question_ids=settings.question_ids,
            recordings={(clip.system, clip.sentence): clip.sha256 for clip in (*companions, *study.clips)},
            prompts={clip.sentence: clip.sha256 for clip in companions if clip.system == REFERENCE},
            instructions={clip.sentence: typed(clip.instruction) for clip in study.clips},
            texts={clip.sentence: clip.text for clip in study.clips},
            ids_as_korean=settings.model_copy(update={"language": DEFAULT_LANGUAGE}).question_ids,
        )

    @classmethod
    def latest_in(cls, table: pd.DataFrame) -> Self:
        """Without the study, what was asked and heard last stands in."""
        about = ["time", "sentence", "prompt_sha256", "instruction", "reference", *RecordedQuestion._fields]
        own = table.loc[is_own(table), about].sort_values("time", kind="stable", na_position="first")
        question = RecordedQuestion(*own[list(RecordedQuestion._fields)].iloc[-1]) if len(own) else None
        sentences = own.drop_duplicates("sentence", keep="last").set_index("sentence")
        names = ["time", "system", "sentence", "sha256"]
        sides = [table.loc[table[sha] != "", ["time", system, "sentence", sha]] for system, sha in PLAYED]
        played = pd.concat(side.set_axis(names, axis="columns") for side in sides)
        played = played.sort_values("time", kind="stable", na_position="first")
        latest = played.drop_duplicates(["system", "sentence"], keep="last")
        return cls(
            question=question,
            question_ids={question.question_id} if question else set(),
            recordings={(system, sentence): sha256 for _, system, sentence, sha256 in latest.to_numpy(object)},
            prompts=dict(zip(sentences.index, sentences["prompt_sha256"], strict=True)),
            instructions=dict(zip(sentences.index, sentences["instruction"], strict=True)),
            texts=dict(zip(sentences.index, sentences["reference"], strict=True)),
        )

    def asks(self, recorded: RecordedQuestion) -> bool:
        if self.question is None:
            return True
        if not (recorded.question_id and self.question.question_id):
            return recorded[:4] == self.question[:4]
        as_korean = recorded.format == 1 and recorded.question_id in self.ids_as_korean
        return recorded.question_id in self.question_ids or as_korean

    def shows(self, sentence: str, instruction: str, text_marked: str) -> bool:
        """Whether a sentence is still shown as it was. `text_marked` is empty unless its words were to be marked."""
        same_text = not text_marked or self.texts.get(sentence, text_marked) == text_marked
        return same_text and self.instructions.get(sentence, instruction) == instruction

    def has(self, system: str, sentence: str, sha256: str) -> bool:
        """Another tool's vote names no recording, and is taken to be on the present one."""
        return not sha256 or self.recordings.get((system, sentence)) == sha256

    def has_prompt(self, sentence: str, sha256: str) -> bool:
        return not sha256 or (self.prompts.get(sentence) or sha256) == sha256
