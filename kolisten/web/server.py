"""Starts the app, and stops it without losing a vote. The command, the Python API and the wizard all use this."""

import atexit
import logging
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Self

from starlette.routing import BaseRoute

from kolisten.deciding import start_deciding
from kolisten.environment import Environment
from kolisten.evaluation.asr.main_recogniser import clip_cers
from kolisten.evaluation.listening.dealer import Surroundings
from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.listening.programme import Programme
from kolisten.evaluation.listening.sittings import Sittings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.trials import trial_kind_of
from kolisten.secret import keep_secret, open_keyring, open_receipt_keyring, require_same_secret, settle_secret
from kolisten.sources import repo_to_write, repos_to_read
from kolisten.storage.connections import DISK_ERRORS
from kolisten.storage.database import Database
from kolisten.storage.hub import is_offline
from kolisten.storage.sync import Sync
from kolisten.storage.vote_repo import VoteRepo
from kolisten.web.front import Front
from kolisten.web.leaderboard import Leaderboard
from kolisten.web.organiser.routes import Organiser
from kolisten.web.page import page_routes
from kolisten.web.routes import listener_routes
from kolisten.web.sound import try_a_clip
from kolisten.web.store import Store
from kolisten.web.waiting import wait_for_studies, waiting_routes

START_PATIENCE_SECONDS = 15
# A Space gives about ten seconds between SIGTERM and the end.
STOP_PATIENCE_SECONDS = 8
_PAUSE_SECONDS = 0.5

log = logging.getLogger("kolisten")


class Server:
    """A listening test that is running. Leaving a `with` block stops it, and so does the end of the program.

    `url` is the listeners' link. `organiser_url` is empty unless EVAL_ORGANISER_PASSWORD is set.

    >>> with study.serve() as server:
    ...     server.url.startswith("http")
    True
    """

    def __init__(self, url: str, organiser_url: str, parts: ExitStack) -> None:
        self.url, self.organiser_url, self._parts = url, organiser_url, parts
        atexit.register(self.stop)

    def stop(self) -> None:
        """Takes no more votes, and sends the Hub what it lacks. It is harmless to repeat."""
        self._parts.close()
        atexit.unregister(self.stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<kolisten server at {self.url}>"


def start_server(
    places: Sequence[str | Path],
    environment: Environment,
    *,
    host: str | None = None,
    port: int | None = None,
    share: bool = False,
) -> Server:
    """Serves the studies in order, or with none, EVAL_STUDY or the shipped study. Returns once it takes votes."""
    with ExitStack() as parts:  # each part is stopped before those that were started ahead of it
        last = parts.enter_context(ExitStack())  # for the database, which a request may still be reading
        front = Front(host, port, share=share)
        parts.callback(front.close)
        if any(map(environment.study_is_on_hub, places or [""])):
            front.show(waiting_routes())
        if not environment.space:
            environment.give_ids(places)
        programme = Programme(wait_for_studies(environment, places))
        _require_safe_keeping(programme, environment)
        try_a_clip(programme.studies)
        for study in programme.studies:
            environment.remember_study(study)
        secret, keyring = settle_secret(environment), open_keyring(environment)
        database, stop = last.enter_context(Database(environment.data_dir)), threading.Event()
        store = _open_store(programme, environment, database, keyring, parts)
        front.show(_routes(programme, store, environment, parts))
        mend = partial(_mend_data_folder, database, environment, secret)
        on_read = partial(_refuse_late_secret, store, keyring, programme.ids, front)
        (upkeep := threading.Thread(target=_keep_up, args=(stop, store.sync, mend, on_read), daemon=True)).start()
        for step in (upkeep.join, stop.set, store.close, partial(front.show, waiting_routes())):
            parts.callback(step)
        start_deciding(store, stop)
        log.info("Listeners: %s", front.url)
        if organiser_url := environment.organiser_password and f"{front.url}organiser":
            log.info("Organiser: %s", organiser_url)
        return Server(front.url, organiser_url, parts.pop_all())


def _why_no_hub(environment: Environment) -> str:
    return "HF_TOKEN is not set" if not environment.token else "HF_HUB_OFFLINE is set" if is_offline() else ""


def _require_safe_keeping(programme: Programme, environment: Environment) -> None:
    if programme.settings.crowd and environment.space and (reason := _why_no_hub(environment)):
        raise InputError(
            f"{reason}, so this Space would lose every vote when it restarts, and a paid study may not run on it. "
            "Give it HF_TOKEN as a secret, as `kolisten deploy` does."
        )


def _open_store(
    programme: Programme, environment: Environment, database: Database, keyring: Keyring, parts: ExitStack
) -> Store:
    sync, out_of_reach = _plan_sync(programme.studies, environment, database)
    guided = [study for study in programme.studies if trial_kind_of(study.settings.test).seeks_faults]
    cers = {study.id: clip_cers(study) for study in guided}
    store = Store(
        database,
        Sittings(programme, Surroundings(keyring), cers),
        sync,
        on_space=bool(environment.space),
        out_of_reach=out_of_reach,
        receipt_keyring=open_receipt_keyring(environment),
    )
    store.keep_studies()
    if sync:
        sync.start(START_PATIENCE_SECONDS)
        parts.callback(sync.stop, STOP_PATIENCE_SECONDS)
        if sync.cause == "public":
            raise InputError(sync.problem)
    require_same_secret(database, keyring, programme.ids)
    store.catch_up()
    _say_where_votes_go(store, environment)
    return store


def _plan_sync(studies: Sequence[Study], environment: Environment, database: Database) -> tuple[Sync | None, str]:
    """The sync, if there can be one, and why votes that are known to be on the Hub will not be read."""
    try:
        known, problem = [each.name for each in repos_to_read(environment, studies, database) if each.is_known], ""
    except InputError as error:
        known, problem = [], " ".join(error.problems)
    if reason := _why_no_hub(environment):
        return None, f"Votes are kept on the Hub, and {reason}." if known else problem
    name = repo_to_write(environment, studies)
    earlier = [VoteRepo(environment.token, other) for other in known if other not in (name, "")]
    return Sync(database, VoteRepo(environment.token, name, studies), earlier), problem


def _routes(programme: Programme, store: Store, environment: Environment, parts: ExitStack) -> list[BaseRoute]:
    routes = listener_routes(store)
    if environment.organiser_password:
        routes += parts.enter_context(closing(Organiser(programme.studies, environment, store))).routes()
    routes += parts.enter_context(closing(Leaderboard(programme.studies, environment, store))).routes()
    return [*routes, *page_routes(programme.studies)]


def _refuse_late_secret(store: Store, keyring: Keyring, studies: Collection[str], front: Front) -> None:
    try:
        require_same_secret(store.database, keyring, studies)
    except InputError as error:
        log.error("%s Until then, listeners see a waiting page.", " ".join(error.problems))
        front.show(waiting_routes())


def _keep_up(stop: threading.Event, sync: Sync | None, mend: Callable[[], None], on_read: Callable[[], None]) -> None:
    """`on_read` is called once, when the Hub has been read. If it was down at the start, that is later than now."""
    while not stop.wait(_PAUSE_SECONDS):
        mend()
        if sync and sync.last_success:
            sync = None
            on_read()
    mend()


def _mend_data_folder(database: Database, environment: Environment, secret: str) -> None:
    """If the folder is deleted while nobody votes, the votes in it must still outlive this process."""
    # A failure shows when the next vote is refused.
    with suppress(*DISK_ERRORS):
        database.connections.mend()
        if database.connections.restorations:
            keep_secret(environment, secret)


def _say_where_votes_go(store: Store, environment: Environment) -> None:
    path, reason = store.database.path, _why_no_hub(environment)
    if store.sync:
        log.info("Votes go to %s, then to the Hub (%s).", path, store.sync.repo.name or "not reached yet")
        if store.sync.repo.public:
            log.warning("%s is public, so listeners can read the study's answers in it.", store.sync.repo.name)
    elif store.place == "ephemeral":
        log.warning("%s: votes are only local, and will be LOST when this Space restarts or sleeps.", reason)
    else:
        log.warning("%s: votes are only local, in %s. Back that folder up.", reason, path)
