"""What is said of several studies together: one methods text, and a page with their joint table."""

from collections.abc import Sequence

from kolisten.report.build import Report
from kolisten.report.paper.tables import joint_table, test_titles
from kolisten.report.prose.methods import method_sentences
from kolisten.report.prose.terms import listed
from kolisten.report.templating import render_page
from kolisten.report.translation import _, counted, written_in


def joint_methods(reports: Sequence[Report]) -> list[str]:
    """Paragraphs: who took part, what was particular to each test, and what held for all of them."""
    titles = test_titles([report.facts for report in reports])
    sentences = [method_sentences(report.facts) for report in reports]
    common = [sentence for sentence in sentences[0] if all(sentence in own for own in sentences)]
    panels = [set(report.results.listeners.index) for report in reports]
    opening = _(
        "We ran these listening tests: {tests}. In all, {listeners} took part, "
        "of whom {everywhere} counted in every test.",
        tests=listed(titles, most=None),
        listeners=counted(len(set[str]().union(*panels)), "listener"),
        everywhere=f"{len(panels[0].intersection(*panels)):,}",
    )
    particular = [
        " ".join([f"{title}.", *(sentence for sentence in own if sentence not in common)])
        for title, own in zip(titles, sentences, strict=True)
    ]
    return [opening, *particular, " ".join([_("The following held for each test."), *common])]


def joint_page(reports: Sequence[Report], addresses: Sequence[str]) -> str:
    voted, language = [report for report in reports if report.facts.systems], reports[0].language
    with written_in(language):
        return render_page(
            "joint.html",
            report_language=language,
            parts=list(zip(reports, addresses, strict=True)),
            table=joint_table([report.facts for report in voted]) if voted else None,
            methods=joint_methods(voted) if voted else [],
        )
