import pytest

from storage.hub import HubError
from storage.study_repo import fetch_study
from tests.loopback_hub import TOKEN, Repo

ADDRESS = "hf://datasets/tester/study"


def test_an_earlier_copy_is_used_with_a_warning_only_while_the_hub_is_down(hub, repo, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr("storage.study_repo.log.warning", lambda text, *_: warnings.append(text))
    hub.repos["dataset", "tester/study"] = study = Repo()
    hub.faults[""] = 500
    with pytest.raises(HubError, match="not answering"):
        fetch_study(ADDRESS, TOKEN, tmp_path)

    def fetch_after(manifest):
        study.commit({"manifest.json": manifest})
        return (fetch_study(ADDRESS, TOKEN, tmp_path) / "manifest.json").read_bytes()

    hub.faults.clear()
    assert [fetch_after(b"first"), fetch_after(b"second"), warnings] == [b"first", b"second", []]
    hub.faults[""] = 500
    assert fetch_after(b"third") == b"second"
    assert "may be out of date" in warnings[0]
    hub.faults[""] = 401
    with pytest.raises(HubError, match="revoked"):
        fetch_after(b"fourth")
