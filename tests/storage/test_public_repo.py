from datetime import UTC, datetime

import pandas as pd
import pytest

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.records import Arrival
from tests.helpers import SENTENCES, make_vote, write_study
from tests.loopback_hub import VOTE_REPO, Repo
from tests.running import Listener, wait_until
from tests.storage.sending import send_from

HELD_OUT = [*SENTENCES[:4], {"text": SENTENCES[4], "held_out": True}]


@pytest.fixture
def public(hub):
    hub.repos["dataset", VOTE_REPO] = Repo(private=False)
    return hub.dataset()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sentences": HELD_OUT}, "held-out"),
        ({"restricted": True}, "restricted"),
        ({"questions": [{"id": "age", "text": "쉰 살 이상인가요?"}]}, "about themselves"),
        ({"comments": True}, "comments"),
        ({"crowd": {"completion_code": "C0DE"}}, "completion code"),
    ],
)
def test_a_study_with_something_private_neither_starts_nor_deploys(
    online, launch, hub, public, tmp_path, settings, cause
):
    study = write_study(tmp_path / "private", **settings)
    with pytest.raises(AssertionError, match=f"(?s)is public.*{cause}.*Make it private"):
        launch(EVAL_STUDY=study, **hub.variables)
    done = online("deploy", "tester/ears", study)
    assert (done.code, cause in done.err, public.files, len(hub.repos)) == (2, True, {}, 1)


def test_uploads_stop_while_the_repo_is_public(launch, hub, tmp_path):
    server = launch(EVAL_STUDY=write_study(tmp_path / "private", HELD_OUT), sync_every=0.2, **hub.variables)
    hub.dataset().private, listener = False, Listener(server)
    wait_until(lambda: listener.call("kept")["storage"]["cause"] == "public")
    listener.vote(2)
    wait_until(lambda: ": 2 vote(s)" in server.log)
    assert hub.records() == []
    hub.dataset().private = True
    wait_until(lambda: len(hub.records()) == 2)


def test_any_other_study_may_use_it(launch, hub, public):
    server = launch(**hub.variables)
    Listener(server).vote(2)
    server.terminate()
    assert len(hub.records()) == 2


@pytest.mark.parametrize("fields", [{"held_out": True}, {"restricted": True}, {"comment": "제 이름은"}])
def test_a_studys_earlier_private_votes_are_not_sent(online, public, tmp_path, fields):
    with pytest.raises(InputError, match="is public"):
        send_from(tmp_path / "data", [make_vote(**fields)])
    assert public.files == {}


def test_a_network_label_stays_on_the_server(online, hub, public, tmp_path, open_database):
    send_from(tmp_path / "data", [Arrival(study="tones", listener="L-1", time=datetime.now(UTC), network="n-7f3a")])
    assert (public.ever_held("n-7f3a"), open_database().unsent()) == (False, [])
    assert [arrival.network for arrival in open_database().all(Arrival)] == ["n-7f3a"]


def test_a_doubtful_group_is_known_wherever_the_repo_is_read(online, public, tmp_path):
    def arrive(listener, network):
        arrival = Arrival(study="tones", listener=listener, time=datetime.now(UTC), network=network)
        return [arrival, make_vote(listener=listener)]

    send_from(
        tmp_path / "space", [*arrive("L-alone", "n-home"), *(r for n in range(8) for r in arrive(f"L-{n}", "n-7f3a"))]
    )
    for listener in ("L-8", "L-9"):
        send_from(tmp_path / "space", arrive(listener, "n-7f3a"))
    assert online("export", "votes.csv").code == 0
    assert pd.read_csv("votes.csv")["doubtful_group"].tolist() == [0] + [1] * 10
    assert (public.ever_held("n-7f3a"), public.ever_held("n-home")) == (False, False)
