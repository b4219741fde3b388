"""What a study's settings need of its clips. Loading, `build` and `configure` all ask here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Self

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.study.entries import ClipEntry
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, REFERENCE, RUINED, Role
from kolisten.evaluation.study.model import Kind
from kolisten.evaluation.study.settings import Condition, Settings


class Contents:
    """The clips and companions that a study has, or will have once it is built."""

    def __init__(self, clips: Iterable[ClipEntry], companions: Iterable[tuple[str, str]] = ()) -> None:
        self.clips = list(clips)
        self.companions = set(companions)  # each is a role and a sentence
        self.sentences = {clip.sentence: clip for clip in self.clips}
        self.speakers: dict[str, set[str]] = defaultdict(set)
        for clip in self.clips:
            self.speakers[clip.sentence].add(clip.system)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [sentence for sentence, clip in self.sentences.items() if clip.kind in kinds]

    @property
    def tested_systems(self) -> list[str]:
        return list(dict.fromkeys(clip.system for clip in self.clips if clip.kind == "test"))

    def usable_checks(self, settings: Settings) -> list[str]:
        """A rating without dictation has no right answer, unless the clip itself names one."""
        needs_instruction = settings.listening_test.trial == "rating" and not settings.dictates
        checks = self.of_kind("attention")
        return [s for s in checks if self.sentences[s].expected_score is not None] if needs_instruction else checks

    def derived(self, settings: Settings) -> Iterator[tuple[Role, str]]:
        """The companions that the test cannot run without, and that can be made from audio that the study has."""
        trial = settings.listening_test.trial
        if trial == "mushra":
            referenced = (s for s in self.of_kind("test", "practice") if (REFERENCE, s) in self.companions)
            yield from ((LOW_ANCHOR, sentence) for sentence in referenced)
        if trial != "rating" and settings.attention:
            yield from ((RUINED, s) for s in self.of_kind("attention") if self.sentences[s].expected_score is None)

    def with_derived(self, settings: Settings) -> Self:
        return type(self)(self.clips, {*self.companions, *self.derived(settings)})


def unmet_needs(settings: Settings, contents: Contents) -> Iterator[str]:
    """One sentence for each setting that the study's clips cannot serve."""
    if not contents.of_kind("test"):
        yield 'every sentence is for practice or attention. Add some of kind "test".'
        return
    for needs in (_of_systems, _of_practice, _of_attention, _of_companions, _of_condition):
        yield from needs(settings, contents)


def _can_be_dealt(settings: Settings, speakers: set[str]) -> bool:
    if settings.listening_test.trial != "comparison":
        return True
    return len(speakers) > 1 and (not settings.baseline or settings.baseline in speakers)


def _of_systems(settings: Settings, contents: Contents) -> Iterator[str]:
    test, systems = settings.listening_test, contents.tested_systems
    if settings.baseline not in ("", *systems):
        yield f"the baseline {settings.baseline} is not one of the study's systems. Choose from {some_of(systems)}."
    elif not any(_can_be_dealt(settings, contents.speakers[sentence]) for sentence in contents.of_kind("test")):
        yield f"{test.title} needs two systems that say the same sentence. Add another to the study."
    elif settings.stop_when and len(systems) < 2:
        yield "`stop_when` compares systems, and the study has only one. Add another, or use `stop_when=None`."
    reserved = {"rating": (), "comparison": (RUINED,), "mushra": (REFERENCE, LOW_ANCHOR, MID_ANCHOR, RUINED)}
    for name in dict.fromkeys(clip.system for clip in contents.clips):
        if name.casefold() in reserved[test.trial]:
            yield f'{test.title} keeps the name "{name}" for a clip of its own. Build that system under another name.'


def _of_practice(settings: Settings, contents: Contents) -> Iterator[str]:
    usable = sum(_can_be_dealt(settings, contents.speakers[sentence]) for sentence in contents.of_kind("practice"))
    if settings.practice > usable:
        paired = " that both systems of a pair say" if settings.listening_test.trial == "comparison" else ""
        yield (
            f"the settings ask for {settings.practice} practice sentences and the study has {usable}{paired}. "
            'Add sentences of kind "practice", or lower `practice`.'
        )


def _of_attention(settings: Settings, contents: Contents) -> Iterator[str]:
    if not settings.attention:
        return
    checks = [contents.sentences[sentence] for sentence in contents.of_kind("attention")]
    if not checks:
        spoken = "" if settings.dictates else ", add spoken ones with `configure(spoken_checks=3)`"
        yield (
            "the settings ask for attention checks and the study has none. "
            f'Add sentences of kind "attention"{spoken}, or use `configure(attention=None)`.'
        )
    scale = settings.scales_asked[0]
    for check in checks:
        is_note = settings.dictates and check.expected_score is None
        if check.expected is not None and not is_note and check.expected not in scale.points:
            yield f'attention sentence {check.sentence} expects "{check.expected}", which is not a score from {scale}.'
    if checks and not contents.usable_checks(settings):
        yield (
            "without dictation, an attention check must tell the listener which score to choose, and these have no "
            f'"expected" score: {some_of(contents.of_kind("attention"))}. Fill in that column, or use '
            "`configure(spoken_checks=3)`."
        )


def _of_companions(settings: Settings, contents: Contents) -> Iterator[str]:
    test = settings.listening_test
    played = contents.of_kind("test", "practice") if settings.practice else contents.of_kind("test")
    if test.needs_reference and (lacking := [s for s in played if (REFERENCE, s) not in contents.companions]):
        which = "the study has none" if lacking == played else f"these sentences have none: {some_of(lacking)}"
        yield (
            f"{test.title} needs a reference recording for each sentence, and {which}. "
            "Add them with `build(reference=FOLDER, out=STUDY)`."
        )
    if unmade := [f"{role} of {s}" for role, s in contents.derived(settings) if (role, s) not in contents.companions]:
        yield f"these clips have not been made: {some_of(unmade)}. Run `configure(STUDY, test={test.name!r})`."


def _of_condition(settings: Settings, contents: Contents) -> Iterator[str]:
    declared = str(settings.condition or Condition())
    if odd := [clip for clip in contents.clips if clip.kind != "attention" and clip.degradation not in ("", declared)]:
        yield (
            f'the study\'s condition is "{declared}", but these clips were made as "{odd[0].degradation}": '
            f"{some_of([clip.file for clip in odd])}. A study has one condition: build each into a folder of its own."
        )
