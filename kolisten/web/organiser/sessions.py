"""The organiser's password, and the sessions that it opens."""

import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Callable

from kolisten.web.protocol import RefusalError

SESSION_SECONDS = 12 * 3600
SECONDS_AFTER_WRONG_GUESS = 1.0
LONGEST_QUEUE_SECONDS = 10.0


def _digest(text: str) -> bytes:
    return hashlib.sha256(unicodedata.normalize("NFC", text).strip().encode()).digest()


class Gate:
    """Guesses share one queue, whoever sends them, since addresses are not kept. Open sessions are never slowed."""

    def __init__(self, password: str, clock: Callable[[], float]) -> None:
        self._password, self._clock = _digest(password), clock
        self._free_at = 0.0
        self._sessions: dict[bytes, float] = {}

    def try_password(self, password: str) -> tuple[str | None, float]:
        """A session or None, and the seconds to wait before saying which."""
        now = self._clock()
        turn = max(now, self._free_at)
        if turn - now > LONGEST_QUEUE_SECONDS:
            raise RefusalError(429, "too_fast", "Too many wrong passwords. Try again in a moment.")
        if not hmac.compare_digest(_digest(password), self._password):
            self._free_at = turn + SECONDS_AFTER_WRONG_GUESS
            return None, self._free_at - now
        session = secrets.token_urlsafe(32)
        self._sessions = {digest: end for digest, end in self._sessions.items() if end > now}
        self._sessions[_digest(session)] = now + SESSION_SECONDS
        return session, turn - now

    def end(self, session: str) -> None:
        self._sessions.pop(_digest(session), None)

    def require(self, session: str) -> None:
        if self._sessions.get(_digest(session), 0) <= self._clock():
            raise RefusalError(401, "sign_in", "Sign in with the organiser's password.")
