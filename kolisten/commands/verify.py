"""`kolisten verify`"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.evaluation.audit.outcome import CheckStatus, Outcome
from kolisten.evaluation.files.streams import replacing
from kolisten.evaluation.files.text import printable_line
from kolisten.evaluation.problems import InputError
from kolisten.flags import as_flags

if TYPE_CHECKING:
    from kolisten.evaluation.audit.checks import RunCheck


def verify(
    path: Annotated[Path, typer.Argument(help="A ledger, a run, a folder of runs, or a report's folder or zip file.")],
    references: Annotated[
        list[Path] | None,
        typer.Option(help="Your copy of hashed references: a table, one a line, or a study. May be repeated."),
    ] = None,
    published: Annotated[
        Path | None, typer.Option(help="A table of published figures: model, dataset and cer.")
    ] = None,
    write_index: Annotated[bool, typer.Option("--write-index", help="Write index.json and index.csv.")] = False,
) -> None:
    """Recompute a ledger, a run or a folder of runs from its texts.

    Exit 0 if every figure was recomputed and agrees, 1 if one differs or is not verifiable, 2 for bad input.
    """
    if path.suffix.lower() == ".zip" and not path.is_dir():
        raise typer.Exit(_verify_archive(path, references, published, write_index))
    raise typer.Exit(_verify(path, references, published, write_index, printable_line))


def _verify_archive(archive: Path, references: list[Path] | None, published: Path | None, write_index: bool) -> int:
    from kolisten.evaluation.audit.archive import unpack

    if write_index:
        raise InputError(f"{archive}: --write-index cannot write into a zip file. Unpack it first.")
    with TemporaryDirectory(prefix="kolisten-") as temporary:
        # It lies two folders deep because report.json and the index are looked for above the runs.
        folder = Path(temporary).resolve() / "unpacked" / archive.stem

        def shown(line: str) -> str:
            return printable_line(line.replace(str(folder), str(archive)))

        try:
            unpack(archive, folder)
            return _verify(folder, references, published, False, shown)
        except InputError as error:
            raise InputError(*map(shown, error.problems)) from None


def _verify(
    path: Path, references: list[Path] | None, published: Path | None, write_index: bool, shown: Callable[[str], str]
) -> int:
    from kolisten.evaluation.audit.checks import check_run
    from kolisten.evaluation.audit.published import check_published, read_published
    from kolisten.evaluation.audit.references import by_hash, read_references
    from kolisten.evaluation.audit.runs import find_runs
    from kolisten.progress import track

    path = path.parent if path.name.lower() in ("report.json", "index.json", "index.csv") and path.is_file() else path
    runs = find_runs(path)
    if write_index and (path.is_file() or all(run.folder == path for run in runs)):
        raise InputError(f"{path}: an index lists several runs. Name the folder that holds them.")
    copy = by_hash(found for file in references for found in read_references(file)) if references else None
    figures = read_published(published) if published else []

    checks = [check_run(run, copy) for run in (track(runs, "Recomputing") if sys.stderr.isatty() else runs)]
    others = list(_check_folders(path, checks, write_index))
    if published:
        others.append(check_published(published, figures, checks))
    outcomes = [*(check.outcome for check in checks), *others]
    for outcome in outcomes:
        _print(outcome, shown)
    if len(checks) > 1:
        counts = Counter(check.outcome.status for check in checks)
        print(f"{len(checks):,} runs: {', '.join(f'{counts[s]:,} {s.value}' for s in CheckStatus if counts[s])}.")
        for outcome in (outcome for outcome in others if outcome.status not in (CheckStatus.OK, CheckStatus.UNCHECKED)):
            print(shown(f"{outcome.subject}: {outcome.status.value}."))
    return _exit_code({outcome.status for outcome in outcomes})


def _check_folders(top: Path, checks: Sequence["RunCheck"], write_index: bool) -> Iterator[Outcome]:
    """Checks the report and the index, which concern all the runs in a folder."""
    from kolisten.evaluation.audit.index import check_indexes, index_files, index_folder
    from kolisten.report.audit.verifying import check_report

    by_parent: dict[Path, list[RunCheck]] = {}
    for check in checks:
        if top.is_dir() and check.run.folder != top and not check.run.alone:
            by_parent.setdefault(check.run.folder.parent, []).append(check)
    for parent, together in by_parent.items():
        if outcome := check_report(parent, together):
            yield outcome
        folder = index_folder(parent, top)
        if not write_index:
            yield from check_indexes(folder, [check.run for check in together])
            continue
        for name, text in index_files([(check.run, check.outcome.labels) for check in together]).items():
            with replacing(folder / name) as draft:  # in someone else's folder it may be a link to another file
                draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")
            print(f"Wrote {folder / name}", file=sys.stderr)


def _print(outcome: Outcome, shown: Callable[[str], str]) -> None:
    labels = "".join(f" [{label}]" for label in outcome.labels)
    details = (*outcome.facts, *outcome.mismatches, *map(as_flags, outcome.gaps))
    print(shown(f"{outcome.subject}{labels}: {outcome.status.value}"))
    print("".join(f"  {shown(line)}\n" for line in details), flush=True)
    for problem in outcome.unreadable:
        print(shown(as_flags(problem)), file=sys.stderr)


def _exit_code(statuses: set[CheckStatus]) -> int:
    if CheckStatus.UNREADABLE in statuses:
        return 2
    return 0 if statuses - {CheckStatus.UNCHECKED} == {CheckStatus.OK} else 1
