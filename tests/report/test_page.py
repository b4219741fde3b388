from kolisten.report.folder import write_reports
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import typed
from tests.report.studies import report_of

MARKUP = '</title></svg><img src="x"><script>document.title="run"</script>'


def test_the_pages_stand_alone_answer_first_and_keep_text_as_text(tmp_path, browser):
    votes = votes_frame(typed(24, simulated=True, tags=(MARKUP,), category="접수"))
    plain = write_reports([report_of(votes)], tmp_path / "plain")
    votes.loc[votes["listener"] == "L1", "heard"] = MARKUP
    marked = write_reports([report_of(votes.replace({"system": {"bravo": MARKUP}}))], tmp_path / "marked")
    addresses = [path.as_uri() for path in (plain, marked, marked.with_name("leaderboard.html"))]
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        page.goto(addresses[0])
        for width, height in ((1280, 720), (360, 740)):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            for text in ("votes are simulated", "alpha is rated higher than bravo", "Listeners agree that"):
                box = page.get_by_text(text).first.bounding_box()
                assert box["y"] + box["height"] < height

        for address in addresses[1:]:
            page.goto(address)
            assert page.locator("img, script").count() == 0
            assert MARKUP in page.locator("table").first.inner_text()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert requests == addresses


def test_a_notebook_shows_the_first_screen_without_restyling_itself(browser):
    with browser.new_page() as page:
        page.set_content("<h2 id=own>The notebook's own heading</h2>")
        style = "[own, document.body].map(each => getComputedStyle(each)).map(style => [style.font, style.margin])"
        before = page.evaluate(style)
        page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", report_of(typed(24))._repr_html_())
        assert page.evaluate(style) == before
        assert "alpha is rated higher than bravo" in page.inner_text(".headlines")
        assert page.locator(".mark").first.evaluate("each => getComputedStyle(each).display") == "grid"
