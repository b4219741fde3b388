"""Finds the secret that seals trials and receipts and keys participants' pseudonyms."""

import hashlib
import os
import secrets
from collections.abc import Collection
from pathlib import Path

from kolisten.environment import Environment
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.records import Arrival
from kolisten.storage.database import Database

RECOVERY = (
    "Set EVAL_SECRET to its earlier value. If it had none, set it to the earlier HF_TOKEN, even a revoked one, or "
    "copy the file named secret from the data folder that served or deployed the study."
)
_DEPLOYED = "deployed:"  # before the secret that a Space was given, which a new token must not displace


def _file(environment: Environment) -> Path:
    return environment.data_dir / "secret"


def _remembered(environment: Environment) -> list[str]:
    return _file(environment).read_text(encoding="ascii").split() if _file(environment).exists() else []


def _derived(token: str) -> str:
    return token and hashlib.sha256(f"kolisten\0{token}".encode()).hexdigest()


def _known(environment: Environment) -> list[str]:
    """The one to use, then earlier ones: a new token must not void what browsers keep."""
    remembered = _remembered(environment)
    deployed = [line.removeprefix(_DEPLOYED) for line in remembered if line.startswith(_DEPLOYED)]
    # An earlier token, given as EVAL_SECRET, stands for the secret that was derived from it.
    of_old_token = _derived(environment.secret) if environment.secret.startswith("hf_") else ""
    found = [of_old_token, environment.secret, *deployed, _derived(environment.token), *remembered]
    return [secret for secret in dict.fromkeys(found) if secret and not secret.startswith(_DEPLOYED)]


def settle_secret(environment: Environment) -> str:
    """The secret to use, made if there is none. Unless it is EVAL_SECRET, it is kept with the local votes."""
    secret = next(iter(_known(environment)), None) or secrets.token_hex(32)
    keep_secret(environment, secret)
    return secret


def secret_for_space(environment: Environment) -> str:
    secret = settle_secret(environment)
    if not environment.secret:
        keep_secret(environment, _DEPLOYED + secret)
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


def open_receipt_keyring(environment: Environment) -> Keyring:
    """A Space that was given no secret forgets a random one with its disk, so its receipts rest on its name.

    That is no secret, so it seals no trial and makes no pseudonym, and a Space that has a secret never accepts it.
    """
    is_forgetful = environment.space and not (environment.secret or environment.token)
    return Keyring([f"space\0{environment.space}"] * bool(is_forgetful) + _known(environment))


def require_same_secret(database: Database, keyring: Keyring, studies: Collection[str] = ()) -> None:
    """Under another secret, participants would get new pseudonyms, and invitations would stop working."""
    known = {"", *keyring.fingerprints}
    strangers = [a for a in database.all(Arrival) if a.secret not in known and (not studies or a.study in studies)]
    if strangers:
        people = len({arrival.listener for arrival in strangers})
        raise InputError(
            f"The records of {people:,} participant(s) of {strangers[0].study} were made with another secret, so "
            "kolisten could not recognise them. Has HF_TOKEN or EVAL_SECRET changed?",
            RECOVERY,
        )
