"""Several studies behind one link."""

import json

import pytest

from kolisten.evaluation.listening.links import new_invitation
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.records import Arrival, Completion, Decision, Enrolment
from tests.study.studies import write_test_study
from tests.web.routes.site import Site, sentences

CROWD = {"completion_code": "C0DE"}
LINK = "?PROLIFIC_PID=5f3a"
NATIVE = {"id": "native", "text": "모국어?"}


@pytest.fixture
def open_parts(tmp_path):
    """Each part is a dict of settings. Its study has the test's name as its id, and sittings of two trials."""
    sites = []

    def open_programme(*parts):
        folders = []
        for part in parts:
            settings = {"sitting": 2, **part}
            name, texts = settings.pop("id", settings["test"]), settings.pop("texts", sentences(6))
            folders.append(write_test_study(tmp_path / f"part{len(folders)}", settings.pop("test"), texts, **settings))
            manifest = folders[-1] / "manifest.json"
            manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"id": name}), "utf-8")
        sites.append(Site(folders[0], tmp_path / "data", then=folders[1:]))
        return sites[-1]

    yield open_programme
    for site in sites:
        site.stop()


def paper(**first):
    return {"test": "mos", **first}, {"test": "smos"}, {"test": "cmos"}


def close(site, study, action="close", reopenings=0):
    site.database.add([Decision(study=study, time=site.now, action=action, reason="organiser", reopenings=reopenings)])


def studies_of(site):
    return [answer.study for answer in site.answers()]


def test_a_paid_participant_takes_all_parts_with_one_enrolment_and_gets_one_code(open_parts, tmp_path):
    site = open_parts(*paper(crowd=CROWD, consent="동의", questions=[NATIVE], sound_check=True))
    phone, laptop = site.visitor(LINK), site.visitor(LINK)
    hello = phone.call("hello")
    assert [(part["test"], part["paid"]) for part in hello["parts"]] == [("mos", True), ("smos", True), ("cmos", True)]
    assert phone.call("deal")["stage"] == "enrol"
    phone.call("enrol", consent=True, answers={"native": 0}, sound_check=True)
    steps = [phone.vote() for _ in range(3)]
    assert [(step["part"], step["position"], step["begun"]) for step in steps] == [
        (0, 2, True),
        (1, 1, False),
        (1, 2, True),
    ]
    assert phone.call("finish")["stage"] == "trial"

    site.restart(tmp_path / "wiped")
    phone.call("resend", receipts=phone.receipts)
    assert (laptop.call("hello")["part"], laptop.sit()) == (1, "break")
    for device in (laptop, phone):
        summary = device.call("finish")["summary"]
        assert (summary["code"], summary["votes"], summary["can_go_on"]) == ("C0DE", 6, False)
    assert studies_of(site) == ["mos", "mos", "smos", "smos", "cmos", "cmos"]
    assert {answer.listener for answer in site.answers()} == {hello["listener"]}
    for kind in (Enrolment, Completion, Arrival):
        assert [record.study for record in site.stored(kind)] == ["mos", "smos", "cmos"]


@pytest.mark.parametrize("votes", [0, 2, 3, 4, 5])
def test_a_participant_who_stops_in_any_part_has_no_code_until_they_come_back(open_parts, votes):
    site = open_parts(*paper(crowd=CROWD))
    visitor = site.visitor(LINK)
    for _ in range(votes):
        visitor.vote()
    summary = visitor.call("finish", stop=True)["summary"]
    assert (summary["shortfall"], summary["code"], summary["can_go_on"]) == ("stopped", "", True)
    assert not any(each.complete for each in site.stored(Completion))
    assert (visitor.call("deal")["stage"], visitor.call("deal", more=True)["part"]) == ("finished", votes // 2)
    visitor.sit()
    assert visitor.call("finish")["summary"]["code"] == "C0DE"


@pytest.mark.parametrize("closed", [["mos"], ["smos"], ["cmos"], ["mos", "cmos"]])
def test_a_closed_part_is_passed_over_and_is_not_owed_when_it_reopens(open_parts, closed):
    site = open_parts(*paper(crowd=CROWD, consent="동의"))
    for study in closed:
        close(site, study)
    visitor = site.visitor(LINK)
    assert not visitor.call("hello")["closed"]
    visitor.call("enrol", consent=True)
    visitor.sit()
    assert set(studies_of(site)) == {"mos", "smos", "cmos"} - set(closed)
    close(site, closed[0], "reopen", 1)
    assert visitor.call("deal", more=True)["stage"] == "finished"
    assert visitor.call("finish")["summary"]["code"] == "C0DE"


def test_when_all_parts_close_those_under_way_earn_their_code_and_nobody_else(open_parts):
    site = open_parts(*paper(crowd=CROWD))
    midway, stopped, late = (site.visitor(f"?PROLIFIC_PID={name}") for name in ("a1", "b2", "c3"))
    midway.vote()
    stopped.vote(2)
    stopped.call("finish", stop=True)
    for study in ("mos", "smos", "cmos"):
        close(site, study)
    assert (late.call("hello")["closed"], late.sit(), late.call("finish")["summary"]["code"]) == (True, "closed", "")
    for visitor in (midway, stopped):
        visitor.call("deal", more=True)
        visitor.sit()
        assert visitor.call("finish")["summary"]["code"] == "C0DE"


def test_a_trial_left_open_in_a_part_that_then_closed_does_not_take_the_code_away(open_parts):
    site = open_parts(*paper(crowd=CROWD))
    phone, laptop = site.visitor(LINK), site.visitor(LINK)
    phone.vote(2)
    left_open = phone.answer()
    close(site, "smos")
    site.restart()
    laptop.sit()
    assert phone.post("judge", **left_open)["error"] == "ended"
    assert [device.call("finish")["summary"]["code"] for device in (phone, laptop)] == ["C0DE"] * 2


def test_skipping_a_whole_part_earns_no_code(open_parts):
    visitor = open_parts({"test": "mos", "crowd": CROWD, "texts": sentences(1)}, {"test": "cmos"}).visitor(LINK)
    visitor.skip()
    assert (visitor.skip()["part"], visitor.sit()) == (1, "break")
    summary = visitor.call("finish")["summary"]
    assert (summary["shortfall"], summary["code"]) == ("skipped", "")


def test_a_code_for_one_study_is_no_code_for_a_longer_programme(open_parts):
    site = open_parts(*paper(crowd=CROWD))
    later, site.then = site.then, []
    site.restart()
    visitor = site.visitor(LINK)
    visitor.sit()
    site.then = later
    site.restart()
    assert (visitor.call("finish")["stage"], visitor.state["part"]) == ("trial", 1)


def test_each_part_has_its_own_practice_and_a_volunteer_may_go_round_again(open_parts):
    texts = sentences(6) + sentences(1, "practice")
    site = open_parts({"test": "mos", "texts": texts, "practice": 1}, {"test": "mushra"})
    visitor = site.visitor()
    assert (visitor.sit(), visitor.state["can_go_on"]) == ("break", True)
    assert [answer.kind for answer in site.answers()] == ["practice", "test", "test"] * 2
    for _ in range(2):
        visitor.call("deal", more=True)
        assert visitor.sit() == "break"
    assert studies_of(site)[6:] == ["mos", "mos", "mushra", "mushra"]


def test_parts_made_from_the_same_clips_each_have_their_practice_and_checks(open_parts):
    texts = sentences(6) + sentences(2, "practice") + sentences(2, "attention", expected=2)
    shared = {"texts": texts, "practice": 2, "sitting": 4, "attention": {"rate": 0.5}}
    site = open_parts({"test": "mos", **shared}, {"test": "smos", **shared})
    site.visitor().sit()
    for study in ("mos", "smos"):
        aside = [each.reference for each in site.answers() if each.study == study and each.kind != "test"]
        assert sorted(aside) == sorted(text["text"] for text in texts[6:])


def test_an_invitation_to_any_part_opens_them_all(open_parts):
    site = open_parts({"test": "mos"}, {"test": "cmos", "invited": True})
    assert site.visitor().post("hello")["error"] == "not_invited"
    for study in ("mos", "cmos"):
        assert site.visitor(f"?invite={new_invitation(site.keyring, study)}").sit() == "break"


def test_systems_are_named_only_after_the_last_part(open_parts):
    site = open_parts({"test": "dictation", "reveal": "answer"}, {"test": "mos"})
    visitor = site.visitor()
    visitor.vote(2)
    assert visitor.call("finish", stop=True)["summary"]["systems"] == []
    visitor.call("deal", more=True)
    visitor.sit()
    assert sum(system["votes"] for system in visitor.call("finish")["summary"]["systems"]) == 2
    assert not any(answer.unblinded for answer in site.answers())
    for _ in range(2):
        visitor.call("deal", more=True)
        visitor.sit()
    assert [answer.unblinded for answer in site.answers()[4:]] == [True] * 4


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({"crowd": CROWD}, {"crowd": {"completion_code": "OTHER"}}, "completion code"),
        ({"crowd": CROWD}, {"crowd": CROWD | {"parameter": "workerId"}}, "link parameter"),
        ({"crowd": {"completion_url": "https://a.example"}}, {"crowd": {"completion_url": "https://b.example"}}, "URL"),
        ({"consent": "동의"}, {"consent": "다른 동의"}, "consent text"),
        ({"questions": [NATIVE]}, {"questions": [NATIVE | {"text": "다른 질문?"}]}, 'question "native"'),
        ({"id": "same"}, {"id": "same"}, "same id"),
        ({"test": "dictation", "reveal": "all"}, {}, "names the system"),
        ({"sitting": 6}, {"test": "dictation"}, "would hear all the sentences"),
        ({"show_text": True}, {"test": "dictation"}, "shows 6 of the sentences"),
        ({"dictation": True, "reveal": "answer"}, {"test": "dictation"}, "shows 6 of the sentences"),
    ],
)
def test_parts_that_contradict_or_unblind_each_other_are_refused(open_parts, first, second, words):
    with pytest.raises(InputError, match=words) as refusal:
        open_parts({"test": "mos"} | first, {"test": "cmos"} | second)
    assert "part0" in str(refusal.value)
    assert "part1" in str(refusal.value)


def test_a_part_may_show_its_sentences_after_the_dictation(open_parts):
    site = open_parts({"test": "dictation"}, {"test": "mos", "show_text": True})
    visitor = site.visitor()
    assert visitor.trial["text"] == ""
    visitor.vote(2)
    assert visitor.trial["text"] == visitor.clips[0].text
