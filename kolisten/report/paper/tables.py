"""The tables of a paper, with their captions and marks of significance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kolisten.evaluation.stats.standard_errors import ALPHA
from kolisten.report.facts.asr import AsrFacts
from kolisten.report.facts.ranking import best_first, contenders, standings_of
from kolisten.report.facts.records import Facts, Row
from kolisten.report.layout import main_rows, ranked_pairs
from kolisten.report.prose.asr import asr_headline
from kolisten.report.prose.numbers import ABSENT, file_stem, kind_of, written
from kolisten.report.prose.terms import how_to_read, measure_name, measure_title, provisos, ranked_title, test_title
from kolisten.report.translation import _

_ROWS_ON_A_PAGE = 45
_COLUMN_CHARACTERS = 62  # what one column of a two-column page holds in \footnotesize


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    interval: str = ""
    mark: str = ""  # * or †
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    names: int = 1  # how many columns hold names, before those that hold numbers

    @property
    def is_wide(self) -> bool:
        columns = zip(self.header, *([cell.text + cell.interval for cell in row] for row in self.rows), strict=True)
        return sum(max(map(len, column)) + 3 for column in columns) > _COLUMN_CHARACTERS

    @property
    def pages(self) -> list[list[list[Cell]]]:
        return [self.rows[start : start + _ROWS_ON_A_PAGE] for start in range(0, len(self.rows), _ROWS_ON_A_PAGE)]


@dataclass(frozen=True, slots=True)
class _Column:
    """One measure of one study."""

    title: str
    facts: Facts
    measure: str

    @property
    def key(self) -> str:
        """Papers give the plain mean. It gives way where it would order the systems against the verdicts."""
        means = [system[self.measure] for system in best_first(self.facts, self.measure)]
        return self.measure if means == sorted(means, reverse=True) else self.facts.design.ranked_by[self.measure]

    @property
    def heading(self) -> str:
        title = self.title if self.key == self.measure else _("{measure}, adjusted", measure=self.title)
        return title + " (%)" * (kind_of(self.measure) == "percent")

    def cells(self) -> dict[str, Cell]:
        key, kind, standings = self.key, kind_of(self.measure), standings_of(self.facts, self.measure)
        baseline = self.facts.ranking and self.facts.ranking.baseline
        return {
            (name := row["system"]): Cell(
                _bare(row[key], kind),
                "" if name == baseline else _interval(*self._ends(row, key), kind),
                "*" * (standings.get(name) == "worse"),
                standings.get(name) == "best",
            )
            for row in self.facts.systems
        }

    def _ends(self, row: Row, key: str) -> tuple[float | None, float | None]:
        """A plain mean's own interval assumes one look, so under the sequential test it takes in the adjusted one."""
        keys = {key, self.facts.design.ranked_by[self.measure]} if self.facts.looks.sequential else {key}
        lows, highs = ([row[f"{each}_{end}"] for each in keys] for end in ("low", "high"))
        return (None, None) if None in lows else (min(lows), max(highs))


def systems_table(facts: Facts) -> Table:
    columns = [_Column(measure_title(measure, facts.design), facts, measure) for measure in facts.design.measures]
    if facts.design.test and not columns[1:]:
        columns = _named_columns([facts])
    table = _by_system([facts], columns)
    votes = [Cell(written(row["votes"], "count")) for row in main_rows(facts, [])]
    rows = [[*row, count] for row, count in zip(table.rows, votes, strict=True)]
    return Table(table.name, table.caption, [*table.header, _("Votes")], rows)


def joint_table(studies: Sequence[Facts]) -> Table:
    return _by_system(studies, _named_columns(studies))


def _named_columns(studies: Sequence[Facts]) -> list[_Column]:
    """A test's name alone heads its one score. Any other measure is named after it."""
    return [
        _Column(title, facts, measure)
        if facts.design.measures == ("score",) and not facts.design.is_choice
        else _Column(f"{title}: {measure_name(measure, facts.design)}", facts, measure)
        for title, facts in zip(test_titles(studies), studies, strict=True)
        for measure in facts.design.measures
    ]


def test_titles(studies: Sequence[Facts]) -> list[str]:
    """Two studies with the same test are told apart by their ids."""
    titles = [test_title(facts.design) for facts in studies]
    used = Counter(titles)
    return [
        f"{title} ({facts.study.id})" if used[title] > 1 else title
        for title, facts in zip(titles, studies, strict=True)
    ]


def pair_tables(facts: Facts) -> Iterator[Table]:
    design = facts.design
    for number, measure in enumerate(design.measures):
        if not (pairs := ranked_pairs(facts, measure)):
            continue
        caption = [pairs_caption(facts, measure)]
        if kind_of(measure) == "percent":
            caption.append(_("Differences are in percentage points."))
        if len(pairs) > _ROWS_ON_A_PAGE:
            pairs = [pair for pair in pairs if pair["adjacent"]]
            caption.append(_("Each system is set against the next; the correction covers all pairs."))
        caption += [_("* marks a significant difference."), _rule(facts)]
        if any(pair["state"] == "alike" for pair in pairs):
            caption.append(_("† marks a difference whose interval lies within the declared margin."))
        header = ["A", "B", _("A (%)") if design.is_choice else "A − B", "p"]
        rows = [_pair_row(pair, design.is_choice) for pair in pairs]
        yield Table(f"pairs-{file_stem(measure, number)}", " ".join([*caption, *provisos(facts)]), header, rows, 2)


def pairs_caption(facts: Facts, measure: str) -> str:
    if facts.design.is_choice:
        return _("Share of the preference for system A, with no preference counted as half.")
    name = _("Comparison score") if facts.design.relative else ranked_title(measure, facts.design)
    return _("{measure}: differences between systems, with 95% intervals.", measure=name)


def asr_table(facts: Facts, asr: AsrFacts) -> Table | None:
    """The main recogniser's CER in its parts, or else the error rate that the study's owner brought."""
    if not ((overall := asr.asr_overall) and (headline := asr_headline(asr))):
        return None
    titles = {"cer_raw": _("As written"), "spelling": _("Spelling"), "recogniser": _("Recogniser"), "voice": _("Voice")}
    opening, kind = _("The CER of {name} in per cent, and its parts.", name=overall.name), "percent"
    if not overall.total:
        titles, opening, kind = {"mean": overall.name}, _("Mean of {name}", name=overall.name) + ".", "fine"
    elif overall.total["voice"] is None:
        titles = {"cer_raw": _("As written"), "spelling": _("Spelling"), "spoken": _("Recogniser and voice")}
    ordered = sorted(overall.split or asr.main_rates, key=lambda row: row[next(iter(titles))])
    rows = [[Cell(row["system"]), *(Cell(_bare(row[key], kind)) for key in titles)] for row in ordered]
    caption = " ".join([opening, headline.question, headline.answer, *provisos(facts)])
    return Table("asr", caption, [_("System"), *titles.values()], rows)


def _by_system(studies: Sequence[Facts], columns: Sequence[_Column]) -> Table:
    labels = {row["system"]: row["label"] for facts in studies for row in main_rows(facts, [])}
    cells = [column.cells() for column in columns]
    rows = [[Cell(label), *(own.get(name, Cell(ABSENT)) for own in cells)] for name, label in labels.items()]
    return Table("systems", _caption(studies, columns), [_("System"), *(column.heading for column in columns)], rows)


def _caption(studies: Sequence[Facts], columns: Sequence[_Column]) -> str:
    caption = [_("Listening test results, with 95% confidence intervals.")]
    if compared := [column for column in columns if len(contenders(column.facts, column.measure)) > 1]:
        firsts = [contenders(column.facts, column.measure)[0]["system"] for column in compared]
        each = [f"{column.title}: {first}" for column, first in zip(compared, firsts, strict=True)]
        caption.append(
            _(
                "* marks a system that is significantly worse than the first-ranked one ({best}). "
                "Bold marks one that is significantly better than every other, apart from references and anchors.",
                best="; ".join(each) if len(set(firsts)) > 1 else firsts[0],
            )
        )
    notes = [[_rule(facts)] * bool(facts.pairs) + _how_to_read(facts) + provisos(facts) for facts in studies]
    for note in dict.fromkeys(note for own in notes for note in own):
        whose = [title for title, own in zip(test_titles(studies), notes, strict=True) if note in own]
        caption.append(note if len(whose) == len(studies) else f"{', '.join(whose)}: {note}")
    return " ".join(caption)


def _how_to_read(facts: Facts) -> list[str]:
    if facts.ranking:
        return [how_to_read(facts)]
    return [_("The tests allow for each listener's own level.")] if facts.counts.scores and facts.pairs else []


def _pair_row(pair: Row, is_choice: bool) -> list[Cell]:
    keys = ("preference", "preference_low", "preference_high") if is_choice else ("difference", "low", "high")
    kind = "percent" if is_choice else kind_of(pair["measure"], difference=True)
    value, low, high = (pair[key] for key in keys)
    difference = Cell(
        _bare(value, kind), _interval(low, high, kind), {"better": "*", "alike": "†"}.get(pair["state"], "")
    )
    return [Cell(pair["system_a"]), Cell(pair["system_b"]), difference, Cell(written(pair["p"], "p"))]


def _rule(facts: Facts) -> str:
    if any(pair["bound"] for pair in facts.pairs):
        return _(
            "Significant means p < {alpha} after Holm's correction, by a test that stays valid under repeated looks.",
            alpha=ALPHA,
        )
    return _("Significant means p < {alpha} in a two-sided test, after Holm's correction.", alpha=ALPHA)


def _bare(value: float | None, kind: str) -> str:
    """The column's title has the per cent sign."""
    return written(value, kind).removesuffix("%")


def _interval(low: float | None, high: float | None, kind: str) -> str:
    return "" if low is None else f"[{_bare(low, kind)}, {_bare(high, kind)}]"
