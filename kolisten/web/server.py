"""Starts the app, and stops it without losing a vote."""

import logging
import signal
import threading
import time
from contextlib import suppress
from random import Random

from kolisten.deciding import start_deciding
from kolisten.environment import Environment
from kolisten.evaluation.listening.dealer import Dealer
from kolisten.evaluation.study.model import Study
from kolisten.secret import keep_secret, open_keyring, settle_secret
from kolisten.storage.connections import DISK_ERRORS
from kolisten.storage.database import Database
from kolisten.storage.hub import is_offline
from kolisten.storage.sync import Sync
from kolisten.storage.vote_repo import VoteRepo
from kolisten.web.listening import Listening
from kolisten.web.organiser.routes import Organiser
from kolisten.web.page import launch_page
from kolisten.web.routes import listener_routes
from kolisten.web.store import Store

START_PATIENCE_SECONDS = 15
# A Space gives about ten seconds between SIGTERM and the end.
STOP_PATIENCE_SECONDS = 8

log = logging.getLogger("kolisten")


def serve(study: Study, environment: Environment, host: str | None, port: int | None, *, share: bool) -> None:
    secret = settle_secret(environment)
    keyring = open_keyring(environment)
    database = Database(environment.data_dir)
    sync = None
    if environment.token and not is_offline():
        repo = VoteRepo(
            environment.token, environment.dataset_repo, studies=[study.id], language=study.settings.language
        )
        sync = Sync(database, repo)
    dealer = Dealer(study, keyring, time.monotonic, Random())
    store = Store(database, dealer, keyring, sync, on_space=bool(environment.space))
    store.keep_study()
    if sync:
        sync.start(START_PATIENCE_SECONDS)
    store.catch_up()
    _say_where_votes_go(store, environment)

    routes = listener_routes(Listening(store, dealer, keyring), store)
    if environment.organiser_password:
        routes += Organiser(study, environment, store).routes()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    start_deciding(study, store, stop)
    address = launch_page(study, routes, host, port, share=share)
    log.info("Listeners: %s", address)
    if environment.organiser_password:
        log.info("Organiser: %sorganiser", address)
    while not stop.wait(0.5):
        _mend_data_folder(database, environment, secret)
    store.close()
    _mend_data_folder(database, environment, secret)
    if sync:
        sync.stop(STOP_PATIENCE_SECONDS)


def _mend_data_folder(database: Database, environment: Environment, secret: str) -> None:
    """If the folder is deleted while nobody votes, the votes in it must still outlive this process."""
    # A failure shows when the next vote is refused.
    with suppress(*DISK_ERRORS):
        database.connections.mend()
        if database.connections.restorations:
            keep_secret(environment, secret)


def _say_where_votes_go(store: Store, environment: Environment) -> None:
    path = store.database.path
    reason = "HF_HUB_OFFLINE is set" if environment.token else "HF_TOKEN is not set"
    if store.sync:
        log.info("Votes go to %s, then to the Hub (%s).", path, store.sync.repo.name or "not reached yet")
    elif store.place == "ephemeral":
        log.warning("%s: votes are only local, and will be LOST when this Space restarts or sleeps.", reason)
    else:
        log.warning("%s: votes are only local, in %s. Back that folder up.", reason, path)
