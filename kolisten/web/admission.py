"""Who a request comes from, and whether it may go ahead."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.listening.keyring import ForgeryError, browser_pseudonym
from kolisten.evaluation.listening.links import INVITATION, is_placeholder, parameter_in, read_invitation
from kolisten.evaluation.listening.networks import NetworkLabels
from kolisten.evaluation.votes.records import Arrival
from kolisten.web.http import Peer
from kolisten.web.protocol import RefusalError, Visit
from kolisten.web.store import Store

MOST_REQUESTS_A_MINUTE = 300


class Admission:
    def __init__(self, store: Store) -> None:
        self._store, self._sittings, self._programme = store, store.sittings, store.sittings.programme
        self._keyring, self._networks = store.sittings.keyring, NetworkLabels(store.sittings.clock)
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
        if listener in self._store.dealers[0].counting.withdrawn:
            raise RefusalError(403, "withdrawn", f"The answers of {listener} were withdrawn; no more are stored.")

    def arrivals(self, listener: str, dealers: Iterable[Dealer], peer: Peer) -> list[Arrival]:
        """What is committed with a listener's first record in each of these studies."""
        studies = [dealer.study.id for dealer in dealers if not dealer.tally.progress(listener).arrived]
        if not studies:
            return []
        settings, now = self._programme.settings, self._sittings.now()
        if settings.invited or settings.crowd:
            network, secret = "", self._keyring.fingerprints[0]
        else:
            network, secret = self._networks.of(peer.address(behind_proxy=self._store.on_space)), ""
        return [Arrival(study=name, listener=listener, time=now, network=network, secret=secret) for name in studies]

    def _pseudonym(self, visit: Visit) -> str:
        settings = self._programme.settings
        if settings.invited:
            return self._invitee(parameter_in(visit.link, INVITATION))
        if (crowd := settings.crowd) is None:
            return browser_pseudonym(visit.key)
        participant = parameter_in(visit.link, crowd.parameter)
        if is_placeholder(participant, crowd.parameter):
            raise RefusalError(400, "no_participant", f"The link has no participant id in {crowd.parameter}.")
        pseudonyms = self._keyring.participant_pseudonyms(participant)
        return next(filter(self._store.dealers[0].tally.knows, pseudonyms), pseudonyms[0])

    def _invitee(self, code: str) -> str:
        for study in self._programme.ids:
            with suppress(ForgeryError):
                return read_invitation(self._keyring, study, code)
        raise RefusalError(403, "not_invited", "This study needs the whole link of an invitation.")

    def _count_request(self, listener: str) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._requests = minute, Counter()
            self._networks.forget_expired()
        self._requests[listener] += 1
        if self._requests[listener] > MOST_REQUESTS_A_MINUTE:
            raise RefusalError(429, "too_fast", f"One listener may send {MOST_REQUESTS_A_MINUTE} requests a minute.")
