"""Puts the app on a Space and its study in a private dataset repo. It never writes to the vote repo."""

import logging
import os
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import evaluation
import kolisten
import storage
from evaluation.problems import InputError
from evaluation.study.model import Study
from kolisten.environment import BUNDLED, Environment
from kolisten.secret import settle_secret
from storage.hub import HubError, connect, explained
from storage.study_repo import PREFIX
from storage.vote_repo import DEFAULT_NAME

_PACKAGES = [Path(package.__path__[0]) for package in (kolisten, storage, evaluation)]
_STUDY_EXTRAS = ("NOTICE", "transcripts/**/*", "metrics/**/*")
_UPLOAD_TIMEOUT_SECONDS = 300

Files = Mapping[str, Path | str]  # a path in the repo -> a file, or its text

log = logging.getLogger("kolisten")


@dataclass(frozen=True, slots=True)
class Step:
    description: str
    run: Callable[[], object]


def app_files() -> Files:
    """The code without the shipped study: a public Space shows every file in it."""
    card = (BUNDLED / "README.md").read_text(encoding="utf-8").split("---\n")[1]
    files: dict[str, Path | str] = {name: BUNDLED / name for name in ("app.py", "requirements.txt", "LICENSE")}
    files["README.md"] = f"---\n{card}---\n\nA blind listening test, run with kolisten.\n"
    for package in _PACKAGES:
        for path in package.rglob("*"):
            relative = path.relative_to(package.parent)
            if path.is_file() and not any(part.startswith((".", "__pycache__", "bundled")) for part in relative.parts):
                files[relative.as_posix()] = path
    return files


def study_files(study: Study) -> Files:
    """Only what the app reads: the folder may also hold local votes or source audio."""
    extras = [path for pattern in _STUDY_EXTRAS for path in study.folder.glob(pattern) if path.is_file()]
    paths = [*(clip.path for clip in study.clips), *extras]
    files = {Path(os.path.relpath(path, study.folder)).as_posix(): path for path in paths}
    return {"manifest.json": study.manifest_text, **files}


class Deployment:
    def __init__(self, space: str, study: Study, environment: Environment) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", space, re.ASCII):
            raise InputError(f"{space}: name the Space as owner/name, in Latin letters, digits, - and _.")
        self._space, self._study, self._environment = space, study, environment
        self._study_repo = f"{space}-study"
        if self._study_repo.casefold() == environment.dataset_repo.casefold():
            raise InputError(f"EVAL_DATASET_REPO is {self._study_repo}, where the study goes. Name another repo.")
        self._api = connect(environment.token, _UPLOAD_TIMEOUT_SECONDS)
        self._is_update = False

    @property
    def link(self) -> str:
        """The app alone. The Space's own page frames it, and some browsers give a frame no storage."""
        return f"https://{re.sub('[^a-z0-9]+', '-', self._space.lower())}.hf.space"

    def steps(self) -> list[Step]:
        environment, space, study_repo = self._environment, self._space, self._study_repo
        app, study = app_files(), study_files(self._study)
        password = ["EVAL_ORGANISER_PASSWORD"] if environment.organiser_password else []
        votes = environment.dataset_repo or f"<the token's owner>/{DEFAULT_NAME} on a new Space"
        return [
            Step(f"Create the private dataset {study_repo}, unless it exists", self._create_study_repo),
            Step(f"Create the Space {space}, unless it exists", self._create_space),
            Step(
                f"Upload the study {self._study.id} to {study_repo}: {len(study):,} files",
                lambda: self._upload(study_repo, "dataset", study, replacing=["*"]),
            ),
            Step(f"Set the secrets {', '.join(['HF_TOKEN', 'EVAL_SECRET', *password])}", self._set_secrets),
            Step(f"Set EVAL_STUDY to {PREFIX}{study_repo}, and EVAL_DATASET_REPO to {votes}", self._set_variables),
            Step(
                f"Upload the app to {space}: {len(app):,} files",
                lambda: self._upload(space, "space", app, replacing=[f"{package.name}/*" for package in _PACKAGES]),
            ),
            Step("Restart the Space if it was running, so that it reads the study again", self._restart),
        ]

    def run(self, step: Step) -> None:
        with explained(step.description, self._environment.token):
            step.run()

    def _create_study_repo(self) -> None:
        self._api.create_repo(self._study_repo, repo_type="dataset", private=True, exist_ok=True)
        info = self._api.dataset_info(self._study_repo)
        files = {file.rfilename for file in info.siblings or ()} - {".gitattributes", "README.md"}
        if not info.private:
            raise InputError(f"{self._study_repo} is public, and would show the study's answers. Make it private.")
        if files and ("manifest.json" not in files or any(re.match(r"votes/.*\.jsonl", name) for name in files)):
            raise InputError(f"{self._study_repo} holds something other than a study. Choose another Space name.")

    def _create_space(self) -> None:
        self._api.create_repo(self._space, repo_type="space", space_sdk="gradio", exist_ok=True)
        files = self._api.list_repo_files(self._space, repo_type="space")
        self._is_update = "kolisten/__init__.py" in files
        if "app.py" in files and not self._is_update:
            raise InputError(f"{self._space} holds another app, which this would replace. Choose another name.")

    def _set_secrets(self) -> None:
        environment = self._environment
        # Pinned on the first run: if it followed a new token, every participant would get a new pseudonym.
        secret = environment.secret if self._is_update else settle_secret(environment)
        secrets = {
            "HF_TOKEN": environment.token,
            "EVAL_SECRET": secret,
            "EVAL_ORGANISER_PASSWORD": environment.organiser_password,
        }
        for name, value in secrets.items():
            if value:
                self._api.add_space_secret(self._space, name, value)

    def _set_variables(self) -> None:
        self._api.add_space_variable(self._space, "EVAL_STUDY", PREFIX + self._study_repo)
        if self._environment.dataset_repo or not self._is_update:
            votes = self._environment.dataset_repo or f"{self._api.whoami()['name']}/{DEFAULT_NAME}"
            self._api.add_space_variable(self._space, "EVAL_DATASET_REPO", votes)

    def _upload(self, repo: str, repo_type: str, files: Files, replacing: list[str]) -> None:
        with TemporaryDirectory() as folder:
            for name, source in files.items():
                (target := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                if isinstance(source, Path):
                    shutil.copyfile(source, target)
                else:
                    target.write_bytes(source.encode())
            self._api.upload_folder(repo_id=repo, repo_type=repo_type, folder_path=folder, delete_patterns=replacing)

    def _restart(self) -> None:
        try:
            if self._is_update:
                with explained(self._space, self._environment.token):
                    self._api.restart_space(self._space)
        except HubError as error:
            log.warning("%s Everything is uploaded; restart the Space from its settings.", error)
