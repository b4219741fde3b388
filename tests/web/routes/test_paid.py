from pathlib import Path
from urllib.parse import quote

import pytest

from kolisten.evaluation.votes.records import Consent, Enrolment, Skip
from tests.manual import follow
from tests.web.routes.site import Site, sentences

CROWD = {"completion_code": "C0DE"}
CHECKED = sentences(6) + sentences(3, "attention")


def participant(site, name="5f3a"):
    return site.visitor(f"?PROLIFIC_PID={name}")


def play(visitor, tap, **more):
    reply = visitor.post("play", trial=visitor.trial["token"], id=tap, **more)
    return reply.get("error") or reply["plays"]


def standings(kolisten, *ids, flags=()):
    Path("ids.txt").write_text("\n".join(ids))
    return kolisten("participants", "ids.txt", *flags)


def statuses(kolisten, *ids):
    return [line.split(",")[3] for line in standings(kolisten, *ids).out.splitlines()[1:]]


def test_plays_are_counted_across_reloads_and_devices(open_site):
    site = open_site(max_plays=2, crowd=CROWD)
    phone, laptop = participant(site), participant(site)
    assert [play(phone, "first"), play(phone, "first")] == [1, 1]  # a retry of one tap
    assert laptop.trial["plays"] == [1]
    assert [play(laptop, "second"), play(phone, "third"), play(laptop, "second")] == [2, "plays_spent", 2]
    phone.vote()
    assert (site.answers()[0].clips[0].plays, phone.trial["plays"]) == (2, [0])


def test_a_fetch_costs_no_play_and_each_clip_has_its_own(open_site):
    visitor = open_site("ab", max_plays=1).visitor()
    visitor.fetch()
    assert [play(visitor, "a"), play(visitor, "b"), play(visitor, "c", place=1)] == [1, "plays_spent", 1]
    assert play(visitor, "d", place=2) == "invalid"


def test_plays_outlast_an_expired_trial_and_a_restart(open_site):
    site = open_site(texts=sentences(1), systems=["alpha"], max_plays=2, crowd=CROWD)
    play(participant(site), "first")
    site.wait(3600)
    later = participant(site)
    assert later.trial["plays"] == [1]
    site.restart()
    assert [play(later, "second", before=1), play(later, "third")] == [2, "plays_spent"]


@pytest.mark.parametrize("test", ["mos", "ab"])
def test_a_restart_gives_no_second_play_even_on_another_device(open_site, test):
    site = open_site(test, sentences(1), max_plays=1, crowd=CROWD, systems=["alpha", "bravo"][: 1 + (test == "ab")])
    phone = participant(site)
    played = phone.clips[0]
    assert play(phone, "first") == 1
    site.seed += 1
    site.restart()
    laptop = participant(site)
    place = laptop.clips.index(played)
    assert (laptop.trial["plays"][place], sum(laptop.trial["plays"])) == (1, 1)
    assert play(laptop, "second", place=place) == "plays_spent"


@pytest.mark.parametrize("limit", [None, 2])
@pytest.mark.parametrize("order", ["ab", "ba", "bab", "aba"])
def test_two_plays_made_offline_are_two_in_whatever_order_they_arrive(open_site, limit, order):
    site = open_site(max_plays=limit)
    visitor = site.visitor()
    assert [play(visitor, tap, before="ab".index(tap)) for tap in order][-1] == 2
    visitor.vote(plays=[2])
    assert site.answers()[0].clips[0].plays == 2


@pytest.mark.parametrize("crowd", [CROWD, None], ids=["paid", "invited or in a second tab"])
@pytest.mark.parametrize("step", ["judge", "skip", "deal"])
def test_a_trial_left_open_on_a_phone_begins_no_second_sitting(open_site, crowd, step):
    site = open_site(texts=sentences(12), sitting=2, crowd=crowd)
    phone, laptop = participant(site), participant(site)
    laptop.key = phone.key
    phone.fetch()
    left_open = phone.answer(plays=1)
    site.wait(3600)
    site.restart()  # so the laptop is dealt trials of its own
    laptop.sit()
    laptop.call("finish")
    reply = phone.post(step, **left_open)
    assert reply.get("error") == ("ended" if step == "judge" else None)
    assert [vote.sitting for vote in site.answers()] == [1, 1]
    for device in (phone, laptop):
        assert device.call("deal")["stage"] == "finished"
        assert device.call("finish")["summary"]["code"] == ("C0DE" if crowd else "")


def test_votes_on_a_disk_that_a_restart_wipes_are_not_called_safe(open_site):
    visitor = participant(open_site(sitting=2, crowd=CROWD, site={"on_space": True}))
    visitor.sit()
    summary = visitor.call("finish")["summary"]
    assert (summary["complete"], summary["safe"], summary["code"]) == (True, False, "")


def test_skipping_every_check_earns_no_code_and_no_counted_vote(open_site, kolisten):
    site = open_site(texts=CHECKED, sitting=4, attention={"rate": 0.25}, crowd=CROWD, target_votes=1)
    visitor = participant(site)
    visitor.call("deal")
    while visitor.state["stage"] == "trial":
        visitor.skip() if visitor.clips[0].kind == "attention" else visitor.vote(heard="ㅁㄴㅇㄹ")
    summary = visitor.call("finish")["summary"]
    assert (summary["complete"], summary["shortfall"], summary["code"]) == (False, "checks", "")
    assert len(site.stored(Skip)) == 6  # every clip of every check was tried
    assert site.table()[["excluded", "dodged_checks"]].all(axis=None)
    assert statuses(kolisten, "5f3a") == ["incomplete"]
    assert "every attention check" in _report_text(kolisten)


def _report_text(kolisten):
    assert kolisten("report", "--study", "study", "--out", "report").code in (0, 1)
    return " ".join(Path("report/report.md").read_text(encoding="utf-8").split())


def test_a_skipped_check_is_replaced_by_another(open_site):
    site = open_site(texts=CHECKED, sitting=4, attention={"rate": 0.25}, crowd=CROWD)
    for number in range(8):
        visitor = participant(site, f"p{number}")
        while visitor.clips[0].kind != "attention":
            visitor.vote()
        visitor.skip()
        assert visitor.sit() == "break"
        assert visitor.call("finish")["summary"]["code"] == "C0DE"
    table = site.table()
    assert list(table[table["kind"] == "attention"]["listener"].value_counts()) == [1] * 8
    assert not table["excluded"].any()


@pytest.mark.parametrize(
    ("test", "expected", "right", "wrong"),
    [
        ("mos", 2, lambda _: [2], lambda _: [3]),
        ("smos", 2, lambda _: [2], lambda _: [5]),
        ("cmos", -2, lambda _: [-2], lambda _: [2]),
        ("cmos", None, lambda ruined: [1 if ruined[0] else -1], lambda _: [0]),
        ("ab", None, lambda ruined: [1 if ruined[0] else -1], lambda ruined: [-1 if ruined[0] else 1]),
        ("mushra", 30, lambda _: [20, 40], lambda _: [30, 41]),
        ("mushra", None, lambda ruined: [49 if each else 50 for each in ruined], lambda _: [50, 50]),
    ],
)
def test_a_check_suits_its_test(open_site, test, expected, right, wrong):
    texts = sentences(2) + sentences(1, "attention", expected=expected)
    site = open_site(test, texts, sitting=2, attention={"rate": 0.5, "allowed_failures": 0}, practice=0)
    for scores in (right, wrong) * 3:
        visitor = site.visitor()
        for _ in range(2):
            is_check, ruined = visitor.clips[0].kind == "attention", [clip.system == "ruined" for clip in visitor.clips]
            assert bool(visitor.trial["reference"]) == site.study.settings.listening_test.needs_reference
            assert visitor.vote(**{"scores": scores(ruined)} if is_check else {})["feedback"] is None
    checks = [answer for answer in site.answers() if answer.kind == "attention"]
    assert [check.attention_passed for check in checks] == [True, False] * 3
    assert list(site.table().query("kind == 'attention'")["excluded"]) == [False, True] * 3


def test_anyone_who_has_consented_may_finish_and_nobody_else_may_begin(open_site):
    texts = sentences(2) + sentences(2, "practice")
    site = open_site(texts=texts, systems=["alpha"], consent="동의", practice=2, target_votes=1, crowd=CROWD)
    consented, practising, quick, late = (participant(site, name) for name in ("a1", "b2", "c3", "d4"))
    for visitor in (consented, practising, quick):
        visitor.call("enrol", consent=True)
    practising.vote()
    quick.sit()
    site.restart()
    assert late.call("hello")["closed"]
    assert late.call("enrol", consent=True)["stage"] == "closed"
    for name in ("a1", "b2"):
        visitor = participant(site, name)  # on another device, which holds no trial
        visitor.sit()
        assert visitor.call("finish")["summary"]["code"] == "C0DE"
    assert len(site.stored(Enrolment)) == 3


def test_the_last_vote_completes_a_sitting_though_the_tab_is_closed(open_site, kolisten):
    site = open_site(sitting=2, crowd=CROWD)
    participant(site, "done").vote(2)
    participant(site, "halfway").vote()
    assert statuses(kolisten, "done", "halfway", "absent") == ["complete", "incomplete", "not seen"]


def test_a_participant_who_stops_gets_no_code_and_may_come_back(open_site):
    visitor = participant(open_site(sitting=4, crowd=CROWD))
    visitor.vote(3)
    summary = visitor.call("finish", stop=True)["summary"]
    assert (summary["shortfall"], summary["code"], summary["can_go_on"]) == ("stopped", "", True)
    assert visitor.call("deal", more=True)["position"] == 4
    visitor.vote()
    summary = visitor.call("finish")["summary"]
    assert (summary["code"], summary["can_go_on"]) == ("C0DE", False)
    assert visitor.call("deal", more=True)["stage"] == "finished"


@pytest.mark.parametrize(
    "placeholder",
    [
        *("", "%20", "{{%PROLIFIC_PID%}}", "%PROLIFIC_PID%", "[participant_id]", "${workerId}", "<id>", "%CAMPAIGN_ID"),
        *("PROLIFIC_PID", "participant-id", "undefined", "null", "__ID__", quote("##RID##"), quote("%SURVEY_CODE%")),
    ],
)
def test_a_placeholder_is_not_an_id(open_site, placeholder):
    site = open_site(texts=sentences(1), crowd=CROWD)
    assert participant(site, placeholder).post("hello")["error"] == "no_participant"


def test_real_ids_are_taken(open_site):
    site = open_site(texts=sentences(1), crowd=CROWD)
    ids = ["5f3a9c0e1b2d4e6f7a8b9c0d", "A2B3C4D5E6F7G8", "17", "R_1abc-x.y", quote("김민지"), "kim@example.org"]
    assert len({participant(site, name).call("hello")["listener"] for name in ids}) == len(ids)


def test_declining_consent_stores_nothing(open_site):
    site = open_site(consent="동의", crowd=CROWD)
    visitor = participant(site)
    assert visitor.post("enrol", consent=False)["error"] == "consent"
    assert visitor.call("finish", stop=True)["stage"] == "enrol"
    assert not site.database.knows(visitor.call("hello")["listener"])


@pytest.mark.parametrize("changed", [{"ko": "새 동의", "en": "Consent"}, {"ko": "동의", "en": "New consent"}])
def test_changed_consent_is_asked_again_and_stored(open_site, tmp_path, changed):
    first = {"ko": "동의", "en": "Consent"}
    site = open_site(consent=first, questions=[{"id": "native", "text": "모국어?"}])
    visitor = site.visitor()
    version = visitor.call("hello")["study"]["consent_version"]
    visitor.call("enrol", consent=True, answers={"native": 1}, consent_version=version)
    visitor.vote()
    site.restart(consent=changed)
    assert (visitor.call("deal")["stage"], visitor.call("hello")["enrolled"]) == ("enrol", True)
    assert visitor.post("enrol", consent=True, consent_version=version)["error"] == "changed"
    assert visitor.call("enrol", consent=True)["position"] == 2

    site.restart(tmp_path / "empty")
    visitor.call("resend", receipts=visitor.receipts)
    assert [consent.model_dump(include={"ko", "en"}) for consent in site.stored(Consent)] == [first, changed]
    assert [enrolment.answers[0].answer for enrolment in site.stored(Enrolment)] == ["아니요"]


def test_the_list_for_approval_has_excluded_listeners_who_completed(open_site, kolisten):
    site = open_site(texts=CHECKED, sitting=2, attention={"rate": 0.5, "allowed_failures": 0}, crowd=CROWD)
    participant(site, "good").sit()
    participant(site, "careless").sit(heard="")
    participant(site, "halfway").vote()
    assert statuses(kolisten, "GOOD", "careless") == ["complete", "excluded"]
    assert participant(site, "careless").call("finish")["summary"]["code"] == "C0DE"
    done = standings(kolisten, "GOOD", "halfway", "careless", "absent", flags=["--approve"])
    assert (done.code, done.out) == (0, "GOOD\ncareless\n")
    assert standings(kolisten, "halfway", flags=["--approve"])[:2] == (1, "")


def test_a_sitting_of_another_study_is_not_approved_by_accident(open_site, kolisten):
    site = open_site(sitting=2, crowd=CROWD)
    participant(site).sit()
    manifest = site.folder / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"tones"', '"second"'), "utf-8")
    site.restart()
    participant(site).vote()
    refused = standings(kolisten, "5f3a", flags=["--approve"])
    assert (refused.code, refused.out, "--study-id" in refused.err) == (2, "", True)
    assert standings(kolisten, "5f3a", flags=["--approve", "--study-id", "second"]).out == ""


def test_the_how_to(open_site, kolisten):
    open_site(texts=sentences(4) + sentences(2, "practice") + sentences(2, "attention")).stop()
    Path("consent.txt").write_text("동의합니다", encoding="utf-8")
    Path("prolific_export.csv").write_text("Submission id,Participant id\n1,5f3a\n")

    def take_part(*_):
        site = Site(Path("study"), Path("data"))
        visitor = participant(site)
        visitor.call("enrol", consent=True, sound_check=True, answers={"native": 0, "headphones": 0})
        visitor.sit()
        summary = visitor.call("finish")["summary"]
        site.stop()
        return summary

    results = follow("paid-listeners", kolisten, exits=(0, 1), deploy=take_part)
    summary = results[2]
    assert summary["code"] == "C0DE1234"
    assert ",complete," in Path("matched.csv").read_text()
    assert Path("approve.txt").read_text() == "5f3a\n"
    assert kolisten("participants", "--receipt", summary["proof"]).code == 0
