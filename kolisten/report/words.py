"""A report's prose, in the current language."""

from dataclasses import dataclass, replace

from kolisten.report.facts import Facts, Rows, Without
from kolisten.report.findings import Finding, findings
from kolisten.report.looks import looks_note
from kolisten.report.methods import methods
from kolisten.report.notices import notices
from kolisten.report.terms import capitalised, test_name
from kolisten.report.translation import counted
from kolisten.report.verdicts import verdict


@dataclass(frozen=True)
class Words:
    size: str
    notices: list[str]
    findings: list[Finding]
    looks_note: str
    methods: str


def words_for(facts: Facts) -> Words:
    found = findings(facts.design, facts.systems, facts.pairs)
    return Words(_size(facts), notices(facts), found, looks_note(facts), methods(facts))


def with_verdicts(facts: Facts) -> Facts:
    """The facts with each pair's `verdict` in the report's own words."""

    def worded(pairs: Rows) -> Rows:
        return [{**pair, "verdict": verdict(pair, facts.design)} for pair in pairs]

    sensitivities: dict[str, Without] = {
        each.cause: replace(each, pairs=worded(each.pairs)) for each in facts.sensitivities
    }
    listeners = replace(facts.listeners, without_flagged=sensitivities.get("flagged"))
    return replace(facts, pairs=worded(facts.pairs), sensitivities=tuple(sensitivities.values()), listeners=listeners)


def _size(facts: Facts) -> str:
    counts, design = facts.counts, facts.design
    parts = [counted(counts.votes, "vote"), counted(counts.listeners, "listener")]
    if not counts.votes:
        return " · ".join(parts)
    test = [capitalised(test_name(design))] if design.test not in (None, "dictation") else []
    return " · ".join([*test, *parts, counted(counts.systems, "system"), counted(counts.sentences, "sentence")])
