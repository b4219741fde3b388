"""What the environment variables say, and where the files that ship with the program are."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from evaluation.files.streams import replacing

if TYPE_CHECKING:
    from evaluation.study.model import Study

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

    def study_folder(self, source: str | None = None) -> Path:
        """The study that a command was given, else EVAL_STUDY, else the shipped one. One on the Hub is fetched."""
        source = source or self.study
        if source.startswith("hf://"):
            from storage.study_repo import fetch_study

            return fetch_study(source, self.token, self.data_dir)
        return Path(source).expanduser() if source else SHIPPED_STUDY

    def open_study(self, source: str | None = None) -> "Study":
        from evaluation.study.manifest import load_study

        return load_study(self.study_folder(source))

    def remember_study(self, study: "Study", source: str | None = None) -> None:
        """Notes where a study that is served or deployed lives, so that later commands find it without a flag."""
        source = source or self.study
        place = source if source.startswith("hf://") else str(study.folder.resolve())
        places = {**self.remembered_studies(), study.id: place}
        with replacing(self.data_dir / _PLACES) as draft:
            draft.write_text(json.dumps(places, indent=1), encoding="utf-8")

    def remembered_studies(self) -> dict[str, str]:
        """By a study's id, the folder or address from which it was last served or deployed."""
        try:
            return dict(json.loads((self.data_dir / _PLACES).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}
