from kolisten.report.build import build_report
from kolisten.report.render import write_report
from kolisten.storage.frames import to_frame
from tests.analysis.tables import typed

MARKUP = '</title></svg><img src="x"><script>document.title="run"</script>'


def test_the_page_stands_alone_answers_first_and_keeps_text_as_text(tmp_path, browser):
    votes = to_frame(typed(simulated=True, tags=(MARKUP,), category="접수"))
    write_report(build_report(votes), tmp_path / "plain")
    votes.loc[votes["listener"] == "L1", "heard"] = MARKUP
    write_report(build_report(votes.replace({"bravo": MARKUP})), tmp_path / "marked")
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        addresses = [(tmp_path / name / "report.html").as_uri() for name in ("plain", "marked")]

        page.goto(addresses[0])
        for width, height in ((1280, 720), (360, 740)):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            for text in ("votes are simulated", "alpha is rated higher than bravo", "alpha is easier to understand"):
                box = page.get_by_text(text).first.bounding_box()
                assert box["y"] + box["height"] < height

        page.goto(addresses[1])
        assert page.locator("img, script").count() == 0
        assert MARKUP in page.locator("h2").first.inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert requests == addresses
