import pytest

from kolisten.storage.hub import HubError
from kolisten.storage.study_repo import NotYetError, fetch_studies
from tests.loopback_hub import TOKEN, Repo

ADDRESS = "hf://datasets/tester/study"


@pytest.fixture
def fetch_after(hub, repo, tmp_path):
    """Commits a new manifest and clip, and gives those that a start then gets."""
    hub.repos["dataset", "tester/study"] = study = Repo()

    def fetch(version, **options):
        study.commit({"manifest.json": version, "clips/1.flac": b"\0" + version})
        [folder] = fetch_studies(ADDRESS, TOKEN, tmp_path, **options)
        return {(folder / "manifest.json").read_bytes(), (folder / "clips/1.flac").read_bytes()[1:]}

    return fetch


@pytest.mark.parametrize("failing", ["", "/tree/", "clips/1.flac", "manifest.json"])
def test_an_earlier_copy_is_used_whole_and_with_a_warning_only_while_the_hub_is_down(
    hub, fetch_after, monkeypatch, failing
):
    warnings = []
    monkeypatch.setattr("kolisten.storage.study_repo.log.warning", lambda text, *_: warnings.append(text))
    hub.faults[failing] = 500
    with pytest.raises(NotYetError, match="not answering"):
        fetch_after(b"none")
    hub.faults.clear()
    assert [fetch_after(b"first"), fetch_after(b"second"), warnings] == [{b"first"}, {b"second"}, []]
    hub.faults[failing] = 500
    assert fetch_after(b"third") == {b"second"}
    assert "may be out of date" in warnings[0]
    with pytest.raises(NotYetError):
        fetch_after(b"third", may_be_stale=False)
    hub.faults = {"": 401}
    with pytest.raises(HubError, match="revoked"):
        fetch_after(b"fourth")


def test_files_that_have_not_changed_are_not_fetched_again(hub, fetch_after):
    fetch_after(b"first")
    hub.requests.clear()
    assert fetch_after(b"first") == {b"first"}
    assert not [request for request in hub.requests if "/resolve/" in request]


def test_an_upload_of_format_1_that_was_cut_gives_the_last_whole_study(hub, fetch_after):
    fetch_after(b"whole")
    (study := hub.dataset("tester/study")).commit({"upload-unfinished.txt": study.head.encode()})
    assert fetch_after(b"half") == {b"whole"}
