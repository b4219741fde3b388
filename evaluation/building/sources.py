"""Where a system's audio comes from: the NAME=SOURCE of `kolisten build`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from kolisten.evaluation.engines.command import Command
from kolisten.evaluation.engines.espeak import Espeak
from kolisten.evaluation.engines.mbrola import Mbrola
from kolisten.evaluation.engines.mms import Mms
from kolisten.evaluation.engines.qwen3 import Qwen3
from kolisten.evaluation.engines.voice import EngineError, Voice
from kolisten.evaluation.files.text import one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.entries import LONGEST_NAME, SystemEntry

Source = Path | Voice

RECORDINGS = "recordings"  # the engine of a system that came as a folder

ENGINES: dict[str, Callable[[str, int], Voice]] = {
    "mms": Mms,
    "qwen3": Qwen3,
    "espeak": lambda voice, _seed: Espeak(voice),
    "mbrola": lambda database, _seed: Mbrola(database),
    "cmd": Command,
}


def parse_sources(options: Sequence[str], seed: int) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    problems = []
    for option in options:
        name, _, source = option.partition("=")
        name, source = one_line(name), source.strip()
        if not name or not source or len(name) > LONGEST_NAME:
            problems.append(f"--system {option}: write a short name, = and a source, as in mine=wavs/ or mms=mms.")
        elif name in sources:
            problems.append(f"--system {name}: two systems have this name. Rename one.")
        else:
            try:
                sources[name] = parse_source(source, seed)
            except EngineError as error:
                problems.append(f"--system {name}: {error}")
    if problems:
        raise InputError(*problems)
    return sources


def system_of(name: str, source: Source, *, with_version: bool = False) -> SystemEntry:
    """Asking for the version loads the engine, and raises EngineError if it is not installed."""
    if isinstance(source, Path):
        return SystemEntry(name=name, engine=RECORDINGS)
    version = source.version() if with_version else ""
    return SystemEntry(name=name, engine=source.engine, model=source.model, seed=source.seed, version=version)


def parse_source(source: str, seed: int) -> Source:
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
