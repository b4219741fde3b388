"""The organiser's results, computed in another process so that listeners never wait for them."""

import asyncio
import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.listening.records import Completion, Enrolment, Skip, Vote
from evaluation.study.model import Study
from kolisten.collected import oldest_first
from storage.database import Database

PAGE = "page.html"
DOWNLOADS = ("report.zip", "votes.csv", "votes.jsonl", "skips.csv", "enrolments.csv", "completions.csv")


def _compute(study: Study, data_dir: Path, out: Path) -> None:
    if hasattr(os, "nice"):
        os.nice(10)

    from kolisten.report.audit import audit_files, write_audit
    from kolisten.report.build import build_report
    from kolisten.report.render import render_html, write_report
    from storage.export import write_records
    from storage.frames import to_frame

    with Database(data_dir) as database:
        records = {kind: oldest_first(database, kind) for kind in (Vote, Skip, Enrolment, Completion)}
    for kind, found in records.items():
        write_records(out / f"{kind.folder}.csv", kind, found)
    write_records(out / "votes.jsonl", Vote, records[Vote])

    report = build_report(to_frame(records[Vote]), study, to_frame(records[Skip]))
    numbers = {(clip.system, clip.sentence): f"#clip-{number}" for number, clip in enumerate(study.clips)}
    (out / PAGE).write_text(render_html(report, lambda *clip: numbers.get(clip)), encoding="utf-8")
    write_audit(audit_files(report), out / "report")
    write_report(report, out / "report")
    shutil.make_archive(str(out / "report"), "zip", out / "report")


class Results:
    def __init__(self, study: Study, data_dir: Path) -> None:
        self._study, self._data_dir = study, data_dir
        self._folder = TemporaryDirectory(prefix="kolisten-")
        self._turn = asyncio.Lock()
        self._seq: int | None = None

    async def read(self, name: str, seq: int) -> bytes:
        """A file that covers the database's log at least as far as `seq`."""
        out = Path(self._folder.name)
        async with self._turn:
            if self._seq is None or self._seq < seq:
                await asyncio.to_thread(self._compute_apart, out)
                self._seq = seq
            return await asyncio.to_thread((out / name).read_bytes)

    def _compute_apart(self, out: Path) -> None:
        # A new process each time gives its memory back.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_compute, self._study, self._data_dir, out).result()
