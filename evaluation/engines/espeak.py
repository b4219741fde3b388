"""eSpeak NG, a formant synthesiser."""

import re
from pathlib import Path

from kolisten.evaluation.engines.voice import Voice, require_program, run_program
from kolisten.evaluation.scoring.language import Language


class Espeak(Voice):
    engine = "espeak"

    def __init__(self, voice: str = "") -> None:
        self.model = voice or "ko"
        self.follows_language = not voice

    def use_language(self, language: Language) -> None:
        if self.follows_language:
            self.model = language.espeak_voice

    def version(self) -> str:
        require_program("espeak-ng", "On Debian or Ubuntu: apt install espeak-ng")
        banner = run_program(["espeak-ng", "--version"]).decode(errors="replace")
        return " ".join(["espeak-ng", *re.findall(r"\d[\w.-]*", banner)[:1]])

    def speak(self, given: str, out: Path) -> None:
        run_program(["espeak-ng", "-v", self.model, "-b", "1", "-w", out, "--stdin"], given)
