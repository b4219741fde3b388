"""Seeded texts for property tests, dense in all that the reader has a rule for."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from kolisten.evaluation.scoring.korean.counters import COUNTERS
from kolisten.evaluation.scoring.korean.senses import SENSES
from kolisten.evaluation.scoring.korean.symbols import UNITS

_WORDS = [
    "에", "부터", "입니다", "제", "번호 ", "하루 ", "영하 ", "오후 ", "반", "월요일", "분의 ", "세", "밀리", "A", "CT",
    "a cat", "pm", "AM ", "을", "#", "*", "ㄱ", "ㅣ", "β", "°F", "12.25", "(금)", "년생", "화씨 ", ".50",
]  # fmt: skip
_TOKENS = st.one_of(
    st.integers(0, 130).map(str),
    st.integers(0, 10**9).map("{:,}".format),
    st.text("0012789", min_size=2, max_size=22),
    st.sampled_from([*".,-~:/ ·()₩$%+x=", ". ", " ~ "]),
    st.sampled_from([*COUNTERS, *UNITS]),
    st.sampled_from([*SENSES, *_WORDS]),
    st.sampled_from("½①Ⅲ²٣５\u200b\u3164\u0301İßΣ㎖℃\u1100\u1161😊\n"),
)
texts = st.lists(_TOKENS, max_size=7).map("".join)
any_texts = st.lists(_TOKENS | st.text(st.characters(), max_size=4), max_size=7).map("".join)


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
