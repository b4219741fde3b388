"""Writes a report's folder, whole or not at all, and leaves nothing of an earlier report in it."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kolisten.evaluation.files.names import file_name
from kolisten.evaluation.files.streams import replacing_files
from kolisten.evaluation.problems import InputError
from kolisten.output import json_text, require_folder, write_files
from kolisten.report.audit.runs import AUDIT, audit_files, earlier_audit_files
from kolisten.report.build import FORMAT, Report
from kolisten.report.csv_files import csv_files
from kolisten.report.embedded import embedded_clips
from kolisten.report.leaderboard import leaderboard_csv, leaderboard_html
from kolisten.report.loading import Warn
from kolisten.report.paper.joint import joint_page
from kolisten.report.render import render_html, render_markdown

PAGE, DOCUMENT, PAPER = "report.html", "report.json", "paper"
_ALWAYS_WRITTEN = (PAGE, DOCUMENT, "report.md")
_OF_A_PAPER = re.compile(r"(paper|methods|asr|systems|(systems|pairs)-(score[\w-]*|cer|wer|fault-rate))\.(tex|pdf|png)")
_PAPERS_FIRST_LINE = b"% Shows every table and figure of this folder"


def write_reports(reports: Sequence[Report], out: Path, *, paper: bool = False, warn: Warn = lambda _: None) -> Path:
    """Gives the page to open. Several reports get a folder each, and `out` has their joint table.

    An earlier report's paper/ is written again, so that it never disagrees with the report beside it.
    """
    require_folder(out)
    several = len(reports) > 1
    places = [_place_of(report) if several else Path() for report in reports]
    parts_before = [out / place for place in _listed(out, "folders") if out / place in out.glob("*")]
    folders = dict.fromkeys([out, *parts_before, *(out / place for place in places)])
    earlier = {path for folder in folders for path in _written_before(folder)}
    paper = paper or _has_our_paper(out)
    with replacing_files(out) as draft:
        for report, place in zip(reports, places, strict=True):
            _write(report, draft / place)
        if several:
            write_files(draft, _joint_files(reports, places))
        if paper:
            _write_papers(reports, places, draft, warn)
        written = {out / path.relative_to(draft) for path in draft.rglob("*") if path.is_file()}
        if taken := sorted(path for path in written - earlier if path.exists() and _could_be_the_users(path)):
            raise InputError(
                f"{taken[0]} is not from a report, and would be overwritten. Move it, or choose another `out`."
            )
    for path in earlier - written:
        path.unlink(missing_ok=True)
        with suppress(OSError):  # at the first folder that still holds something, which is `out` at the latest
            os.removedirs(path.parent)
    return out / PAGE


def _place_of(report: Report) -> Path:
    name = file_name(report.facts.study.id or "")
    return Path(f"study-{name}" if name.lower() in (AUDIT, PAPER) else name)


def _write(report: Report, folder: Path) -> None:
    clips, tables = embedded_clips(report), csv_files(report)
    tables |= {
        "leaderboard.csv": leaderboard_csv(report),
        "leaderboard.html": leaderboard_html([report], report.language),
    }
    for name, text in audit_files(report):
        write_files(folder / AUDIT, {name: text})
    write_files(folder, tables)
    write_files(folder, {PAGE: render_html(report, embedded=clips), "report.md": render_markdown(report)})
    write_files(folder, {DOCUMENT: json_text({**report.document, "tables": sorted(tables)})})


def _joint_files(reports: Sequence[Report], places: Sequence[Path]) -> dict[str, str]:
    document = {"studies": [report.facts.study.id for report in reports], "folders": [place.name for place in places]}
    page = joint_page(reports, [f"{place.name}/{PAGE}" for place in places])
    return {PAGE: page, DOCUMENT: json_text({"format": FORMAT, **document})}


def _write_papers(reports: Sequence[Report], places: Sequence[Path], draft: Path, warn: Warn) -> None:
    from kolisten.report.paper.files import write_joint_paper, write_paper

    warnings: list[str] = []
    for report, place in zip(reports, places, strict=True):
        write_paper(report, draft / place / PAPER, warnings.append)
    if len(reports) > 1:
        write_joint_paper(reports, draft / PAPER, warnings.append)
    for warning in dict.fromkeys(warnings):
        warn(warning)


def _listed(folder: Path, key: str) -> list[str]:
    """Names such as pairs.csv could be the user's own, so a report lists its `tables` and `folders` in report.json."""
    try:
        return list(map(str, json.loads((folder / DOCUMENT).read_bytes())[key]))
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _could_be_the_users(path: Path) -> bool:
    return path.suffix in (".csv", ".html") or path.parent.name == PAPER


def _has_our_paper(folder: Path) -> bool:
    """A folder called paper could also hold the author's manuscript."""
    path = folder / PAPER / "paper.tex"
    return path.is_file() and path.read_bytes().startswith(_PAPERS_FIRST_LINE)


def _written_before(folder: Path) -> list[Path]:
    listed = _listed(folder, "tables")
    tables = [path for path in folder.glob("*") if path.name in listed]
    papers = [path for path in (folder / PAPER).glob("*") if _OF_A_PAPER.fullmatch(path.name)]
    own_paper = papers if _has_our_paper(folder) else []
    return [*(folder / name for name in _ALWAYS_WRITTEN), *tables, *own_paper, *earlier_audit_files(folder)]
