"""A report as HTML and as Markdown, and its first screen for a terminal or a notebook."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from kolisten.evaluation.analysis.coverage import by_clip
from kolisten.evaluation.analysis.failures import clip_answers
from kolisten.output import printable
from kolisten.report.facts.gathering import clip_row
from kolisten.report.layout import marks
from kolisten.report.prose.findings import caption
from kolisten.report.prose.numbers import estimate, kind_of
from kolisten.report.prose.terms import WORD_STATUSES, capitalised, listed, ranked_title
from kolisten.report.templating import render_page
from kolisten.report.translation import _, written_in

if TYPE_CHECKING:
    from kolisten.report.build import Report

ClipUrl = Callable[[str, str], str | None]

_SYSTEMS_IN_SUMMARY, _WORDS_IN_SUMMARY = 10, 20
_MOST_COMMENTED_CLIPS = 200


class Marked(NamedTuple):
    words: tuple[str, ...]
    other: bool  # something else was wrong


def render_html(
    report: "Report",
    clip_url: ClipUrl | None = None,
    *,
    comments: bool = False,
    embedded: Mapping[tuple[str, str], str] | None = None,
) -> str:
    """One self-contained page. With `clip_url(system, sentence)`, the clips that it lists can be played.

    Listeners' comments are for the organiser's own page, and never for a file.
    """
    latest = list(_comments(report).items())[-_MOST_COMMENTED_CLIPS:] if comments else []
    return _page("report.html", report, clip_url, comments=dict(latest), embedded=embedded or {})


def render_clip(report: "Report", system: str, sentence: str, clip_url: ClipUrl | None = None) -> str:
    """For the organiser: a page with every answer to one clip, and every comment on it."""
    answers = clip_answers(report.results.rows, system, sentence)
    more = {"clip": answers and clip_row(answers), "comments": _comments(report).get((system, sentence), [])}
    marked = _marked(report, system, sentence)
    return _page("clip.html", report, clip_url, title=f"{system} · {sentence}", marked=marked, **more)


def render_markdown(report: "Report") -> str:
    return _page("report.md", report)


def render_first_screen(report: "Report") -> str:
    """A piece of HTML whose styles do not reach the page around it."""
    return _page("notebook.html", report)


def render_summary(report: "Report") -> str:
    """The first screen, for a terminal."""
    facts, prose = report.facts, report.prose
    lines = [" · ".join(filter(None, [facts.study.title or facts.study.id, prose.size])), *prose.notices]
    for headline in prose.answers:
        lines += ["", headline.question, *(f"  {line}" for line in (headline.answer, *headline.details))]
    with written_in(report.language):
        for status, name in WORD_STATUSES.items():
            if words := [row["word"] for row in facts.word_changes if row["status"] == status]:
                lines.append(f"  {capitalised(_(name))}: {listed(words, most=_WORDS_IN_SUMMARY)}")
        for finding in prose.findings:
            lines += [
                "",
                f"{ranked_title(finding.measure, facts.design)}: {caption(finding, prose.answers)}".removesuffix(": "),
            ]
            ranked = marks(facts, finding.measure)
            for mark in ranked[:_SYSTEMS_IN_SUMMARY]:
                shown = estimate(mark, "value", kind_of(finding.measure))
                lines.append(f"  {shown.value:>7}  {shown.interval:<16}  {mark['label']}")
            if rest := ranked[_SYSTEMS_IN_SUMMARY:]:
                lines.append("  " + _("and {count} more", count=len(rest)))
    return printable([*lines, "", prose.looks_note] if prose.looks_note else lines)


def _marked(report: "Report", system: str, sentence: str) -> list[tuple[Marked, int]]:
    """A proofread clip's different answers, the commonest first. A withheld sentence's words are not given."""
    rows = report.results.rows
    own = rows[(rows["system"] == system) & (rows["sentence"] == sentence) & rows["fault"].notna()]
    answers = own[["words", "marks", "other", "withheld"]].itertuples(index=False, name=None)
    return Counter(
        Marked(tuple(f"#{place + 1}" if withheld else words[place] for place in marks), bool(other))
        for words, marks, other, withheld in answers
    ).most_common()


def _comments(report: "Report") -> dict[tuple[str, str], list[str]]:
    rows, found = report.results.rows, dict[tuple[str, str], list[str]]()
    commented = by_clip(rows[rows["comment"] != ""], ["system", "sentence", "comment"])
    for system, sentence, comment in commented.itertuples(index=False, name=None):
        found.setdefault((system, sentence), []).append(comment)
    return found


def _page(name: str, report: "Report", clip_url: ClipUrl | None = None, **more: Any) -> str:
    context = {"facts": report.facts, "main_rates": report.asr_facts.main_rates, "clip_url": clip_url, **more}
    with written_in(report.language):
        return render_page(name, **report.parts, **context, markdown=name.endswith(".md"))
