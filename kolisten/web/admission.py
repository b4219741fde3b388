"""Who a request comes from, and whether it may go ahead."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.invitations import read_invitation
from kolisten.evaluation.listening.keyring import ForgeryError, Keyring, browser_pseudonym
from kolisten.evaluation.listening.links import INVITATION, is_placeholder, parameter_in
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
        if listener in self._dealer.tally.withdrawn:
            raise RefusalError(403, "withdrawn", f"The answers of {listener} were withdrawn; no more are stored.")

    def _pseudonym(self, visit: Visit) -> str:
        study = self._dealer.study
        if study.settings.invited:
            try:
                return read_invitation(self._keyring, study.id, parameter_in(visit.link, INVITATION))
            except ForgeryError:
                raise RefusalError(403, "not_invited", "This study needs the whole link of an invitation.") from None
        if (crowd := study.settings.crowd) is None:
            return browser_pseudonym(visit.key)
        participant = parameter_in(visit.link, crowd.parameter)
        if is_placeholder(participant, crowd.parameter):
            raise RefusalError(400, "no_participant", f"The link has no participant id in {crowd.parameter}.")
        pseudonyms = self._keyring.participant_pseudonyms(participant)
        return next(filter(self._dealer.tally.knows, pseudonyms), pseudonyms[0])

    def _count_request(self, listener: str) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._requests = minute, Counter()
        self._requests[listener] += 1
        if self._requests[listener] > MOST_REQUESTS_A_MINUTE:
            raise RefusalError(429, "too_fast", f"One listener may send {MOST_REQUESTS_A_MINUTE} requests a minute.")
