"""Finds the secret that seals trials and receipts and keys participants' pseudonyms."""

import hashlib
import os
import secrets
from pathlib import Path

from kolisten.environment import Environment
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.problems import InputError


def _file(environment: Environment) -> Path:
    return environment.data_dir / "secret"


def _remembered(environment: Environment) -> list[str]:
    return _file(environment).read_text(encoding="ascii").split() if _file(environment).exists() else []


def _known(environment: Environment) -> list[str]:
    """The one to use, then earlier ones: a new token must not void what browsers keep."""
    derived = environment.token and hashlib.sha256(f"kolisten\0{environment.token}".encode()).hexdigest()
    return [secret for secret in dict.fromkeys([environment.secret, derived, *_remembered(environment)]) if secret]


def settle_secret(environment: Environment) -> str:
    """The secret to use, made if there is none. Unless it is EVAL_SECRET, it is kept with the local votes."""
    secret = next(iter(_known(environment)), None) or secrets.token_hex(32)
    keep_secret(environment, secret)
    return secret


def keep_secret(environment: Environment, secret: str) -> None:
    if secret not in (environment.secret, *_remembered(environment)):
        environment.data_dir.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(_file(environment), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(f"{secret}\n".encode())
            file.flush()
            os.fsync(file.fileno())


def open_keyring(environment: Environment) -> Keyring:
    if not (known := _known(environment)):
        raise InputError(f"{_file(environment)} is missing. Set EVAL_SECRET or HF_TOKEN to what the app runs with.")
    return Keyring(known)
