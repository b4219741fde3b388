"""Trials and receipts in the form that a browser holds them: opaque, and valid after the server loses its disk."""

import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass

from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.listening.sampler import KEY_BYTES
from kolisten.evaluation.votes.records import RECORD_CLASSES, Completion, Record

_TRIAL_ID_BYTES = 16
_TRIAL_HEAD = struct.Struct(f">{_TRIAL_ID_BYTES}s{KEY_BYTES}sdB")  # its id, its item, when it was dealt, how many clips
# A receipt is padded so that its length says nothing of the system's name.
_RECEIPT_BLOCK = 512


@dataclass(frozen=True, slots=True)
class Trial:
    id: str  # becomes the id of the vote or skip
    listener: str
    clip_key: bytes  # the key of its item
    token: str
    order: tuple[bytes, ...] = ()  # the keys of its clips as the page shows them; empty for the item's own order
    dealt: float = 0.0  # in seconds since 1970


def new_trial(
    keyring: Keyring, study: str, listener: str, clip_key: bytes, order: Sequence[bytes] = (), dealt: float = 0.0
) -> Trial:
    trial_id = os.urandom(_TRIAL_ID_BYTES)
    content = _TRIAL_HEAD.pack(trial_id, clip_key, dealt, len(order)) + b"".join(order) + listener.encode()
    return Trial(trial_id.hex(), listener, clip_key, keyring.seal(f"trial-2/{study}", content), tuple(order), dealt)


def read_trial(keyring: Keyring, study: str, token: str) -> Trial:
    try:
        content = keyring.unseal(f"trial-2/{study}", token)
    except ForgeryError:
        return _read_first_format(keyring.unseal(f"trial/{study}", token), token)
    trial_id, clip_key, dealt, count = _TRIAL_HEAD.unpack_from(content)
    end = _TRIAL_HEAD.size + count * KEY_BYTES
    order = tuple(content[start : start + KEY_BYTES] for start in range(_TRIAL_HEAD.size, end, KEY_BYTES))
    return Trial(trial_id.hex(), content[end:].decode(), clip_key, token, order, dealt)


def _read_first_format(content: bytes, token: str) -> Trial:
    """A browser may still hold a trial that the first release dealt."""
    trial_id, rest = content[:_TRIAL_ID_BYTES], content[_TRIAL_ID_BYTES:]
    return Trial(trial_id.hex(), rest[KEY_BYTES:].decode(), rest[:KEY_BYTES], token)


def write_receipt(keyring: Keyring, *records: Record) -> str:
    """Holds whole records, so that a resend restores them exactly, even after the study has changed.

    Records that were committed together are sealed together, so a browser cannot resend a vote without its `Haste`.
    """
    content = "\n".join(f"{record.folder} {record.model_dump_json()}" for record in records).encode()
    return keyring.seal("receipt", content + b" " * (-len(content) % _RECEIPT_BLOCK))


def read_records(keyring: Keyring, receipt: str) -> list[Record]:
    lines = (line.partition(b" ") for line in keyring.unseal("receipt", receipt).split(b"\n"))
    return [RECORD_CLASSES[folder.decode()].model_validate_json(body) for folder, _, body in lines]


def read_receipt(keyring: Keyring, receipt: str) -> Record:
    return read_records(keyring, receipt)[0]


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
