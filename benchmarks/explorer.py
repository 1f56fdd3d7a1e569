"""The explorer: its server over HTTP, and its page in Chromium. Memory is read from /proc."""

import hashlib
import http.client
import json
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median

from harness import Row, best, duration, show
from playwright.sync_api import sync_playwright

import tilery

#: A little over 10,000 Spectres; and a link that puts as many on the screen below.
BOX = -160, -128, 160, 128
CROWDED = "plane?view=0,0,3.1"
SCREEN = {"width": 1360, "height": 860}
ISLAND = "/".join("".join(str((x // 3 + y // 2) % 3) for x in range(33)) for y in range(23))

#: Notes how long after each press the frame that shows its reply was drawn.
STOPWATCH = """
window.delays = [];
let pressed;
addEventListener("pointerdown", (event) => (pressed = event.timeStamp), true);
new MutationObserver(() => {
  requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - pressed)));
}).observe(document.getElementById("strip"), { childList: true });
"""


@contextmanager
def explorer():
    """Start the command, and yield its process and port."""
    command = [sys.executable, "-m", "tilery", "explore", "--port", "0", "--no-browser"]
    command.append("--no-warm-up")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[4]
            yield process, int(address.rstrip("/").rpartition(":")[2])
        finally:
            process.send_signal(signal.SIGINT)


class Client:
    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.hashes = {}

    def send(self, method, path, body=None):
        self.connection.request(method, f"/api/{path}", body)
        response = self.connection.getresponse()
        if response.status != 200:
            raise http.client.HTTPException(response.read())
        return response.read()

    def drop(self, path):
        """Upload a file, which later requests may then name."""
        self.send("POST", "upload", path.read_bytes())
        self.hashes[path.name] = hashlib.sha256(path.read_bytes()).hexdigest()

    def act(self, action, kind, arguments=(), files=(), **values):
        recipe = {"tilery": 1, "kind": kind, **values}
        hashes = {name: self.hashes[name] for name in files}
        request = {"recipe": recipe, "arguments": dict(arguments), "files": hashes}
        return self.send("POST", action, json.dumps(request).encode())

    def wait_until_warm(self):
        while b'"warm":true' not in self.send("GET", "status"):
            time.sleep(0.2)

    def window(self, distance=0, **values):
        """Ask for a view that it has never asked for before."""
        x, y = (random.uniform(-1e3, 1e3) for _ in "xy")
        box = [side + shift for side, shift in zip(BOX, (x, y, x, y), strict=True)]
        origin = [str(random.randint(-distance, distance)) for _ in "xy"]
        values = {"family": "spectre", "box": box, "origin": origin, **values}
        return self.act("window", "patch", **values)


def typical(job, repeats=25):
    return median(best(job, 1) for _ in range(repeats))


def limited(job, seconds, limit, beside=""):
    return Row(job, duration(seconds), beside, f"under {duration(limit)}", seconds < limit)


def serving(client):
    world = tilery.tiling("spectre")
    library = f"{duration(best(lambda: world.patch(BOX).vertices))} for the library's patch"
    for place, distance in [("near (0, 0)", 0), ("10³⁰ away", 10**30), ("10⁹⁹ away", 10**99)]:
        seconds = typical(lambda: client.window(distance))  # noqa: B023
        yield limited(f"Serve 10,000 tiles, {place}", seconds, 0.02, library * (not distance))
    maze, floor = {"size": "30x20", "solve": True}, {"region": "3.2x2.4m", "span": "300mm"}
    plane = {"family": "spectre", "box": BOX}
    jobs = {
        "10,000 tiles with a new a and b": lambda: client.window(a=1, b=random.uniform(0.9, 1)),
        "10,000 tiles with supertile borders": lambda: client.window(supertiles="2"),
        "10¹⁵ tiles, as supertiles": lambda: client.window(box=[0, 0, 1e8, 1e8]),
        "a tile's details": lambda: client.act("tile", "patch", {"at": [9, 9]}, **plane),
        "10,000 tiles as SVG": lambda: client.act("download", "patch", {"format": ".svg"}, **plane),
        "a 30x20 maze": lambda: client.act("maze", "wang maze", **maze),
        "a Palago board": lambda: client.act("board", "palago board", tiles="0,0,a 1,0,b 1,-1,c"),
        "a floor of 270 tiles, before its search": lambda: client.act(
            "picture", "plan", family="spectre", effort=0, **floor
        ),
    }
    for name, job in jobs.items():
        yield Row(f"Serve {name}", duration(typical(job, 7)), "", "", None)


def opened(browser, port, link):
    page = browser.new_page(viewport=SCREEN)
    page.goto(f"http://127.0.0.1:{port}/#{link}")
    page.wait_for_selector("#caption:not(:empty)")
    return page


def panning(browser, port):
    page = opened(browser, port, CROWDED)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def script_time():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(one["value"] for one in metrics if one["name"] == "ScriptDuration")

    times = [script_time()]
    for _ in range(3):  # far enough that new windows arrive on the way
        page.mouse.move(1300, 300)
        page.mouse.down()
        for step in range(45):
            page.mouse.move(1300 - 20 * step, 300 + 4 * step)
            page.evaluate("new Promise(requestAnimationFrame)")
            times.append(script_time())
        page.mouse.up()
    frames = [after - before for before, after in pairwise(times)]
    beside = f"{duration(median(frames))} for the median frame"
    yield limited("Pan 10,000 tiles: script time of the worst frame", max(frames), 0.016, beside)

    def reseed():
        page.get_by_role("button", name="Shuffle").dispatch_event("click")
        page.wait_for_function("() => document.getElementById('stage').ariaBusy == 'false'")

    page.wait_for_timeout(1000)
    yield Row("Fetch and paint 10,000 new tiles", duration(best(reseed)), "", "", None)
    page.close()


def painting(browser, port):
    page = opened(browser, port, "terrain")
    page.evaluate(f"() => {{{STOPWATCH}}}")
    for stroke in range(20):
        page.mouse.click(440 + 40 * stroke, 715)
        page.wait_for_timeout(200)
    delays = [delay / 1000 for delay in page.evaluate("delays")]
    beside = f"{duration(max(delays))} for the worst of {len(delays)}"
    yield limited("Show a paint stroke on a 32x22 map", median(delays), 0.05, beside)
    page.close()


def starting(browser):
    began = time.perf_counter()
    with explorer() as (_, port):
        page = opened(browser, port, "plane")
        seconds = time.perf_counter() - began
        page.close()
    return seconds


def rows():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        with explorer() as (_, port):
            (client := Client(port)).wait_until_warm()
            yield from serving(client)
            yield from panning(browser, port)
            yield from painting(browser, port)
        seconds = median(starting(browser) for _ in range(3))
        yield limited("From the command to the first picture, browser running", seconds, 2)


def megabytes(pid):
    """Add up the resident memory of a process and its children."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    children = " ".join(map(Path.read_text, Path(f"/proc/{pid}/task").glob("*/children")))
    return pages * 4096 / 1e6 + sum(map(megabytes, children.split()))


def busy(port, until):
    """Use the views at random, and count the answers and the errors."""
    client, counts = Client(port), [0, 0]
    jobs = [
        lambda _: client.window(),
        lambda seed: client.window(10**30, seed=seed),
        lambda _: client.window(a=random.uniform(1, 2), b=1),
        lambda seed: client.act("maze", "wang maze", seed=seed),
        lambda seed: client.act("picture", "palago random", size=12, seed=seed),
        lambda seed: client.act(
            "terrain", "wang autotile", tileset="corner", colours=3, terrain=ISLAND, seed=seed
        ),
    ]
    while time.monotonic() < until:
        try:
            random.choice(jobs)(random.randrange(10**6))
            counts[0] += 1
        except (OSError, http.client.HTTPException):
            counts[1] += 1
    return counts


def long_rows():
    with explorer() as (process, port), ThreadPoolExecutor(20) as pool:
        Client(port).wait_until_warm()
        # The first spell starts every worker and fills every cache.
        list(pool.map(busy, [port] * 20, [time.monotonic() + 30] * 20))
        before = megabytes(process.pid)
        counts = pool.map(busy, [port] * 20, [time.monotonic() + 60] * 20)
        answers, errors = map(sum, zip(*counts, strict=True))
        after = megabytes(process.pid)
    job = "20 clients for a minute"
    yield Row(job, f"{errors} errors", f"{answers:,} answers", "no errors", errors == 0)
    beside, flat = f"{before:.0f} MB before", after < 1.05 * before
    yield Row(f"{job}: memory, with workers", f"{after:.0f} MB", beside, "within 5%", flat)


if __name__ == "__main__":
    show(rows())
