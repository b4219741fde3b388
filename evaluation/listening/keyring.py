"""Seals what the browser carries for the server, and makes pseudonyms."""

import base64
import hashlib
import hmac
import os
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12
_PSEUDONYM_DIGITS = 16


class ForgeryError(Exception):
    """The token was not made with any of our secrets, or was changed."""


def browser_pseudonym(browser_key: str) -> str:
    """The key is random, so it needs no secret to hide it, and progress outlives a change of secret."""
    return "L-" + hashlib.sha256(browser_key.encode()).hexdigest()[:_PSEUDONYM_DIGITS]


class Keyring:
    """The first secret makes new tokens. The others are earlier ones, whose tokens still open."""

    def __init__(self, secrets: Sequence[str]) -> None:
        self._secrets = [secret.encode() for secret in secrets]
        self._ciphers = [AESGCM(hmac.digest(secret, b"seal", "sha256")) for secret in self._secrets]
        # Stored with a keyed pseudonym, so that a later start with another secret is noticed.
        self.fingerprints = self.signatures("fingerprint", "")

    def seal(self, purpose: str, content: bytes) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        return base64.urlsafe_b64encode(nonce + self._ciphers[0].encrypt(nonce, content, purpose.encode())).decode()

    def unseal(self, purpose: str, token: str) -> bytes:
        for cipher in self._ciphers:
            with suppress(InvalidTag, ValueError):
                sealed = base64.urlsafe_b64decode(token)
                return cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], purpose.encode())
        raise ForgeryError

    def signatures(self, purpose: str, text: str) -> list[str]:
        """A short signature under each secret, the current one first."""
        message = f"{purpose}\0{text}".encode()
        return [hmac.digest(secret, message, "sha256").hex()[:_PSEUDONYM_DIGITS] for secret in self._secrets]

    def participant_pseudonyms(self, participant: str) -> list[str]:
        """A platform's ids can be listed and tried, so their hash is keyed."""
        spelling = unicodedata.normalize("NFC", participant).strip().casefold()
        return ["P-" + signature for signature in self.signatures("participant", spelling)]
