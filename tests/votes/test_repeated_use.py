"""A study that is run again after it has changed: votes come through the routes, and verdicts from the commands."""

import json
import shutil
from contextlib import ExitStack

import pytest

from tests.helpers import write_study
from tests.storage.records import write_study_of
from tests.votes import changes
from tests.web.routes.site import Site, sentences

PASS, FAIL, UNDECIDED = 0, 1, 3
GATE = ("gate", "--new", "new", "--old", "old", "--margin", "score=1")


@pytest.fixture
def serve(tmp_path):
    """Serves a folder from the data folder that the commands read, each time later than before."""
    sites = []
    with ExitStack() as running:

        def start(folder, **options):
            sites.append(site := Site(folder, tmp_path / "data", **options))
            running.callback(site.stop)
            site.wait(86_400 * len(sites))
            site.store.catch_up()
            return site

        yield start


def mos(folder, study_id="tones", **settings):
    write_study(folder, sentences(12), ("new", "old"), test="mos", sitting=8, **settings)
    changes.edited(folder, lambda manifest: manifest.update(id=study_id))
    return folder


def listen(site, listeners=12, *, hear=True, **means):
    """Each listener rates each system at its mean, and now and then a point lower."""
    for number in range(listeners):
        visitor = site.visitor()
        visitor.call("deal")
        site.wait(60)
        while visitor.state["stage"] == "trial":
            scores = [means[visitor.clips[0].system] - ((number + visitor.state["position"]) % 7 == 0)]
            visitor.vote(scores=scores) if hear else visitor.call("judge", **visitor.answer(scores=scores))


def reported(kolisten, tmp_path, *arguments):
    done = kolisten("report", *arguments, "--out", "report")
    assert done.code == 0, done.err
    return json.loads((tmp_path / "report/report.json").read_bytes())


def counts(*arguments):
    return reported(*arguments)["counts"]


def exported(kolisten):
    assert kolisten("export", "votes.csv").code == 0
    return "votes.csv"


def test_votes_on_replaced_recordings_do_not_pass_their_successor(tmp_path, serve, kolisten):
    listen(serve(study := mos(tmp_path / "study")), new=5, old=3)
    assert kolisten(*GATE, "--study", study).code == PASS
    changes.recorded(study, "new")
    assert kolisten(*GATE, "--study", study).code == UNDECIDED
    assert kolisten(*GATE, "--study", study, "--keep-replaced").code == PASS
    # One listener has heard few of the new clips, yet the export alone tells that all were replaced.
    listen(serve(study), 1, new=2, old=3)
    votes = exported(kolisten)
    shutil.rmtree(study)
    assert kolisten(*GATE, votes).code == UNDECIDED


@pytest.mark.parametrize("size", [{}, {"listeners": 12}])
def test_a_release_that_changes_some_clips_does_not_pass_on_the_others(tmp_path, serve, kolisten, size):
    listen(serve(study := mos(tmp_path / "study", **size)), new=5, old=4)
    changes.recorded(study, "new", ["s1"])
    assert kolisten(*GATE, "--study", study).code == PASS
    changes.recorded(study, "new", ["s2", "s3", "s4"])
    assert kolisten(*GATE, "--study", study).code == UNDECIDED
    assert kolisten(*GATE, "--study", study, "--keep-replaced").code == PASS
    assert [pair["state"] for pair in reported(kolisten, tmp_path, "--study", study)["pairs"]] == ["unheard"]
    listen(site := serve(study), 1, new=5, old=4)
    assert kolisten(*GATE, exported(kolisten)).code == UNDECIDED
    listen(site, new=5, old=4)
    assert kolisten(*GATE, "--study", study).code == kolisten(*GATE, exported(kolisten)).code == PASS


def test_new_sentences_must_be_heard_before_a_voice_passes(tmp_path, serve, kolisten):
    listen(serve(study := mos(tmp_path / "study", listeners=12)), new=5, old=4)
    changes.with_more_sentences(study, 6)
    assert kolisten(*GATE, "--study", study).code == UNDECIDED
    listen(serve(study), new=5, old=4)
    assert kolisten(*GATE, "--study", study).code == PASS


def test_a_voice_does_not_pass_on_the_clips_that_listeners_did_not_skip(tmp_path, serve, kolisten):
    site = serve(study := mos(tmp_path / "study"))
    for _ in range(14):
        (visitor := site.visitor()).call("deal")
        site.wait(60)
        while visitor.state["stage"] == "trial":
            clip = visitor.clips[0]
            visitor.skip() if clip.system == "new" and clip.sentence in ("s1", "s2", "s3") else visitor.vote()
    assert kolisten(*GATE, "--study", study).code == UNDECIDED
    assert [pair["state"] for pair in reported(kolisten, tmp_path, "--study", study)["pairs"]] == ["unheard"]


def test_colleagues_who_come_back_more_lenient_do_not_pass_a_worse_release(tmp_path, serve, kolisten):
    study = write_study(tmp_path / "study", sentences(40), ("new", "old"), test="mos", sitting=12)
    keys = [f"{number:032x}" for number in range(8)]
    for means in ({"new": 2, "old": 2}, {"new": 4, "old": 5}):
        changes.recorded(study, "new")
        site = serve(study)
        for number, key in enumerate(keys):
            (visitor := site.visitor()).key = key
            visitor.call("deal", more=True)
            site.wait(60)
            while visitor.state["stage"] == "trial":
                visitor.vote(scores=[means[visitor.clips[0].system] - ((number + visitor.state["position"]) % 7 == 0)])
    report = reported(kolisten, tmp_path, "--study", study)
    assert [row["system"] for row in report["systems"]] == ["old", "new"]
    assert report["pairs"][0]["difference"] == pytest.approx(-1, abs=0.2)
    assert kolisten(*GATE[:-1], "score=0.5", "--study", study).code != PASS
    assert kolisten("verify", "report").code == 0


@pytest.mark.parametrize("change", ["recorded", "corrected", "added"])
def test_mending_the_marked_clips_does_not_clear_those_that_nobody_heard(tmp_path, serve, kolisten, change):
    study = write_study(tmp_path / "study", sentences(60), ["new"], test="proofread", sitting=8)

    def proofread():
        site = serve(study)
        for _ in range(3):
            (visitor := site.visitor()).call("deal")
            while visitor.state["stage"] == "trial":
                visitor.vote(marks=[0] * (not site.answers()))
        return site.answers()[0].sentence

    def fault_rate():
        return reported(kolisten, tmp_path, "--study", study)["systems"][0]["fault_rate"]

    marked = proofread()
    assert fault_rate() > 0
    if change == "recorded":
        changes.recorded(study, "new", [marked])
    elif change == "corrected":
        changes.with_sentence_fields(study, marked, text="고친 문장")
    else:
        changes.with_more_sentences(study, 5)
    assert fault_rate() is None
    proofread()
    assert fault_rate() is not None


def test_two_studies_in_one_folder_are_never_pooled(tmp_path, serve, kolisten):
    listen(serve(mos(tmp_path / "first", "spring")), new=5, old=3)
    listen(serve(mos(tmp_path / "second", "autumn")), new=2, old=5)
    refused = kolisten(*GATE)
    assert refused.code not in (PASS, FAIL, UNDECIDED)
    assert "spring" in refused.err and "autumn" in refused.err
    for folder, name, code in (("first", "spring", PASS), ("second", "autumn", FAIL)):
        done = kolisten(*GATE, "--study", folder)
        assert (done.code, name in done.out) == (code, True)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (["--ask", "잡음이 얼마나 거슬리나요?"], 0),
        (["--ask", "음질이 어떤가요?", "--same-question"], 16),
        (["--labels", "거슬림|괜찮음"], 0),
        (["--scale", "1-7"], 0),
        (["--show-text"], 0),
        (["--sitting", "8", "--comments"], 16),
    ],
)
def test_only_votes_on_the_present_question_count(tmp_path, serve, kolisten, change, kept):
    listen(serve(study := mos(tmp_path / "study")), 2, new=5, old=3)
    done = kolisten("configure", study, *change)
    assert done.code == 0, done.err
    listen(serve(study), 1, new=2, old=3)
    assert counts(kolisten, tmp_path, "--study", study)["votes"] == 8 + kept
    votes = exported(kolisten)
    shutil.rmtree(study)
    declared = change if "--scale" in change else []
    assert counts(kolisten, tmp_path, votes, *declared)["votes"] == 8 + kept


def test_two_manifests_without_an_id_keep_their_votes_apart(tmp_path, serve, kolisten):
    for name, listeners in (("a", 2), ("b", 1)):
        folder = write_study(tmp_path / name, sentences(3))
        for system in ("alpha", "bravo"):
            changes.recorded(folder, system)
        (folder / "manifest.json").write_text(json.dumps(json.loads((folder / "manifest.json").read_bytes())["clips"]))
        site = serve(folder)
        for _ in range(listeners):
            site.visitor().vote(3)
    assert [counts(kolisten, tmp_path, "--study", name)["votes"] for name in "ab"] == [6, 3]


def test_a_copy_with_another_test_has_sittings_and_a_report_of_its_own(tmp_path, serve, kolisten):
    cmos = write_study(tmp_path / "cmos", test="cmos", sitting=4)
    changes.configured(ab := shutil.copytree(cmos, tmp_path / "ab"), test="ab")
    (visitor := serve(cmos).visitor()).vote(3)
    (again := serve(ab).visitor()).key = visitor.key
    assert again.sit() != "trial"
    assert [counts(kolisten, tmp_path, "--study", study)["votes"] for study in (cmos, ab)] == [3, 4]


def test_a_sentence_from_another_study_is_no_first_hearing(tmp_path, serve, kolisten):
    shown = write_study(tmp_path / "shown", sentences(1), ["alpha"], test="proofread")
    typed = write_study(tmp_path / "typed", sentences(2), ["alpha"])
    changes.edited(typed, lambda manifest: manifest.update(id="typed"))
    (visitor := serve(shown).visitor()).vote()
    (again := serve(typed).visitor()).key = visitor.key
    again.vote(2)
    found = counts(kolisten, tmp_path, "--study", typed)
    assert (found["votes"], found["dictations"]) == (2, 1)


@pytest.mark.parametrize("size", [{"target_votes": 1}, {"listeners": 2}])
@pytest.mark.parametrize("system", ["alpha", "charlie"])
@pytest.mark.parametrize("test", ["mushra", "mos"])
def test_a_full_study_opens_for_a_replaced_or_added_system(tmp_path, serve, test, system, size):
    site = serve(study := write_study_of(test, tmp_path / "study", sentences(2), **size))
    while not site.dealer.status().closed:
        site.visitor().sit()
    changes.configured(study, recruitment="colleagues")
    assert serve(study).dealer.status().closed
    changes.recorded(study, system)
    assert not serve(study).dealer.status().closed


def test_a_screened_listener_does_not_fill_a_place(tmp_path, serve):
    site = serve(write_study_of("mushra", tmp_path / "study", sentences(2), listeners=2))
    site.visitor().sit()
    site.visitor().sit(scores=[50] * 4)
    assert not site.dealer.status().closed
    site.visitor().sit()
    assert site.dealer.status().closed


def test_votes_on_audio_that_was_never_fetched_do_not_turn_a_verdict(tmp_path, serve, kolisten):
    listen(site := serve(study := mos(tmp_path / "study")), new=2, old=5)
    listen(site, 20, hear=False, new=5, old=2)
    assert kolisten(*GATE, "--study", study).code == FAIL
    assert kolisten(*GATE, exported(kolisten)).code == FAIL
    assert kolisten("configure", study, "--no-drop-hasty").code == 0
    assert counts(kolisten, tmp_path, "--study", study)["votes"] == 32 * 8


def test_one_client_with_many_keys_does_not_turn_a_verdict(tmp_path, serve, kolisten):
    study = mos(tmp_path / "study")
    for address in ("203.0.113.1", "203.0.113.2"):
        listen(serve(study, peer=address), 6, new=2, old=5)
    listen(site := serve(study, peer="203.0.113.9"), 40, new=5, old=2)
    done = kolisten(*GATE, "--study", study)
    assert (done.code, "doubtful group" in done.out) == (UNDECIDED, True), done.out
    assert kolisten("export", "open.csv", "--publish", "--study", study).code == 0
    assert kolisten(*GATE, "open.csv").code == UNDECIDED
    labels = {record.network for _, record in site.database.after(0) if hasattr(record, "network")}
    written = (tmp_path / "open.csv").read_text(encoding="utf-8") + (tmp_path / exported(kolisten)).read_text("utf-8")
    assert len(labels) == 3 and not any(secret in written for secret in (*labels, "203.0.113"))


def test_a_classroom_on_one_network_gets_its_verdict(tmp_path, serve, kolisten):
    listen(serve(study := mos(tmp_path / "study"), peer="203.0.113.1"), new=5, old=3)
    assert kolisten(*GATE, "--study", study).code == PASS
