"""What the dealer makes of earlier votes when a study has changed, or another is served from the same data folder."""

import json

import pytest

from kolisten.evaluation.votes.records import Decision
from tests.helpers import write_tone
from tests.web.routes.site import sentences


def edit(site, change):
    manifest = site.folder / "manifest.json"
    document = json.loads(manifest.read_text("utf-8"))
    change(document)
    manifest.write_text(json.dumps(document), "utf-8")
    site.restart()


def record_anew(site, system, like="bravo"):
    """Replaces a system's clips, or adds the system."""

    def change(document):
        model = [clip for clip in document["clips"] if clip["system"] == like]
        document["clips"] = [clip for clip in document["clips"] if clip["system"] != system]
        for number, clip in enumerate(model):
            file = f"clips/{system}-anew-{number}.flac"
            write_tone(site.folder / file, pitch=900 + 50 * len(system) + number)
            kept = {name: clip[name] for name in ("sentence", "text")}
            document["clips"].append({"system": system, "file": file, **kept})

    edit(site, change)


CHANGES = {
    "replaced": lambda site: record_anew(site, "bravo"),
    "added": lambda site: record_anew(site, "charlie"),
    "reworded": lambda site: site.restart(ask="소음이 얼마나 거슬리나요?"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("plan", [{"target_votes": 2}, {"listeners": 2}], ids=["target", "size"])
@pytest.mark.parametrize("test", ["mos", "cmos", "mushra"])
def test_a_study_that_was_full_opens_for_what_is_new_and_closes_again(open_site, test, plan, change):
    site = open_site(test, sentences(2), practice=0, **plan)
    assert [site.visitor().sit() for _ in range(3)] == ["exhausted", "exhausted", "closed"]
    CHANGES[change](site)
    assert [site.visitor().sit() for _ in range(3)] == ["exhausted", "exhausted", "closed"]


@pytest.mark.parametrize("change", CHANGES)
def test_decisions_lapse_with_the_votes_that_they_rested_on(open_site, change):
    site = open_site("mos", sentences(2))
    decided = {"study": site.study.id, "time": site.now, "edition": site.dealer.kind.edition, "reason": "worse"}
    site.database.add([Decision(**decided, action="retire", system="bravo"), Decision(**decided, action="close")])
    site.restart(sitting=19)
    assert site.visitor().sit() == "closed"
    CHANGES[change](site)
    site.visitor().sit()
    assert "bravo" in {answer.system for answer in site.answers()}


def test_screened_out_listeners_do_not_fill_a_mushra_study(open_site):
    site = open_site("mushra", sentences(2), listeners=2)
    for _ in range(2):
        site.visitor().sit(scores=[50] * 5)  # the hidden reference too
    assert site.dealer.status().listeners == 0
    assert [site.visitor().sit() for _ in range(3)] == ["exhausted", "exhausted", "closed"]


@pytest.mark.parametrize("done", [3, 4], ids=["midway", "finished"])
@pytest.mark.parametrize("second", [{"test": "ab"}, {"ask": "어느 쪽이 더 슬픈가요?"}])
def test_answers_to_another_question_are_no_part_of_the_sitting(open_site, second, done):
    site = open_site("cmos", sitting=4, crowd={"completion_code": "C0DE"})
    visitor = site.visitor("?PROLIFIC_PID=5f3a")
    visitor.vote(done)
    site.restart(**second)
    assert (visitor.call("deal")["position"], visitor.state["votes"]) == (1, 0)
    visitor.sit()
    assert [answer.position for answer in site.answers()[done:]] == [1, 2, 3, 4]
    assert visitor.call("finish")["summary"]["code"] == "C0DE"


@pytest.mark.parametrize("step", ["vote", "skip"])
def test_a_sentence_from_another_study_is_dealt_last_and_is_no_first_hearing(open_site, step):
    site = open_site("mos", sentences(3), systems=["alpha"], show_text=True)
    visitor = site.visitor()
    shown = visitor.trial["text"]
    visitor.vote() if step == "vote" else visitor.skip(plays=0)
    edit(site, lambda document: document.update(id="second", settings={}))
    assert not visitor.call("hello")["known"]
    visitor.sit()
    heard = [(answer.reference == shown, answer.first_hearing) for answer in site.answers()[-3:]]
    assert heard == [(False, True), (False, True), (True, False)]


def test_stopping_before_any_vote_unblinds_nobody(open_site):
    site = open_site(reveal="answer")
    visitor = site.visitor()
    visitor.call("deal")
    assert visitor.call("finish", stop=True)["summary"]["systems"] == []
    visitor.call("deal", more=True)
    visitor.vote()
    assert not site.answers()[0].unblinded


@pytest.mark.parametrize(
    ("test", "field", "error"),
    [("proofread", "text", "gone"), ("mos", "instruction", "gone"), ("dictation", "text", None)],
)
def test_an_answer_is_not_stored_under_words_that_its_listener_did_not_see(open_site, test, field, error):
    site = open_site(test, sentences(1))
    visitor = site.visitor()
    answer = visitor.answer()
    edit(site, lambda document: [clip.update({field: "아주 다른 새 문장"}) for clip in document["clips"]])
    assert visitor.post("judge", **answer).get("error") == error
    assert len(site.answers()) == (error is None)
    visitor.call("deal")
    visitor.vote()
