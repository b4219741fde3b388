"""Trials and receipts in the form that a browser holds them: opaque, and valid after the server loses its disk."""

import os
from dataclasses import dataclass

from evaluation.listening.keyring import ForgeryError, Keyring
from evaluation.listening.records import RECORD_CLASSES, Completion, Record
from evaluation.listening.sampler import KEY_BYTES

_TRIAL_ID_BYTES = 16
# A receipt is padded so that its length says nothing of the system's name.
_RECEIPT_BLOCK = 512


@dataclass(frozen=True, slots=True)
class Trial:
    id: str  # becomes the id of the vote or skip
    listener: str
    clip_key: bytes
    token: str


def new_trial(keyring: Keyring, study: str, listener: str, clip_key: bytes) -> Trial:
    trial_id = os.urandom(_TRIAL_ID_BYTES)
    token = keyring.seal(f"trial/{study}", trial_id + clip_key + listener.encode())
    return Trial(trial_id.hex(), listener, clip_key, token)


def read_trial(keyring: Keyring, study: str, token: str) -> Trial:
    content = keyring.unseal(f"trial/{study}", token)
    trial_id, rest = content[:_TRIAL_ID_BYTES], content[_TRIAL_ID_BYTES:]
    return Trial(trial_id.hex(), rest[KEY_BYTES:].decode(), rest[:KEY_BYTES], token)


def write_receipt(keyring: Keyring, record: Record) -> str:
    """The whole record, so that a resend restores it exactly, even after the study has changed."""
    content = f"{record.folder} {record.model_dump_json()}".encode()
    return keyring.seal("receipt", content + b" " * (-len(content) % _RECEIPT_BLOCK))


def read_receipt(keyring: Keyring, receipt: str) -> Record:
    folder, _, body = keyring.unseal("receipt", receipt).partition(b" ")
    return RECORD_CLASSES[folder.decode()].model_validate_json(body)


def write_proof(keyring: Keyring, completion: Completion) -> str:
    """A line that a participant can send to the organiser when no completion code could be given."""
    claim = f"{completion.listener}.{completion.votes}"
    return f"{claim}.{keyring.signatures('proof', claim)[0]}"


def read_proof(keyring: Keyring, proof: str) -> tuple[str, int]:
    """The pseudonym and the number of votes that a proof vouches for."""
    claim, _, signature = proof.strip().rpartition(".")
    if signature not in keyring.signatures("proof", claim):
        raise ForgeryError
    listener, _, votes = claim.partition(".")
    return listener, int(votes)
