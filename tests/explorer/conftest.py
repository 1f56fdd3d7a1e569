"""One real server for these tests, and ways to talk to it."""

import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import tilery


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
