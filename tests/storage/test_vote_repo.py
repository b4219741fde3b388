from datetime import UTC, datetime

import pytest
from huggingface_hub import DatasetCard

from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.records import Withdrawal
from kolisten.storage import shards
from kolisten.storage.hub import HubError
from kolisten.storage.stored import to_line
from kolisten.storage.vote_repo import VoteRepo
from tests.helpers import make_vote
from tests.loopback_hub import TOKEN, VOTE_REPO, Reply
from tests.storage.records import make_judgement, one_of_each_kind
from tests.storage.sending import repo_for


def ids(votes):
    return sorted(vote.vote_id if isinstance(vote, Response) else vote["vote_id"] for vote in votes)


def line_of(record):
    return to_line(record)[1]


def send(repo, database, count=1, **fields):
    database.add(votes := [make_vote(**fields) for _ in range(count)])
    assert repo.exchange(database)
    return votes


def test_the_repo_is_private_has_a_card_and_gets_no_empty_commits(hub, repo, open_database):
    database = open_database()
    votes = send(repo, database, 3, heard="줄\u2028바꿈\n\x85")
    assert hub.dataset().private
    assert b"votes/*/*.jsonl" in hub.dataset().files["README.md"]
    assert not repo.exchange(database)
    repo.pull(fresh := open_database("fresh"))
    assert list(fresh.all(Response)) == votes


def test_a_vote_that_two_instances_hold_is_uploaded_once(hub, repo, open_database):
    one, two, shared = open_database("one"), open_database("two"), make_vote()
    one.add([shared])
    two.add([shared, own := make_vote()])

    def get_in_first():
        hub.before_commit = lambda: None
        hub.dataset().commit(shards.pack(one.rows(), datetime.now(UTC).date()))

    hub.before_commit = get_in_first
    with pytest.raises(HubError, match="another commit came first"):
        repo.exchange(two)
    repo.exchange(two)
    repo.exchange(one)
    assert ids(hub.records()) == ids(one.all(Response)) == ids([shared, own])


def test_compaction_bounds_files_and_requests_and_survives_lost_replies(hub, repo, open_database, monkeypatch):
    monkeypatch.setattr(shards, "MOST_SMALL", 5)
    instances, votes = [open_database("one"), open_database("two")], []
    for number in range(20):
        database = instances[number % 3 == 0]
        database.add([vote := make_vote()])
        votes.append(vote)
        if number % 2:
            hub.faults["/commit/"] = "commit, then drop"
            with pytest.raises(HubError):
                repo.exchange(database)
            hub.faults.clear()
        else:
            repo.exchange(database)
        assert ids(hub.records()) == ids(votes)
        assert len(hub.dataset().files) <= 5 + 2
    hub.requests.clear()
    repo.pull(fresh := open_database("fresh"))
    assert ids(fresh.all(Response)) == ids(votes)
    assert len(hub.requests) <= 2 + 2 * 6


def test_a_listing_of_several_pages_is_read_whole(hub, repo, open_database):
    votes = send(repo, open_database())
    for number in range(60):
        votes.append(make_vote())
        hub.dataset().commit({f"votes/2026-01-01/{number}.jsonl": line_of(votes[-1]).encode()})
    repo.pull(fresh := open_database("fresh"))
    assert ids(fresh.all(Response)) == ids(votes)


def test_damaged_and_foreign_shards_are_never_merged_away(hub, repo, open_database, monkeypatch):
    monkeypatch.setattr(shards, "MOST_SMALL", 0)
    database, readable = open_database(), make_vote()
    votes = send(repo, database)
    odd = {
        "votes/x/cut.jsonl": line_of(readable).encode() + b'\n{"format": 1, "vo',
        "votes/x/newer.jsonl": line_of(make_vote()).replace('"format":2', '"format":99').encode(),
        "votes/x/simulated.jsonl": line_of(make_vote(simulated=True)).encode(),
        "votes/x/bytes.jsonl": b"\xff\xfe\x00",
        "votes/notes.csv": b"a,b",
    }
    hub.dataset().commit(odd)
    votes += send(repo, database)
    assert ids(database.all(Response)) == ids([*votes, readable])
    assert {shard.path for shard in database.shards().values() if shard.problem} == set(odd)
    assert odd.items() <= hub.dataset().files.items()


@pytest.mark.parametrize("loss", ["repo", "shard", "content"])
def test_what_the_hub_loses_is_sent_again(hub, repo, open_database, loss):
    database = open_database()
    votes = send(repo, database, 2)
    [path] = database.shards()
    if loss == "repo":
        del hub.repos["dataset", VOTE_REPO]
    else:
        hub.dataset().commit({path: None if loss == "shard" else hub.dataset().files[path].splitlines()[0]})
    repo.exchange(database)
    assert ids(hub.records()) == ids(votes)


def test_a_withdrawal_clears_the_files_and_another_instance_does_not_bring_the_votes_back(hub, repo, open_database):
    one, two = open_database("one"), open_database("two")
    one.add([kept := make_vote()])
    send(repo, one, 2, listener="L-gone")
    repo.pull(two)
    two.add([make_vote(listener="L-gone")])
    one.add([Withdrawal(listener="L-gone", time=datetime.now(UTC))])
    for database in (one, two, one):
        repo.exchange(database)
    assert ids(hub.records()) == ids(two.all(Response)) == ids([kept])


@pytest.mark.usefixtures("repo")
@pytest.mark.parametrize(("token", "name"), [(TOKEN, "not/a/name"), (f"{TOKEN}한", ""), (f"{TOKEN}\nx", "")])
def test_a_malformed_name_or_token_is_an_error_without_the_token(open_database, token, name):
    with pytest.raises(HubError) as error:
        VoteRepo(token, name).exchange(open_database())
    assert TOKEN not in str(error.value)


def test_every_kind_of_record_is_sent_read_back_and_withdrawn(hub, repo, open_database):
    (database := open_database()).add(records := one_of_each_kind("L-gone"))
    repo.exchange(database)
    repo.pull(fresh := open_database("fresh"))
    assert {record for _, record in fresh.after(0)} == set(records)
    fresh.add([Withdrawal(listener="L-gone", time=datetime.now(UTC))])
    repo.exchange(fresh)
    assert {path.split("/")[0] for path in hub.dataset().files} == {"README.md", "studies", "decisions", "withdrawals"}
    configs = DatasetCard(hub.dataset().files["README.md"].decode()).data["configs"]
    assert [config["config_name"] for config in configs] == ["decisions", "studies", "withdrawals"]


@pytest.mark.parametrize("make", [make_vote, make_judgement])
@pytest.mark.parametrize("first", [0, 1])
def test_of_two_answers_to_one_trial_the_hubs_wins_everywhere(hub, repo, open_database, make, first):
    instances, answers = [open_database("one"), open_database("two")], [make(vote_id="t", score=n) for n in (1, 2)]
    for database, answer in zip(instances, answers, strict=True):
        database.add([answer])
    for place in (first, 1 - first, first):
        repo.exchange(instances[place])
    winner = answers[first]
    assert [list(database.all(Response)) for database in instances] == [[winner], [winner]]
    assert [line["score"] for line in hub.records(to_line(winner)[0])] == [winner.score]


def test_a_folder_from_a_newer_kolisten_is_left_alone(hub, repo, open_database, monkeypatch):
    monkeypatch.setattr(shards, "MOST_SMALL", 0)
    send(repo, database := open_database())
    hub.dataset().commit({"gazes/2027-01-01/a.jsonl": b'{"format": 2}'})
    send(repo, database)
    assert (hub.records("gazes"), repo.unknown_folders) == ([{"format": 2}], {"gazes"})


def test_a_repo_gets_the_served_study_and_those_that_it_already_holds(hub, repo, open_database):
    database = open_database()
    for study in ("earlier", "theirs"):
        database.add(one_of_each_kind(study=study))
    repo_for("earlier").exchange(database)
    database.add([make_vote(study="earlier"), make_vote(study="now")])
    repo_for("now").exchange(database)
    assert sorted(vote["study"] for vote in hub.records()) == ["earlier", "earlier", "now"]
    assert not any(b"theirs" in content for content in hub.dataset().files.values())


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"ratelimit": '"api";r=0;t=55'}, 55),
        (429, {"ratelimit": '"api";r=0;t=5', "retry_after": "70"}, 70),
        (503, {"ratelimit": '"api";r=9;t=55'}, 0),  # every reply has the header
    ],
)
def test_the_wait_that_the_hub_asks_for_is_read(hub, repo, open_database, status, headers, wait):
    hub.faults[""] = Reply(status, **headers)
    with pytest.raises(HubError) as error:
        repo.exchange(open_database())
    assert error.value.retry_after == wait
