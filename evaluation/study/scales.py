"""What listeners answer on (a scale), and what a report gives for a system (a measure)."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from kolisten.evaluation.files.cells import number_if_any
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.wording import Wording

_RANGE = re.compile(r"\s*([+-]?\d+(?:\.\d+)?)\s*(?:-|–|~|:|,|\.\.|to)\s*([+-]?\d+(?:\.\d+)?)\s*")


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    low: float = -math.inf
    high: float = math.inf
    higher_is_better: bool = True


@dataclass(frozen=True, slots=True)
class Scale:
    """`labels` run from low to high: one for each point, two for the ends, or one for each band of a slider."""

    low: float
    high: float
    question: Wording | None = None  # unknown for a table from another tool
    labels: tuple[Wording, ...] = ()
    name: str = "score"  # its column in a table of votes

    @property
    def points(self) -> range:
        return range(math.ceil(self.low), math.floor(self.high) + 1)

    @property
    def measure(self) -> Measure:
        return Measure(self.name, self.low, self.high, higher_is_better=self.name.startswith("score"))

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


def parse_range(typed: str) -> tuple[float, float]:
    """The ends of a scale that is written as 1-5 or -3-3."""
    ends = _RANGE.fullmatch(typed.replace("−", "-"))
    if not ends or float(ends[1]) >= float(ends[2]):
        raise ValueError(f'"{typed}" is not a scale. Write its lowest and its highest score, as in 1-5')
    return float(ends[1]), float(ends[2])


def parse_margins(options: Sequence[str]) -> dict[str, float]:
    """Each is MEASURE=X, as in score=0.3. An error rate may be written as cer=0.02 or cer=2%."""
    margins = {}
    for option in options:
        name, _, typed = (part.strip() for part in option.lower().rpartition("="))
        size = number_if_any(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
        if not size > 0:
            raise InputError(f"`margins={[option]!r}`: write a measure, = and a number above 0, as in score=0.3.")
        margins[SEPARATE[name].name if name in SEPARATE else name or "score"] = size
    return margins


def _worded(low: int, high: int, question: str, *labels: str, name: str = "score") -> Scale:
    return Scale(low, high, Wording.parse(question), tuple(map(Wording.parse, labels)), name)


_QUALITY_LABELS = ("매우 나쁨 // Bad", "나쁨 // Poor", "보통 // Fair", "좋음 // Good", "매우 좋음 // Excellent")

OVERALL = _worded(
    0, 10, "얼마나 자연스럽고 또렷한가요? // How natural and clear is it?",
    "매우 어색하고 불분명함 // very unnatural and unclear",
    "사람처럼 자연스럽고 또렷함 // as natural and clear as a person",
)  # fmt: skip
SEPARATE = {
    "naturalness": _worded(
        0, 10, "얼마나 자연스러운가요? // How natural is it?",
        "매우 어색함 // very unnatural", "사람처럼 자연스러움 // as natural as a person", name="score_naturalness",
    ),
    "clarity": _worded(
        0, 10, "얼마나 또렷한가요? // How clear is it?",
        "매우 불분명함 // very unclear", "아주 또렷함 // perfectly clear", name="score_clarity",
    ),
}  # fmt: skip
QUALITY = _worded(
    1, 5, "이 음성의 전반적인 품질은 어떤가요? // How good is the quality of the speech?", *_QUALITY_LABELS
)
SIMILARITY = _worded(
    1, 5, "기준 음성과 같은 사람의 목소리로 들리나요? // Does it sound like the same speaker as the reference?",
    "분명히 다른 사람 // Clearly different", "다른 사람 같음 // Probably different", "잘 모르겠음 // Not sure",
    "같은 사람 같음 // Probably the same", "분명히 같은 사람 // Clearly the same",
)  # fmt: skip
COMPARISON = _worded(
    -3, 3, "첫 번째 음성에 비해 두 번째 음성은 어떤가요? // How is the second clip, compared with the first?",
    "훨씬 나쁨 // Much worse", "나쁨 // Worse", "조금 나쁨 // Slightly worse", "비슷함 // About the same",
    "조금 좋음 // Slightly better", "좋음 // Better", "훨씬 좋음 // Much better",
)  # fmt: skip
PREFERENCE = _worded(
    -1, 1, "어느 음성이 더 좋은가요? // Which clip do you prefer?",
    "첫 번째 // The first", "차이 없음 // No preference", "두 번째 // The second",
)  # fmt: skip
CONTINUOUS_QUALITY = _worded(
    0, 100, "기준 음성과 비교해 각 음성의 품질을 매겨 주세요. // Rate the quality of each clip against the reference.",
    *_QUALITY_LABELS,
)  # fmt: skip
FAULT = _worded(
    0, 1, "잘못 읽거나 빠뜨린 낱말을 모두 눌러 주세요. // Tap each word that was said wrongly or left out.",
    name="fault_rate",
)  # fmt: skip
