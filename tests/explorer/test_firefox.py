"""The page in Firefox. Playwright cannot drive Debian's, so this speaks WebDriver BiDi itself."""

import json
import re
import subprocess
import time

import pytest
from websockets.sync.client import connect

from tests.explorer.conftest import PATIENCE, VIEWS

CONTROL, ENTER = "\ue009", "\ue007"
#: Keeps Firefox from looking up any name, so that it calls none of its own services.
OFFLINE = 'user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);'
COLOURS_ON = """((canvas) => canvas.width && new Set(new Uint32Array(
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size)"""


class Firefox:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(PATIENCE / 1000)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def visit(self, view, query=""):
        """Go to another view than the one that is shown, and wait for its picture."""
        self.run(f"location.hash = '{view}?{query}'")
        self.wait_for(f"document.body.dataset.view === '{view}' && stage.ariaBusy === 'false'")
        self.wait_for(f"{COLOURS_ON}(canvas) > 20")

    def run(self, script):
        target = {"context": self.tab}
        reply = self.send("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def wait_for(self, script):
        deadline = time.monotonic() + PATIENCE / 1000
        while not self.run(script):
            assert not self.errors
            assert time.monotonic() < deadline, script
            time.sleep(0.1)

    def act(self, kind, *actions):
        sources = [{"type": kind, "id": kind, "actions": actions}]
        self.send("input.performActions", context=self.tab, actions=sources)

    def type(self, keys, holding=""):
        strokes = [(way, key) for key in keys for way in ("keyDown", "keyUp")]
        strokes = [("keyDown", holding), *strokes, ("keyUp", holding)]
        self.act("key", *({"type": way, "value": key} for way, key in strokes if key))

    def click(self, selector):
        box = f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()"
        box = json.loads(self.run(f"JSON.stringify({box})"))
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        presses = ({"type": way, "button": 0} for way in ("pointerDown", "pointerUp"))
        self.act("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)


@pytest.fixture
def firefox(program, tmp_path):
    command = [program("firefox-esr"), "--headless", "--profile", tmp_path]
    command += ["--remote-debugging-port", "0"]
    (tmp_path / "user.js").write_text(OFFLINE)
    # A file, since Firefox would stop if it filled a pipe that nobody reads.
    with (
        (log := tmp_path / "firefox.log").open("w") as errors,
        subprocess.Popen(command, stderr=errors) as process,
    ):
        try:
            while not (address := re.search(r"(ws://\S+)\n", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            with connect(f"{address[1]}/session", proxy=None) as socket:
                yield (browser := Firefox(socket))
                assert not browser.errors
        finally:
            process.terminate()


def test_every_view_draws_and_undo_follows_typing(firefox, server):
    firefox.open(server.url)
    for view in VIEWS:
        firefox.visit(view, "effort=0" if view == "plan" else "")

    firefox.visit("terrain", "terrain=012/210")
    size = "[...document.querySelectorAll('label')].find(one => one.innerText === 'Size').control"
    firefox.run(f"{size}.focus(), {size}.select()")
    firefox.type(f"2x2{ENTER}")
    firefox.wait_for(resized := "location.hash.includes('=012/210/000&')")
    firefox.run("document.querySelector(`[type=radio][value='3']`).click()")
    firefox.click("#canvas")
    firefox.wait_for("location.hash.includes('=012/230/000&')")
    firefox.type("z", holding=CONTROL)
    firefox.wait_for(resized)
    firefox.click("#export")
    firefox.wait_for(f"{COLOURS_ON}(preview) > 20")
