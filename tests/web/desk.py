"""An organiser at their page, in a real browser."""

import re

from playwright.sync_api import expect

PASSWORD = "열려라 참깨"
# At its usual low priority, a worker would hardly run beside other tests.
PROMPT_WORKERS = {"kolisten.worker.NICENESS": 0}
WITH_DESK = {"EVAL_ORGANISER_PASSWORD": PASSWORD, "constants": PROMPT_WORKERS}


def desk_at(visit, server, language="en", **device):
    desk = visit(f"{server.url}/organiser?language={language}", prepare=lambda page: page.clock.install(), **device)
    enter(desk)
    results, problem = desk["freshness"].filter(has_text=re.compile("as of|기준")), desk["problem"].filter(visible=True)
    expect(results.or_(problem).first).to_be_visible(timeout=120_000)
    assert not problem.all_inner_texts()
    return desk


def enter(desk):
    desk["password"].fill(PASSWORD)
    desk["sign-in"].click()


def refresh(desk):
    before = desk["freshness"].text_content()
    desk.page.clock.fast_forward(11_000)
    expect(desk["freshness"]).not_to_have_text(before, timeout=120_000)
