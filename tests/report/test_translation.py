import re
from dataclasses import replace
from string import Formatter

import pytest

from kolisten.report.render import render_html, render_markdown, render_summary
from kolisten.report.translation import catalogue, counted, written_in
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import typed
from tests.report.messages import messages
from tests.report.studies import report_of

PROSE = {"verdict", "notices", "findings", "methods", "size", "looks_note", "answers", "report_language"}


def fields(message):
    return {name for _, name, _, _ in Formatter().parse(message) if name}


def without_prose(value):
    if isinstance(value, dict):
        return {key: without_prose(item) for key, item in value.items() if key not in PROSE}
    return list(map(without_prose, value)) if isinstance(value, list) else value


def english_words(page):
    """Runs of two words in small letters. Names, hashes, flags and abbreviations are single ones."""
    text = re.sub(r"<style>.*</style>|<[^>]*>", "|", page, flags=re.DOTALL)
    return set(re.findall(r"\b[A-Z]?[a-z]{2,} [a-z]{2,}\b", text))


def test_every_message_has_its_korean_with_the_same_fields_and_no_translation_is_unused():
    korean, shown = catalogue("ko"), messages()
    assert shown.keys() - korean.keys() == set()
    assert korean.keys() - shown.keys() == set()
    assert [message for message in korean if fields(korean[message]) != fields(message)] == []


@pytest.mark.parametrize(
    ("language", "one", "many"), [("en", "1 vote", "1,200 votes"), ("ko", "응답 1건", "응답 1,200건")]
)
def test_counts(language, one, many):
    with written_in(language):
        assert (counted(1, "vote"), counted(1200, "vote")) == (one, many)


def test_the_korean_report_has_the_same_figures_and_no_english():
    english = report_of(votes_frame(typed()).assign(seconds=[0.1] * 5 + [9] * 55), one_look=True)
    korean = replace(english, language="ko")
    assert without_prose(korean.document) == without_prose(english.document)
    assert "alpha 시스템이 bravo보다 점수가 높습니다." in render_summary(korean)
    assert '<html lang="ko">' in render_html(korean)
    assert english_words(render_html(english))
    assert english_words(render_html(korean)) == english_words(render_markdown(korean)) == set()
