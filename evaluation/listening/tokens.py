"""Trials and proofs in the form that a browser holds them: opaque, and valid after the server loses its disk."""

import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.trials.items import KEY_BYTES
from kolisten.evaluation.votes.records import Completion

_ID_BYTES = 16
_HEAD = struct.Struct(f">{_ID_BYTES}s{KEY_BYTES}sdB")  # the trial's id, its item, when it was dealt, how many clips
# Its other fields. The size is fixed, so a token's length tells nothing of them. A token of format 1 has no tail.
_TAIL = struct.Struct(">I?I20p8pII")

Group = Literal["recheck", "suspect", "error", "clean", "all"]


class Draw(NamedTuple):
    """How a clip was sampled. The fields are those of the `Response`."""

    round: str
    group: Group
    group_size: int
    round_size: int


@dataclass(frozen=True, slots=True)
class Trial:
    id: str  # becomes the id of the vote or skip
    listener: str
    item_key: bytes = b""
    token: str = ""
    order: tuple[bytes, ...] = ()  # the keys of its clips as the page shows them; empty for the item's own order
    dealt: float = 0.0  # in seconds since 1970
    sitting: int = 0  # the one that it was dealt for; 0 if that is not known
    practice: bool = False
    context: int = 0  # a checksum of what came with its clips; 0 if that is not known
    draw: Draw | None = None


def new_trial(
    keyring: Keyring,
    study: str,
    listener: str,
    item_key: bytes,
    *,
    order: Sequence[bytes] = (),
    dealt: float = 0.0,
    sitting: int = 0,
    practice: bool = False,
    context: int = 0,
    draw: Draw | None = None,
) -> Trial:
    trial_id = os.urandom(_ID_BYTES)
    head = _HEAD.pack(trial_id, item_key, dealt, len(order)) + b"".join(order)
    name, group, group_size, round_size = draw or ("", "", 0, 0)
    tail = _TAIL.pack(sitting, practice, context, name.encode(), group.encode(), group_size, round_size)
    token = keyring.seal(f"trial-2/{study}", head + listener.encode() + b"\0" + tail)
    return Trial(trial_id.hex(), listener, item_key, token, tuple(order), dealt, sitting, practice, context, draw)


def read_trial(keyring: Keyring, study: str, token: str) -> Trial:
    content = keyring.unseal(f"trial-2/{study}", token)
    trial_id, item_key, dealt, count = _HEAD.unpack_from(content)
    end = _HEAD.size + count * KEY_BYTES
    order = tuple(content[start : start + KEY_BYTES] for start in range(_HEAD.size, end, KEY_BYTES))
    listener, _, tail = content[end:].partition(b"\0")
    sitting, practice, context, name, group, *sizes = _TAIL.unpack(tail.ljust(_TAIL.size, b"\0"))
    draw = Draw(name.decode(), cast("Group", group.decode()), *sizes) if group else None
    return Trial(trial_id.hex(), listener.decode(), item_key, token, order, dealt, sitting, practice, context, draw)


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
