"""Puts the app on a Space and its study in a private dataset repo. It never writes to the vote repo.

Every step compares the Hub with what is wanted and changes only the difference, so a deploy can be cut and run again.
"""

import hmac
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete

import kolisten
from kolisten import evaluation, storage
from kolisten.environment import BUNDLED, Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import MANIFEST
from kolisten.evaluation.study.model import Study
from kolisten.secret import settle_secret
from kolisten.storage.hub import UPLOAD_TIMEOUT_SECONDS, connect, explained, has_content, list_files
from kolisten.storage.shards import is_shard
from kolisten.storage.study_repo import NOT_OF_THE_STUDY, PREFIX, UNFINISHED, Files, upload_study
from kolisten.storage.vote_repo import DEFAULT_NAME

_PACKAGES = [Path(package.__path__[0]) for package in (kolisten, storage, evaluation)]
_STUDY_EXTRAS = ("NOTICE", "transcripts/**/*", "metrics/**/*")
# A commit restarts a Space. With the study's commit in this file, a new study and new code cost one restart together.
_STUDY_COMMIT = "study-commit.txt"


@dataclass(frozen=True, slots=True)
class Step:
    description: str
    run: Callable[[], object]


def app_files() -> Files:
    """The code without the shipped study: a public Space shows every file in it."""
    card = (BUNDLED / "README.md").read_text(encoding="utf-8").split("---\n")[1]
    files: dict[str, Path | bytes] = {name: BUNDLED / name for name in ("app.py", "requirements.txt", "LICENSE")}
    files["README.md"] = f"---\n{card}---\n\nA blind listening test, run with kolisten.\n".encode()
    for package in _PACKAGES:
        for path in package.rglob("*"):
            relative = path.relative_to(package.parent)
            # A Space is laid out as a checkout, so what a wheel has inside kolisten/ goes beside it.
            moved = relative.parts[1] in ("evaluation", "storage", "bundled")
            if (
                path.is_file()
                and not moved
                and not any(part.startswith((".", "__pycache__")) for part in relative.parts)
            ):
                files[relative.as_posix()] = path
    return files


def study_files(study: Study) -> Files:
    """Only what the app reads: the folder may also hold local votes or source audio."""
    extras = [path for pattern in _STUDY_EXTRAS for path in study.folder.glob(pattern) if path.is_file()]
    paths = [*study.audio_files, *extras]
    files = {Path(os.path.relpath(path, study.folder)).as_posix(): path for path in paths}
    return {MANIFEST: study.manifest_text.encode(), **files}


class Deployment:
    def __init__(self, space: str, study: Study, environment: Environment) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", space, re.ASCII):
            raise InputError(f"{space}: name the Space as owner/name, in Latin letters, digits, - and _.")
        self._space, self._study, self._environment = space, study, environment
        self._study_repo, self._study_files = f"{space}-study", study_files(study)
        if self._study_repo.casefold() == environment.dataset_repo.casefold():
            raise InputError(f"EVAL_DATASET_REPO is {self._study_repo}, where the study goes. Name another repo.")
        self._api = connect(environment.token, UPLOAD_TIMEOUT_SECONDS)
        # The app alone. The Space's own page frames it, and some browsers give a frame no storage.
        self.link = f"https://{re.sub('[^a-z0-9]+', '-', space.lower())}.hf.space"
        self.is_private = False
        self.restarts = False  # whether anything was changed that starts or restarts the app
        self._has_app = False
        self._study_commit = ""

    def steps(self) -> list[Step]:
        environment, space, study_repo = self._environment, self._space, self._study_repo
        secrets = "HF_TOKEN, EVAL_SECRET" + (", EVAL_ORGANISER_PASSWORD" if environment.organiser_password else "")
        votes = environment.dataset_repo or f"<the token's owner>/{DEFAULT_NAME}"
        return [
            Step(f"Create the private dataset {study_repo}, unless it exists", self._create_study_repo),
            Step(f"Create the Space {space}, unless it exists", self._create_space),
            Step(
                f"Upload what is new of the study {self._study.id} to {study_repo}: {len(self._study_files):,} files",
                self._upload_study,
            ),
            # An app that started before its token was set would take votes that it could not keep.
            Step(
                f"On a new Space, set the secrets {secrets}, "
                f"EVAL_STUDY to {PREFIX}{study_repo}, and EVAL_DATASET_REPO to {votes}",
                lambda: None if self._has_app else self._configure(),
            ),
            Step(f"Upload the app to {space}, which restarts it if the app or the study changed", self._upload_app),
            Step("On a running Space, set the secrets and variables that changed", self._configure),
        ]

    def run(self, step: Step) -> None:
        with explained(step.description, self._environment.token):
            step.run()

    def _create_study_repo(self) -> None:
        self._api.create_repo(self._study_repo, repo_type="dataset", private=True, exist_ok=True)
        info = self._api.dataset_info(self._study_repo)
        if not info.private:
            raise InputError(f"{self._study_repo} is public, and would show the study's answers. Make it private.")
        present = list_files(self._api, self._study_repo, "dataset", info.sha).keys()
        unknown = present - self._study_files.keys() - NOT_OF_THE_STUDY
        if any(map(is_shard, unknown)) or (unknown and not present & {MANIFEST, UNFINISHED}):
            raise InputError(f"{self._study_repo} holds something other than a study. Choose another Space name.")

    def _create_space(self) -> None:
        self._api.create_repo(self._space, repo_type="space", space_sdk="gradio", exist_ok=True)
        info = self._api.space_info(self._space)
        self.link, self.is_private = (info.host or self.link).rstrip("/"), bool(info.private)
        present = list_files(self._api, self._space, "space", info.sha)
        self._has_app = "kolisten/__init__.py" in present
        if "app.py" in present and not self._has_app:
            raise InputError(f"{self._space} holds another app, which this would replace. Choose another name.")

    def _upload_study(self) -> None:
        self._study_commit = upload_study(self._api, self._study_repo, self._study_files)

    def _upload_app(self) -> None:
        """In one commit, so that the Space never runs a mixture of two versions."""
        files = {**app_files(), _STUDY_COMMIT: f"{self._study_commit}\n".encode()}
        present = list_files(self._api, self._space, "space", None)
        ours = tuple(f"{package.name}/" for package in _PACKAGES)
        changes: list[CommitOperationAdd | CommitOperationDelete] = [
            *(
                CommitOperationAdd(path, file)
                for path, file in files.items()
                if not has_content(present.get(path), file)
            ),
            *(CommitOperationDelete(path) for path in present if path.startswith(ours) and path not in files),
        ]
        if changes:
            self._api.create_commit(self._space, changes, repo_type="space", commit_message="Deploy kolisten")
            self.restarts = True

    def _configure(self) -> None:
        """Each write restarts the Space, so a value that is already there is left alone."""
        environment, api = self._environment, self._api
        held_secrets = {name: secret.description for name, secret in api.get_space_secrets(self._space).items()}
        held = {name: variable.value for name, variable in api.get_space_variables(self._space).items()}
        secrets = {
            # Set once: if it followed a new token, every participant would get a new pseudonym.
            "EVAL_SECRET": environment.secret if "EVAL_SECRET" in held_secrets else settle_secret(environment),
            "HF_TOKEN": environment.token,
            "EVAL_ORGANISER_PASSWORD": environment.organiser_password,
        }
        for name, value in secrets.items():
            if value and held_secrets.get(name) != (fingerprint := self._fingerprint(value)):
                api.add_space_secret(self._space, name, value, description=fingerprint)
                self.restarts = True
        votes = environment.dataset_repo or held.get("EVAL_DATASET_REPO")
        if not votes and "EVAL_DATASET_REPO" not in held_secrets:
            votes = f"{api.whoami()['name']}/{DEFAULT_NAME}"
        for name, wanted in {"EVAL_STUDY": PREFIX + self._study_repo, "EVAL_DATASET_REPO": votes}.items():
            if wanted and held.get(name) != wanted:
                api.add_space_variable(self._space, name, wanted)
                self.restarts = True

    def _fingerprint(self, secret: str) -> str:
        """The Hub returns only a secret's description. This one is keyed, so it gives no help in guessing the value."""
        digest = hmac.digest(self._environment.token.encode(), secret.encode(), "sha256")
        return f"Set by kolisten deploy ({digest.hex()[:16]})"
