import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kolisten.evaluation.asr.agreement import spearman
from kolisten.evaluation.asr.transcripts.matching import store_metric
from kolisten.evaluation.building.loading import load_study
from kolisten.report.folder import write_reports
from kolisten.report.render import render_html, render_markdown
from tests.asr.constructed import NUMERIC, PLAIN, in_digits, listen, recognise, slip, study_of
from tests.helpers import write_tone
from tests.report.studies import report_of

pytestmark = pytest.mark.slow

GROUPS = ("all", "numeric", "other")


def right(clip, _listener=None):
    return clip.text


def wrong(clip, _listener=None):
    return slip(clip.text)


def number_of(clip):
    return int(clip.sentence[1:])


def group(document, name="all", part="all"):
    rows = document["asr_details"]["groups"]
    return next(row for row in rows if (row["system"], row["group"], row["part"]) == ("alpha", name, part))


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, PLAIN, systems=["alpha"])


def test_three_rates_need_no_votes(tmp_path):
    listed = [{"text": text, "variants": [in_digits(text)]} for text in NUMERIC[:3]]
    study = study_of(tmp_path, [*listed, {"text": NUMERIC[3], "tags": ["숫자+단위"]}, *PLAIN[:4]])
    recognise(study, "digits", lambda clip: in_digits(clip.text))
    document = report_of(pd.DataFrame(), study).document
    rates = {name: [group(document, name)[key] for key in ("cer_raw", "cer_variants", "cer")] for name in GROUPS}
    assert rates == {"numeric": [8 / 40, 2 / 40, 0], "other": [0, 0, 0], "all": [8 / 80, 2 / 80, 0]}
    assert [(row["recogniser"], row["system"], row["human_cer"], row["verdict"]) for row in document["asr"]] == [
        ("digits", "alpha", None, "undecided"),
        ("digits", "bravo", None, "undecided"),
    ]


@pytest.mark.parametrize(
    ("writes", "hears", "verdict"),
    [
        (wrong, right, "asr_stricter"),
        (right, wrong, "asr_more_lenient"),
        (wrong, wrong, "undecided"),
        (lambda clip: wrong(clip) if number_of(clip) == 1 else clip.text, right, "undecided"),  # one clip is chance
    ],
)
def test_the_verdict(study, writes, hears, verdict):
    recognise(study, "asr", writes)
    [row] = report_of(listen(study, hears), study).document["asr"]
    assert row["verdict"] == verdict
    assert row["gap"] == pytest.approx(row["cer"] - row["consensus_cer"])


def test_typos_count_in_the_pooled_rate_but_not_in_the_verdict(study):
    recognise(study, "asr", right)
    votes = listen(study, lambda clip, listener: clip.text[:listener] + "쾅" + clip.text[listener + 1 :])
    [row] = report_of(votes, study).document["asr"]
    assert (row["human_cer"], row["consensus_cer"], row["verdict"]) == (0.1, 0, "undecided")
    assert row["gap_low"] < 0 < row["gap_high"]


def test_people_and_asr_are_compared_on_the_same_clips(study):
    recognise(study, "asr", lambda clip: clip.text if number_of(clip) <= 6 else slip(clip.text, 2))
    votes = listen(study, right).head(6 * 3 + 2)  # six clips have a consensus, and a seventh has two answers
    [row] = report_of(votes, study).document["asr"]
    assert (row["clips"], row["heard_clips"], row["consensus_clips"]) == (12, 7, 6)
    assert (row["cer"], row["cer_on_heard"], row["cer_on_consensus"]) == pytest.approx((12 / 120, 2 / 70, 0))


def test_a_replaced_clip_loses_its_transcript_and_then_its_old_votes(study):
    recognise(study, "old", right)
    votes = listen(study, wrong)
    write_tone(study.clips[0].path, pitch=999)
    study = load_study(study.folder)
    recognise(study, "new", right)
    report = report_of(votes, study)
    assert [(row["clips"], row["heard_clips"]) for row in report.document["asr"]] == [(12, 11), (11, 11)]
    assert "old covers only 11 clips of 12" in render_markdown(report)
    assert report.document["set_aside"] == {"replaced": 3}


def test_both_sides_are_scored_against_a_corrected_text(tmp_path):
    votes = listen(study_of(tmp_path, [slip(text) for text in PLAIN]), lambda clip, _: PLAIN[number_of(clip) - 1])
    study = study_of(tmp_path, PLAIN)
    recognise(study, "asr", right)
    row = group(report_of(votes, study).document)
    assert (row["human_cer"], row["neither"]) == (0, 12)


def test_each_clip_is_sorted_by_who_hears_an_error(study):
    # People err in clips 1 to 5, and the recogniser in 4 to 9; in clip 5 it errs in another place.
    recognise(
        study,
        "asr",
        lambda c: "쾅" + c.text[1:] if number_of(c) == 5 else wrong(c) if 4 <= number_of(c) <= 9 else c.text,
    )
    document = report_of(listen(study, lambda c, _: wrong(c) if number_of(c) <= 5 else c.text), study).document
    outcomes = {clip["sentence"]: clip["outcome"] for clip in document["asr_details"]["clips"]}
    expected = ["only_people"] * 3 + ["both"] * 2 + ["only_asr"] * 4 + ["neither"] * 3
    assert [outcomes[clip.sentence] for clip in study.clips] == expected
    row = group(document)
    assert [row[key] for key in ("both", "only_asr", "only_people", "neither")] == [2, 4, 3, 3]
    assert (row["shared_slips"], row["slips"]) == (1, 6)


@pytest.mark.parametrize(
    ("listed", "writes", "hears", "finding"),
    [
        (lambda text: [], in_digits, str, "variants correct too little"),
        (lambda text: [in_digits(text)], in_digits, str, None),
        (lambda text: [in_digits(text)], lambda text: slip(in_digits(text)), str, "More variants would not close"),
        # The voice misreads the number, and digits hide that.
        (lambda text: [in_digits(text)], in_digits, lambda text: text.replace("십", "열"), "corrects too much"),
        (lambda text: [in_digits(text)], str, slip, None),
    ],
)
def test_the_report_says_whether_variants_correct_enough(tmp_path, listed, writes, hears, finding):
    sentences = [{"text": text, "tags": ["숫자+단위"], "variants": listed(text)} for text in NUMERIC]
    study = study_of(tmp_path, sentences, systems=["alpha"])
    recognise(study, "asr", lambda clip: writes(clip.text))
    [found] = report_of(listen(study, lambda clip, _: hears(clip.text)), study).document["asr_details"]["findings"]
    assert finding in found["correction"] if finding else found["correction"] is None


def test_people_heard_shows_only_what_was_typed_with_true_counts(tmp_path):
    study = study_of(tmp_path, ["수면제를 드세요"], systems=["alpha"])
    recognise(study, "asr", right)
    typed = ["소독제를 드세요", "진통제를 드세요", "소통제를 주세요", "진통제를 드세요", "소화제를 드세요"]
    report = report_of(listen(study, lambda _, listener: typed[listener], listeners=5), study)
    [clip] = report.document["asr_details"]["clips"]
    assert (clip["consensus"], clip["listeners"]) == (typed[1], 5)
    assert [(answer["heard"], answer["listeners"]) for answer in clip["answers"]] == [
        (typed[1], 2),
        (typed[0], 1),
        (typed[4], 1),
    ]
    assert "진통제를 드세요 (2) / 소독제를 드세요 (1) / 소화제를 드세요 (1)" in render_html(report)


def test_a_runaway_transcript_is_counted_and_shown_apart(study):
    recognise(study, "asr", lambda clip: clip.text * 13 if number_of(clip) == 1 else clip.text)
    [row] = report_of(pd.DataFrame(), study).document["asr"]
    assert (row["cer"], row["runaways"], row["cer_without_runaways"]) == (pytest.approx(1 / 12), 1, 0)


def test_held_out_sentences_get_their_own_rates_and_no_text_is_shown(tmp_path):
    study = study_of(tmp_path, [*PLAIN[:6], *({"text": text, "held_out": True} for text in PLAIN[6:])])
    recognise(study, "asr", lambda clip: wrong(clip) if clip.held_out else clip.text)
    report = report_of(listen(study, right), study)
    parts = [group(report.document, part=part) for part in ("all", "public", "held_out")]
    assert [row["cer"] for row in parts] == [0.05, 0, 0.1]
    assert [row["verdict"] for row in parts[1:]] == ["undecided", "asr_stricter"]
    written = json.dumps(report.document, ensure_ascii=False) + render_html(report) + render_markdown(report)
    assert PLAIN[0] in written
    assert not any(text[:2] in written for text in PLAIN[6:])


@pytest.fixture
def ranked(tmp_path):
    """People find alpha better. One recogniser agrees, the other does not, and a metric follows the score."""
    study = study_of(tmp_path, PLAIN)

    def errors(clip):
        return 1 + (clip.system == "bravo") + number_of(clip) % 2

    markup = " <script>alert(1)</script>"
    recognise(study, "agrees", lambda clip: slip(clip.text, errors(clip)))
    recognise(study, "differs", lambda clip: slip(clip.text, 4 - errors(clip)) + markup * (number_of(clip) == 3))
    store_metric(study, "UTMOS", {clip: 5 - errors(clip) + number_of(clip) / 100 for clip in study.clips})
    votes = listen(
        study, lambda clip, _: slip(clip.text, errors(clip)), listeners=8, score=lambda clip: 9 - errors(clip)
    )
    return report_of(votes, study)


@pytest.mark.parametrize(
    ("writes", "answer"),
    [
        (
            lambda clip: slip(clip.text, 3) if clip.system == "bravo" else clip.text,
            "Yes: wherever people tell two systems apart, asr puts them in the same order; "
            "of its CER of 15.0%, 0.0 points are spelling, 5.0 the recogniser and 10.0 the voice.",
        ),
        (lambda clip: slip(clip.text, 2) if clip.system == "alpha" else clip.text, "No: asr does not order"),
        (lambda clip: in_digits(clip.text) if clip.system == "alpha" else slip(clip.text), "Only by spoken form"),
    ],
)
def test_the_first_screen_the_terminal_and_the_paper_give_one_answer(tmp_path, writes, answer):
    study = study_of(tmp_path, NUMERIC)
    recognise(study, "asr", writes)
    report = report_of(
        listen(study, lambda clip, _: clip.text if clip.system == "alpha" else slip(clip.text, 2), 8), study
    )
    write_reports([report], tmp_path / "out", paper=True)
    for text in (repr(report), report._repr_html_(), (tmp_path / "out/paper/asr.tex").read_text(encoding="utf-8")):
        assert answer in text.replace("\\%", "%")
    assert list(report.asr["system"]) == ["alpha", "bravo"]


def test_systems_and_clips_are_ranked_beside_people(ranked):
    details = ranked.document["asr_details"]
    orders = {row["name"]: row for row in details["orders"] if row["against"] == "human_cer"}
    assert {name: (row["order"][0], row["agreed"], row["settled"]) for name, row in orders.items()} == {
        "agrees": ("alpha", 1, 1),
        "differs": ("bravo", 0, 1),
        "UTMOS": ("alpha", 1, 1),
    }
    rho = {(row["name"], row["against"]): row["rho"] for row in details["correlations"] if row["system"] is None}
    assert (rho["agrees", "human_cer"], rho["agrees", "score"]) == (1, -1)
    points = pd.DataFrame(details["points"]).query("name == 'UTMOS'")
    assert rho["UTMOS", "score"] == pytest.approx(stats.spearmanr(points["value"], points["score"]).statistic)


def test_a_metric_needs_no_recogniser_and_no_dictation(study):
    store_metric(study, "UTMOS", {clip: number_of(clip) for clip in study.clips})
    votes = listen(study, right, score=lambda clip: number_of(clip) // 2).drop(columns=["reference", "heard"])
    report = report_of(votes, study)
    [row] = report.document["asr_details"]["correlations"]
    assert (row["against"], row["rho"] > 0.98) == ("score", True)
    assert "UTMOS (across), mean score (up)" in render_html(report)


def test_the_interval_of_rho_holds_the_truth_when_clips_share_sentences():
    rng, sentences, held = np.random.default_rng(0), np.repeat(np.arange(50), 4), 0
    truth = 6 / np.pi * np.arcsin(0.8 / 2)  # Spearman's rho where Pearson's is 0.8
    for _ in range(200):
        shared = rng.normal(0, 2, 50)[sentences]
        x, y = (shared + rng.normal(size=200) for _ in range(2))
        _, low, high = spearman(x, y, sentences)
        held += low < truth < high
    assert held >= 184


@pytest.mark.parametrize("width", [360, 1280])
def test_the_section_fits_the_screen_and_texts_stay_text(browser, ranked, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_content(render_html(ranked))
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("script").count() == 0
    assert "<script>alert(1)</script>" in page.inner_text("#details")
    dots = page.get_by_role("img", name="agrees CER (across), mean score (up)").locator("circle")
    best, worst = (dots.filter(has_text=clip).bounding_box() for clip in ("alpha · s4", "bravo · s5"))
    assert dots.count() == 24
    assert (best["x"] < worst["x"], best["y"] < worst["y"]) == (True, True)
    page.close()
