"""The report of each kind of test, and of other tools' tables."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from kolisten.report.leaderboard import leaderboard_html
from kolisten.report.render import render_clip, render_html, render_markdown
from tests.analysis.tables import crossed, dictations
from tests.asr.constructed import PLAIN
from tests.helpers import SENTENCES, outside_data
from tests.report.studies import judgements, report_of, study_of
from tests.report.test_translation import english_words
from tests.votes.changes import removed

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
        ("proofread", "alpha has fewer faulty clips than every other system.", "from a beta distribution"),
    ],
)  # fmt: skip
def test_each_test_is_reported_in_both_languages(tmp_path, test, headline, methods):
    study = study_of(tmp_path, test, PLAIN * (4 if test == "proofread" else 1))
    report = report_of(judgements(study, listeners=8), study, one_look=True)
    assert [finding.text for finding in report.prose.findings] == [headline]
    assert methods in report.prose.methods
    assert not [notice for notice in report.prose.notices if notice.startswith("No vote")]
    assert "on 3 systems" in report.prose.methods  # MUSHRA's reference and anchors are none
    assert "typed" not in report.prose.methods
    for page in (render_html(report), leaderboard_html([report], "en"), render_markdown(report)):
        assert not re.search(r"\b(nan|None|CER)\b", page.rpartition("</style>")[2])
    assert ("advantage of the second clip" in render_markdown(report)) == (test in ("cmos", "ab"))
    assert english_words(leaderboard_html([report], "ko")) == set()
    assert english_words(render_html(replace(report, language="ko"))) == set()
    assert "votes" in render_clip(report, "bravo", "s2")


def test_a_preference_is_given_as_the_share_that_was_counted(tmp_path):
    votes = judgements(study_of(tmp_path, "ab", systems=("alpha", "bravo")))
    for_alpha = [vote.score if vote.system == "bravo" else -vote.score for vote in votes]
    report = report_of(votes)
    assert f"alpha got {(1 + sum(for_alpha) / len(votes)) / 2:.1%} of the preference" in report.prose.findings[0].detail
    [counts] = report.facts.scales[0]["counts"].values()
    assert counts == [for_alpha.count(score) for score in (-1, 0, 1)]


def test_with_a_baseline_each_figure_is_against_it(tmp_path):
    study = study_of(tmp_path, "cmos", baseline="bravo")
    page = render_markdown(report_of(judgements(study), study))
    assert re.search(r"\| bravo \|.*\| 0\.00", page)
    assert "Figures are against bravo." in page
    assert page.count("compared with bravo only") == 1


def test_29_wins_to_none_get_intervals_that_agree_with_the_verdict(tmp_path):
    study = study_of(tmp_path, "ab", PLAIN[:10], ("alpha", "bravo"))
    votes = judgements(study, 3, {"alpha": 9, "bravo": -9})[:29]
    for one_look in (False, True):
        report = report_of(votes, study, one_look=one_look)
        alpha, bravo = report.facts.systems
        apart = alpha["score_adjusted_low"] > bravo["score_adjusted_high"]
        assert report.prose.answers[0].answer.startswith("alpha is preferred" if apart else "Cannot tell yet")


def test_the_methods_say_when_a_mushra_trial_held_a_random_subset(tmp_path):
    for count, says in ((9, False), (10, True)):
        quality = {f"v{number}": number / 10 for number in range(count)}
        study = study_of(tmp_path / f"of{count}", "mushra", SENTENCES[:3], tuple(quality))
        votes = judgements(study, 4, quality)
        for present in (study, removed(study.folder, "v0")):
            assert ("random subset" in report_of(votes, present).prose.methods) == says


def test_results_are_broken_down_by_speaker(tmp_path):
    sentences = [{"text": text, "speaker": f"speaker-{number % 2}"} for number, text in enumerate(SENTENCES)]
    study = study_of(tmp_path, "smos", sentences)
    report = report_of(judgements(study), study)
    row = next(row for row in report.document["breakdowns"]["speaker"] if row["group"] == "speaker-1")
    [line] = [line for line in render_markdown(report).splitlines() if line.startswith("| speaker-1")]
    assert (row["votes"], f"{row['score']:.2f}" in line) == (24, True)
    assert "The sentences were of 2 speakers." in report.prose.methods


def test_a_comparison_is_broken_down_by_speaker_too(tmp_path):
    sentences = [{"text": text, "speaker": f"speaker-{number % 2}"} for number, text in enumerate(SENTENCES)]
    study = study_of(tmp_path, "cmos", sentences, ("alpha", "bravo"))
    page = render_markdown(report_of(judgements(study, 4), study))
    assert re.search(r"CMOS ranking score \| alpha \| bravo \|\n.*\n\| speaker-0 \| 0\.\d\d", page)


def test_pairs_that_do_not_connect_give_no_ranking(kolisten, tmp_path):
    votes = crossed({"a": 7, "c": 6}).rename(columns={"system": "system_a"})
    votes = votes.assign(system_b=votes["system_a"].map({"a": "b", "c": "d"}), score=(votes["score"] - 5).clip(-3, 3))
    document = document_of(kolisten, tmp_path, votes, "--positive", "a")
    assert document["findings"][0]["text"] == "The pairs do not connect all systems, so there is no single ranking."
    assert "Systems can be compared only inside each of these groups: a and b; c and d." in document["notices"]


def test_a_published_mushra_test_is_screened_as_its_authors_did(kolisten, tmp_path):
    flags = ["--test", "mushra", "--hidden-reference", "Reference"]
    document = document_of(kolisten, tmp_path, outside_data("codec_mushra.csv"), *flags)
    assert "Set aside: 144 votes of listeners who failed the screening." in document["notices"]
    assert {row["listener"] for row in document["screening"]["listeners"]} == {"L17", "L6"}
    means = {system["system"]: round(system["score"], 2) for system in document["systems"]}
    assert (means["Reference"], means["AudioDec"], means["Anchor"]) == (99.07, 66.71, 19.42)
    assert document["findings"][0]["text"].startswith("AudioDec")


def test_an_assumed_scale_and_its_strays_are_stated(kolisten, tmp_path):
    votes = crossed({"a": 4, "b": 2}).assign(score=lambda votes: votes["score"].clip(1, 5))
    votes.loc[3, "score"] = 99
    document = document_of(kolisten, tmp_path, votes)
    assert "Left out as outside the scale: 1 score, namely 99 (row 5)." in document["notices"]
    assert "The scale was assumed to run from 1 to 5. If it does not, declare it with --scale." in document["notices"]


@pytest.mark.parametrize(
    ("flags", "measure", "says"),
    [
        ([], "cer", "most of them seem to be in another language"),
        (["--language", "en"], "wer", "scored as English"),
        (["--language", "de"], "cer", "compared as written"),
    ],
)
def test_the_language_and_how_it_was_compared_are_stated(kolisten, tmp_path, flags, measure, says):
    votes = dictations("it costs $42", "it costs forty two dollars", reference="It costs forty two dollars")
    document = document_of(kolisten, tmp_path, votes, *flags)
    assert document["findings"][0]["measure"] == measure
    assert says in " ".join([*document["notices"], document["methods"]])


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
        ("--old", "alpha", "--old and --new go together"),
        ("--watched", "--one-look", "opposite things"),
    ],
)
def test_a_wrong_flag_is_refused_and_nothing_is_written(kolisten, tmp_path, flag, value, says):
    crossed().to_csv(tmp_path / "votes.csv", index=False)
    done = kolisten("report", "votes.csv", flag, value)
    assert (done.code, says in done.err, (tmp_path / "report").exists()) == (2, True, False)


@pytest.mark.parametrize(("held_out", "marked"), [(False, "내과에서"), (True, "#1")])
def test_a_proofread_clips_page_shows_what_was_marked(tmp_path, held_out, marked):
    study = study_of(tmp_path, "proofread", [{"text": PLAIN[0], "held_out": held_out}], ["alpha"])
    votes = [vote for n, merit in enumerate([-1, -1, 1]) for vote in judgements(study, 1, {"alpha": merit}, first=n)]
    page = re.sub(r"<[^>]*>", " ", render_clip(report_of(votes, study), "alpha", "s1"))
    assert f"2× {marked} 1× nothing is wrong" in " ".join(page.split())


def test_the_methods_say_that_listeners_were_paid_and_consented_and_no_file_has_their_code(tmp_path):
    study = study_of(tmp_path, crowd={"completion_code": "C0DE"}, consent="I agree.")
    report = report_of(judgements(study, 3), study)
    assert "of a crowdsourcing platform. Each listener gave consent" in report.prose.methods
    assert "C0DE" not in json.dumps(report.document)
