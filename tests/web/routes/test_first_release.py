"""A listener of the first release, who comes back after an upgrade."""

import pytest

from evaluation.listening.records import Consent, Haste
from tests.helpers import write_study
from tests.release import release_tree
from tests.running import APP, Listener, Server
from tests.web.routes.site import Site, sentences


def take_a_sitting(listener):
    replies = [listener.call("hello"), listener.call("enrol", consent=True), listener.call("deal"), listener.vote()]
    replies.append(listener.call("skip", trial=listener.state["trials"][0]["token"]))
    return [
        *replies,
        listener.vote(),
        listener.call("finish"),
        listener.call("kept"),
        listener.call("resend", receipts=[]),
    ]


def shape(value, path=""):
    """Every place in a reply, with the type of what is there."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in shape(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in shape(item, f"{path}[]")}
    return {(path, value if path == ".stage" else type(value))}


@pytest.mark.slow
def test_replies_keep_their_fields_and_open_trials_stay_good(tmp_path, launch):
    study = write_study(tmp_path / "study", sentences(5), sitting=2, consent="동의", reveal="all")
    earlier = Server(tmp_path, [APP[0], str(release_tree() / "app.py")], EVAL_STUDY=study, PYTHONPATH=release_tree())
    try:
        before = take_a_sitting(Listener(earlier.start()))
        halfway = Listener(earlier)
        halfway.call("enrol", consent=True)
        halfway.vote()
    finally:
        earlier.kill()
    after = take_a_sitting(Listener(launch(EVAL_STUDY=study)))
    assert "route" not in before[0]["study"]
    assert [shape(old) - shape(new) for old, new in zip(before, after, strict=True)] == [set()] * len(before)

    site = Site(study, earlier.data)
    visitor = site.visitor()
    visitor.key, visitor.state = halfway.key, halfway.state
    assert visitor.call("deal")["trials"][0]["token"] == halfway.state["trials"][0]["token"]
    assert (visitor.vote()["stage"], site.stored(Haste), site.stored(Consent)) == ("break", [], [])
    site.stop()
