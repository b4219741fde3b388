"""What the first screen and the methods paragraph say, and must not say."""

import json
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision, Haste, Skip
from kolisten.report.build import Origin, build_report, live_report
from kolisten.report.render import render_clip, render_html, render_markdown, render_summary
from kolisten.storage.database import Database
from kolisten.storage.frames import to_frame, votes_frame
from tests.analysis.tables import crossed, dictations, typed
from tests.helpers import SENTENCES, write_study
from tests.report.studies import NATIVE, START, enrolments, judgements, report_of, study_of, version_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = {"questions": [NATIVE], "recruitment": "students, paid by voucher", "max_plays": 2}
    return study_of(tmp_path_factory.mktemp("study"), condition={"noise_db": -3}, **settings)


def test_three_listeners_who_agree_settle_nothing():
    votes = crossed({"a": 5, "b": 6}, listeners=3)
    summary = render_summary(build_report(votes.assign(score=votes["system"].map({"a": 5, "b": 6}))))
    assert "Cannot tell yet whether a or b is rated higher" in summary
    assert "leads" not in summary


@pytest.mark.parametrize("means", [{"a": 5.1, "b": 5}, {"a": 5.1, "b": 5, "c": 5}])
def test_an_unsettled_gap_is_neither_a_lead_nor_close(means):
    report = build_report(crossed(means, listeners=4))
    assert report.words.findings[0].text.startswith("Cannot tell yet")
    assert report.words.findings[0].detail.startswith("The difference ")
    assert not {"leads", "close"} & set(render_markdown(report).split())


def test_systems_are_alike_only_within_a_declared_margin(tmp_path):
    votes = crossed({"alpha": 5, "bravo": 5}, listeners=30).assign(study="tones")
    study = load_study(write_study(tmp_path, margins={"score": 1}))
    alike = "alpha and bravo are alike: they differ by less than the margin of 1."
    assert build_report(votes, study).words.findings[0].text == alike
    assert build_report(votes).words.findings[0].text.startswith("Cannot tell yet")


def test_the_report_says_whether_it_assumes_one_look(study):
    once, watched = (report_of(judgements(study), watched=watched) for watched in (False, True))
    assert "assume one look" in render_summary(once)
    assert "assume one look" in once.words.methods
    assert "however often they are looked at" in render_summary(watched)
    assert "normal-mixture bound" in watched.words.methods
    assert watched.facts.pairs[0]["low"] < once.facts.pairs[0]["low"]


def test_the_listeners_answers_are_counted_and_can_filter(study):
    records = [*judgements(study), *enrolments(study)]
    everyone, natives = report_of(records, study), report_of(records, study, where=["native=yes"])
    assert "The listeners differ in: native (Yes 9, No 3)." in everyone.words.notices
    assert "“Is Korean your native language?”, the listeners answered: Yes 9, No 3." in everyone.words.methods
    assert "native (예 9명, 아니요 3명)" in render_html(replace(everyone, language="ko"))
    assert natives.facts.counts.listeners == 9
    assert "Only votes with native=yes are reported. Left out: 45 votes." in natives.words.notices
    assert "restricted to votes with native=yes" in natives.words.methods


def test_a_column_that_could_name_listeners_is_not_shown():
    votes = crossed(listeners=4)
    report = build_report(votes.assign(nickname="nick-" + votes["listener"], group=votes["listener"] < "L2"))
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
        assert part in report.words.methods
    assert "[" not in report.words.methods
    assert any("speech-shaped noise" in notice for notice in report.words.notices)


def test_methods_give_the_labels_that_were_shown_and_not_the_studys_later_ones(tmp_path):
    shown = study_of(tmp_path, labels=["별로", "최고"], max_plays=1)
    later = study_of(tmp_path, labels=["나쁨", "좋음"], max_plays=3)
    stored = report_of(judgements(shown), later, Origin(manifests=[version_of(shown)])).words.methods
    assert "from 1 (별로) to 5 (최고)" in stored
    assert "played once" in stored
    exported = report_of(judgements(shown), later).words.methods
    assert "[add the scale's labels]" in exported
    assert not any(word in exported for word in ("나쁨", "Bad", "played"))


def test_decisions_stand_in_the_report_and_its_methods(tmp_path):
    study = study_of(tmp_path, listeners=40, stop_when="best")
    made = {"study": study.id, "time": START + timedelta(days=20), "against": "alpha", "measure": "score"}
    decisions = [
        Decision(action="retire", system="charlie", reason="worse", listeners=8, **made),
        Decision(action="close", reason="best_found", listeners=12, **made),
    ]
    report = report_of(judgements(study), study, Origin(decisions=decisions))
    for text in (report.words.methods, render_markdown(report).partition("## Listeners")[0]):
        assert "After 8 listeners, charlie was retired as worse than alpha in mean score." in text
        assert "After 12 listeners, the study closed, having found alpha to be the best." in text
    assert "The study declared a size of 40 listeners. It was to retire" in report.words.methods
    assert "stopped early by its declared rule" in report.words.looks_note


def stuffed(study, dropped):
    """Sixty more listeners, who never fetched a clip, give charlie 5 and the others 1."""
    honest, records = judgements(study), []
    for vote in judgements(study, listeners=72)[len(honest) :]:
        [clip] = vote.clips
        lie = clip.model_copy(update={"score": 5 if clip.system == "charlie" else 1})
        mark = vote.model_dump(include={"study", "listener", "time", "vote_id"})
        records += [vote.model_copy(update={"clips": (lie,)}), Haste(cause="not_fetched", dropped=dropped, **mark)]
    return [*honest, *records]


def test_hasty_votes_that_count_give_the_verdict_both_ways(study):
    assert (
        "Counted, though sent before the audio could have been heard: 900 votes. "
        "With them: charlie is rated higher than every other system. "
        "Without them: alpha is rated higher than every other system."
    ) in report_of(stuffed(study, dropped=False)).words.notices
    words = report_of(stuffed(study, dropped=True)).words
    assert words.findings[0].text == "alpha is rated higher than every other system."
    assert "Left out, as the study declared: 900 votes sent before the audio could have been heard." in words.notices


def test_a_verdict_that_rests_on_listeners_with_few_votes_is_named():
    brief = crossed({"alpha": 10, "bravo": 0}, listeners=200, sentences=10, seed=1)
    brief = brief[brief["listener"].str[-1] == brief["sentence"].str[-1]].assign(listener=lambda v: "B" + v["listener"])
    notices = build_report(pd.concat([crossed({"alpha": 5, "bravo": 5}), brief], ignore_index=True)).words.notices
    assert "Leaving out the 200 listeners with fewer than 5 trials each would change 1 verdict." in notices


def test_a_system_that_joined_later_is_compared_on_shared_sittings(tmp_path):
    before = load_study(write_study(tmp_path / "before", test="mos"))
    after = study_of(tmp_path / "after")
    votes = [
        vote if int(vote.listener[1:]) >= 6 else vote.model_copy(update={"manifest_sha256": before.manifest_sha256})
        for vote in judgements(after)
        if int(vote.listener[1:]) >= 6 or vote.clips[0].system != "charlie"
    ]
    words = report_of([*votes, version_of(before), version_of(after)]).words
    assert any("compared on the sittings that had both" in notice for notice in words.notices)
    assert "compared on the sittings in which both systems were being dealt" in words.methods


def test_corrected_texts_and_replaced_recordings_are_stated(tmp_path):
    study = load_study(write_study(tmp_path, ["사십 분 기다리세요", *SENTENCES[1:]]))
    hashes = {(clip.system, clip.sentence): clip.sha256 for clip in study.clips if clip.sentence != "s5"}
    votes = [v.model_copy(update={"clip_sha256": hashes.get((v.system, v.sentence), "0" * 64)}) for v in typed()]
    kept, dropped = report_of(votes, study, keep_replaced=True), report_of(votes, study)
    assert "Scored again, against a text that was corrected later: 12 votes." in kept.words.notices
    assert any(notice.startswith("Counted: 12 votes on recordings that") for notice in kept.words.notices)
    assert "Left out: 12 votes on recordings that have since been replaced." in dropped.words.notices
    assert dropped.facts.counts.votes == 48


def test_the_store_and_its_export_give_one_report_and_skipped_checks_are_told(kolisten, tmp_path, study):
    votes = judgements(study)
    check = votes[0].model_copy(update={"vote_id": "check", "kind": "attention", "attention_passed": True})
    clip = {"system": "alpha", "sentence": "s1", "clip_sha256": ""}
    skip = Skip(skip_id="1", study=study.id, listener="L1", time=START, kind="attention", **clip)
    with Database(tmp_path / "data") as database:
        database.add([*votes, check, skip, *enrolments(study), version_of(study)])
    summary = kolisten("report", "--study", study.folder, "--out", "store").out
    assert "Not complete, and left out, for skipping every attention check: 1 listener (15 votes)." in summary
    assert "Counted, though they answered no attention check: 10 listeners (150 votes)." in summary
    assert "No clip was skipped" not in (tmp_path / "store/report.md").read_text(encoding="utf-8")
    assert kolisten("export", "votes.csv").code == 0
    assert kolisten("report", "votes.csv", "--study", study.folder, "--out", "file").code == 0
    store, file = (json.loads((tmp_path / out / "report.json").read_bytes()) for out in ("store", "file"))
    assert store["input"]["votes_sha256"] == file["input"]["votes_sha256"]
    # A file has a hash of its own, and no skips.
    assert {key for key in store if store[key] != file[key]} == {"input", "coverage", "listeners", "notices"}
    assert store["notices"] == [*file["notices"], "Listeners skipped 1 attention check."]


def test_the_live_report_keeps_to_the_present_test(study):
    table = tidy_votes(votes_frame([*judgements(study), *typed()]))
    report = live_report(table, study, Origin())
    assert (report.facts.counts.votes, report.facts.looks.reason) == (180, "watched")
    assert "Left out: 60 votes from when the study had another test or scale." in report.words.notices
    empty = live_report(table[:0], study, Origin(), "ko")
    assert (empty.words.size, empty.words.notices) == ("응답 0건 · 청취자 0명", ["아직 응답이 없습니다."])


def test_heard_as_shows_only_what_was_typed():
    report = build_report(dictations("소화제", "진통제", "해열제", reference="수면제"))
    assert "수면제→소화제\xa0(1), 수면제→진통제\xa0(1), 수면제→해열제\xa0(1)" in render_html(report)


def test_one_clips_page_has_every_answer_unless_it_is_withheld():
    answers = [f"답 {'가' * number}" for number in range(1, 9)]
    page = render_clip(build_report(dictations(*answers)), "alpha", "s1")
    assert (page.count("1×"), "<details" in page) == (8, False)
    assert "답" not in render_clip(build_report(dictations(*answers, held_out=True)), "alpha", "s1")
    assert "No vote on this clip counts yet." in render_clip(build_report(to_frame(typed())), "<b>", "s1")
