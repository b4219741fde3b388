import pytest

from kolisten.evaluation.votes.records import Haste
from tests.web.routes.site import CLIP_SECONDS


def marks(site):
    return list(site.table().drop_duplicates("trial").sort_values("position")["hasty"])


@pytest.mark.parametrize("drop", [False, True])
def test_a_vote_without_a_fetch_is_stored_and_marked_whatever_it_claims(open_site, drop):
    site = open_site(drop_hasty=drop)
    visitor = site.visitor()
    answer = visitor.answer(seconds=30)
    site.wait(30)
    visitor.call("vote", **answer | {"plays": 1})
    assert site.table()[["hasty", "hasty_dropped"]].to_numpy().tolist() == [["not_fetched", drop]]


def test_a_comparison_needs_both_clips_fetched(open_site):
    site = open_site("ab")
    visitor = site.visitor()
    site.get(visitor.trial["clips"][0])
    site.wait(5)
    visitor.call("judge", **visitor.answer())
    assert marks(site) == ["not_fetched"]


@pytest.mark.parametrize(("test", "clips"), [("dictation", 1), ("smos", 1), ("cmos", 2), ("mushra", 1)])
def test_a_vote_sooner_than_its_clips_last_is_marked(open_site, test, clips):
    site = open_site(test, practice=0)
    visitor = site.visitor()
    for share in (0.8, 1, 0.8, 1):
        visitor.fetch()
        site.wait(share * clips * CLIP_SECONDS)
        visitor.call("judge", **visitor.answer())
    assert marks(site) == ["too_soon", "", "too_soon", ""]


def test_a_trial_fetched_ahead_is_timed_from_the_previous_vote(open_site):
    site = open_site()
    visitor = site.visitor()
    for trial in visitor.call("deal")["trials"]:
        visitor.fetch(trial)
    site.wait(60)
    visitor.call("judge", **visitor.answer(seconds=60))
    visitor.call("judge", **visitor.answer(seconds=60))
    assert marks(site) == ["", "too_soon"]


@pytest.mark.parametrize(("offline", "wanted"), [(60, ["", ""]), (1.5 * CLIP_SECONDS, ["", "too_soon"])])
def test_votes_queued_offline_count_if_there_was_time_for_both(open_site, offline, wanted):
    site = open_site()
    visitor = site.visitor()
    for trial in visitor.call("deal")["trials"]:
        visitor.fetch(trial)
    site.wait(offline)
    visitor.call("judge", **visitor.answer(seconds=0))
    visitor.call("judge", **visitor.answer(seconds=0))
    assert marks(site) == wanted


@pytest.mark.parametrize("wiped", [False, True])
def test_honest_votes_count_across_a_restart(open_site, tmp_path, wiped):
    site = open_site(drop_hasty=True)
    visitor = site.visitor()
    visitor.vote(2)
    visitor.fetch()
    site.wait(5)
    site.restart(tmp_path / "empty" if wiped else None)
    visitor.call("resend", receipts=visitor.receipts)
    answer = visitor.answer()
    for _ in range(2):  # the first reply is lost
        visitor.call("judge", **answer)
    assert marks(site) == [""] * 3


def test_a_clock_that_was_set_back_marks_nothing(open_site):
    site = open_site()
    visitor = site.visitor()
    visitor.fetch()
    site.wait(-3600)
    visitor.call("judge", **visitor.answer())
    assert marks(site) == [""]


@pytest.mark.parametrize("which", [0, 1], ids=["the first receipt", "that of a repeat"])
def test_a_resend_cannot_shed_the_mark(open_site, tmp_path, which):
    site = open_site()
    visitor = site.visitor()
    answer = visitor.answer()
    visitor.call("judge", **answer)
    visitor.fetch()
    site.wait(5)
    visitor.call("judge", **answer)
    site.restart(tmp_path / "empty")
    visitor.call("resend", receipts=[visitor.receipts[which]])
    assert marks(site) == ["not_fetched"]


def test_a_script_with_fresh_keys_cannot_close_a_study(open_site):
    site = open_site(drop_hasty=True, listeners=2, sitting=2, target_votes=1)
    for _ in range(12):
        script = site.visitor()
        for _ in range(2):
            script.call("judge", **script.answer())
    assert len(site.stored(Haste)) == 24
    assert [site.visitor().sit() for _ in range(3)] == ["break", "break", "closed"]
