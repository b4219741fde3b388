"""What the environment variables say, and where the files that ship with the program are."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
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

    @property
    def _copies(self) -> Path:
        return self.data_dir / "studies"

    def study_is_on_hub(self, place: str | Path | None = None) -> bool:
        return str(place or self.study).startswith("hf://")

    def study_folders(self, place: str | Path | None = None, *, may_be_stale: bool = False) -> list[Path]:
        """The study at `place`, else EVAL_STUDY, else the shipped one. The Hub may hold a programme, and is fetched."""
        place = place or self.study
        if self.study_is_on_hub(place):
            from kolisten.storage.study_repo import fetch_studies

            return fetch_studies(str(place), self.token, self._copies, may_be_stale=may_be_stale)
        return [Path(place).expanduser() if place else SHIPPED_STUDY]

    def study_folder(self, place: str | Path | None = None) -> Path:
        first, *others = self.study_folders(place)
        if others:
            address = str(place or self.study).rstrip("/")
            raise InputError(f"{address} holds {1 + len(others)} studies. Name one, as in {address}/{first.name}.")
        return first

    def open_study(self, place: str | Path | None = None) -> "Study":
        from kolisten.evaluation.building.loading import load_study

        return load_study(self.study_folder(place))

    def open_studies(self, places: Sequence[str | Path] = (), *, may_be_stale: bool = False) -> list["Study"]:
        """The parts of a programme, in order. Only a server may make do with an old copy while the Hub is down."""
        from kolisten.evaluation.building.loading import load_study

        found = (self.study_folders(place, may_be_stale=may_be_stale) for place in places or [""])
        return [load_study(folder) for folders in found for folder in folders]

    def give_ids(self, places: Sequence[str | Path]) -> None:
        """Before a study gets votes, one whose manifest states no id needs an id of its own."""
        from kolisten.evaluation.study.manifest_file import give_id

        for place in places or [""]:
            if not self.study_is_on_hub(place):
                give_id(self.study_folder(place))

    def remember_study(self, study: "Study") -> None:
        """Notes where a study that is served or deployed lives, so that later commands find it by themselves."""
        from filelock import FileLock

        folder, copies, path = study.folder.resolve(), self._copies.resolve(), self.data_dir / _PLACES
        is_copy = folder.is_relative_to(copies) and any((each / ".lock").exists() for each in (folder, folder.parent))
        place = f"hf://datasets/{folder.relative_to(copies).as_posix()}" if is_copy else str(folder)
        with FileLock(path.with_suffix(".lock")), replacing(path) as draft:
            draft.write_text(json.dumps({**self.remembered_studies(), study.id: place}, indent=1), encoding="utf-8")

    def remembered_studies(self) -> dict[str, str]:
        """By a study's id, the folder or address from which it was last served or deployed."""
        try:
            return dict(json.loads((self.data_dir / _PLACES).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def present_studies(self, ids: Collection[str], warn: Callable[[str], None]) -> list["Study"]:
        """Every up-to-date copy of these studies that can be found without being named, and EVAL_STUDY."""

        def opened(*places: str) -> Iterator["Study"]:
            for place in filter(None, dict.fromkeys(places)):
                try:
                    yield from self.open_studies([place])
                except InputError as error:
                    warn(f"The study at {place} cannot be read: {error.problems[0]}")

        remembered = {id: place for id, place in self.remembered_studies().items() if id in ids}
        found = list(opened(self.study, *remembered.values()))
        # A study that was served from elsewhere may be an edited copy of the shipped one, under the same id.
        if lacking := set(ids) - {study.id for study in found} - remembered.keys():
            found += [study for study in opened(str(SHIPPED_STUDY)) if study.id in lacking]
        return found
