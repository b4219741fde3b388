"""Invitations: codes that only the organiser's secret can make, each of which stands for one listener."""

import re
import secrets

from kolisten.evaluation.listening.keyring import ForgeryError, Keyring

_ID_BYTES = 8
# Letters and digits only, so that no messenger cuts a link short. What follows it, such as a full stop, is ignored.
_CODE = re.compile(rf"([0-9a-f]{{{2 * _ID_BYTES}}})([0-9a-f]+)")


def new_invitation(keyring: Keyring, study: str) -> str:
    name = secrets.token_hex(_ID_BYTES)
    return name + keyring.signatures(f"invitation/{study}", name)[0]


def invitee(code: str) -> str | None:
    """The pseudonym that a code stands for, whether or not the code is genuine."""
    found = _CODE.match(code.lower())
    return found and f"I-{found[1]}"


def read_invitation(keyring: Keyring, study: str, code: str) -> str:
    """The pseudonym of the code's listener. It is stored and exported, and the code cannot be made from it."""
    found = _CODE.match(code.lower())
    if not found or not any(
        secrets.compare_digest(found[2], signature) for signature in keyring.signatures(f"invitation/{study}", found[1])
    ):
        raise ForgeryError
    return f"I-{found[1]}"
