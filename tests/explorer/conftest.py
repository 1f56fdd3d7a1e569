"""One real server for these tests, and ways to talk to it."""

import http.client
import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import tilery

#: In milliseconds. A first run compiles its kernels on the way.
PATIENCE = 180_000
VIEWS = [
    "plane",
    "draw",
    "labyrinth",
    "lay",
    "plan",
    "cut",
    "terrain",
    "landscape",
    "learn",
    "maze",
    "stage",
    "board",
    "play",
    "creature",
    "zoo",
]
expect.set_options(timeout=PATIENCE)


def write_game(cli):
    """Write three textures and a sheet; and in `game`, a tile set and two levels that use it."""
    random = np.random.default_rng(1)
    for name, colour in {"sand": (210, 190, 120), "moss": (40, 130, 50), "rock": (90,) * 3}.items():
        Image.fromarray(np.uint8(colour + random.integers(0, 30, (32, 32, 3)))).save(f"{name}.png")
    cli("wang", "sheet", "--set", "blob", "--layout", "12x4", "--tile-size", 8, "-o", "sheet.png")
    for folder in ("game/art", "game/maps"):
        Path(folder).mkdir(parents=True)
    cli("wang", "info", "corner", "--tile-size", 8, "-o", tiles := "game/art/shore.tsx")
    cli("wang", "landscape", tiles, "--size", "16x12", "--scale", 5, "-o", "game/maps/bare.tmx")
    things = "".join(
        f'<object id="{n}" gid="6" x="{n * 16}" y="{n * 24 % 80 + 8}" width="8" height="8"/>'
        for n in range(1, 7)
    )
    layer = f'<objectgroup id="9" name="Things">{things}</objectgroup>'
    bare = Path("game/maps/bare.tmx").read_text()
    Path("game/maps/example.tmx").write_text(bare.replace("</map>", f"{layer}</map>"))


def run_async(function):
    """Run it on a thread of its own, since Playwright may have this one's event loop."""
    with start_blocking_portal() as portal:
        return portal.call(function)


class Server:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def send(self, method, path, body=None, **headers):
        """Return a response's status, body and headers."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def act(self, action, kind, arguments=(), files=(), status=200, **values):
        """Upload `files`, which map names to bytes, and return the reply to an action."""
        hashes = {
            name: self.unpack(self.send("POST", "/api/upload", data)[1])["sha256"]
            for name, data in dict(files).items()
        }
        recipe = {"tilery": 1, "kind": kind, **values}
        request = {"recipe": recipe, "arguments": dict(arguments), "files": hashes}
        got, packet, _ = self.send("POST", f"/api/{action}", json.dumps(request))
        assert got == status, packet[:300]
        return self.unpack(packet)

    @staticmethod
    def unpack(packet):
        end = 4 + int.from_bytes(packet[:4], "little")

        def revive(value):
            if "array" not in value:
                return value
            return np.frombuffer(packet, value["array"], value["length"], end + value["start"])

        return json.loads(packet[4:end], object_hook=revive)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The command itself, which must stop cleanly at Ctrl-C having logged no failure."""
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "tilery", "explore", "--port", "0", "--no-browser"]
    command.append("--no-warm-up")
    environment = {**os.environ, "PYTHONPATH": str(Path(tilery.__file__).parents[1])}
    with (
        (log := folder / "errors.log").open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=folder, env=environment
        ) as process,
    ):
        try:
            yield Server(process.stdout.readline().split()[4], folder)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert "Traceback" not in log.read_text()


class Visit:
    """A tab, and what a person does in it."""

    def __init__(self, page, url):
        self.page, self.url, self.errors = page, url, []
        self.card, self.caption = page.locator("#card"), page.locator("#caption")
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        # These include any request to another host, which the page's policy blocks.
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def open(self, link):
        if self.page.url != "about:blank":
            self.page.goto("about:blank")
        self.page.goto(f"{self.url}#{link}")
        self.settle()

    def settle(self):
        """Wait for the picture, and then for its link."""
        self.page.wait_for_selector("#stage[aria-busy=false]")
        self.page.wait_for_timeout(200)
        self.page.wait_for_selector("#stage[aria-busy=false]")

    def expect_link(self, name, pattern):
        """Wait for the page's link to hold a value."""
        expect(self.page).to_have_url(re.compile(f"[?&]{name}={pattern}(&|$)"))

    def control(self, label):
        return self.page.locator("#panel").get_by_label(label, exact=True)

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).press("Enter")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        """Go to another view."""
        self.page.get_by_role("link", name=name, exact=True).click()
        expect(self.page).to_have_url(re.compile(f"#{name.lower()}\\?"))

    def choose_tiling(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()

    def drop(self, *paths, on=None):
        """Drag files or folders onto the picture or some text, and wait for what that sets."""
        at = self.at()
        if on:
            (target := self.page.get_by_text(on)).scroll_into_view_if_needed()
            at = target.bounding_box()["x"] + 20, target.bounding_box()["y"] + 10
        session = self.page.context.new_cdp_session(self.page)
        files = [str(Path(path).absolute()) for path in paths]
        data = {"items": [], "files": files, "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            place = dict(zip("xy", at, strict=True))
            session.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})
        self.settle()

    def forgive(self, status):
        """Forget the refusals that the browser has logged."""
        self.errors[:] = [error for error in self.errors if f"status of {status}" not in error]

    def at(self, right=0, down=0, on="#canvas"):
        """Find a point on screen, from the middle of the picture."""
        box = self.page.locator(on).bounding_box()
        return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down

    def drag(self, start, end, on="#canvas"):
        self.page.mouse.move(*self.at(*start, on))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end, on), steps=3)
        self.page.mouse.up()

    def pixels(self):
        self.settle()
        return np.asarray(Image.open(io.BytesIO(self.page.locator("#canvas").screenshot())), int)

    def refusal(self, label):
        """Return the message that a control is described by. The browser logs its status too."""
        expect(self.control(label)).to_have_attribute("aria-invalid", "true")
        described = self.control(label).get_attribute("aria-describedby").split()[-1]
        self.forgive(422)
        return self.page.locator(f"#{described}").inner_text()

    def download(self, extension):
        """Download from the open dialog, into the current folder."""
        self.page.locator(f'#formats [value="{extension}"]').check()
        with self.page.expect_download() as download:
            self.press("Download")
        download.value.save_as(path := Path(download.value.suggested_filename))
        return path

    def download_equals_the_commands_output(self, cli, extension):
        self.settle()
        self.press("Export")
        saved = (path := self.download(f".{extension}")).read_bytes()
        path.unlink()
        expect(self.page.locator("#command")).to_contain_text(path.name)
        cli(*shlex.split(self.page.locator("#command").text_content())[1:])
        assert path.read_bytes() == saved
        self.press("Close")


@pytest.fixture(scope="package")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium-headless-shell"))


@pytest.fixture
def visit(browser, server, request):
    options = getattr(request, "param", {"viewport": {"width": 1200, "height": 700}})
    with browser.new_context(**options) as context:
        yield (visit := Visit(context.new_page(), server.url))
    assert not visit.errors
