"""What the wizard does, apart from how it looks. Each step is a call to the Python API."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kolisten import api
from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.flags import as_command
from kolisten.web.server import Server
from kolisten.wizard.uploads import gather

_REFERENCES = "references"


@dataclass(frozen=True, slots=True)
class Recipe:
    """The command and the Python that do what a step did."""

    command: str
    python: str

    @classmethod
    def of_study(cls, folder: Path, step: str, *arguments: str, **keywords: Any) -> "Recipe":
        for_command = dict(keywords)
        if "consent" in keywords:  # the command reads it from files
            for_command["consent"] = {language: f"consent-{language}.txt" for language in keywords["consent"]}
        command = as_command(_call(step, *arguments, str(folder), **for_command))
        return cls(command, f"kolisten.{_call('Study', str(folder))}.{_call(step, *arguments, **keywords)}")


def _call(name: str, /, *arguments: str, **keywords: Any) -> str:
    return f"{name}({', '.join([*map(repr, arguments), *(f'{key}={value!r}' for key, value in keywords.items())])})"


def build_from_uploads(
    folder: Path,
    sheet: Path | None,
    systems: Sequence[tuple[str, Sequence[Path]]],
    references: Sequence[Path],
    options: Mapping[str, Any],
    progress: api.Progress,
) -> Recipe:
    """Every system is handed over as a Path, which never names an engine, so nothing that is typed here is run."""
    if len(dict(systems)) < len(systems):
        raise InputError("Two systems have the same name. Rename one.")
    with TemporaryDirectory() as scratch:
        root = Path(scratch, "systems")

        def told(line: str) -> str:
            """A message names the uploads as the user knows them."""
            for place in (root, root.parent, *([sheet.parent] if sheet else [])):
                line = line.replace(f"{place}{os.sep}", "")
            return line

        try:
            folders = {name: gather(files, root / file_name(name), progress.track) for name, files in systems}
            reference = gather(references, Path(scratch, _REFERENCES), progress.track) if references else None
            telling = api.Progress(lambda line: progress.tell(told(line)), progress.track)
            api.build(sheet, systems=folders, out=folder, reference=reference, progress=telling, **options)
        except InputError as error:
            raise InputError(*map(told, error.problems)) from None
    keywords: dict[str, Any] = {"systems": {name: f"./{file_name(name)}/" for name in folders}, "out": str(folder)}
    call = _call(
        "build",
        *([sheet.name] if sheet else []),
        **keywords | ({"reference": f"{_REFERENCES}/"} if references else {}),
        **options,
    )
    return Recipe(as_command(call), f"kolisten.{call}")


class Desk:
    """What goes on between requests: the servers that the wizard has started, and its last report."""

    def __init__(self) -> None:
        self.report_page: Path | None = None
        self.server: Server | None = None
        self.served_test = TESTS["dictation"]
        self._try_out = ExitStack()

    def try_out(self, study: api.Study) -> str:
        self._try_out.close()
        return self._try_out.enter_context(study.try_out())

    def serve(self, study: api.Study, *, share: bool) -> None:
        self.stop_serving()
        self.server = study.serve(share=share, host="127.0.0.1")
        self.served_test = study.settings.listening_test

    def stop_serving(self) -> None:
        if self.server:
            self.server.stop()
        self.server = None

    def close(self) -> None:
        self.stop_serving()
        self._try_out.close()
