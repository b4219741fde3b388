"""Every system on one sentence, with an open reference, a hidden one and low-pass anchors (ITU-R BS.1534-3)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from random import Random

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.listening_tests import (
    LONGEST_SIGNAL,
    LOW_ANCHOR,
    MID_ANCHOR,
    MOST_SIGNALS,
    REFERENCE,
    RUINED,
    Role,
)
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import AnyClip, CheckForm, TrialKind, TrialSetup
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Answer, Cells, Response, cells_of
from kolisten.evaluation.trials.screening import HIGH_RATING, MOST_FAILED, Screen

_SLIDER_TOLERANCE = 10  # nobody sets a slider to the very point that a spoken check names
_CUTOFFS = {LOW_ANCHOR: "3.5 kHz", MID_ANCHOR: "7 kHz"}

_TRIAL = Wording(
    ko="청취자는 문항마다 이름을 가린 시스템들이 읽은 같은 문장, 공개된 기준 음성, 숨은 기준 음성을 "
    "자유롭게 오가며 들었습니다.",
    en="In each trial a listener switched freely among the unnamed systems' clips of one sentence, an open reference "
    "and a hidden copy of it.",
)
_TRAINING = Wording(
    ko="청취자는 먼저 집계하지 않는 훈련 문항을 풀었습니다.",
    en="Listeners began with a training trial, which was not counted.",
)
_SUBSETS = Wording(
    ko=f"한 문항에는 음성이 {MOST_SIGNALS}개까지만 들어가므로, 문항마다 시스템 일부를 무작위로 골랐습니다.",
    en=f"A trial holds at most {MOST_SIGNALS} signals, so each held a random subset of the systems.",
)
_SCREENING = Wording(
    ko=f"ITU-R BS.1534-3에 따라, 숨은 기준 음성에 {HIGH_RATING}점 미만을 준 문항이 {MOST_FAILED:.0%}를 넘거나 "
    f"7 kHz 앵커(있는 경우)에 {HIGH_RATING}점 넘게 준 문항이 그만큼 많은 청취자는 제외하기로 했습니다.",
    en=f"Following ITU-R BS.1534-3, a listener was to be excluded for rating the hidden reference below {HIGH_RATING} "
    f"in over {MOST_FAILED:.0%} of their trials, or for rating a 7 kHz anchor, where there was one, above "
    f"{HIGH_RATING} as often.",
)


class Mushra(TrialKind):
    name = "mushra"
    slides = True
    hides_sizes = True
    hidden = (REFERENCE, LOW_ANCHOR, MID_ANCHOR)
    default_practice = 1  # the standard requires training

    @classmethod
    def derived(cls, settings: Settings, contents: Contents) -> Iterator[tuple[Role, str]]:
        for sentence in contents.of_kind("test", "practice"):
            if (REFERENCE, sentence) in contents.companions:
                yield LOW_ANCHOR, sentence
        yield from super().derived(settings, contents)

    @classmethod
    def trials_in(cls, settings: Settings, contents: Contents) -> int:
        return len(contents.of_kind("test"))

    @classmethod
    def warnings(cls, manifest: Manifest) -> Iterator[str]:
        contents = Contents(manifest.clips.values(), manifest.companions)
        tested, roles = contents.of_kind("test"), {role for role, _ in manifest.companions}
        systems = max((len(contents.systems_of[sentence]) for sentence in tested), default=0)
        if (signals := systems + len(roles.intersection(cls.hidden))) > MOST_SIGNALS:
            yield (
                f"With the hidden reference and the anchors, a sentence has {signals} signals, and MUSHRA allows "
                f"{MOST_SIGNALS}. Each trial will leave some systems out. Use fewer systems, or `test='mos'`."
            )
        if LOW_ANCHOR in roles and MID_ANCHOR not in roles:
            yield (
                "The study has no 7 kHz anchor, because at a sample rate of 16 kHz or less it would sound like the "
                "reference. Listeners are screened by the hidden reference alone."
            )
        sources = {s: entry.source_sha256 for s in tested if (entry := manifest.companions.get((REFERENCE, s)))}
        if any(source and count > 1 for source, count in Counter(sources.values()).items()):
            yield "Several sentences share one reference recording. In MUSHRA, a reference must say its own sentence."
        copies = {clip.system for clip in contents.clips if clip.source_sha256 == (sources.get(clip.sentence) or None)}
        if copies and not manifest.settings.condition:
            names = some_of(sorted(copies))
            yield f"The reference is also a system ({names}), so each trial holds it twice. Remove that system."

    @classmethod
    def length_warnings(cls, clips: Iterable[Clip]) -> Iterator[str]:
        if long := dict.fromkeys(clip.sentence for clip in clips if clip.seconds > LONGEST_SIGNAL):
            yield (
                f"MUSHRA allows clips of up to {LONGEST_SIGNAL} s, since listeners cannot compare longer ones. "
                f"These sentences have longer clips: {some_of(list(long))}."
            )

    @classmethod
    def check_scores(cls, scale: Scale) -> list[int]:
        return [20, 80, 30, 70, 10, 90]

    @classmethod
    def check_form(cls, settings: Settings) -> CheckForm:
        return "sliders"

    def completes(self, item: Item, response: Response) -> bool:
        """A system that was added or replaced since is a reason to rate the sentence again."""
        if response.kind != "test":
            return True
        rated = {(clip.system, clip.clip_sha256) for clip in response.clips}
        present = {(clip.system, clip.sha256) for clip in item.clips}
        # Within one edition, a trial lacks only the systems that were retired or did not fit.
        whole = response.edition == self.edition or len(rated & present) >= min(len(present), MOST_SIGNALS)
        return whole and super().completes(item, response)

    def arrange(self, item: Item, rng: Random, retired: Set[str]) -> tuple[Clip, ...]:
        hidden = [clip for clip in item.clips if clip.system in self.hidden]
        voices = [clip for clip in item.clips if clip.system not in self.hidden]
        voices = [clip for clip in voices if clip.system not in retired] or voices
        clips = hidden + rng.sample(voices, min(len(voices), MOST_SIGNALS - len(hidden)))
        rng.shuffle(clips)
        return tuple(clips)

    def is_retired(self, item: Item, retired: Set[str]) -> bool:
        return False  # a retired system loses its slider, and the sentence stays

    @staticmethod
    def seconds_needed(lengths: Iterable[float]) -> float:
        return min(lengths)

    def passes(self, clips: Sequence[Clip], answer: Answer) -> bool | None:
        by_ruin = {clip.system == RUINED: score for clip, score in zip(clips, answer.scores, strict=True)}
        if True in by_ruin:
            return by_ruin[False] > by_ruin[True]
        return all(abs(score - (clips[0].expected or 0)) <= _SLIDER_TOLERANCE for score in answer.scores)

    @staticmethod
    def rated(clips: Sequence[AnyClip]) -> list[Sequence[AnyClip]]:
        return [(clip,) for clip in clips]

    @staticmethod
    def prompt_of(response: Response) -> str:
        return next((clip.clip_sha256 for clip in response.clips if clip.system == REFERENCE), "")

    @staticmethod
    def rows(response: Response) -> list[Cells]:
        # A check is one row, or one failure would count once for each slider.
        clips = response.clips[:1] if response.kind == "attention" else response.clips
        return [{**cells_of(clip), "vote_id": f"{response.vote_id}.{place}"} for place, clip in enumerate(clips)]

    @classmethod
    def screen(cls, scale: Scale, hidden_reference: str = "") -> Screen:
        return Screen(scale, hidden_reference or REFERENCE)

    @classmethod
    def describe(cls, setup: TrialSetup) -> list[Wording]:
        cutoffs = [cutoff for name, cutoff in _CUTOFFS.items() if name in setup.systems]
        anchors = Wording(
            ko=f"기준 음성을 {', '.join(cutoffs)}에서 저역 통과시킨 것을 앵커로 썼습니다.",
            en=f"The reference, low-passed at {' and '.join(cutoffs)}, served as an anchor.",
        )
        optional = ((anchors, cutoffs), (_SUBSETS, setup.subsets), (_TRAINING, setup.trained))
        return [_TRIAL, *setup.text_shown, *(sentence for sentence, applies in optional if applies)]

    @classmethod
    def describe_screening(cls) -> Wording:
        return _SCREENING

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        if reference := self._companion(spoken[0], REFERENCE):
            clips = (*spoken, *filter(None, (self._companion(spoken[0], name) for name in self.hidden)))
            yield Item(*self.identify(clips), clips, reference)

    def _identify(self, named: Sequence[tuple[str, str]]) -> tuple[str, str]:
        return REFERENCE, dict(named).get(REFERENCE, "")

    def _choices(self, clips: Sequence[Clip], answer: Answer) -> Cells:
        return {}

    def _clip_scores(self, answer: Answer) -> Sequence[int | None]:
        return answer.scores
