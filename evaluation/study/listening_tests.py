"""The listening tests that a study can declare. Other code reads this table, and never compares a test's name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, Literal

from kolisten.evaluation.study import scales
from kolisten.evaluation.study.scales import Scale
from kolisten.evaluation.study.wording import Wording

TestName = Literal["dictation", "mos", "smos", "cmos", "ab", "mushra", "proofread"]
TrialKindName = Literal["rating", "comparison", "mushra", "proofreading"]

MOST_BANDS = 10  # labelled stretches of a slider


@dataclass(frozen=True, slots=True)
class ListeningTest:
    name: TestName
    title: str
    long_title: Wording
    trial: TrialKindName
    scale: Scale
    takes: tuple[str, ...]  # those of the settings in _ONLY_SOME_TAKE that it can have
    standard: str = ""
    score_name: Wording = field(default=Wording(ko="평균 점수", en="mean score"))
    dictates: bool = False  # listeners also type what they heard, unless the study says otherwise
    needs_reference: bool = False
    is_choice: bool = False  # an answer picks a clip, so results are shares and not means
    has_bands: bool = False  # its labels name stretches of a slider

    @property
    def own_scale(self) -> bool:
        """Whether a study may declare other ends for the scale."""
        return "scale" in self.takes

    @property
    def refuses(self) -> Mapping[str, str]:
        """Why it cannot have a setting, by the setting's name."""
        return {
            setting: why.format(test=self.title, scale=self.scale)
            for setting, why in _ONLY_SOME_TAKE.items()
            if setting not in self.takes
        }

    def label_problem(self, given: int, scale: Scale) -> str:
        """Why this many labels do not fit the scale, or an empty string."""
        points = len(scale.points)
        if self.has_bands:
            fits, takes = 2 <= given <= MOST_BANDS, f"a slider takes from 2 to {MOST_BANDS} labels"
        elif self.is_choice:
            fits, takes = (
                given == points,
                "a choice takes three labels (the first clip, no preference, the second clip)",
            )
        else:
            fits, takes = (
                given in (2, points),
                f"the scale {scale} takes {points} labels, lowest first, or 2 for its ends",
            )
        return "" if fits or not given else f"{takes}, not {given}"


_ONLY_SOME_TAKE = {
    "scale": "the scale of {test} is always {scale}. Use `scale=None`",
    "scales": "separate `scales` are for dictation and MOS, and this study's test is {test}. Use `scales=None`",
    "labels": "{test} has no scale to label. Use `labels=None`",
    "dictation": "{test} cannot have dictation, which needs one clip whose text is hidden. Use `dictation=False`",
    "baseline": "a baseline is for comparisons, and this study's test is {test}. Use `test='cmos'` or `test='ab'`",
    "max_plays": "{test} listeners switch between looping clips, so plays cannot be limited. Use `max_plays=None`",
}
_RATED = ("scale", "labels", "dictation", "max_plays")
_COMPARED = ("labels", "baseline", "max_plays")
_in_words = Wording.parse

_ALL = (
    ListeningTest(
        "dictation", "Dictation", _in_words("받아쓰기 평가 // dictation test"),
        "rating", scales.OVERALL, (*_RATED, "scales"), dictates=True,
    ),
    ListeningTest(
        "mos", "MOS", _in_words("평균 의견 점수(MOS) 평가 // mean opinion score (MOS) test"),
        "rating", scales.QUALITY, (*_RATED, "scales"), "ITU-T P.800 ACR",
    ),
    ListeningTest(
        "smos", "SMOS", _in_words("화자 유사도(SMOS) 평가 // speaker similarity (SMOS) test"),
        "rating", scales.SIMILARITY, _RATED, needs_reference=True,
    ),
    ListeningTest(
        "cmos", "CMOS", _in_words("비교 MOS(CMOS) 평가 // comparative MOS (CMOS) test"),
        "comparison", scales.COMPARISON, _COMPARED, "ITU-T P.800 CCR",
        _in_words("CMOS 순위 점수 // CMOS ranking score"),
    ),
    ListeningTest(
        "ab", "A/B", _in_words("A/B 선호도 평가 // A/B preference test"),
        "comparison", scales.PREFERENCE, _COMPARED, "", _in_words("Bradley–Terry 강도 // Bradley–Terry strength"),
        is_choice=True,
    ),
    ListeningTest(
        "mushra", "MUSHRA", _in_words("MUSHRA 평가 // MUSHRA test"),
        "mushra", scales.CONTINUOUS_QUALITY, ("labels",), "ITU-R BS.1534-3", needs_reference=True, has_bands=True,
    ),
    ListeningTest(
        "proofread", "Proofreading", _in_words("낱말 검수 평가 // proofreading test"),
        "proofreading", scales.FAULT, ("max_plays",), "", _in_words("결함률 // fault rate"),
    ),
)  # fmt: skip
TESTS: dict[str, ListeningTest] = {test.name: test for test in _ALL}

MOST_SIGNALS = 12  # sliders in a MUSHRA trial, with the hidden reference and the anchors (ITU-R BS.1534-3)
LONGEST_SIGNAL = 12  # seconds

# The `system` of the clips that accompany a sentence. The first three are webMUSHRA's names too.
Role = Literal["reference", "anchor35", "anchor70", "ruined"]
REFERENCE: Final = "reference"
LOW_ANCHOR: Final = "anchor35"  # the reference, low-passed at 3.5 kHz
MID_ANCHOR: Final = "anchor70"  # the reference, low-passed at 7 kHz
RUINED: Final = "ruined"  # a clip buried in noise: the side of an attention pair that nobody who listens prefers
