"""Any program that writes a WAV file."""

import hashlib
import os
import re
import shlex
import tempfile
from itertools import pairwise
from pathlib import Path

from kolisten.evaluation.engines.voice import EngineError, Voice, require_program, run_program

_PLACEHOLDER = re.compile(r"\{(text|spoken|text_file|spoken_file|out|seed)\}")
_SENTENCE = re.compile(r"\{(text|spoken)\}")
_WHOLE_ARGUMENT = re.compile(r"([\w.-]+=)?\{(text|spoken)\}")
_SCRIPT_OPTIONS = ("-c", "-lc", "/c")


def _is_sentence_in_script(before: str, argument: str) -> bool:
    return bool(_SENTENCE.search(argument)) and (before in _SCRIPT_OPTIONS or not _WHOLE_ARGUMENT.fullmatch(argument))


class Command(Voice):
    """The template is cut into arguments before a sentence goes in, so no sentence can add or run anything."""

    engine = "cmd"

    def __init__(self, template: str, seed: int) -> None:
        try:
            self._arguments = shlex.split(template.replace("\\", "\\\\") if os.name == "nt" else template)
        except ValueError as error:
            raise EngineError(f"the command cannot be read ({error}).") from None
        if not self._arguments or _PLACEHOLDER.search(self._arguments[0]):
            raise EngineError("name a program, as in cmd:mytts --text {text} --output {out}")
        if any(_is_sentence_in_script(*pair) for pair in pairwise(self._arguments)):
            raise EngineError(
                "{text} and {spoken} must be arguments of their own, because a sentence inside a script would be "
                "run as code. In a script, read standard input or {text_file}."
            )
        self._uses = set(_PLACEHOLDER.findall(template))
        if self._uses & {"text", "text_file"} and self._uses & {"spoken", "spoken_file"}:
            raise EngineError("give the command either the text or its spoken form, not both.")
        # The arguments may hold an API key, so the manifest gets only enough to notice a change.
        digest = hashlib.sha256(shlex.join(self._arguments).encode()).hexdigest()[:8]
        self.model = f"{Path(self._arguments[0]).name} (command {digest})"
        self.seed = seed if "seed" in self._uses else None

    def version(self) -> str:
        require_program(self._arguments[0], "Give its full path.")
        return ""

    def given(self, text: str, spoken: str) -> str:
        return spoken if self._uses & {"spoken", "spoken_file"} else text

    def speak(self, given: str, out: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "sentence.txt")
            file.write_text(given + "\n", encoding="utf-8")
            # The space keeps a sentence from being taken for an option or an argument file.
            sentence = f" {given}" if given.startswith(("-", "@")) else given
            values = {"text": sentence, "spoken": sentence, "text_file": file, "spoken_file": file}
            values |= {"out": out.absolute(), "seed": str(self.seed)}
            arguments = [_PLACEHOLDER.sub(lambda match: str(values[match[1]]), part) for part in self._arguments]
            printed = run_program(arguments, given + "\n")
        if "out" not in self._uses:
            out.write_bytes(printed)
        elif not out.exists():
            raise EngineError(f"{self._arguments[0]} wrote nothing to {{out}}.")
