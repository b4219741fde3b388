"""Puts the app on a Space and its study in a private dataset repo. It never writes to the vote repo.

Every step compares the Hub with what is wanted and changes only the difference, so a deploy can be cut and run again.
"""

import hmac
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete
from huggingface_hub.errors import RepositoryNotFoundError

import kolisten
from kolisten import evaluation, storage
from kolisten.environment import BUNDLED, SHIPPED_STUDY, Environment
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study, extra_files
from kolisten.secret import secret_for_space
from kolisten.sources import repo_to_write
from kolisten.storage.destinations import (
    DESTINATIONS,
    UNNAMED,
    as_text,
    read_destinations,
    remember_destination,
    with_destination,
)
from kolisten.storage.hub import (
    TOKEN_ADVICE,
    UPLOAD_TIMEOUT_SECONDS,
    connect,
    explained,
    has_content,
    list_files,
    persistently,
)
from kolisten.storage.public_repo import refuse_public
from kolisten.storage.shards import is_shard
from kolisten.storage.study_repo import PREFIX, Files, is_study_repo, part_folder, upload_study
from kolisten.storage.vote_repo import DEFAULT_NAME

_PACKAGES = [Path(package.__path__[0]) for package in (kolisten, storage, evaluation)]
# A commit restarts a Space. With the study's hash in this file, a new study and new code cost one restart together.
_STUDY_HASH = "study-hash.txt"


@dataclass(frozen=True, slots=True)
class Deployed:
    url: str  # for listeners; that of a paid study shows where the participant's id goes
    organiser_url: str  # empty without a password
    is_private: bool
    restarted: bool  # whether anything was changed that starts or restarts the app


def deploy(
    space: str,
    places: Sequence[str | Path],
    environment: Environment,
    on_step: Callable[[int, int, str], None] = lambda *_: None,
    *,
    dry_run: bool = False,
) -> Deployed:
    """Deploys the studies in order. `on_step` is told each step's number, how many there are, and what it does."""
    if not dry_run:
        if not environment.token:
            raise InputError(f"Deploying to {space} needs HF_TOKEN. {TOKEN_ADVICE}.")
        environment.give_ids(places)
    deployment = _Deployment(space, Programme(environment.open_studies(places)), environment)
    steps = deployment.steps()
    for number, (description, step) in enumerate(steps.items(), 1):
        on_step(number, len(steps), description)
        if not dry_run:
            persistently(explained(description, environment.token, UPLOAD_TIMEOUT_SECONDS)(step))
    return deployment.outcome()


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
    paths = [*study.audio_files, *extra_files(study.folder)]
    files = {Path(os.path.relpath(path, study.folder)).as_posix(): path for path in paths}
    return {**files, **{name: text.encode() for name, text in study.documents.items()}}


class _Deployment:
    def __init__(self, space: str, programme: Programme, environment: Environment) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", space, re.ASCII):
            raise InputError(f"{space}: name the Space as owner/name, in Latin letters, digits, - and _.")
        self._space, self._study_repo, self._environment = space, f"{space}-study", environment
        if self._study_repo.casefold() == environment.dataset_repo.casefold():
            raise InputError(f"EVAL_DATASET_REPO is {self._study_repo}, where the study goes. Name another repo.")
        self._studies, self._crowd = programme.studies, programme.settings.crowd
        self._parts = {part_folder(n, len(self._studies)): study for n, study in enumerate(self._studies, 1)}
        self._files = {
            folder + path: file for folder, study in self._parts.items() for path, file in study_files(study).items()
        }
        self._vote_repo = repo_to_write(environment, self._studies)
        self._api = connect(environment.token)
        # The app alone. The Space's own page frames it, and some browsers give a frame no storage.
        self._link = f"https://{re.sub('[^a-z0-9]+', '-', space.lower())}.hf.space"
        self._is_private = self._restarts = self._has_app = False
        self._study_hash = ""

    def steps(self) -> dict[str, Callable[[], None]]:
        space, study_repo, ids = self._space, self._study_repo, ", ".join(study.id for study in self._studies)
        secrets = "HF_TOKEN, EVAL_SECRET" + ", EVAL_ORGANISER_PASSWORD" * bool(self._environment.organiser_password)
        votes = self._vote_repo or f"<the token's owner>/{DEFAULT_NAME}"
        variables = f"EVAL_STUDY to {PREFIX}{study_repo} and EVAL_DATASET_REPO to {votes}"
        return {
            # A refusal leaves nothing behind: the checks come first, and then the Space, which needs a paid plan.
            "Check what the Hub already holds under these names": self._check,
            f"Create the Space {space}, unless it exists": self._create_space,
            f"Create the private dataset {study_repo}, unless it exists": self._create_study_repo,
            f"Upload what is new of the study {ids} to {study_repo}: {len(self._files):,} files": self._upload_study,
            # An app that started before its token was set would take votes that it could not keep.
            f"On a new Space, set the secrets ({secrets}), and set {variables}": self._configure_new_space,
            f"Upload the app to {space}, which restarts it if the app or the study changed": self._upload_app,
            "On a running Space, set the secrets and variables that changed": self._configure,
        }

    def outcome(self) -> Deployed:
        url = f"{self._link}/{f'?{self._crowd.parameter}=ID' if self._crowd else ''}"
        organiser_url = self._environment.organiser_password and f"{self._link}/organiser"
        return Deployed(url, organiser_url, self._is_private, self._restarts)

    def _check(self) -> None:
        owner = self._api.whoami()["name"]
        with suppress(RepositoryNotFoundError):
            self._check_study_repo()
        named_in_secret = False
        with suppress(RepositoryNotFoundError):
            present = list_files(self._api, self._space, "space", self._api.space_info(self._space).sha)
            self._has_app = "kolisten/__init__.py" in present
            if "app.py" in present and not self._has_app:
                raise InputError(f"{self._space} holds another app, which this would replace. Choose another name.")
            if not self._environment.dataset_repo:
                named_in_secret = "EVAL_DATASET_REPO" in self._api.get_space_secrets(self._space)
                held = self._api.get_space_variables(self._space).get("EVAL_DATASET_REPO")
                self._vote_repo = held.value if held else self._vote_repo
        if named_in_secret:
            self._vote_repo = UNNAMED
            return
        if "/" not in self._vote_repo:
            self._vote_repo = f"{owner}/{self._vote_repo or DEFAULT_NAME}"
        with suppress(RepositoryNotFoundError):
            if not self._api.dataset_info(self._vote_repo).private:
                refuse_public(self._vote_repo, self._studies)

    def _check_study_repo(self) -> None:
        info = self._api.dataset_info(self._study_repo)
        if not info.private:
            raise InputError(f"{self._study_repo} is public, and would show the study's answers. Make it private.")
        present = set(list_files(self._api, self._study_repo, "dataset", info.sha))
        if any(map(is_shard, present - self._files.keys())) or not is_study_repo(present, self._files):
            raise InputError(f"{self._study_repo} holds something other than a study. Choose another Space name.")

    def _create_space(self) -> None:
        self._api.create_repo(self._space, repo_type="space", space_sdk="gradio", exist_ok=True)
        info = self._api.space_info(self._space)
        self._link, self._is_private = (info.host or self._link).rstrip("/"), bool(info.private)

    def _create_study_repo(self) -> None:
        self._api.create_repo(self._study_repo, repo_type="dataset", private=True, exist_ok=True)

    def _upload_study(self) -> None:
        files = dict(self._files)
        for folder, study in self._parts.items():
            own = {id: repos for id, repos in read_destinations(study.folder).items() if id in study.ids}
            files[folder + DESTINATIONS] = as_text(with_destination(own, [study.id], self._vote_repo)).encode()
        self._study_hash = upload_study(self._api, self._study_repo, files)
        for study in self._studies:
            self._environment.remember_study(study)
            remember_destination(self._environment.data_dir, [study.id], self._vote_repo)
            if not study.folder.resolve().is_relative_to(SHIPPED_STUDY):
                with suppress(OSError):  # a study may lie in a folder that cannot be written
                    remember_destination(study.folder, [study.id], self._vote_repo)

    def _configure_new_space(self) -> None:
        if not self._has_app:
            self._configure()

    def _upload_app(self) -> None:
        """In one commit, so that the Space never runs a mixture of two versions."""
        files = {**app_files(), _STUDY_HASH: f"{self._study_hash}\n".encode()}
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
            self._restarts = True
            self._api.create_commit(self._space, changes, repo_type="space", commit_message="Deploy kolisten")

    def _configure(self) -> None:
        """Each write restarts the Space, so a value that is already there is left alone."""
        environment, api = self._environment, self._api
        held_secrets = {name: secret.description for name, secret in api.get_space_secrets(self._space).items()}
        held = {name: variable.value for name, variable in api.get_space_variables(self._space).items()}
        secrets = {
            # Set once: if it followed a new token, every participant would get a new pseudonym.
            "EVAL_SECRET": environment.secret if "EVAL_SECRET" in held_secrets else secret_for_space(environment),
            "HF_TOKEN": environment.token,
            "EVAL_ORGANISER_PASSWORD": environment.organiser_password,
        }
        for name, value in secrets.items():
            if value and held_secrets.get(name) != (fingerprint := self._fingerprint(value)):
                api.add_space_secret(self._space, name, value, description=fingerprint)
                self._restarts = True
        for name, wanted in {"EVAL_STUDY": PREFIX + self._study_repo, "EVAL_DATASET_REPO": self._vote_repo}.items():
            if wanted and held.get(name) != wanted:
                api.add_space_variable(self._space, name, wanted)
                self._restarts = True

    def _fingerprint(self, secret: str) -> str:
        """The Hub returns only a secret's description. This one is keyed, so it gives no help in guessing the value."""
        digest = hmac.digest(self._environment.token.encode(), secret.encode(), "sha256")
        return f"Set by kolisten deploy ({digest.hex()[:16]})"
