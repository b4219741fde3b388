"""Particles whose form depends on the sound before them."""

import re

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
