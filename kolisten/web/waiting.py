"""The waiting page, which listeners see while the app cannot take votes, and the wait for a study on the Hub."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Route

from kolisten.environment import Environment
from kolisten.evaluation.study.model import Study
from kolisten.storage.schedule import Backoff
from kolisten.storage.study_repo import NotYetError
from kolisten.web.assets import TEMPLATES
from kolisten.web.http import PREFIX, refusal_response
from kolisten.web.protocol import RefusalError

LONGEST_RETRY_SECONDS = 30

log = logging.getLogger("kolisten")


def wait_for_studies(environment: Environment, places: Sequence[str | Path]) -> list[Study]:
    """A fault that waiting cannot mend, such as a revoked token, is raised at once."""
    backoff = Backoff(LONGEST_RETRY_SECONDS)
    while True:
        try:
            return environment.open_studies(places, may_be_stale=True)
        except NotYetError as error:
            seconds = backoff.next_wait(error.retry_after)
            log.warning("%s Listeners see a waiting page. Trying again in %.0f s.", error, seconds)
            time.sleep(seconds)


def waiting_routes() -> list[BaseRoute]:
    html, script = ((TEMPLATES / f"waiting.{kind}").read_text(encoding="utf-8") for kind in ("html", "js"))
    # Not a 503, which a Space or a proxy would replace with an error page of its own.
    page = HTMLResponse(Template(html).substitute(script=script), headers={"cache-control": "no-store"})
    refusal = refusal_response(RefusalError(503, "offline", "The server is not ready. Nothing was stored."))
    return [
        Route(PREFIX + "/{rest:path}", refusal, methods=["GET", "POST"], include_in_schema=False),
        Route("/leaderboard.json", refusal, include_in_schema=False),
        *(Route(path, page, include_in_schema=False) for path in ("/", "/organiser", "/leaderboard")),
    ]
