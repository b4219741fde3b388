"""What the environment variables say, and where the files that ship with the program are."""

import json
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.problems import InputError

if TYPE_CHECKING:
    from kolisten.evaluation.study.model import Study

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the shipped study and the Space's files inside the package; a checkout has them at its root.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SHIPPED_STUDY = BUNDLED / "audio"
_PLACES = "study-places.json"


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


@dataclass(frozen=True, slots=True)
class Environment:
    data_dir: Path
    study: str = ""
    dataset_repo: str = ""
    space: str = ""
    token: str = field(default="", repr=False)
    secret: str = field(default="", repr=False)
    organiser_password: str = field(default="", repr=False)

    @classmethod
    def read(cls) -> "Environment":
        return cls(
            data_dir=Path(_variable("EVAL_DATA_DIR") or "data").expanduser(),
            study=_variable("EVAL_STUDY"),
            dataset_repo=_variable("EVAL_DATASET_REPO"),
            space=_variable("SPACE_ID"),
            token=_variable("HF_TOKEN"),
            secret=_variable("EVAL_SECRET"),
            organiser_password=_variable("EVAL_ORGANISER_PASSWORD"),
        )

    def study_is_on_hub(self, source: str | None = None) -> bool:
        return (source or self.study).startswith("hf://")

    def study_folder(self, source: str | None = None, *, may_be_stale: bool = True) -> Path:
        """The study that a command was given, else EVAL_STUDY, else the shipped one. One on the Hub is fetched."""
        source = source or self.study
        if self.study_is_on_hub(source):
            from kolisten.storage.study_repo import fetch_study

            return fetch_study(source, self.token, self.data_dir, may_be_stale=may_be_stale)
        return Path(source).expanduser() if source else SHIPPED_STUDY

    def open_study(self, source: str | None = None) -> "Study":
        from kolisten.evaluation.study.manifest import load_study

        return load_study(self.study_folder(source))

    def remember_study(self, study: "Study", source: str | None = None) -> None:
        """Notes where a study that is served or deployed lives, so that later commands find it without a flag."""
        from filelock import FileLock

        place = (source or self.study) if self.study_is_on_hub(source) else str(study.folder.resolve())
        path = self.data_dir / _PLACES
        with FileLock(path.with_suffix(".lock")), replacing(path) as draft:
            draft.write_text(json.dumps({**self.remembered_studies(), study.id: place}, indent=1), encoding="utf-8")

    def remembered_studies(self) -> dict[str, str]:
        """By a study's id, the folder or address from which it was last served or deployed."""
        try:
            return dict(json.loads((self.data_dir / _PLACES).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def present_studies(self, ids: Collection[str], source: str | None, warn: Callable[[str], None]) -> list["Study"]:
        """Every up-to-date copy of these studies that can be found. That at `source`, else EVAL_STUDY's, is first."""
        from kolisten.evaluation.study.manifest import load_study

        def opened(*places: str) -> Iterator["Study"]:
            for place in filter(None, dict.fromkeys(places)):
                try:
                    yield load_study(self.study_folder(place, may_be_stale=False))
                except InputError as error:
                    if place == source:
                        raise
                    warn(f"The study at {place} cannot be read: {error.problems[0]}")

        remembered = {id: place for id, place in self.remembered_studies().items() if id in ids}
        found = list(opened(source or "", self.study, *remembered.values()))
        # A study that was served from elsewhere may be an edited copy of the shipped one, under the same id.
        if lacking := set(ids) - {study.id for study in found} - remembered.keys():
            found += [study for study in opened(str(SHIPPED_STUDY)) if study.id in lacking]
        return found
