"""An organiser at their page, in a real browser."""

import re

from playwright.sync_api import expect

PASSWORD = "열려라 참깨"


def desk_at(visit, server, language="en", **device):
    desk = visit(f"{server.url}/organiser?language={language}", prepare=lambda page: page.clock.install(), **device)
    enter(desk)
    expect(desk["freshness"]).to_contain_text(re.compile("as of|기준"), timeout=120_000)
    return desk


def enter(desk):
    desk["password"].fill(PASSWORD)
    desk["sign-in"].click()


def refresh(desk):
    before = desk["freshness"].text_content()
    desk.page.clock.fast_forward(11_000)
    expect(desk["freshness"]).not_to_have_text(before, timeout=120_000)
