"""Where a system's audio comes from: a folder, an engine or a function."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path

from kolisten.evaluation.engines.command import Command
from kolisten.evaluation.engines.espeak import Espeak
from kolisten.evaluation.engines.function import Function, Speak
from kolisten.evaluation.engines.mbrola import Mbrola
from kolisten.evaluation.engines.mms import Mms
from kolisten.evaluation.engines.qwen3 import Qwen3
from kolisten.evaluation.engines.voice import EngineError, Voice
from kolisten.evaluation.files.text import one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.entries import LONGEST_NAME, SystemEntry

AudioSource = Path | Voice
GivenSource = str | PathLike[str] | Speak

RECORDINGS = "recordings"  # the engine of a system that came as a folder

ENGINES: dict[str, Callable[[str, int], Voice]] = {
    "mms": Mms,
    "qwen3": Qwen3,
    "espeak": lambda voice, _seed: Espeak(voice),
    "mbrola": lambda database, _seed: Mbrola(database),
    "cmd": Command,
}


def parse_sources(systems: Mapping[str, GivenSource], seed: int) -> dict[str, AudioSource]:
    if not isinstance(systems, Mapping):
        raise InputError("Give each system a name, as in `systems={'mine': 'wavs/'}`.")
    sources: dict[str, AudioSource] = {}
    problems = []
    for typed, source in systems.items():
        if not 0 < len(name := one_line(str(typed))) <= LONGEST_NAME:
            problems.append(f"A system's name has from 1 to {LONGEST_NAME} characters, and {name!r} has not.")
        elif name in sources:
            problems.append(f"Two systems are called {name}. Rename one.")
        else:
            try:
                sources[name] = parse_source(source, seed)
            except EngineError as error:
                problems.append(f"The system {name}: {error}")
    if problems:
        raise InputError(*problems)
    return sources


def system_of(name: str, source: AudioSource, *, with_version: bool = False) -> SystemEntry:
    """Asking for the version loads the engine, and raises EngineError if it is not installed."""
    if isinstance(source, Path):
        return SystemEntry(name=name, engine=RECORDINGS)
    version = source.version() if with_version else ""
    return SystemEntry(name=name, engine=source.engine, model=source.model, seed=source.seed, version=version)


def parse_source(source: GivenSource, seed: int) -> AudioSource:
    """Only a string can name an engine, so a path never runs a program."""
    if callable(source):
        return Function(source)
    if isinstance(source, PathLike):
        if not (folder := Path(fspath(source)).expanduser()).is_dir():
            raise EngineError(f"{folder} is not a folder.")
        return folder
    if not isinstance(source, str) or not (source := source.strip()):
        raise EngineError("give a folder, an engine's name or a function.")
    engine, _, choice = source.partition(":")
    folder = Path(source).expanduser()
    if source in ENGINES and folder.is_dir():
        raise EngineError(
            f"{source} is an engine and a folder. Write {source}: for the engine, {source}/ for the folder."
        )
    if engine in ENGINES:
        return ENGINES[engine](choice.strip(), seed)
    if not folder.is_dir():
        raise EngineError(
            f"{source} is neither a folder nor an engine. The engines are mms, qwen3, espeak, mbrola, "
            "mms:MODEL for any VitsModel, and cmd:COMMAND for a program."
        )
    return folder
