"""MBROLA with the Korean diphone voice hn1."""

import re
import subprocess
from pathlib import Path

from kolisten.evaluation.engines.mbrola_phones import phones
from kolisten.evaluation.engines.voice import EngineError, Voice, require_program, run_program
from kolisten.evaluation.scoring.language import Language

DEBIAN_DATABASE = "/usr/share/mbrola/hn1/hn1"
_INSTALL = "On Debian, with contrib and non-free enabled: apt install mbrola mbrola-hn1"
_VOLUME = "0.5"  # at full volume the voice's loudest vowels clip


class Mbrola(Voice):
    engine = "mbrola"

    def __init__(self, database: str = "") -> None:
        self._database = Path(database or DEBIAN_DATABASE).expanduser().absolute()
        self.model = self._database.name

    def use_language(self, language: Language) -> None:
        if language.code != "ko":
            raise EngineError(f"mbrola speaks only Korean here. For {language.name.en}, use espeak or cmd:COMMAND.")

    def version(self) -> str:
        require_program("mbrola", _INSTALL)
        if not self._database.is_file():
            raise EngineError(f"the voice is not at {self._database}. {_INSTALL}. Elsewhere, write mbrola:PATH.")
        # The program has no option for its version, but prints it when given no arguments.
        banner = subprocess.run(["mbrola"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return " ".join(re.findall(r"MBROLA \d\S*", (banner.stdout + banner.stderr).decode(errors="replace"))[:1])

    def given(self, text: str, spoken: str) -> str:
        if unread := re.findall(r"[^\W_가-힣]+", spoken):
            raise EngineError(f"it reads only Hangul. Write {', '.join(unread)} as it is spoken.")
        return spoken

    def speak(self, given: str, out: Path) -> None:
        run_program(["mbrola", "-v", _VOLUME, self._database, "-", out.absolute()], phones(given))
