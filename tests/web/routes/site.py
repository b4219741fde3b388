"""The listener's routes on a real database, in this process and with a clock that the test holds."""

import io
import secrets
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from random import Random

import soundfile
from starlette.applications import Starlette
from starlette.testclient import TestClient

from kolisten.environment import Environment
from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.listening.dealer import Surroundings
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.sittings import Sittings
from kolisten.evaluation.trials.response import Response
from kolisten.secret import open_keyring, settle_secret
from kolisten.storage.database import Database
from kolisten.storage.votes import votes_frame
from kolisten.web.routes import listener_routes
from kolisten.web.store import Store
from tests.running import API

CLIP_SECONDS = 0.3  # of the tones that tests.helpers writes


def sentences(count, kind="test", **fields):
    return [{"text": f"{kind} 문장 {'가' * n}", "kind": kind, **fields} for n in range(1, count + 1)]


class Site:
    def __init__(self, folder, data, secret="", seed=0, then=(), on_space=False, peer="testclient"):
        """`then` are the folders of a programme's later parts. Requests come from the address `peer`."""
        self.folder, self.environment, self.seed = folder, Environment(data, secret=secret), seed
        self.then, self.on_space, self.peer = then, on_space, peer
        self.now, self._running = datetime.now(UTC), ExitStack()
        self.restart()

    def restart(self, data=None, **settings):
        """With `data`, on another and perhaps empty disk. `settings` change the study first."""
        self.stop()
        if data:
            self.environment = Environment(data, secret=settle_secret(self.environment))
        if settings:
            configure_study(self.folder, settings)
        settle_secret(self.environment)
        self.study, self.keyring = load_study(self.folder), open_keyring(self.environment)
        self.database = self._running.enter_context(Database(self.environment.data_dir))
        around = Surroundings(self.keyring, Random(self.seed), lambda: self.now.timestamp(), lambda: self.now)
        sittings = Sittings(Programme([self.study, *map(load_study, self.then)]), around)
        self.store, self.dealer = Store(self.database, sittings, None, on_space=self.on_space), sittings.dealers[0]
        self._running.callback(self.store.close)
        self.store.keep_studies()
        app = Starlette(routes=listener_routes(self.store))
        self.client = self._running.enter_context(TestClient(app, client=(self.peer, 50000)))

    def stop(self):
        self._running.close()

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def get(self, address):
        return self.client.get(f"{API}/{address}")

    def stored(self, kind):
        return list(self.database.all(kind))

    def answers(self):
        return self.stored(Response)

    def table(self):
        return votes_frame(record for _, record in self.database.after(0))

    def visitor(self, link="", headers=None):
        return Visitor(self, link, headers)


class Visitor:
    """Talks to the routes as the page does, but can also see which clips a trial hides."""

    def __init__(self, site, link, headers):
        self.site, self.link, self.key = site, link, secrets.token_hex(16)
        self.state, self.receipts, self.headers = {"trials": []}, [], headers

    def post(self, path, **body):
        held = [trial["token"] for trial in self.state["trials"]]
        response = self.site.client.post(
            f"{API}/{path}", json={"key": self.key, "link": self.link, "held": held, **body}, headers=self.headers
        )
        reply = response.json()
        if "trials" in reply:
            self.state = reply
        if reply.get("receipt"):
            self.receipts.append(reply["receipt"]["sealed"])
        return reply

    def call(self, path, **body):
        reply = self.post(path, **body)
        assert "error" not in reply, reply
        return reply

    @property
    def trial(self):
        if not self.state["trials"]:
            self.call("deal")
        return self.state["trials"][0]

    @property
    def clips(self):
        part, trial = self.site.store.sittings.read_token(self.trial["token"])
        return self.site.store.dealers[part].pool.clips_of(trial)

    def fetch(self, trial=None):
        responses = [self.site.get(address) for address in (trial or self.trial)["clips"]]
        return [soundfile.read(io.BytesIO(response.content))[0] for response in responses]

    def answer(self, **changes):
        """The body of a right answer to the open trial, for /judge."""
        count, kind = len(self.trial["clips"]), self.site.store.dealers[self.state["part"]].kind
        scales = kind.settings.scales_asked
        scores = [int(scales[0].high)] * (count if kind.slides else len(scales))
        choice = {"marks": []} if self.trial["words"] else {"scores": scores}
        heard = self.clips[0].text if kind.settings.dictates else None
        return {"trial": self.trial["token"], "heard": heard, "plays": [1] * count, "seconds": 5} | choice | changes

    def vote(self, count=1, **changes):
        """Fetches, listens and answers."""
        for _ in range(count):
            self.fetch()
            self.site.wait(5)
            reply = self.call("judge", **self.answer(**changes))
        return reply

    def skip(self, plays=1):
        return self.call("skip", trial=self.trial["token"], plays=plays)

    def sit(self, **changes):
        """Answers until the sitting ends, and gives the stage that follows."""
        self.call("deal")
        while self.state["stage"] == "trial":
            self.vote(**changes)
        return self.state["stage"]
