"""The manual hangs together. Each how-to page is followed beside the tests of its subject."""

import re

from tests.helpers import ROOT

PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {file}#{anchor}"


def test_the_readme_lists_every_page_and_a_test_follows_every_how_to():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/**/*.md") if page.relative_to(ROOT).as_posix() not in readme] == []
    tests = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    assert set(re.findall(r'follow\(\s*"([\w-]+)"', tests)) == {page.stem for page in ROOT.glob("docs/how-to/*.md")}
