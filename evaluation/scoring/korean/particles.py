"""Korean particles: the form that each takes after a word, and a word without them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kolisten.evaluation.scoring.lattice import distinct
from kolisten.evaluation.scoring.utterance import Piece

# The form after a consonant, and the form after a vowel.
_PAIRS = [
    ("을", "를"), ("은", "는"), ("이", "가"), ("과", "와"), ("으로", "로"),
    ("이나", "나"), ("이랑", "랑"), ("이에요", "예요"), ("이요", "요"),
]  # fmt: skip
_FORMS = {form: pair for pair in _PAIRS for form in pair}
_PARTICLE = re.compile(f"(?:{'|'.join(_FORMS)})(?![가-힣])")
_FINALS, _FINAL_RIEUL = 28, 8  # in the order of Unicode's Hangul syllables, where final 0 is none


def with_particle(piece: Piece, text: str) -> Piece:
    """Lets the particle after a symbol agree with each reading: #을 is 샵을 or 우물 정자를."""
    found = _PARTICLE.match(text, piece.end)
    if not found:
        return piece
    readings = (said + particle for said in piece.readings for particle in (_agreeing(found[0], said), found[0]))
    return Piece(piece.start, found.end(), distinct(readings))


def agrees(stem: str, particle: str) -> bool:
    """Whether a particle has the form that the stem's last sound asks for. 사과 is not 사 with 과."""
    return particle not in _FORMS or not "가" <= stem[-1] <= "힣" or _agreeing(particle, stem) == particle


def _agreeing(particle: str, said: str) -> str:
    after_consonant, after_vowel = _FORMS[particle]
    final = (ord(said[-1]) - ord("가")) % _FINALS
    return after_vowel if not final or (final == _FINAL_RIEUL and after_vowel == "로") else after_consonant


# Few nouns end like these, so they come off any stem of two syllables or more.
_CLEAR = (
    "은 는 을 를 이 가 에 에서 에게 께서 한테 으로 부터 까지 처럼 보다 마다 밖에 이나 이랑 이요 "
    "입니다 입니까 이에요 예요 이세요 인가요 인데요 이라고 이고 이면 이었어요 였어요 이다"
)
# Many nouns end like these (정신과, 고속도로), so the stem must also be seen in another form.
_UNCLEAR = "과 와 도 만 의 로 나 랑 요 께 뿐 씩 쯤 하고 라고"
_MAY_STACK = "에 에서 에게 한테 으로 로 부터 까지 과 와 보다 만 씩 쯤"
_NEVER_ENDS_NOUN = ("에", "에서", "에게", "한테", "으로", "부터", "까지")
_ON_TOP = "는 은 도 만 의"
_CLEAR_PARTICLES = {*_CLEAR.split(), *(first + last for first in _MAY_STACK.split() for last in _ON_TOP.split())}
_CLEAR_PARTICLES -= {"과도", "과의", "로도", "로만", "만도", "만의", "과는", "과은", "로은", "와은"}
_PARTICLES = _CLEAR_PARTICLES | {*_UNCLEAR.split(), "로도", "로만", "만의", "과의", "과도"}
_LONGEST = max(map(len, _PARTICLES))


class Stems:
    """There is no dictionary, so the other forms in a study's own sentences settle what is a particle."""

    def __init__(self, words: Iterable[str]) -> None:
        self._endings: dict[str, set[str]] = defaultdict(set)
        for word in words:
            self._endings[word].add("")
            for stem, particle in _cuts(word):
                self._endings[stem].add(particle)

    def of(self, word: str) -> str:
        if self._endings.get(word, set()) - {""} and not word.endswith(_NEVER_ENDS_NOUN):
            return word  # it takes particles itself: 고양이 beside 고양이가
        for stem, particle in _cuts(word):
            others = self._endings.get(stem, set()) - {particle}
            if len(stem) > 1 or not "가" <= stem <= "힣":
                if particle in _CLEAR_PARTICLES or others:
                    return stem
            # A syllable such as 안 or 정 starts too many nouns (안과, 정도) for its bare form to prove anything.
            elif particle in _CLEAR_PARTICLES - {"이", "가"} or others & _CLEAR_PARTICLES:
                return stem
        return word


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    """Each way to take a particle off the end, the longest first."""
    for at in range(max(1, len(word) - _LONGEST), len(word)):
        if word[at:] in _PARTICLES and agrees(word[:at], word[at:]):
            yield word[:at], word[at:]
