"""The wizard's words in Korean and English, and the program's messages in plain words."""

import json
import re
from pathlib import Path

from kolisten.evaluation.study.settings import OPTIONS
from kolisten.evaluation.study.wording import Wording
from kolisten.flags import as_flags

LANGUAGES = ("ko", "en")

_WORDS = json.loads(Path(__file__).with_name("words.json").read_bytes())
# By a phrase of an English message, what that kind of message means in Korean.
IN_KOREAN: dict[str, str] = _WORDS["messages"]
_PLACE_IN_MANIFEST = re.compile(r"\S*manifest\.json(?:, clip \d+|, settings)?[:,] ")


class Words:
    def __init__(self, language: str) -> None:
        self.language = language
        self._fields = {option.path: option.label.read_in(language) for option in OPTIONS}
        self._fields |= {name: self(name) for name in ("allow_missing", "reference", "layout", "same_question")}

    def __call__(self, key: str, /, **values: object) -> str:
        return Wording.parse(_WORDS["page"][key]).read_in(self.language).format(**values)

    def __contains__(self, key: str) -> bool:
        return key in _WORDS["page"]

    def plainly(self, message: str) -> tuple[str, str]:
        """What a message means, and its details if those are in another language. A setting gets its field's name."""

        def field(quoted: re.Match[str]) -> str:
            return f"“{self._fields[quoted[1]]}”" if quoted[1] in self._fields else as_flags(quoted[0])

        text = re.sub(r"`(?:\w+\((?:STUDY, )?)?(\w+)(?:=[^`]*)?`", field, _PLACE_IN_MANIFEST.sub("", message))
        meanings = (korean for phrase, korean in IN_KOREAN.items() if self.language == "ko" and phrase in message)
        return (meaning, text) if (meaning := next(meanings, "")) else (text, "")
