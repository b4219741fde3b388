"""A person at the listener's page, in a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 720}, "is_mobile": True, "has_touch": True, "device_scale_factor": 2}
SMALL_PHONE = {**PHONE, "viewport": {"width": 320, "height": 568}}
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
        expect(self["submit"]).to_be_visible()
        return self

    def listen(self, button="play"):
        """Plays the clip, and waits for its end."""
        self[button].click()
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

    def hear_all(self):
        """Hears every clip of a trial of any kind, for as long as the page asks."""
        expect(self["submit"]).to_be_visible()
        switches = self["loop"].count()
        for button in self._root.locator("[data-testid^=play]").all():
            if switches:
                button.click()
            else:
                self.listen(button.get_attribute("data-testid"))

    def count_beeps(self):
        """Plays the sound check, whose beeps come two a second, and gives the right answer."""
        self["sound-check"].click()
        self.page.wait_for_function("document.querySelector('audio').duration")
        return str(round(2 * self.page.locator("audio").evaluate("audio => audio.duration")))

    def touch(self, *moments):
        """Moves fingers over the screen, and lifts them. Each moment is the (x, y) of every finger that is down."""
        tools, down = self.page.context.new_cdp_session(self.page), 0
        for fingers in [*moments, []]:
            kind = "touchStart" if len(fingers) > down else "touchMove" if fingers else "touchEnd"
            points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(fingers)]
            tools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            down = len(fingers)

    def insist(self, button):
        """Presses a button that is not allowed yet, once that would no longer be taken for half of a double tap."""
        expect(self._root.locator(".shield")).to_be_hidden()
        self[button].click(force=True)

    def confirm(self, button):
        self[button].click()
        self["confirm"].click()

    def centre_of(self, test_id):
        self[test_id].scroll_into_view_if_needed()
        box = self[test_id].bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    @contextmanager
    def in_one_moment(self):
        """Stops the page's clock, so that what is done inside comes in quick succession however slow the machine is."""
        clock = self.page.clock
        clock.install()
        clock.pause_at(self.page.evaluate("Date.now() / 1000") + 60)
        yield
        clock.run_for(2000)
        clock.resume()

    def kept(self):
        """How many records the browser keeps for resending."""
        return self.page.evaluate("Object.keys(localStorage).filter(name => name.includes(':kept:')).length")
