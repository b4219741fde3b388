"""A Hub on the loopback address that speaks enough of the protocol for the real client, and fails on request."""

import base64
import hashlib
import json
import re
import secrets
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, unquote, urlsplit

from tests.loopback_hub_xet import XetStorage

TOKEN = "hf_MadeUpForTheLoopbackHub"
OWNER = "tester"
VOTE_REPO = f"{OWNER}/ko-tts-human-eval-votes"
PAGE_LENGTH = 50
MOST_FILES_A_FOLDER = 10_000
REPO_PATH = re.compile(r"(?:/api)?/(dataset|space)s/([^/]+/[^/]+?)(?:\.git)?(?:/([^/]+)(?:/([^/]+)/?(.*))?)?")


class Reply(Exception):
    def __init__(self, status, body=b"", **headers):
        self.status = status
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


@lru_cache(maxsize=1000)
def blob_id(content):
    return hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()


def is_binary(content):
    return b"\0" in content[:512]


@dataclass
class Repo:
    private: bool = True
    history: dict = field(default_factory=lambda: {"0" * 40: {}})
    host: str = ""
    tags: tuple = ()
    pull_requests: tuple = ()
    titles: dict = field(default_factory=dict)  # by commit
    secrets: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    descriptions: dict = field(default_factory=dict)  # of the secrets
    events: list = field(default_factory=list)  # on a Space, each of these restarts the app

    @property
    def head(self):
        return next(reversed(self.history))

    @property
    def files(self):
        return self.history[self.head]

    def commit(self, changes):
        """`changes` maps a path to its content, or to None to delete it."""
        files = {path: content for path, content in {**self.files, **changes}.items() if content is not None}
        self.events.append("commit")
        self.history[secrets.token_hex(20)] = files

    def squash(self):
        self.history = {secrets.token_hex(20): self.files}

    def ever_held(self, text):
        return any(text.encode() in content for files in self.history.values() for content in files.values())


class LoopbackHub:
    def __init__(self):
        self.repos = {}  # by ("dataset" or "space", id)
        self.requests = []
        self.tokens = {TOKEN: "write"}
        # A part of a path -> a status, a Reply, "hang", "drop" (no reply) or "commit, then drop". "" matches all.
        self.faults = {}
        self.may_create_spaces = True
        self.before_commit = lambda: None
        self.before_request = lambda method, address: None  # may raise a Reply
        self._xet = XetStorage()
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._xet.close()

    @property
    def variables(self):
        return {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}

    def serve_this_process(self, monkeypatch):
        """Points the Hub client, and commands that run in the test's process, at this Hub."""
        import huggingface_hub.constants as constants

        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", self.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        monkeypatch.setenv("HF_XET_CACHE", self._xet.cache)
        # The client's own retries would sleep for 23 seconds.
        monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(sleep=lambda _: None, time=time.time))

    def dataset(self, name=VOTE_REPO):
        return self.repos["dataset", name]

    def records(self, folder="votes", name=VOTE_REPO):
        """Every line of every shard, doubles included."""
        files = self.repos.get(("dataset", name), Repo()).files
        shards = [content for path, content in files.items() if path.startswith(f"{folder}/")]
        return [json.loads(line) for content in shards for line in content.splitlines()]

    def _handler(self):
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def handle(self):
                with suppress(ConnectionError):  # the client was killed
                    super().handle()

            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                if len(body) < int(self.headers.get("content-length", 0)):
                    return
                if reply := hub._reply(self.command, self.path, self.headers.get("authorization", ""), body):
                    self.send_response(reply.status)
                    for name, value in {**reply.headers, "content-length": len(reply.body)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(b"" if self.command == "HEAD" else reply.body)

            do_GET = do_HEAD = do_POST = do_PUT = answer

        return Handler

    def _reply(self, method, address, authorization, body):
        self.requests.append(f"{method} {address}")
        fault = next((fault for part, fault in list(self.faults.items()) if part in address), None)
        if fault == "hang":
            self._closing.wait(60)
        if fault in ("hang", "drop"):
            return None
        if isinstance(fault, Reply):
            return fault
        if isinstance(fault, int):
            # Quotes the credential, as a careless proxy might, so that tests can see that it goes no further.
            return Reply(fault, {"error": f"injected for {authorization}"})
        try:
            self.before_request(method, address)
            with self._lock:
                reply = self._route(urlsplit(address), self.tokens.get(authorization.removeprefix("Bearer ")), body)
        except Reply as refusal:
            reply = refusal
        return None if fault else reply

    def _route(self, address, role, body):
        path = unquote(address.path)
        if role is None:
            return Reply(401, {"error": "Invalid username or password."})
        if path == "/api/whoami-v2":
            return Reply(200, {"name": OWNER, "type": "user"})
        if path == "/api/validate-yaml":
            return Reply(200, {"errors": [], "warnings": []})
        if body and role != "write" and "paths-info" not in path:
            return Reply(403, {"error": "You have read access but not the required permissions."})
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        match = REPO_PATH.fullmatch(path)
        if not match or match.group(1, 2) not in self.repos:
            return Reply(404, {"error": "Repository not found"}, x_error_code="RepoNotFound")
        return self._repo_route(self.repos[match.group(1, 2)], match, address, body)

    def _create(self, wish):
        key = (wish["type"], f"{wish['organization'] or OWNER}/{wish['name']}")
        if key[0] == "space" and not self.may_create_spaces:
            return Reply(402, {"error": "A subscription is required."})
        status = 409 if key in self.repos else 200
        self.repos.setdefault(key, Repo(private=wish.get("visibility") == "private" or bool(wish.get("private"))))
        return Reply(status, {"url": f"{self.url}/{key[0]}s/{key[1]}"})

    def _repo_route(self, repo, match, address, body):
        kind, name, verb, revision, rest = match.groups()
        if re.fullmatch("[0-9a-f]{40}", revision or "") and revision not in repo.history:
            return Reply(404, {"error": "Invalid rev id"}, x_error_code="RevisionNotFound")
        commit = revision if revision in repo.history else repo.head
        files = repo.history[commit]
        if verb in (None, "revision"):
            siblings = [{"rfilename": path} for path in files]
            about = {"id": name, "sha": commit, "private": repo.private, "siblings": siblings}
            return Reply(200, about | ({"host": repo.host} if repo.host else {}))
        if verb == "tree":
            return self._tree(files, rest, address)
        if verb == "paths-info":
            entries = [*self._entries(files, "", True)]
            return Reply(200, [entry for entry in entries if entry["path"] in parse_qs(body.decode())["paths"]])
        if verb == "resolve" and rest in files:
            return Reply(200, files[rest], etag=f'"{blob_id(files[rest])}"', x_repo_commit=commit)
        if verb == "preupload":
            return Reply(200, {"files": [self._upload_mode(file, files) for file in json.loads(body)["files"]]})
        if verb == "xet-write-token":
            return Reply(200, self._xet.grant())
        if verb == "commit":
            self._commit(repo, [json.loads(line) for line in body.splitlines()])
            return Reply(200, {"commitOid": repo.head, "commitUrl": f"{self.url}/{kind}s/{name}/commit/{repo.head}"})
        if verb == "super-squash":
            repo.squash()
            repo.titles[repo.head] = json.loads(body)["message"]
            return Reply(200, {})
        if verb == "commits":
            about = {"authors": [], "date": "2026-01-01T00:00:00.000Z", "message": ""}
            return Reply(200, [about | {"id": each, "title": repo.titles.get(each, "")} for each in repo.history])
        if verb == "refs":
            refs = {"branches": ["main"], "converts": [], "tags": repo.tags, "pullRequests": repo.pull_requests}
            return Reply(200, {k: [{"name": n, "ref": n, "targetCommit": commit} for n in v] for k, v in refs.items()})
        if verb in ("secrets", "variables"):
            return self._settings(repo, verb, json.loads(body) if body else None)
        if verb == "restart":
            repo.events.append(verb)
            return Reply(200, {"stage": "BUILDING"})
        return Reply(404, {"error": "Entry not found"}, x_error_code="EntryNotFound", x_repo_commit=commit)

    @staticmethod
    def _settings(repo, verb, change):
        if change:
            getattr(repo, verb)[change["key"]] = change["value"]
            repo.descriptions[change["key"]] = change.get("description")
            repo.events.append(change["key"])
        if verb == "secrets":
            return Reply(200, {name: {"description": repo.descriptions.get(name)} for name in repo.secrets})
        return Reply(200, {name: {"value": value} for name, value in repo.variables.items()})

    @staticmethod
    def _entries(files, folder, recursive):
        prefix = f"{folder}/" if folder else ""
        inside = [path for path in files if path.startswith(prefix)]
        folders = {path[:at] for path in inside for at in range(len(prefix), len(path)) if path[at] == "/"}
        for path in sorted([*folders, *inside]):
            if recursive or "/" not in path.removeprefix(prefix):
                content = files.get(path, b"")
                kind = "directory" if path in folders else "file"
                entry = {"type": kind, "path": path, "size": len(content), "oid": blob_id(content)}
                if is_binary(content):
                    # Git holds only a pointer to a large file.
                    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
                    entry |= {"oid": blob_id(str(lfs).encode()), "lfs": lfs}
                yield entry

    def _tree(self, files, folder, address):
        query = parse_qs(address.query)
        recursive, start = query["recursive"][0].lower() == "true", int(query.get("cursor", [0])[0])
        entries = list(self._entries(files, folder, recursive))
        if folder and not entries:
            return Reply(404, {"error": "Entry not found"}, x_error_code="EntryNotFound")
        end = start + PAGE_LENGTH
        link = f'<{self.url}{address.path}?recursive={recursive}&cursor={end}>; rel="next"'
        return Reply(200, entries[start:end], **({"link": link} if end < len(entries) else {}))

    @staticmethod
    def _upload_mode(file, files):
        large = is_binary(base64.b64decode(file["sample"])) or file["size"] > 10_000_000
        held = files.get(file["path"])
        oid = None if held is None else hashlib.sha256(held).hexdigest() if large else blob_id(held)
        return {"path": file["path"], "uploadMode": "lfs" if large else "regular", "shouldIgnore": False, "oid": oid}

    def _commit(self, repo, lines):
        self.before_commit()
        if lines[0]["value"].get("parentCommit", repo.head) != repo.head:
            raise Reply(412, {"error": "A commit has happened since."})
        changes = {}
        for line in lines[1:]:
            path = line["value"]["path"]
            if line["key"] == "deletedFile":
                if path not in repo.files:
                    raise Reply(404, {"error": "A file with this name doesn't exist"}, x_error_code="EntryNotFound")
                changes[path] = None
            elif line["key"] == "lfsFile":
                changes[path] = self._xet.read(line["value"]["oid"])
            else:
                changes[path] = base64.b64decode(line["value"]["content"])
                if is_binary(changes[path]):
                    raise Reply(400, {"error": "Binary files belong in large-file storage."})
        kept = (path for path, content in {**repo.files, **changes}.items() if content is not None)
        if max(Counter(path.rpartition("/")[0] for path in kept).values(), default=0) > MOST_FILES_A_FOLDER:
            raise Reply(400, {"error": "Too many files in a folder."})
        repo.commit(changes)
        repo.titles[repo.head] = lines[0]["value"]["summary"]
