"""`report --paper`: LaTeX tables, the methods paragraph and figures, ready to go into a manuscript."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.stats.intervals import ALPHA
from kolisten.output import write_files
from kolisten.report.build import Report
from kolisten.report.facts import Facts, Row
from kolisten.report.figures import ABSENT, kind_of, written
from kolisten.report.findings import contenders, pairs_with
from kolisten.report.latex import has_hangul, render_latex, untypesettable
from kolisten.report.layout import ranked_pairs
from kolisten.report.paper_figures import draw_figures, file_stem
from kolisten.report.terms import condition_sentence, listed, measure_title, system_label
from kolisten.report.translation import _, written_in

_ROWS_ON_A_PAGE = 45
_COLUMN_CHARACTERS = 62  # what one column of a two-column page holds in \footnotesize
_OWN_FILES = re.compile(r"(paper|methods|systems|pairs)(-.+)?\.(tex|pdf|png)")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    mark: str = ""  # * or †
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    caption: str
    header: list[str]
    alignment: str
    rows: list[list[Cell]]

    @property
    def is_wide(self) -> bool:
        columns = zip(self.header, *([cell.text for cell in row] for row in self.rows), strict=True)
        return sum(max(map(len, column)) + 2 for column in columns) > _COLUMN_CHARACTERS

    @property
    def pages(self) -> list[list[list[Cell]]]:
        return [self.rows[start : start + _ROWS_ON_A_PAGE] for start in range(0, len(self.rows), _ROWS_ON_A_PAGE)]


def write_paper(report: Report, folder: Path, warn: Callable[[str], None]) -> None:
    facts = report.facts
    for earlier in folder.glob("*") if folder.is_dir() else ():
        if _OWN_FILES.fullmatch(earlier.name):
            earlier.unlink()
    if not facts.systems:
        warn("No vote counts yet, so --paper has nothing to write.")
        return
    folder.mkdir(parents=True, exist_ok=True)
    with written_in(report.language):
        tables = [_systems_table(facts), *_pair_tables(facts)]
        figures = draw_figures(facts, folder, warn)
        files = {f"{table.name}.tex": render_latex("table.tex", table=table) for table in tables}
        captions = {name: " ".join([caption, *_provisos(facts)]) for name, caption in figures.items()}
        methods = render_latex("methods.tex", methods=report.words.methods)
        korean = [name for name, text in files.items() if has_hangul(text)]
        whole = render_latex(
            "paper.tex", tables=tables, figures=captions, korean=bool(korean), methods_in_korean=has_hangul(methods)
        )
    write_files(folder, {**files, "methods.tex": methods, "paper.tex": whole})
    if korean or has_hangul(methods):
        names = some_of(korean + ["methods.tex"] * has_hangul(methods))
        warn(f"Hangul stands in {names}, so your document needs \\usepackage{{kotex}}.")
    if odd := untypesettable("".join([*files.values(), methods])):
        warn(f"pdflatex may not be able to set these characters: {some_of(odd)}. Replace them, or use XeLaTeX.")


def _systems_table(facts: Facts) -> Table:
    design = facts.design
    header, rows = [_("System")], [[Cell(system_label(system))] for system in facts.systems]
    for measure in design.measures:
        header += [measure_title(measure, design) + " (%)" * (kind_of(measure) == "percent"), _("95% CI")]
        for row, cell, system in zip(rows, _marked(facts, measure), facts.systems, strict=True):
            row += [cell, Cell(_interval(system[f"{measure}_low"], system[f"{measure}_high"], kind_of(measure)))]
    for row, system in zip(rows, facts.systems, strict=True):
        row.append(Cell(written(system["votes"], "count")))
    caption = [_("Results of the listening test, with 95% confidence intervals over listeners and sentences.")]
    if facts.pairs:
        best = dict.fromkeys(contenders(facts.systems, facts.pairs, each)[0]["system"] for each in design.measures)
        caption.append(
            _(
                "* marks a system that is significantly worse than the first-ranked one ({best}) in that measure. "
                "Bold marks one that is significantly better than every other, apart from references and anchors.",
                best=", ".join(best),
            )
        )
        caption.append(_rule(facts))
    alignment = "l" + "rc" * len(design.measures) + "r"
    return Table("systems", " ".join([*caption, *_provisos(facts)]), [*header, _("Votes")], alignment, rows)


def _marked(facts: Facts, measure: str) -> Iterator[Cell]:
    best, *rivals = (system["system"] for system in contenders(facts.systems, facts.pairs, measure))
    beaten = {name for name, pair in pairs_with(best, facts.pairs, measure).items() if pair["better"] == best}
    for system in facts.systems:
        wins = system["system"] == best and bool(rivals) and beaten.issuperset(rivals)
        yield Cell(_bare(system[measure], kind_of(measure)), "*" * (system["system"] in beaten), wins)


def _pair_tables(facts: Facts) -> Iterator[Table]:
    design = facts.design
    for number, measure in enumerate(design.measures):
        pairs = ranked_pairs(facts.pairs, facts.systems, measure)
        if not pairs:
            continue
        name = measure_title(measure, design) if not design.compares else _("Comparison score")
        if design.is_choice:
            caption, title = (
                [_("Share of the preference for system A, with no preference counted as half.")],
                _("A (%)"),
            )
        else:
            caption, title = [_("{measure}: differences between systems.", measure=name)], "A − B"
        if kind_of(measure) == "percent":
            caption.append(_("Differences are in percentage points."))
        if len(pairs) > _ROWS_ON_A_PAGE:
            pairs = [pair for pair in pairs if pair["adjacent"]]
            caption.append(_("Each system is set against the next; the correction covers all pairs."))
        caption += [_("* marks a significant difference."), _rule(facts)]
        if any(pair["state"] == "alike" for pair in pairs):
            caption.append(_("† marks a difference whose interval lies within the declared margin."))
        header = ["A", "B", title, _("95% CI"), "p"]
        rows = [_pair_row(pair, design.is_choice) for pair in pairs]
        yield Table(
            f"pairs-{file_stem(measure, number)}", " ".join([*caption, *_provisos(facts)]), header, "llrcr", rows
        )


def _pair_row(pair: Row, is_choice: bool) -> list[Cell]:
    keys = ("preference", "preference_low", "preference_high") if is_choice else ("difference", "low", "high")
    kind = "percent" if is_choice else kind_of(pair["measure"], difference=True)
    value, low, high = (pair[key] for key in keys)
    mark = {"better": "*", "alike": "†"}.get(pair["state"], "")
    names = [Cell(pair["system_a"]), Cell(pair["system_b"])]
    return [*names, Cell(_bare(value, kind), mark), Cell(_interval(low, high, kind)), Cell(written(pair["p"], "p"))]


def _rule(facts: Facts) -> str:
    if any(pair["bound"] for pair in facts.pairs):
        return _(
            "Significant means p < {alpha} after Holm's correction, by a test that stays valid under repeated looks.",
            alpha=ALPHA,
        )
    return _("Significant means p < {alpha} in a two-sided test, after Holm's correction.", alpha=ALPHA)


def _provisos(facts: Facts) -> Sequence[str]:
    """What must stay with a table or a figure that is copied out on its own."""
    where = facts.input.where and _(
        "Only votes with {conditions}.", conditions=listed(facts.input.where, everyone=True)
    )
    groups = facts.ranking.groups if facts.ranking else ()
    apart = groups[1:] and _(
        "Systems can be compared only inside each of these groups: {groups}.", groups="; ".join(map(listed, groups))
    )
    simulated = facts.simulated and _("Simulated votes, not people's.")
    return [text for text in (condition_sentence(facts.design), where, apart, simulated) if text]


def _bare(value: float | None, kind: str) -> str:
    """The column's title has the per cent sign."""
    return written(value, kind).removesuffix("%")


def _interval(low: float | None, high: float | None, kind: str) -> str:
    return ABSENT if low is None else f"[{_bare(low, kind)}, {_bare(high, kind)}]"
