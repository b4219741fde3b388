"""What the first screen and the methods paragraph say, and must not say."""

import json
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision, Haste, Skip
from kolisten.report.build import live_report
from kolisten.report.loading import Origin
from kolisten.report.render import render_clip, render_html, render_markdown, render_summary
from kolisten.storage.database import Database
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import crossed, dictations, typed
from tests.helpers import SENTENCES, write_study
from tests.report.studies import NATIVE, START, enrolments, judgements, report_of, study_of, version_of
from tests.votes.changes import configured

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = {"questions": [NATIVE], "recruitment": "students, paid by voucher", "max_plays": 2}
    return study_of(tmp_path_factory.mktemp("study"), condition={"noise_db": -3}, **settings)


def test_three_listeners_who_agree_settle_nothing():
    votes = crossed({"a": 5, "b": 6}, listeners=3)
    summary = render_summary(report_of(votes.assign(score=votes["system"].map({"a": 5, "b": 6}))))
    assert "Cannot tell yet whether a or b is rated higher" in summary
    assert "leads" not in summary


@pytest.mark.parametrize("means", [{"a": 5.1, "b": 5}, {"a": 5.1, "b": 5, "c": 5}])
def test_an_unsettled_gap_is_neither_a_lead_nor_close(means):
    report = report_of(crossed(means, listeners=4))
    assert report.prose.findings[0].text.startswith("Cannot tell yet")
    assert report.prose.findings[0].detail.startswith("The difference ")
    assert not {"leads", "close"} & set(render_markdown(report).split())


def test_systems_are_alike_only_within_a_declared_margin(tmp_path):
    votes = crossed({"alpha": 5, "bravo": 5}, listeners=30).assign(study="tones")
    study = load_study(write_study(tmp_path, margins={"score": 1}))
    alike = "alpha and bravo are alike: they differ by less than the margin of 1."
    assert report_of(votes, study).prose.findings[0].text == alike
    assert report_of(votes).prose.findings[0].text.startswith("Cannot tell yet")


def test_the_apps_votes_get_the_sequential_test_until_one_look_is_declared(study):
    usual, once = (report_of(judgements(study), one_look=one_look) for one_look in (False, True))
    assert "however often they are looked at. If nobody saw a result before the study ended, --one-look" in repr(usual)
    assert "sequential test" in usual.prose.methods
    assert "assume one look" in repr(once)
    assert "assume one look" in once.prose.methods
    assert usual.facts.pairs[0]["low"] < once.facts.pairs[0]["low"]
    assert "use --watched" in repr(report_of(crossed()))


def test_one_sentence_answers_for_the_score_and_the_error_rate_only_where_they_agree():
    votes = votes_frame(typed())
    answer = report_of(votes, one_look=True).prose.answers[0].answer
    assert answer == "alpha is rated higher than bravo, and is easier to understand."
    answer = report_of(votes.assign(score=10 - votes["score"]), one_look=True).prose.answers[0].answer
    assert answer == "bravo is rated higher than alpha. alpha is easier to understand than bravo."


def test_the_listeners_answers_are_counted_and_can_filter(study):
    records = [*judgements(study), *enrolments(study)]
    everyone, natives = report_of(records, study), report_of(records, study, where=["native=yes"])
    assert "“Is Korean your native language?”, the listeners answered: Yes 9, No 3." in everyone.prose.methods
    assert "native: 예 9명, 아니요 3명" in render_html(replace(everyone, language="ko"))
    assert natives.facts.counts.listeners == 9
    assert "Only votes with native=yes are reported. Left out: 45 votes." in natives.prose.notices
    assert "restricted to votes with native=yes" in natives.prose.methods


def test_a_column_that_could_name_listeners_is_not_shown():
    votes = crossed(listeners=4)
    report = report_of(votes.assign(nickname="nick-" + votes["listener"], group=votes["listener"] < "L2"))
    assert [answered.name for answered in report.facts.listeners.answers] == ["group"]
    assert "nick-" not in json.dumps(report.document)


def test_methods_come_from_declarations_and_measurements(study):
    report = report_of(judgements(study), study)
    for part in (
        "Each system had 60 votes.",
        "Recruitment: students, paid by voucher.",
        "played up to 2 times",
        "in speech-shaped noise at a signal-to-noise ratio of −3 dB",
        "a sample rate of 16 kHz and a loudness of −19",  # these tones did not pass through `build`
        "No size or stopping rule was declared.",
    ):
        assert part in report.prose.methods
    assert "[" not in report.prose.methods
    assert any("speech-shaped noise" in notice for notice in report.prose.notices)


def test_methods_give_the_settings_that_were_voted_under_and_not_the_studys_later_ones(tmp_path):
    shown = study_of(tmp_path, labels=["별로", "최고"], max_plays=1)
    votes, later = judgements(shown), configured(tmp_path, max_plays=3)
    stored, exported = (
        report_of(each, later).prose.methods for each in ([*votes, version_of(shown)], votes_frame(votes))
    )
    assert ("played once" in stored, "played" in exported) == (True, False)
    assert "from 1 (별로) to 5 (최고)" in stored
    assert "from 1 (별로) to 5 (최고)" in exported


@pytest.mark.parametrize(
    ("languages", "quoted"),
    [
        (["en"], "“Good?” from 1 (No)"),
        (["ko"], "“좋나요?” (Korean for “Good?”)"),
        (["ko", "en"], "“좋나요?” or “Good?”"),
    ],
)
def test_methods_quote_the_question_as_it_was_read_and_give_the_true_length_of_a_sitting(tmp_path, languages, quoted):
    labels = [{"ko": "아니요", "en": "No"}, {"ko": "예", "en": "Yes"}]
    study = study_of(tmp_path, sentences=SENTENCES[:2], ask={"ko": "좋나요?", "en": "Good?"}, labels=labels)
    panels = [judgements(study, 3, first=3 * n, page_language=language) for n, language in enumerate(languages)]
    methods = report_of([vote for panel in panels for vote in panel], study).prose.methods
    assert f"Listeners answered {quoted}" in methods
    assert "A sitting had up to 6 trials." in methods


@pytest.mark.parametrize(
    ("reason", "ending"),
    [("worse", "having found alpha to be the best."), ("alike", "as its best systems were alike within the margin.")],
)
def test_decisions_stand_in_the_report_of_the_store_and_of_its_export(tmp_path, reason, ending):
    study = study_of(tmp_path, listeners=40, stop_when="best", margins={"score": 0.3})
    made = {"study": study.id, "against": "alpha", "measure": "score", "edition": trial_kind_for(study).edition}
    records = [
        *judgements(study),
        Decision(action="retire", system="charlie", reason=reason, listeners=8, time=START + timedelta(20), **made),
        Decision(action="close", reason="best_found", listeners=12, time=START + timedelta(21), **made),
    ]
    for report in (report_of(records, study), report_of(votes_frame(records), study)):
        for text in (report.prose.methods, render_markdown(report).partition("## Methods")[0]):
            assert "After 8 listeners, charlie was retired as" in text
            assert f"After 12 listeners, the study closed, {ending}" in text
        assert "The study declared a size of 40 listeners. The plan was to retire" in report.prose.methods
        assert "stopped early by its declared rule" in report.prose.looks_note
        assert "Retired by the stopping rule: charlie." in report.prose.notices
    reopening = Decision(
        action="reopen",
        reason="organiser",
        reopenings=1,
        time=START + timedelta(22),
        study=study.id,
        edition=made["edition"],
    )
    assert "Retired" not in repr(report_of([*records, reopening], study))


def stuffed(study):
    """Sixty more listeners, who never fetched a clip, give charlie 5 and the others 1."""
    honest, records = judgements(study), []
    for vote in judgements(study, listeners=72)[len(honest) :]:
        [clip] = vote.clips
        lie = clip.model_copy(update={"score": 5 if clip.system == "charlie" else 1})
        mark = vote.model_dump(include={"study", "listener", "time", "vote_id"})
        records += [
            vote.model_copy(update={"clips": (lie,), "score": lie.score}),
            Haste(cause="not_fetched", dropped=True, **mark),
        ]
    return [*honest, *records]


def test_hasty_votes_are_set_aside_and_decide_nothing_even_where_they_count(tmp_path, study):
    prose = report_of(stuffed(study), study, one_look=True).prose
    assert prose.findings[0].text == "alpha is rated higher than every other system."
    assert "Set aside: 900 votes sent before the audio could have been heard." in prose.notices
    keeping = study_of(tmp_path, drop_hasty=False)
    summary = repr(report_of(stuffed(keeping), keeping, one_look=True))
    assert "Leaving out the 900 votes sent before the audio could have been heard would change" in summary
    assert "charlie is rated higher" not in summary


def test_a_verdict_that_rests_on_listeners_with_few_votes_is_named():
    brief = crossed({"alpha": 10, "bravo": 0}, listeners=200, sentences=10, seed=1)
    brief = brief[brief["listener"].str[-1] == brief["sentence"].str[-1]].assign(listener=lambda v: "B" + v["listener"])
    notices = report_of(pd.concat([crossed({"alpha": 5, "bravo": 5}), brief], ignore_index=True)).prose.notices
    assert "Leaving out the 200 listeners with fewer than 5 trials each would change 1 verdict." in notices


def test_corrected_texts_and_replaced_recordings_are_stated(tmp_path):
    study = load_study(write_study(tmp_path, ["사십 분 기다리세요", *SENTENCES[1:]]))
    hashes = {(clip.system, clip.sentence): clip.sha256 for clip in study.clips if clip.sentence != "s5"}
    votes = votes_frame(typed())
    votes["clip_sha256"] = [hashes.get(clip, "0" * 64) for clip in zip(votes["system"], votes["sentence"], strict=True)]
    kept, dropped = report_of(votes, study, keep_replaced=True), report_of(votes, study)
    assert "Scored again, against a text that was corrected later: 12 votes." in kept.prose.notices
    assert any(notice.startswith("Counted, as was asked: 12 votes on recordings") for notice in kept.prose.notices)
    assert "Set aside: 12 votes on recordings that were replaced or removed." in dropped.prose.notices
    assert dropped.facts.counts.votes == 48


def test_the_store_and_its_export_give_one_report_and_skipped_checks_are_told(kolisten, tmp_path, study):
    votes = judgements(study)
    check = votes[0].model_copy(update={"vote_id": "check", "kind": "attention", "attention_passed": True})
    clip = {"system": "alpha", "sentence": "s1", "clip_sha256": ""}
    skip = Skip(skip_id="1", study=study.id, listener="L1", time=START, kind="attention", **clip)
    with Database(tmp_path / "data") as database:
        database.add([*votes, check, skip, *enrolments(study), version_of(study)])
    summary = kolisten("report", "--study", study.folder, "--out", "store").out
    assert "Set aside: 15 votes of listeners who skipped every attention check." in summary
    assert "Counted, though they answered no attention check: 10 listeners (150 votes)." in summary
    assert kolisten("export", "votes.csv").code == 0
    assert kolisten("report", "votes.csv", "--study", study.folder, "--out", "file").code == 0
    store, file = (json.loads((tmp_path / out / "report.json").read_bytes()) for out in ("store", "file"))
    assert store["input"]["votes_sha256"] == file["input"]["votes_sha256"]
    # A file has a hash of its own, and no skips.
    assert {key for key in store if store[key] != file[key]} == {"input", "coverage", "listeners"}


def test_the_live_report_is_the_commands_and_keeps_to_the_present_test(study):
    records = [*judgements(study), *typed(study=study.id)]
    table = tidy_votes(votes_frame(records))
    report = live_report(table, study, Origin())
    assert (report.facts.counts.votes, report.facts.pairs) == (180, report_of(records, study).facts.pairs)
    assert "Set aside: 60 votes on another question." in report.prose.notices
    empty = live_report(table[:0], study, Origin(), "ko")
    assert (empty.prose.size, empty.prose.notices) == ("응답 0건 · 청취자 0명", ["아직 응답이 없습니다."])


def test_heard_as_shows_only_what_was_typed():
    report = report_of(dictations("소화제", "진통제", "해열제", reference="수면제"))
    assert "수면제→소화제\xa0(1), 수면제→진통제\xa0(1), 수면제→해열제\xa0(1)" in render_html(report)


def test_one_clips_page_has_every_answer_unless_it_is_withheld():
    answers = [f"답 {'가' * number}" for number in range(1, 9)]
    page = render_clip(report_of(dictations(*answers)), "alpha", "s1")
    assert (page.count("1×"), "<details" in page) == (8, False)
    assert "답" not in render_clip(report_of(dictations(*answers, held_out=True)), "alpha", "s1")
    assert "No vote on this clip counts yet." in render_clip(report_of(votes_frame(typed())), "<b>", "s1")
