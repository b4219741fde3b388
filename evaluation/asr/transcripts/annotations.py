"""Takes out of a transcript what its recogniser added to the speech: times, tokens, sound labels and speakers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kolisten.evaluation.files.text import loose, one_line
from kolisten.evaluation.scoring.scorer import Scorer

CLOCK = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
_TIME = rf"(?:{CLOCK}|\d{{1,9}}(?:[.,]\d{{1,9}})?(?: ?m?s)?)"
_EXACT_TIME = r"(?:(?:\d{1,3}:){1,2}\d\d[.,]\d{2,3}(?![\d:])|\d{1,6}\.\d{1,3}s\b)"  # 00:01.500 or 1.50s
_EXACT_TIMES = rf"{_EXACT_TIME}(?: ?(?:--?>|[-–~→,]) ?{_EXACT_TIME})?"
_SPEAKER = r"(?:speaker|spk|화자|발화자|참석자)[ _-]?(?:\d{1,3}|[a-z]\b)"
_MOST_DOUBTS = 50  # in one transcript; each costs one scoring


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_NEVER_SPEECH = _any_of(
    r"<\|[^<>|\n]{0,40}\|>",  # <|ko|>, <|0.00|>
    r"\[\w{0,30}_\w{0,30}\]:?",  # [BLANK_AUDIO], [_TT_150], [SPEAKER_00]:
    r"\AWEBVTT\b.*",
    rf"(?:^\d{{1,6}}\n)?{CLOCK} ?--> ?{CLOCK}(?= |$)",  # a subtitle's times, with its number
    rf"\[ ?{_TIME} ?(?:--?>|→) ?{_TIME} ?\]:?",
    rf"[\[(<] ?{_EXACT_TIMES} ?[\])>]:?",
    "[♪♫♬]+",
)
# These are speech only where the reference has them too, as in "[속보] ...".
_SELDOM_SPEECH = _any_of(
    r"\[[^\[\]\n]{1,60}\](?!\():?",  # [Music], [음악], [00:03]
    r"</?(?:unk|sil|silence|eps|pad|s|blank|music|laugh\w*|breath\w*|cough\w*|\w{0,12}noise|(?-i:[A-Z_]{3,20}))>",
    r"</v>|<v [^<>\n]{1,60}>",  # a WebVTT speaker
    rf"\({_SPEAKER}\):?|(?<!\S){_SPEAKER} ?[:：]",
)
# These are as often speech, as in "주의: ..." or "3:30 기차는 ...", and a misheard one no longer matches the reference.
_OFTEN_SPEECH = _any_of(
    rf"^{_EXACT_TIMES}:?(?=\s|$)",
    rf"^(?:{_SPEAKER} )?{CLOCK}(?: ?[-–~] ?{CLOCK})?:?(?=\s|$)",
    r"^\d{1,6}\.\d{1,9}[ ,-]{1,3}\d{1,6}\.\d{1,9}:?(?=\s)",  # 0.00 2.48, as in Audacity's labels
    r"^(?:>> ?|- )?[^\W\d][\w .'-]{0,24}(?:(?<!\d)[:：]|[:：](?!\d))",  # 김철수:, S1:
    r"(?<!\S)(?:\([^()\n]{1,60}\)|\*[^*\n]{1,60}\*)(?!\w)",  # (웃음), *coughs*
)


def without_tokens(text: str) -> str:
    """Removes what nobody could have said. Lines are kept, since a speaker's name is told by starting one."""
    return _tidy(_NEVER_SPEECH.sub("\n", _tidy(text)))


@dataclass
class Cleaner:
    """Removes the annotations that only the reference can tell from speech, and keeps a list of them."""

    removed: list[str] = field(default_factory=list)

    def speech_in(self, text: str, spellings: Sequence[str], scorer: Scorer) -> str:
        """`spellings` are the reference and its variants. Whatever brings the text closer to them is speech."""

        def errors(heard: str) -> float:
            return scorer.score(spellings[0], one_line(heard), spellings[1:]).errors

        for pattern in (_SELDOM_SPEECH, _OFTEN_SPEECH):
            position = 0
            for _ in range(_MOST_DOUBTS):
                if not (found := pattern.search(text, position)):
                    break
                before = text[: found.start()]
                shorter = f"{before}\n{text[found.end() :].lstrip()}"
                letters = loose(re.sub(r"\d", "", found[0]))  # the reference may spell its numbers out
                may_be_speech = pattern is _OFTEN_SPEECH or any(letters in loose(one) for one in spellings)
                if may_be_speech and errors(shorter) > errors(text):
                    position = found.end()
                else:
                    self.removed.append(found[0])
                    text, position = shorter, len(before)
        return one_line(text)


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text.split("\n"))))
