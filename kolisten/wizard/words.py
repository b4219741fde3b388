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
        self._fields = {
            name: option.label.read_in(language) for option in OPTIONS for name in (option.flag, option.path)
        }
        self._fields |= {
            name.replace("_", "-"): self(name) for name in ("allow_missing", "reference", "layout", "same_question")
        }

    def __call__(self, key: str, /, **values: object) -> str:
        return Wording.parse(_WORDS["page"][key]).read_in(self.language).format(**values)

    def __contains__(self, key: str) -> bool:
        return key in _WORDS["page"]

    def plainly(self, message: str) -> tuple[str, str]:
        """What a message means, and its details if those are in another language."""
        text = re.sub(r"`[^`]+`", self._as_field, _PLACE_IN_MANIFEST.sub("", message))
        meanings = (korean for phrase, korean in IN_KOREAN.items() if self.language == "ko" and phrase in message)
        return (meaning, text) if (meaning := next(meanings, "")) else (text, "")

    def _as_field(self, quoted: re.Match[str]) -> str:
        """A setting is called what the page calls it. One that has no field here is given as a command's flag."""
        flagged = as_flags(quoted[0])
        found = re.search(r"--(?P<off>off |no-)?(?P<flag>[\w-]+) ?(?P<value>[^`]*)", flagged)
        if not found or found["flag"] not in self._fields:
            return flagged
        value = self("off") if found["off"] else "" if re.match("[A-Z]+( |$)", found["value"]) else found["value"]
        return f"“{self._fields[found['flag']]}”" + (f" ({value})" if value else "")
