"""Writes paper/: LaTeX tables, the methods text and figures, ready to go into a manuscript."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kolisten.evaluation.files.text import some_of
from kolisten.output import write_files
from kolisten.report.build import Report
from kolisten.report.loading import Warn
from kolisten.report.paper.figures import draw_figures
from kolisten.report.paper.joint import joint_methods
from kolisten.report.paper.latex import has_hangul, render_latex, untypesettable
from kolisten.report.paper.tables import Table, asr_table, joint_table, pair_tables, systems_table
from kolisten.report.prose.terms import provisos
from kolisten.report.translation import written_in


def write_paper(report: Report, folder: Path, warn: Warn) -> None:
    facts = report.facts
    if not facts.systems:
        warn(f"No vote of {facts.study.id or 'this table'} counts yet, so it has no tables for a paper.")
        return
    folder.mkdir(parents=True, exist_ok=True)
    with written_in(report.language):
        tables = list(filter(None, [systems_table(facts), *pair_tables(facts), asr_table(facts, report.asr_facts)]))
        figures = {name: " ".join([text, *provisos(facts)]) for name, text in draw_figures(facts, folder, warn).items()}
    _write(folder, tables, [report.prose.methods], figures, warn)


def write_joint_paper(reports: Sequence[Report], folder: Path, warn: Warn) -> None:
    if voted := [report for report in reports if report.facts.systems]:
        with written_in(voted[0].language):
            _write(folder, [joint_table([report.facts for report in voted])], joint_methods(voted), {}, warn)


def _write(
    folder: Path, tables: Sequence[Table], methods: Sequence[str], figures: Mapping[str, str], warn: Warn
) -> None:
    files = {f"{table.name}.tex": render_latex("table.tex", table=table) for table in tables}
    korean = any(map(has_hangul, files.values()))
    files["methods.tex"] = render_latex("methods.tex", paragraphs=methods)
    hangul = [name for name, text in files.items() if has_hangul(text)]
    whole = render_latex("paper.tex", tables=tables, figures=figures, korean=korean, methods_in_korean=bool(hangul))
    write_files(folder, {**files, "paper.tex": whole})
    if hangul:
        warn(f"Hangul stands in {some_of(hangul)}, so your document needs \\usepackage{{kotex}}.")
    if odd := untypesettable("".join(files.values())):
        warn(f"pdflatex may not be able to set these characters: {some_of(odd)}. Replace them, or use XeLaTeX.")
