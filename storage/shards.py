"""Shards: the immutable JSON Lines files in which records are kept on the Hub."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

from pydantic import ValidationError

from kolisten.evaluation.problems import explain
from kolisten.storage.database import Row, Shard
from kolisten.storage.stored import from_line

FULL_BYTES = 4_000_000  # below the size at which the Hub wants large-file storage
SMALL_BYTES = 1_000_000
MOST_SMALL = 100


def folder_of(path: str) -> str:
    return path.partition("/")[0]


def is_shard(path: str) -> bool:
    """Whether `pack` could have made this path, in this kolisten or a newer one."""
    return bool(re.fullmatch(r"\w+/\d{4}-\d\d-\d\d/[^/]+\.jsonl", path))


def pack(rows: Iterable[Row], day: date) -> dict[str, bytes]:
    """Files by path. A name is the content's hash, so no two writers ever put different content at one path."""
    files: dict[str, list[bytearray]] = defaultdict(lambda: [bytearray()])
    for row in rows:
        if len(files[row.folder][-1]) >= FULL_BYTES:
            files[row.folder].append(bytearray())
        files[row.folder][-1] += f"{row.body}\n".encode()
    return {
        f"{folder}/{day}/{hashlib.sha256(content).hexdigest()[:24]}.jsonl": bytes(content)
        for folder, contents in files.items()
        for content in contents
    }


def unpack(path: str, content: bytes) -> tuple[list[Row], str]:
    """The records that can be read, and what is wrong with the rest."""
    rows, problems = [], []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if line.strip():
                rows.append(Row.of(from_line(folder_of(path), line), line.decode()))
        except ValidationError as error:
            problems.append(next(iter(explain(error, f"line {number}"))).rstrip("."))
        except ValueError as error:
            problems.append(f"line {number}: {error}")
    return rows, f"{len(problems)} line(s) left out, the first at {problems[0]}" if problems else ""


def to_replace(shards: Collection[Shard]) -> set[str]:
    """Shards to write anew: stale ones, and the small ones once they are many. One with a problem is left alone."""
    sound = [shard for shard in shards if not shard.problem]
    small = {shard.path for shard in sound if shard.size < SMALL_BYTES}
    return {shard.path for shard in sound if shard.stale} | (small if len(small) > MOST_SMALL else set())
