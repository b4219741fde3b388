"""What every kind of trial does. The defaults are those of a trial in which each clip gets a score."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, ClassVar, Literal, TypeVar, get_args

from kolisten.evaluation.files.text import some_of, without_controls
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.listening_tests import RUINED, ListeningTest, Role, TrialKindName
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.model import Clip, Kind, Study
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.items import Item, clip_key, edition_of
from kolisten.evaluation.trials.response import (
    MOST_COMMENT,
    Answer,
    Cells,
    Played,
    Response,
    cells_of,
    question_cells,
    sentence_cells,
    typed,
)
from kolisten.evaluation.trials.screening import Screen

if TYPE_CHECKING:
    import pandas as pd

    from kolisten.evaluation.stats.fits import Fit, Setup

CheckForm = Literal["score", "labelled", "choice", "sliders"]
AnyClip = TypeVar("AnyClip", Clip, Played)


@dataclass(frozen=True, slots=True)
class TrialText:
    """What the listener reads beside the clips."""

    text: str = ""
    words: tuple[str, ...] | None = None  # for marking; each has its trailing space
    instruction: Wording | None = None


@dataclass(frozen=True, slots=True)
class TrialSetup:
    """What is known of how a table's votes were collected."""

    test: ListeningTest | None
    settings: Settings | None = None
    systems: Sequence[str] = ()
    trained: bool = False  # sittings began with a training trial
    subsets: bool = False  # some trials held only some of the systems
    guided: bool = False  # clips were drawn from groups of unequal weight

    @property
    def text_shown(self) -> list[Wording]:
        shown = Wording(ko="문장은 화면에 보여 주었습니다.", en="The sentence was shown on the screen.")
        return [shown] if self.settings and self.settings.show_text else []


class TrialKind(ABC):
    """Class methods need no study, so they serve another tool's table, and a study that is still being built."""

    name: ClassVar[TrialKindName]
    measures: ClassVar[tuple[str, ...]] = ("score",)
    relative: ClassVar[bool] = False  # a score is the difference between `system_a` and `system_b`
    rates_each_clip: ClassVar[bool] = False  # a trial is of one clip
    slides: ClassVar[bool] = False  # listeners switch freely among looping clips
    seeks_faults: ClassVar[bool] = False  # clips are dealt where faults are likely, and again to confirm a mark
    hides_sizes: ClassVar[bool] = False  # the size of a clip's file would give it away
    hidden: ClassVar[tuple[str, ...]] = ()  # clips that are rated like a system's, and belong to none
    default_practice: ClassVar[int] = 0

    def __init__(self, study: Study) -> None:
        self.study, self.settings = study, study.settings
        self._scales = study.settings.scales_asked

    # Checking a study

    @classmethod
    def unmet_needs(cls, settings: Settings, contents: Contents) -> Iterator[str]:
        """One sentence for each thing that this kind needs of the study's clips and does not get."""
        title = settings.listening_test.title
        reserved = (*cls.hidden, *[RUINED] * (not cls.rates_each_clip))
        for name in dict.fromkeys(clip.system for clip in contents.clips):
            if name.casefold() in reserved:
                yield f'{title} keeps the name "{name}" for a clip of its own. Build that system under another name.'
        if settings.practice > max(usable := len(cls._usable(settings, contents, "practice")), cls.default_practice):
            yield (
                f"the settings ask for {settings.practice} practice sentences and the study has {usable}"
                f'{" that both systems of a pair say" * cls.relative}. Add sentences of kind "practice", '
                "or lower `practice`."
            )
        if (
            settings.attention
            and (checks := contents.of_kind("attention"))
            and not cls.usable_checks(settings, contents)
        ):
            yield cls._unusable_checks(some_of(checks))

    @classmethod
    def usable_checks(cls, settings: Settings, contents: Contents) -> list[str]:
        return contents.of_kind("attention")

    @classmethod
    def derived(cls, settings: Settings, contents: Contents) -> Iterator[tuple[Role, str]]:
        """The companions that the test cannot run without, and that can be made from audio that the study has."""
        for sentence in contents.of_kind("attention") if settings.attention and not cls.rates_each_clip else ():
            if contents.sentences[sentence].expected_score is None:
                yield RUINED, sentence

    @classmethod
    def trials_in(cls, settings: Settings, contents: Contents) -> int:
        """How many trials one listener could answer."""
        return sum(clip.kind == "test" for clip in contents.clips)

    @classmethod
    def warnings(cls, manifest: Manifest) -> Iterable[str]:
        """What is allowed, but will not do what the organiser expects."""
        return ()

    @classmethod
    def length_warnings(cls, clips: Iterable[Clip]) -> Iterable[str]:
        return ()

    @classmethod
    def check_scores(cls, scale: Scale) -> list[int]:
        """What spoken checks may ask for, best first: whoever clicks without listening gives the middle or the top."""
        points = scale.points
        return list(dict.fromkeys([points[1], points[-2], points[0], *points]))

    @classmethod
    def check_form(cls, settings: Settings) -> CheckForm:
        return "score"

    # Dealing

    def items(self, kind: Kind) -> list[Item]:
        return [item for item in self.all_items.values() if item.kind == kind]

    @cached_property
    def all_items(self) -> dict[bytes, Item]:
        return {item.key: item for kind in get_args(Kind) for item in self._make_items(kind)}

    @cached_property
    def sitting_length(self) -> int:
        return min(self.settings.sitting, len(self.items("test")))

    @classmethod
    def practice(cls, settings: Settings) -> int:
        """How many practice trials come before a listener's first sitting."""
        return settings.practice if "practice" in settings.model_fields_set else cls.default_practice

    @cached_property
    def edition(self) -> str:
        return edition_of(self.study)

    def identify(self, clips: Sequence[Clip] | Sequence[Played], kind: Kind = "test") -> tuple[str, str]:
        """The `system` and `sha256` of the item that these clips were dealt for, in whatever order they came."""
        named = [(clip.system, clip.sha256 if isinstance(clip, Clip) else clip.clip_sha256) for clip in clips]
        if kind == "attention":
            return next((pair for pair in named if pair[0] != RUINED), named[0])
        return self._identify(named)

    def item_of(self, response: Response) -> Item | None:
        """None where the response's clips have left the study."""
        system, sha256 = self.identify(response.clips, response.kind)
        return self.all_items.get(clip_key(system, response.sentence, sha256))

    def completes(self, item: Item, response: Response) -> bool:
        """Whether the response leaves its listener nothing to answer about its item as it is now."""
        same_prompt = not item.reference or self.prompt_of(response) in ("", item.reference.sha256)
        return same_prompt and response.instruction == typed(item.clips[0].instruction)

    def arrange(self, item: Item, rng: Random, retired: Set[str]) -> tuple[Clip, ...]:
        """The clips of a new trial, in the order in which the page shows them."""
        return item.clips

    def note_order(self, item: Item, first_system: str, change: int) -> None:  # noqa: B027
        """Is told of each trial that is dealt or answered, and of each that no longer counts."""

    def is_retired(self, item: Item, retired: Set[str]) -> bool:
        """The answer must be the same for all items of one `system`."""
        return item.system in retired

    @staticmethod
    def seconds_needed(lengths: Iterable[float]) -> float:
        """The least time in which a trial whose clips have these lengths can be heard."""
        return sum(lengths)

    # The page, and its answer

    @property
    def shows_text(self) -> bool:
        return self.settings.show_text

    def text_of(self, clips: Sequence[Clip]) -> TrialText:
        return TrialText(clips[0].text if self.settings.show_text else "", None, clips[0].instruction)

    def answer_problem(self, clips: Sequence[Clip], answer: Answer) -> str:
        """Why this cannot answer a trial of these clips, or an empty string."""
        settings = self.settings
        if answer.heard is None and settings.dictates:
            return "heard: the study asks what the listener heard."
        if answer.heard and not settings.dictates:
            return "heard: the study has no dictation."
        if len(answer.plays) != len(clips):
            return f"plays: give one count for each of the {len(clips)} clips."
        if answer.comment.strip() and not settings.comments:
            return "comment: the study takes no comments."
        if len(answer.comment) > MOST_COMMENT:
            return f"comment: a comment is at most {MOST_COMMENT} characters."
        return self._choice_problem(clips, answer)

    def passes(self, clips: Sequence[Clip], answer: Answer) -> bool | None:
        """Whether this passes an attention check. None means that the dictation decides."""
        return None if clips[0].expected is None else answer.scores[0] == clips[0].expected

    def fields(self, item: Item, clips: Sequence[Clip], answer: Answer) -> Cells:
        """The fields of a `Response` that follow from the study, the trial and the answer alone."""
        spoken, systems = clips[0], self.study.systems
        played = tuple(
            Played(
                system=clip.system,
                clip_sha256=clip.sha256,
                seconds=round(clip.seconds, 2),
                plays=plays,
                score=score,
                anchor=clip.system in systems and systems[clip.system].anchor,
            )
            for clip, plays, score in zip(clips, answer.plays, self._clip_scores(answer), strict=True)
        )
        return {
            **self._of_the_study,
            **sentence_cells(spoken),
            **self._choices(clips, answer),
            "prompt_sha256": item.reference.sha256 if item.reference else "",
            "clips": played,
            "heard": without_controls(answer.heard or "") if self.settings.dictates else None,
            "comment": without_controls(answer.comment).strip(),
            "seconds": round(answer.seconds, 1),
            "page_language": answer.page_language,
        }

    # The table of votes

    @staticmethod
    def rated(clips: Sequence[AnyClip]) -> list[Sequence[AnyClip]]:
        """A trial's clips, by the row that they make."""
        return [clips]

    @staticmethod
    def prompt_of(response: Response) -> str:
        return response.prompt_sha256

    @staticmethod
    def rows(response: Response) -> list[Cells]:
        """For each of the response's rows, the cells that depend on its clips."""
        return [cells_of(response.clips[0])]

    @classmethod
    def screen(cls, scale: Scale, hidden_reference: str = "") -> Screen | None:
        """What finds the listeners that the kind's standard excludes."""
        return None

    @staticmethod
    def estimate(rows: "pd.DataFrame", measure: str, setup: "Setup") -> "Fit":
        """Each system's value on a measure, and the differences between systems."""
        # A server that only deals never loads the statistics.
        from kolisten.evaluation.stats.adjusted import adjusted_means

        return adjusted_means(rows, measure, setup)

    # The methods paragraph

    @classmethod
    @abstractmethod
    def describe(cls, setup: TrialSetup) -> list[Wording]:
        """What a trial was, and how its clips were chosen."""

    @classmethod
    def describe_check(cls, dictates: bool, max_cer: float) -> Wording:
        return Wording(
            ko="주의력 확인 문항은 음성으로 된 지시나 소음에 묻힌 음성처럼 정답이 정해진 문항이었습니다.",
            en="An attention check was a trial with a known answer: a spoken instruction, or a clip buried in noise.",
        )

    @classmethod
    def describe_screening(cls) -> Wording | None:
        return None

    # What a kind may change

    @abstractmethod
    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        """The items that one sentence's clips make."""

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        return named[0]

    def _choice_problem(self, clips: Sequence[Clip], answer: Answer) -> str:
        if answer.marks or answer.other:
            return "marks: the study shows no words to mark."
        if len(answer.scores) != (wanted := len(clips) if self.slides else len(self._scales)):
            return f"scores: the study asks for {wanted}."
        if any(score not in self._scales[0].points for score in answer.scores):
            return f"scores: the study's scale runs from {self._scales[0]}."
        return ""

    def _choices(self, clips: Sequence[Clip], answer: Answer) -> Cells:
        """The response's fields for what was chosen. With separate scales, the first also fills `score`."""
        return {"score": answer.scores[0]} | {s.name: n for s, n in zip(self._scales, answer.scores, strict=True)}

    def _clip_scores(self, answer: Answer) -> Sequence[int | None]:
        return [None] * len(answer.plays)

    def _check_clips(self, clip: Clip) -> tuple[Clip, ...]:
        """A spoken instruction is played twice, and any other check against its ruined copy. Empty if there is none."""
        other = clip if clip.expected is not None else self._companion(clip, RUINED)
        return (clip, other) if other else ()

    @classmethod
    def _usable(cls, settings: Settings, contents: Contents, kind: Kind) -> list[str]:
        """The sentences that make a trial."""
        return contents.of_kind(kind)

    @staticmethod
    def _unusable_checks(sentences: str) -> str:
        return (
            "without dictation, an attention check must tell the listener which score to choose, and these have no "
            f'"expected" score: {sentences}. Fill in that column, or use `spoken_checks=3`.'
        )

    @cached_property
    def _of_the_study(self) -> Cells:
        return {**question_cells(self.settings), "edition": self.edition, "manifest_sha256": self.study.manifest_sha256}

    def _make_items(self, kind: Kind) -> list[Item]:
        clips = self.study.clips_to_deal(kind)
        if kind == "attention":
            # A check looks like any other trial, so it has a reference where they have one.
            referenced = self.settings.listening_test.needs_reference
            checks = ((clip, self._check_clips(clip)) for clip in clips)
            return [Item(c.system, c.sha256, played, c if referenced else None) for c, played in checks if played]
        by_sentence = defaultdict(list)
        for clip in clips:
            by_sentence[clip.sentence].append(clip)
        return [item for spoken in by_sentence.values() for item in self._items_of(spoken)]

    def _companion(self, clip: Clip, name: str) -> Clip | None:
        return self.study.companions.get(clip.sentence, {}).get(name)
