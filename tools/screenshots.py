"""Take the manual's pictures of the explorer. It needs Chromium."""

import io
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gallery import IMAGES, save
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

PLANE = "plane?address=05603D"
ROOM = "2.4x1.8m less 0.8x0.6m at 1.6,1.2m less disc 120mm at 0.6,0.9m"
VIEWS = [f"plan?region={ROOM}&span=220mm", "landscape", "learn", "labyrinth"]
#: In milliseconds. A first run compiles its kernels on the way.
PATIENCE = 180_000
SETTLED = "#stage[aria-busy=false]"


@contextmanager
def explorer() -> Iterator[str]:
    """Run the explorer on a free port, and yield its address."""
    options = ["--port", "0", "--no-browser", "--no-warm-up"]
    command = [sys.executable, "-m", "tilery", "explore", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.send_signal(signal.SIGINT)


def screenshot(browser: Browser, link: str) -> Image.Image:
    with browser.new_context(viewport={"width": 1200, "height": 740}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(link)
        page.wait_for_selector(SETTLED)
        page.wait_for_timeout(1500)  # a first picture may be followed by a search
        page.wait_for_selector(SETTLED)
        page.wait_for_selector("#notice", state="hidden")  # which tells of compiling
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def two_by_two(pictures: list[Image.Image], gap: int = 12) -> Image.Image:
    width, height = 800, 493
    sheet = Image.new("RGB", (2 * width + gap, 2 * height + gap), "white")
    for i, picture in enumerate(pictures):
        small = picture.resize((width, height), Image.Resampling.LANCZOS)
        sheet.paste(small, (i % 2 * (width + gap), i // 2 * (height + gap)))
    return sheet


if __name__ == "__main__":
    with explorer() as address, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        plane, *views = (screenshot(chromium, f"{address}#{link}") for link in [PLANE, *VIEWS])
    save(plane, IMAGES / "explorer.png")
    save(two_by_two(views), IMAGES / "explorer-views.png")
