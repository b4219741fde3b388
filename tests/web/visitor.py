"""A person at the listener's page, in a real browser."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "device_scale_factor": 2}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}


class Visitor:
    def __init__(self, page, frame=None):
        self.page, self._root = page, frame or page
        self.typed = []

    def __getitem__(self, test_id):
        return self._root.get_by_test_id(test_id)

    def sees(self, text):
        expect(self._root.locator("#kolisten")).to_contain_text(text, use_inner_text=True)

    def start(self):
        self["start"].click()
        expect(self["play"]).to_be_visible()
        return self

    def listen(self):
        """Plays the clip, and waits for its end."""
        self["play"].click()
        self._root.locator("#kolisten audio").evaluate(
            "audio => audio.ended || new Promise(done => audio.addEventListener('ended', done, { once: true }))"
        )

    def fill(self, heard=None, score=7):
        self.listen()
        self["heard"].fill(heard := f"답 {id(self)} {len(self.typed)}" if heard is None else heard)
        self[f"score-{score}"].click()
        self.typed.append(heard)

    def submit(self):
        self["submit"].click()
        expect(self["feedback"]).to_be_visible()

    def vote(self, count=1, **answer):
        for _ in range(count):
            self.fill(**answer)
            self.submit()
            self["next"].click()

    def kept(self):
        """How many records the browser keeps for resending."""
        return self.page.evaluate("Object.keys(localStorage).filter(name => name.includes(':kept:')).length")
