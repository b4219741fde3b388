"""How the page arrives, and what a listener sees when a part of it does not."""

import json
import re

import pytest
from playwright.sync_api import expect

from kolisten.evaluation.building.loading import load_study
from kolisten.web.assets import STATIC
from kolisten.web.page import PAGE_LANGUAGES, render_page
from tests.helpers import write_study
from tests.running import fetch
from tests.web.visitor import PHONE

LOCALES = {code: json.loads((STATIC / f"locales/{code}.json").read_text("utf-8")) for code in PAGE_LANGUAGES}


@pytest.fixture(scope="module")
def server(serve):
    return serve(write_study, SYSTEM="spaces", SPACE_ID="someone/listening")


def test_on_a_space_the_page_asks_no_other_site_and_needs_none_of_gradios_files(server, visit):
    requests = []
    visitor = visit(
        server.url, prepare=lambda page: page.on("request", lambda sent: requests.append(sent.url)), **PHONE
    )
    visitor.start().vote()
    visitor.page.get_by_role("button", name="English").tap()
    visitor.sees("Clip 2 of 10")
    own = (f"{server.url}/gradio_api/kolisten/", f"blob:{server.url}")
    assert [address for address in requests if not address.startswith(own)] == [f"{server.url}/"]
    assert json.loads(fetch(f"{server.url}/config")[1])["space_id"] == "someone/listening"


@pytest.mark.parametrize(
    ("title", "language", "shown"),
    [
        ('병원 "안내" <b>', "ko", "병원 &#34;안내&#34; &lt;b&gt;"),
        ("Is alpha good?", "ko", "한국어 음성 듣기 평가"),  # the title would name a system
        ("", "en", "English speech listening test"),
    ],
)
def test_a_links_preview_has_the_studys_title(tmp_path, title, language, shown):
    manifest = write_study(tmp_path, ["Hello"], language=language) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"title": title}))
    html = render_page([load_study(tmp_path)])
    assert f'<meta property="og:title" content="{shown}">' in html
    assert "alpha" not in html
    assert "<b>" not in html


def test_the_page_works_behind_a_proxy_that_removes_a_path(launch, visit):
    server, site = launch(GRADIO_ROOT_PATH="/listen"), "http://localhost:1"

    def forward(route):
        path = route.request.url.removeprefix(site)
        assert path.startswith("/listen/")
        route.fulfill(response=route.fetch(url=server.url + path.removeprefix("/listen")))

    visit(f"{site}/listen/", prepare=lambda page: page.route(f"{site}/**", forward)).start().vote()
    assert len(server.records()) == 1


@pytest.mark.parametrize("script", ["main.js", "scale.js"])
def test_a_script_that_fails_to_load_is_explained_and_can_be_tried_again(server, visit, script):
    visitor = visit(server.url, prepare=lambda page: page.route(f"**/{script}", lambda route: route.abort()))
    expect(visitor["reload"]).to_be_visible(timeout=5000)
    visitor.sees("불러오지 못했습니다")
    visitor.page.unroute(f"**/{script}")
    visitor["reload"].click()
    visitor.start()


def test_a_browser_that_cannot_read_the_scripts_is_told_in_korean_what_it_needs(server, browser):
    with browser.new_context() as context:
        context.route("**/view.js", lambda route: route.fulfill(body="class { #", content_type="text/javascript"))
        page = context.new_page()
        page.goto(server.url)
        expect(page.get_by_role("alert")).to_contain_text("Safari 15) 이상")


@pytest.mark.parametrize("feature", [r"\(\?<[=!]", r"\bstatic \{", r"\bwith \{ type", r"^await ", r"structuredClone"])
def test_no_script_uses_what_safari_15_lacks(feature):
    """Newer functions of the language itself are refused by the type check."""
    assert not [path.name for path in STATIC.rglob("*.js") if re.search(feature, path.read_text("utf-8"), re.M)]


@pytest.mark.parametrize("recovers", ["by itself", "by the button"])
def test_a_clip_that_does_not_arrive_is_explained_and_fetched_again(server, visit, recovers):
    visitor = visit(server.url).start()
    visitor.fill()
    visitor.page.route("**/clip/*", lambda route: route.abort())
    visitor.submit()
    visitor["next"].click()
    visitor.fill()
    visitor.submit()
    visitor["next"].click()
    expect(visitor["problem"]).to_contain_text("음성을 받지 못하고")
    expect(visitor["play"]).to_be_disabled()
    visitor["play"].press("Space")
    expect(visitor["needed"]).to_contain_text("불러오는 중")
    if recovers == "by the button":
        with visitor.in_one_moment():
            visitor.page.unroute("**/clip/*")
            visitor["recover"].press("Space")
            expect(visitor["play"]).to_be_enabled()
    visitor.page.unroute("**/clip/*")
    expect(visitor["needed"]).to_contain_text("끝까지 들으면")
    visitor.fill()
    expect(visitor["problem"]).to_be_hidden()


def test_both_locales_have_the_same_texts_with_the_same_blanks():
    korean, english = (
        {key: set(re.findall(r"\{\w+\}", text)) for key, text in each.items()} for each in LOCALES.values()
    )
    assert korean == english


def test_every_text_that_the_template_names_exists(tmp_path):
    html = render_page([load_study(write_study(tmp_path))])
    texts = json.loads(re.search(r'id="locales">(.*?)</script>', html)[1])
    assert set(re.findall(r'data-(?:text|label)="(\w+)"', html)) <= set(texts["ko"])
