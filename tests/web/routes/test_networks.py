"""Listeners on one network share a random label, and their address is never stored."""

import pytest

from kolisten.evaluation.listening.networks import LABEL_SECONDS
from kolisten.evaluation.votes.records import Arrival
from tests.web.routes.site import sentences

HOME, OTHER = "192.0.2.7", "198.51.100.9"


def labels(site, *forwarded, link=""):
    """One new listener votes for each value of the proxy's header."""
    for header in forwarded:
        site.visitor(link, {"x-forwarded-for": header} if header else None).vote()
    return [arrival.network for arrival in site.stored(Arrival)]


@pytest.mark.parametrize(
    ("site", "first", "second", "same"),
    [
        ({"peer": HOME}, "", "", True),
        ({"peer": HOME}, HOME, OTHER, True),  # no proxy stands between, so the client wrote the header
        ({"peer": "127.0.0.1"}, HOME, OTHER, False),
        ({"peer": "127.0.0.1"}, f"{OTHER}, {HOME}", f"203.0.113.1,{HOME}", True),
        ({"peer": "127.0.0.1"}, f"{HOME}:1234", f"::ffff:{HOME}", True),
        ({"peer": "10.0.0.1", "on_space": True}, HOME, OTHER, False),
        ({"peer": "::1"}, "2001:db8::1", "[2001:db8::2]:443", True),
        ({"peer": "::1"}, "2001:db8:0:1::1", "2001:db8:0:2::1", False),
    ],
)
def test_the_nearest_proxy_says_which_network_a_listener_is_on(open_site, site, first, second, same):
    one, other = labels(open_site(texts=sentences(1), site=site), first, second)
    assert (bool(one), one == other) == (True, same)


def test_a_label_lasts_a_day_and_no_file_has_the_address(open_site, tmp_path):
    site = open_site(site={"peer": HOME})
    labels(site, "")
    site.wait(LABEL_SECONDS - 60)
    labels(site, "")
    site.wait(60)
    first, second, third = labels(site, "")
    assert first == second != third
    assert not any(HOME.encode() in path.read_bytes() for path in (tmp_path / "data").iterdir() if path.is_file())
    assert first not in site.table().to_csv()


def test_a_resend_cannot_shed_the_label(open_site, tmp_path):
    site = open_site(site={"peer": HOME})
    visitor = site.visitor()
    answer = visitor.answer()
    for _ in range(2):
        visitor.call("judge", **answer)
    before = labels(site)
    site.restart(tmp_path / "wiped")
    visitor.call("resend", receipts=visitor.receipts[1:])
    assert labels(site) == before != []


def test_a_paid_listener_gets_no_label(open_site):
    site = open_site(site={"peer": HOME}, crowd={})
    assert labels(site, "", link="?PROLIFIC_PID=5f3a") == [""]
    assert site.stored(Arrival)[0].secret == site.keyring.fingerprints[0]
