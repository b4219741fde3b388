"""The listening tests that a study can declare. Other code reads this table, and never compares a test's name."""

from dataclasses import dataclass
from typing import Final, Literal

from kolisten.evaluation.study import scales
from kolisten.evaluation.study.scales import Scale

TestName = Literal["dictation", "mos", "smos", "cmos", "ab", "mushra"]
TrialKindName = Literal["rating", "comparison", "mushra"]


@dataclass(frozen=True, slots=True)
class ListeningTest:
    name: TestName
    title: str
    trial: TrialKindName
    scale: Scale
    standard: str = ""
    dictates: bool = False  # listeners also type what they heard, unless the study says otherwise
    needs_reference: bool = False
    is_choice: bool = False  # an answer picks a clip, so results are shares and not means
    own_scale: bool = False  # a study may declare other ends for the scale


_ALL = (
    ListeningTest("dictation", "Dictation", "rating", scales.OVERALL, dictates=True, own_scale=True),
    ListeningTest("mos", "MOS", "rating", scales.QUALITY, "ITU-T P.800 ACR", own_scale=True),
    ListeningTest("smos", "SMOS", "rating", scales.SIMILARITY, needs_reference=True, own_scale=True),
    ListeningTest("cmos", "CMOS", "comparison", scales.COMPARISON, "ITU-T P.800 CCR"),
    ListeningTest("ab", "A/B", "comparison", scales.PREFERENCE, is_choice=True),
    ListeningTest("mushra", "MUSHRA", "mushra", scales.CONTINUOUS_QUALITY, "ITU-R BS.1534-3", needs_reference=True),
)
TESTS: dict[str, ListeningTest] = {test.name: test for test in _ALL}

MOST_SIGNALS = 12  # sliders in a MUSHRA trial, with the hidden reference and the anchors (ITU-R BS.1534-3)
LONGEST_SIGNAL = 12  # seconds

# The `system` of the clips that accompany a sentence. The first three are webMUSHRA's names too.
Role = Literal["reference", "anchor35", "anchor70", "ruined"]
REFERENCE: Final = "reference"
LOW_ANCHOR: Final = "anchor35"  # the reference, low-passed at 3.5 kHz
MID_ANCHOR: Final = "anchor70"  # the reference, low-passed at 7 kHz
RUINED: Final = "ruined"  # a clip buried in noise: the side of an attention pair that nobody who listens prefers
