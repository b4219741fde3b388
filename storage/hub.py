"""The Hub client as kolisten uses it: with a time limit, and with failures that say their cause."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import huggingface_hub
from huggingface_hub import HfApi, RepoFile, get_session, hf_hub_url
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RevisionNotFoundError,
)
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, httpx, parse_ratelimit_headers
from huggingface_hub.utils.sha import git_hash

from kolisten.evaluation.problems import InputError
from kolisten.storage.schedule import Backoff

Cause = Literal[
    "unreachable", "offline", "busy", "token", "forbidden", "plan", "full", "missing", "conflict", "refused", "public"
]
_Result = TypeVar("_Result")

TIMEOUT_SECONDS = 20.0
UPLOAD_TIMEOUT_SECONDS = 300.0
TOKEN_ADVICE = (
    "Make a fine-grained token at https://huggingface.co/settings/tokens, with read and write access to the contents "
    "and settings of the repos of the account or organisation that owns this one. An organisation may need to allow it"
)
_MOST_TRIES = 3
_MOST_CONFLICTS = 20

_timeout: ContextVar[float | None] = ContextVar("timeout", default=None)

_BY_STATUS: dict[int, Cause] = {
    401: "token",
    402: "plan",
    403: "forbidden",
    404: "missing",
    412: "conflict",
    429: "busy",
}
_EXPLANATIONS: dict[Cause, str] = {
    "unreachable": "the Hub is not answering",
    "offline": "HF_HUB_OFFLINE is set, so the Hub was not contacted",
    "busy": "the Hub is limiting requests",
    "token": "HF_TOKEN is invalid or revoked",
    "forbidden": "HF_TOKEN lacks permission",
    "plan": "the account's plan does not allow it",
    "full": "the Hub refused to store the files; the account's storage may be full, so free some or raise its limit",
    "missing": "it does not exist, or HF_TOKEN cannot see it",
    "conflict": "another commit came first",
    "refused": "the Hub refused the request",
    "public": "it is public, and would show what must stay private",
}
_ADVICE: dict[Cause, str] = {
    "forbidden": TOKEN_ADVICE,
    "plan": "A Gradio Space needs a paid plan. `serve(share=True)` gives a free link",
    "public": "Make it private, or name another repo in EVAL_DATASET_REPO",
}


class HubError(InputError):
    def __init__(self, subject: str, cause: Cause, detail: str = "", retry_after: float = 0) -> None:
        wait = f" It asks for a wait of {retry_after:.0f} seconds." if retry_after else ""
        advice = f" {_ADVICE[cause]}." if cause in _ADVICE else ""
        super().__init__(f"{subject}: {_EXPLANATIONS[cause]}{f' ({detail})' if detail else ''}.{wait}{advice}")
        self.cause, self.retry_after = cause, retry_after


def is_offline() -> bool:
    return huggingface_hub.constants.is_offline_mode()


def connect(token: str) -> HfApi:
    """Without a token, the client is told not to look for a saved one."""
    _prepare_client()
    return HfApi(token=token or False)


@cache  # a new factory closes the session, which a running server's sync may be using
def _prepare_client() -> None:
    def before_request(request: httpx.Request) -> None:
        # This hook replaces the library's own, which is where it honours HF_HUB_OFFLINE.
        if is_offline():
            raise OfflineModeIsEnabled
        # The library passes timeout=None to many calls, which would override a default on the client.
        request.extensions["timeout"] = httpx.Timeout(_timeout.get() or TIMEOUT_SECONDS).as_dict()

    huggingface_hub.set_client_factory(
        lambda: httpx.Client(event_hooks={"request": [before_request]}, follow_redirects=True)
    )
    huggingface_hub.utils.disable_progress_bars()


def list_files(api: HfApi, repo: str, repo_type: str, commit: str | None) -> dict[str, RepoFile]:
    tree = api.list_repo_tree(repo, repo_type=repo_type, revision=commit, recursive=True)
    return {file.path: file for file in tree if isinstance(file, RepoFile)}


def download(api: HfApi, dataset: str, path: str, commit: str | None) -> bytes:
    """Into memory. The library's cache can give a stale copy without a word, and would keep a withdrawn vote."""
    url = hf_hub_url(dataset, path, repo_type="dataset", revision=commit, endpoint=api.endpoint)
    response = get_session().get(url, headers=build_hf_headers(token=api.token))
    hf_raise_for_status(response)
    return response.content


def has_content(file: RepoFile | None, content: Path | bytes) -> bool:
    """Whether a file on the Hub equals a local one, judged by its hash."""
    if file is None or (isinstance(content, Path) and not content.is_file()):
        return False
    data = content.read_bytes() if isinstance(content, Path) else content
    return file.lfs.sha256 == hashlib.sha256(data).hexdigest() if file.lfs else file.blob_id == git_hash(data)


@contextmanager
def explained(subject: str, token: str, timeout: float | None = None) -> Iterator[None]:
    """Turns the client's failures into a HubError about `subject`, from which the token is removed."""

    def without_token(text: str) -> str:
        return text.replace(token, "…") if token else text

    earlier = _timeout.set(timeout)
    try:
        yield
    except RevisionNotFoundError:  # the history was squashed while it was being read
        raise HubError(subject, "conflict") from None
    except HfHubHTTPError as error:
        status, message = error.response.status_code, error.server_message or ""
        detail = without_token(f"HTTP {status} {message}").strip()[:200]
        is_full = status == 403 and re.search("storage|quota", message, re.IGNORECASE)
        raise HubError(subject, "full" if is_full else _cause(status), detail, _wait(error.response)) from None
    except (httpx.HTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled) as error:
        if is_offline():
            raise HubError(subject, "offline") from None
        raise HubError(subject, "unreachable", type(error).__name__) from None
    except ConnectionError as error:
        # Xet, which moves large files, gives a reply's status only within its message. By then the Hub has accepted
        # the token for writing, so a 403 is about storage.
        found = re.search(r"HTTP status \w+ error \((\d{3})", str(error))
        status = int(found[1]) if found else 0
        detail = f"HTTP {status} from its file storage" if found else "from its file storage"
        raise HubError(subject, "full" if status == 403 else _cause(status), detail) from None
    except (HFValidationError, UnicodeEncodeError) as error:
        raise HubError(subject, "refused", without_token(str(error))) from None
    finally:
        _timeout.reset(earlier)


def persistently(action: Callable[[], _Result]) -> _Result:
    """Tries again after a failure that may pass. A commit that timed out may have landed, so it must look first."""
    backoff, tries, conflicts = Backoff(), 0, 0
    while True:
        try:
            return action()
        except HubError as error:
            if error.cause == "conflict" and (conflicts := conflicts + 1) < _MOST_CONFLICTS:
                continue
            may_pass = error.cause in ("unreachable", "busy") and error.retry_after <= UPLOAD_TIMEOUT_SECONDS
            if not may_pass or (tries := tries + 1) == _MOST_TRIES:
                raise
            time.sleep(backoff.next_wait(error.retry_after))


def _cause(status: int) -> Cause:
    return _BY_STATUS.get(status, "refused" if 400 <= status < 500 else "unreachable")


def _wait(response: httpx.Response) -> float:
    """Every reply has a RateLimit header, but only in a 429 is it a wait."""
    limit = parse_ratelimit_headers(response.headers) if response.status_code == 429 else None
    retry_after = response.headers.get("retry-after", "")
    return max(limit.reset_in_seconds if limit else 0, float(retry_after) if retry_after.isdecimal() else 0)
