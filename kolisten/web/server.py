"""Starts the app, and stops it without losing a vote."""

import logging
import signal
import threading
import time
from random import Random

from evaluation.listening.dealer import Dealer
from evaluation.study.model import Study
from kolisten.environment import Environment
from kolisten.secret import open_keyring, settle_secret
from kolisten.web.listening import Listening
from kolisten.web.organiser.routes import Organiser
from kolisten.web.page import launch_page
from kolisten.web.routes import listener_routes
from kolisten.web.store import Store
from storage.database import Database
from storage.sync import Sync
from storage.vote_repo import VoteRepo

START_PATIENCE_SECONDS = 15
# A Space gives about ten seconds between SIGTERM and the end.
STOP_PATIENCE_SECONDS = 8

log = logging.getLogger("kolisten")


def serve(study: Study, environment: Environment, host: str | None, port: int | None, *, share: bool) -> None:
    settle_secret(environment)
    keyring = open_keyring(environment)
    database = Database(environment.data_dir)
    sync = Sync(database, VoteRepo(environment.token, environment.dataset_repo)) if environment.token else None
    dealer = Dealer(study, keyring, time.monotonic, Random())
    store = Store(database, dealer, keyring, sync, on_space=bool(environment.space))
    store.keep_study()
    if sync:
        sync.start(START_PATIENCE_SECONDS)
    store.catch_up()
    _say_where_votes_go(store)

    routes = listener_routes(Listening(store, dealer, keyring), store)
    if environment.organiser_password:
        routes += Organiser(study, environment, store).routes()
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    address = launch_page(study, routes, host, port, share=share)
    log.info("Listeners: %s", address)
    if environment.organiser_password:
        log.info("Organiser: %sorganiser", address)
    while not stop.wait(0.5):
        pass
    store.close()
    if sync:
        sync.stop(STOP_PATIENCE_SECONDS)


def _say_where_votes_go(store: Store) -> None:
    if store.sync:
        log.info(
            "Votes go to %s, then to the Hub (%s).", store.database.path, store.sync.repo.name or "not reached yet"
        )
    elif store.place == "ephemeral":
        log.warning("HF_TOKEN is not set: votes are only local, and will be LOST when this Space restarts or sleeps.")
    else:
        log.warning("HF_TOKEN is not set: votes are only local, in %s. Back that folder up.", store.database.path)
