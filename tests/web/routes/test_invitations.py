from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.manual import follow
from tests.web.routes.site import Site


def links(kolisten, count):
    done = kolisten("invite", "study", "--count", count)
    assert done.code == 0, done.err
    return [f"?{urlsplit(link).query}" for link in done.out.splitlines()]


def test_a_link_is_one_listener_on_any_device_and_later_links_are_new(open_site, kolisten):
    site = open_site(invited=True)
    made = links(kolisten, 3) + links(kolisten, 2)
    assert len({site.visitor(link).call("hello")["listener"] for link in made}) == 5
    site.visitor(made[0]).vote()
    # A messenger may add a parameter, or the sentence's full stop.
    assert site.visitor(f"{made[0]}.&utm_source=chat").vote()["votes"] == 2
    assert made[0].removeprefix("?invite=") not in site.table().to_csv()


def test_nobody_votes_without_a_whole_link_of_this_study(open_site, kolisten):
    site = open_site(invited=True)
    [link] = links(kolisten, 1)
    answer = site.visitor(link).answer()
    manifest = site.folder / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"tones"', '"another"'), "utf-8")
    for wrong in (
        "",
        "?invite=",
        link[:-1],
        link[:-16],
        f"{link}0",
        "?invite=" + "0" * 32,
        "?invite=초대",
        *links(kolisten, 1),
    ):
        visitor = site.visitor(wrong)
        assert {visitor.post(path, **answer)["error"] for path in ("hello", "deal", "judge")} == {"not_invited"}
    assert site.answers() == []


@pytest.mark.parametrize(
    ("invited", "flags", "words"),
    [(False, [], "--invited"), (True, ["--url", "example.org"], "https://"), (True, ["--count", "0"], "--count")],
)
def test_no_link_is_made_that_would_not_work(open_site, kolisten, invited, flags, words):
    open_site(invited=invited)
    done = kolisten("invite", "study", *flags)
    assert (done.code, done.out, words in done.err) == (2, "", True)


def test_the_how_to(open_site, kolisten):
    open_site().stop()
    follow("invite-listeners", kolisten, exits=(0, 1), deploy=lambda *_: None)
    made = Path("links.txt").read_text().splitlines()
    assert (len(made), made[0].startswith("https://owner-space.hf.space/?invite=")) == (30, True)
    site = Site(Path("study"), Path("data"))
    visitor = site.visitor(f"?{urlsplit(made[1]).query}")
    visitor.sit()
    visitor.call("finish")
    site.stop()
    rows = kolisten("participants", "links.txt").out.splitlines()
    assert [row.split(",")[3] for row in rows[1:3]] == ["not seen", "complete"]
