"""Who a request comes from, and whether it may go ahead."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from evaluation.listening.dealer import Dealer
from evaluation.listening.keyring import Keyring, browser_pseudonym
from kolisten.web.protocol import RefusalError, Visit
from kolisten.web.store import Store

MOST_REQUESTS_A_MINUTE = 300


class Admission:
    def __init__(self, store: Store, dealer: Dealer, keyring: Keyring) -> None:
        self._store, self._dealer, self._keyring = store, dealer, keyring
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._minute = 0
        self._requests: Counter[str] = Counter()

    @asynccontextmanager
    async def admit(self, visit: Visit) -> AsyncIterator[str]:
        """Gives the listener's pseudonym. One listener's requests take turns, so a double click meets its first."""
        if visit.boot and visit.boot != self._store.boot:
            raise RefusalError(409, "restarted", "The server has restarted. Resend the kept records first.")
        self._store.catch_up()
        listener = self._pseudonym(visit)
        self._count_request(listener)
        async with self._turns.setdefault(listener, asyncio.Lock()):
            self.refuse_withdrawn(listener)
            yield listener

    def refuse_withdrawn(self, listener: str) -> None:
        if listener in self._dealer.withdrawn:
            raise RefusalError(403, "withdrawn", f"The answers of {listener} were withdrawn; no more are stored.")

    def _pseudonym(self, visit: Visit) -> str:
        crowd = self._dealer.study.settings.crowd
        if crowd is None:
            return browser_pseudonym(visit.key)
        query = {name.casefold(): value.strip() for name, value in parse_qsl(visit.link.removeprefix("?"))}
        participant = query.get(crowd.parameter.casefold(), "")
        # A placeholder that the platform did not fill in would make everyone the same person.
        if not participant or "{" in participant:
            raise RefusalError(400, "no_participant", f"The link has no participant id in {crowd.parameter}.")
        pseudonyms = self._keyring.participant_pseudonyms(participant)
        return next(filter(self._dealer.knows, pseudonyms), pseudonyms[0])

    def _count_request(self, listener: str) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._requests = minute, Counter()
        self._requests[listener] += 1
        if self._requests[listener] > MOST_REQUESTS_A_MINUTE:
            raise RefusalError(429, "too_fast", f"One listener may send {MOST_REQUESTS_A_MINUTE} requests a minute.")
