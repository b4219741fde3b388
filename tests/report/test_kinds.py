"""The report of each kind of test, and of other tools' tables."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from kolisten.report.render import render_clip, render_html, render_markdown
from tests.analysis.tables import crossed, dictations
from tests.helpers import outside_data
from tests.report.studies import judgements, report_of, study_of
from tests.report.test_translation import english_words

pytestmark = pytest.mark.slow


def document_of(kolisten, tmp_path, votes, *flags):
    if isinstance(votes, pd.DataFrame):
        votes.to_csv(tmp_path / "votes.csv", index=False)
        votes = "votes.csv"
    done = kolisten("report", votes, *flags)
    assert done.code == 0, done.err
    return json.loads((tmp_path / "report/report.json").read_bytes())


@pytest.mark.parametrize(
    ("test", "headline", "methods"),
    [
        ("mos", "alpha is rated higher than every other system.", "1 = Bad, 2 = Poor, 3 = Fair, 4 = Good, 5 = Exc"),
        ("smos", "alpha is rated higher than every other system.", "heard a reference recording and then one clip"),
        ("cmos", "alpha is preferred to every other system.", "ranked by least squares"),
        ("ab", "alpha is preferred to every other system.", "ranked by a Bradley–Terry model"),
        ("mushra", "alpha is rated higher than every other synthetic voice.", "hidden reference below 90 in over 15%"),
    ],
)  # fmt: skip
def test_each_test_is_reported_in_both_languages(tmp_path, test, headline, methods):
    study = study_of(tmp_path, test)
    report = report_of(judgements(study, test), study if study.settings.test == test else None)
    assert [finding.text for finding in report.words.findings] == [headline]
    assert methods in report.words.methods
    assert "typed" not in report.words.methods
    for page in (render_html(report).partition("</style>")[2], render_markdown(report)):
        assert not re.search(r"\b(nan|None|CER)\b", page)
        assert ("Order effect" in page) == (test in ("cmos", "ab"))
    assert english_words(render_html(replace(report, language="ko"))) == set()
    assert "Scores (votes)" in render_clip(report, "bravo", "s2")


def test_a_preference_is_given_as_the_share_that_was_counted(tmp_path):
    votes = judgements(study_of(tmp_path, "ab"), pairs=[("bravo", "alpha")])  # alpha is always second
    share = sum((vote.score + 1) / 2 for vote in votes) / len(votes)
    report = report_of(votes)
    assert f"alpha got {share:.1%} of the preference" in report.words.findings[0].detail
    assert "No pair was played in both orders" in render_markdown(report)
    [counts] = report.facts.scales[0]["counts"].values()
    assert counts == [sum(vote.score == score for vote in votes) for score in (-1, 0, 1)]


def test_pairs_that_do_not_connect_give_no_ranking(kolisten, tmp_path):
    votes = crossed({"a": 7, "c": 6}).rename(columns={"system": "system_a"})
    votes = votes.assign(system_b=votes["system_a"].map({"a": "b", "c": "d"}), score=(votes["score"] - 5).clip(-3, 3))
    document = document_of(kolisten, tmp_path, votes, "--positive", "a")
    assert document["findings"][0]["text"] == "The pairs do not connect all systems, so there is no single ranking."
    assert "Systems can be compared only inside each of these groups: a and b; c and d." in document["notices"]


def test_a_published_mushra_test_is_screened_as_its_authors_did(kolisten, tmp_path):
    flags = ["--test", "mushra", "--hidden-reference", "Reference"]
    document = document_of(kolisten, tmp_path, outside_data("codec_mushra.csv"), *flags)
    assert "Excluded by MUSHRA's screening: L17 and L6 (144 votes)." in document["notices"]
    means = {system["system"]: round(system["score"], 2) for system in document["systems"]}
    assert (means["Reference"], means["AudioDec"], means["Anchor"]) == (99.07, 66.71, 19.42)
    assert document["findings"][0]["text"].startswith("AudioDec")


def test_an_assumed_scale_and_its_strays_are_stated(kolisten, tmp_path):
    votes = crossed({"a": 4, "b": 2}).assign(score=lambda votes: votes["score"].clip(1, 5))
    votes.loc[3, "score"] = 99
    document = document_of(kolisten, tmp_path, votes)
    assert document["notices"] == [
        "The scale was assumed to run from 1 to 5. If it does not, declare it with --scale.",
        "Left out as outside the scale: 1 score, namely 99 (row 5).",
    ]
    assert "We did not count 1 score outside the scale." in document["methods"]
    refused = kolisten("report", "votes.csv", "--scale", "1-5")
    assert (refused.code, "row 5" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "measure", "says"),
    [
        ([], "cer", "most of them seem to be in another language"),
        (["--language", "en"], "wer", "normalised as English"),
        (["--language", "de"], "cer", "The German texts were compared as written"),
    ],
)
def test_the_language_and_how_it_was_compared_are_stated(kolisten, tmp_path, flags, measure, says):
    votes = dictations("it costs $42", "it costs forty two dollars", reference="It costs forty two dollars")
    document = document_of(kolisten, tmp_path, votes, *flags)
    assert document["findings"][0]["measure"] == measure
    assert says in " ".join(document["notices"])
    assert ("spoken form" in document["methods"]) == (not flags)


def test_columns_can_be_named_by_flag(kolisten, tmp_path):
    votes = crossed().rename(columns={"listener": "who", "score": "marks"})
    document = document_of(kolisten, tmp_path, votes, "--column", "listener=who", "--column", "Score = marks")
    assert (document["counts"]["listeners"], document["counts"]["scores"]) == (12, 240)


@pytest.mark.parametrize(
    ("flag", "value", "says"),
    [
        ("--scale", "five", "is not a scale"),
        ("--column", "who", "as in --column listener=WorkerId"),
        ("--where", "age=7", 'no answer or column is called "age"'),
        ("--report-language", "fr", "'fr' is not one of"),
        ("--lower-is-better", "MCD", "MCD"),
    ],
)
def test_a_wrong_flag_is_refused_and_nothing_is_written(kolisten, tmp_path, flag, value, says):
    crossed().to_csv(tmp_path / "votes.csv", index=False)
    done = kolisten("report", "votes.csv", flag, value)
    assert (done.code, says in done.err, (tmp_path / "report").exists()) == (2, True, False)
