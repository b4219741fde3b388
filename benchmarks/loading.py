"""The first load of the listener's page on a slow link, beside a form made of Gradio's stock parts.

Run it from the project's root as `python -m benchmarks.loading`. It exits with 1 if the target is missed.
"""

import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

from kolisten.environment import SHIPPED_STUDY
from tests.running import Server
from tests.web.visitor import PHONE

LOADS, BITS_A_SECOND, LATENCY_MS, TARGET = 3, 1_600_000, 150, 0.5
NOTE_WHEN_START_APPEARS = """
const look = () => {
    if (document.querySelector("[data-testid=start], #submit")?.offsetParent) window.startAppeared = performance.now();
    else requestAnimationFrame(look);
};
look();
"""


class Load(NamedTuple):
    seconds: float
    kilobytes: float
    requests: int


def cold_load(browser: Browser, address: str) -> Load:
    """From the navigation to a visible Start or Submit button, with an empty cache."""
    with browser.new_context(**PHONE) as context:
        page, sizes = context.new_page(), []
        page.add_init_script(NOTE_WHEN_START_APPEARS)
        tools = context.new_cdp_session(page)
        tools.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
        tools.send("Network.enable")
        speeds = dict.fromkeys(("downloadThroughput", "uploadThroughput"), BITS_A_SECOND / 8)
        tools.send("Network.emulateNetworkConditions", {"offline": False, "latency": LATENCY_MS, **speeds})
        page.goto(address, wait_until="commit")
        milliseconds = page.wait_for_function("window.startAppeared", timeout=120_000).json_value()
        return Load(milliseconds / 1000, sum(sizes) / 1000, len(sizes))


def main() -> int:
    stock_form = [sys.executable, str(Path(__file__).with_name("stock_form.py")), str(SHIPPED_STUDY / "clips")]
    with TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as running:
        servers = [
            Server(Path(folder, "kolisten")),
            Server(Path(folder, "stock"), stock_form, GRADIO_TEMP_DIR=Path(folder, "cache")),
        ]
        for server in servers:
            running.callback(server.kill)
            server.start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [[cold_load(browser, server.url) for server in servers] for _ in range(LOADS)]

    page, stock = (Load(*map(median, zip(*loads, strict=True))) for loads in zip(*rounds, strict=True))
    print(f"{'':12}{'kolisten':>8}{'stock':>9}{'ratio':>7}")
    for name, ours, theirs in zip(Load._fields, page, stock, strict=True):
        print(f"{name:12}{ours:8.1f}{theirs:9.1f}{ours / theirs:7.2f}")
    print(f"Target: a ratio of seconds of at most {TARGET}.")
    return 0 if page.seconds <= TARGET * stock.seconds else 1


if __name__ == "__main__":
    sys.exit(main())
