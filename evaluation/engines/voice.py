"""What every text-to-speech adapter offers."""

import importlib.util
import io
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import soundfile

from kolisten.evaluation.scoring.language import Language

PATIENCE = 600  # seconds that a program may take over one sentence


class EngineError(Exception):
    """The engine is not installed, or could not say a sentence."""


class Voice(ABC):
    """Cheap to make: weights are loaded by the first sentence that needs them."""

    engine: ClassVar[str]
    model: str
    seed: int | None = None
    follows_language = False  # the study's language, and not the user, picks how it speaks
    resumes: ClassVar[bool] = True  # what it said in a run that failed is used in the next

    def use_language(self, language: Language) -> None:  # noqa: B027 - a program is told its language by its user
        """Called before anything is spoken. Raises EngineError if the engine cannot speak that language."""

    @abstractmethod
    def version(self) -> str:
        """Raises EngineError if the engine is not installed."""

    def given(self, text: str, spoken: str) -> str:
        """What to hand the engine: the text as written, or its spoken form if the engine reads no digits."""
        return text

    @abstractmethod
    def speak(self, given: str, out: Path) -> None:
        """Writes a WAV file."""


def write_wav(out: Path, samples: Any, rate: int) -> None:
    encoded = io.BytesIO()  # libsndfile would hide the cause of a failed write
    soundfile.write(encoded, samples, rate, format="WAV", subtype="FLOAT")
    out.write_bytes(encoded.getvalue())


def require_program(name: str, remedy: str) -> None:
    if not shutil.which(name):
        raise EngineError(f"the program {name} was not found. {remedy}")


def require_modules(modules: Sequence[str], remedy: str) -> None:
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        raise EngineError(f"this engine needs {', '.join(missing)}. {remedy}")


def run_program(arguments: Sequence[str | Path], typed: str = "") -> bytes:
    """Runs a program, never through a shell, and gives what it printed."""
    try:
        done = subprocess.run(arguments, input=typed.encode(), capture_output=True, timeout=PATIENCE, check=False)
    except subprocess.TimeoutExpired:
        raise EngineError(f"{arguments[0]} did not finish in {PATIENCE} seconds.") from None
    except (OSError, ValueError) as error:
        raise EngineError(f"{arguments[0]} could not be run ({error}).") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()[-500:]
        raise EngineError(f"{arguments[0]} failed with exit code {done.returncode}. {complaint}".strip())
    return done.stdout
