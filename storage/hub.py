"""The Hub client as kolisten uses it: with a time limit, and with failures that say their cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from evaluation.problems import InputError

Cause = Literal["unreachable", "busy", "token", "forbidden", "missing", "conflict", "refused"]

TIMEOUT_SECONDS = 20.0

_BY_STATUS: dict[int, Cause] = {401: "token", 403: "forbidden", 404: "missing", 412: "conflict", 429: "busy"}
_EXPLANATIONS: dict[Cause, str] = {
    "unreachable": "the Hub is not answering",
    "busy": "the Hub is limiting requests",
    "token": "HF_TOKEN is invalid or revoked",
    "forbidden": "HF_TOKEN lacks permission; it must be a write token",
    "missing": "it does not exist, or HF_TOKEN cannot see it",
    "conflict": "another commit came first",
    "refused": "the Hub refused the request",
}


class HubError(InputError):
    def __init__(self, subject: str, cause: Cause, detail: str, retry_after: float = 0) -> None:
        super().__init__(f"{subject}: {_EXPLANATIONS[cause]} ({detail}).")
        self.cause, self.retry_after = cause, retry_after


def connect(token: str, timeout: float | None = None) -> huggingface_hub.HfApi:
    """Without a token, the client is told not to look for a saved one."""
    limit = httpx.Timeout(timeout or TIMEOUT_SECONDS).as_dict()

    def set_timeout(request: httpx.Request) -> None:
        # The library passes timeout=None to many calls, which would override a default on the client.
        request.extensions["timeout"] = limit

    huggingface_hub.set_client_factory(
        lambda: httpx.Client(event_hooks={"request": [set_timeout]}, follow_redirects=True)
    )
    huggingface_hub.utils.disable_progress_bars()
    return huggingface_hub.HfApi(token=token or False)


@contextmanager
def explained(subject: str, token: str) -> Iterator[None]:
    """Turns the client's failures into a HubError about `subject`, from which the token is removed."""

    def without_token(text: str) -> str:
        return text.replace(token, "…") if token else text

    try:
        yield
    except HfHubHTTPError as error:
        status, wait = error.response.status_code, error.response.headers.get("retry-after", "")
        cause = _BY_STATUS.get(status, "unreachable" if status >= 500 else "refused")
        detail = without_token(f"HTTP {status} {error.server_message or ''}").strip()[:200]
        raise HubError(subject, cause, detail, float(wait) if wait.isdecimal() else 0) from None
    except (httpx.HTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled) as error:
        raise HubError(subject, "unreachable", type(error).__name__) from None
    except (huggingface_hub.errors.HFValidationError, UnicodeEncodeError) as error:
        raise HubError(subject, "refused", without_token(str(error))) from None
