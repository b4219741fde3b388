"""kolisten beside a stock Gradio form, on the shipped study: a crowd that never pauses, and one slow link.

Run it from the project's root as `python -m benchmarks.serving`. It exits with 1 if a target is missed.
"""

import asyncio
import json
import secrets
import shutil
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from aiohttp import ClientSession, ClientTimeout, TCPConnector
from playwright.sync_api import Browser, Page, sync_playwright

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.loading import load_study
from tests.running import API, Server
from tests.web.visitor import Visitor

LISTENERS, SITTING, CLICKS, LATENCY_MS = 200, 20, 9, 150
STOCK_SITTING = 5  # whole sittings would keep the form busy for five minutes, at the same rate
STUDY = load_study(SHIPPED_STUDY)
# Nobody here hears the clip, so an answer is some sentence of the study: as long as a real one, and harder to score.
ANSWERS = [spelling for clip in STUDY.clips for spelling in (clip.text, *clip.variants)]

Span = tuple[float, float]  # when a vote was sent, and when its reply came
Sitting = Callable[[ClientSession, Random], Awaitable[list[Span]]]


async def sit_at_kolisten(web: ClientSession, rng: Random) -> list[Span]:
    """As in the browser, every clip is fetched too."""
    key, held, spans = secrets.token_hex(16), [], []

    async def send(path: str, **body: object) -> list[str]:
        async with web.post(f"{API}/{path}", json={"key": key, "held": held, **body}) as response:
            return [trial["token"] for trial in (await response.json())["trials"]]

    held = await send("deal")
    while held:
        await download(web, f"{API}/clip/{held[0]}")
        start = time.perf_counter()
        held = await send("vote", trial=held[0], heard=rng.choice(ANSWERS), scores=[7], plays=1, seconds=9)
        spans.append((start, time.perf_counter()))
    return spans


async def sit_at_stock_form(web: ClientSession, rng: Random) -> list[Span]:
    session, spans = secrets.token_hex(6), []

    async def send(function: int, *data: object) -> str:
        event = {"fn_index": function, "data": data, "session_hash": session}
        async with web.post("/gradio_api/queue/join", json=event) as response:
            await response.read()
        async with web.get("/gradio_api/queue/data", params={"session_hash": session}) as stream:
            async for line in stream.content:
                if b'"process_completed"' in line:
                    return f"/gradio_api/file={json.loads(line.removeprefix(b'data:'))['output']['data'][0]['path']}"
        raise ConnectionError("the stock form's stream ended early")

    clip = await send(0)
    for _ in range(STOCK_SITTING):
        await download(web, clip)
        start = time.perf_counter()
        clip = await send(1, rng.choice(ANSWERS), 7, None)
        spans.append((start, time.perf_counter()))
    return spans


async def download(web: ClientSession, path: str) -> None:
    async with web.get(path) as response:
        await response.read()


async def crowd(server: Server, sit: Sitting) -> tuple[float, float]:
    """Votes a second from the first reply to the last, and the 95th percentile of a vote's wait in seconds."""
    connector, timeout = TCPConnector(limit=0, keepalive_timeout=2), ClientTimeout()
    async with ClientSession(server.url, connector=connector, timeout=timeout, raise_for_status=True) as web:
        sittings = await asyncio.gather(*(sit(web, Random(number)) for number in range(LISTENERS)))
    spans = [span for sitting in sittings for span in sitting]
    replies = sorted(end for _, end in spans)
    return (len(spans) - 1) / (replies[-1] - replies[0]), quantiles((end - start for start, end in spans), n=20)[-1]


def on_slow_link(browser: Browser, address: str, ready: str) -> Page:
    page = browser.new_page()
    page.goto(address)
    page.locator(ready).wait_for()
    conditions = {"offline": False, "latency": LATENCY_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", conditions)
    return page


def clicks_at_kolisten(browser: Browser, server: Server) -> Iterator[float]:
    """Milliseconds from `next` until the play button is on the screen and the audio can play to its end."""
    visitor = Visitor(on_slow_link(browser, server.url, "[data-testid=start]")).start()
    for _ in range(CLICKS):
        visitor.fill()
        visitor.submit()
        yield visitor["next"].evaluate("""async (next) => {
            const start = performance.now(), play = document.querySelector("[data-testid=play]");
            const audio = document.querySelector("audio");
            next.click();
            do await new Promise(requestAnimationFrame);
            while (!play.offsetParent || play.ariaDisabled === "true" || audio.readyState < 4);
            return performance.now() - start;
        }""")


def clicks_at_stock_form(browser: Browser, server: Server) -> Iterator[float]:
    """Milliseconds until the next clip has merely arrived, which flatters the form."""
    page = on_slow_link(browser, server.url, "#submit")
    for _ in range(CLICKS):
        page.wait_for_timeout(2000)
        yield page.locator("#submit").evaluate("""(submit) => new Promise((done) => {
            const start = performance.now();
            new PerformanceObserver((entries) => {
                const clip = entries.getEntries().find((entry) => entry.name.endsWith(".flac"));
                if (clip) done(clip.responseEnd - start);
            }).observe({ type: "resource" });
            submit.click();
        })""")


def shipped_copy(folder: Path, **settings: object) -> Path:
    """Nobody here waits for a clip to end, so the copy lets hasty votes count."""
    manifest = shutil.copytree(SHIPPED_STUDY, folder) / "manifest.json"
    document = json.loads(manifest.read_text("utf-8"))
    document |= {"id": folder.name, "settings": document["settings"] | {"drop_hasty": False, **settings}}
    manifest.write_text(json.dumps(document), "utf-8")
    return folder


@contextmanager
def running(command: list[str] | None = None, parts: Sequence[dict[str, object]] = ({},)) -> Iterator[Server]:
    """`parts` has the settings of each copy of the shipped study that is served."""
    with TemporaryDirectory() as folder:
        studies = [str(shipped_copy(Path(folder, f"part{number}"), **own)) for number, own in enumerate(parts)]
        # Where it finds ffprobe, the stock form runs it for every clip, which would flatter kolisten.
        server = Server(Path(folder), command, arguments=studies, GRADIO_TEMP_DIR=Path(folder, "cache"), PATH=folder)
        try:
            yield server.start()
        finally:
            server.kill()


def main() -> int:
    stock_form = [sys.executable, str(Path(__file__).with_name("stock_form.py")), str(SHIPPED_STUDY / "clips")]
    with running() as ours, running(stock_form) as stock:
        rate, p95 = asyncio.run(crowd(ours, sit_at_kolisten))
        heard = Counter(vote["clip_sha256"] for vote in ours.records())
        stock_rate, stock_p95 = asyncio.run(crowd(stock, sit_at_stock_form))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            click, stock_click = median(clicks_at_kolisten(browser, ours)), median(clicks_at_stock_form(browser, stock))

    counts = [heard[clip.sha256] for clip in STUDY.clips]
    print(f"{'':28}{'kolisten':>10}{'stock':>10}{'ratio':>8}  target")
    print(f"{'votes a second':28}{rate:10.0f}{stock_rate:10.0f}{rate / stock_rate:8.1f}  at least 20")
    print(f"{'p95 of a vote, s':28}{p95:10.2f}{stock_p95:10.2f}{p95 / stock_p95:8.3f}  at most 0.1")
    print(f"{'click to playable, ms':28}{click:10.0f}{stock_click:10.0f}{click / stock_click:8.3f}  at most 0.1")
    print(f"{sum(counts):,} votes stored, {min(counts)} to {max(counts)} a clip; target: at most 2 apart")
    met = rate >= 20 * stock_rate and p95 <= stock_p95 / 10 and click <= stock_click / 10
    return 0 if met and sum(counts) == LISTENERS * SITTING and max(counts) - min(counts) <= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
