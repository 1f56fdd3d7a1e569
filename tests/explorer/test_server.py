"""What the server answers, and what it refuses."""

import io
import json
import shlex
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import tilery
from tests.explorer.conftest import run_async
from tilery.explorer import limits, uploads
from tilery.explorer.jobs import Job
from tilery.explorer.server import listen
from tilery.explorer.workers import THREADS, Workers
from tilery.recipes.options.tiling import FAMILY

PLANE = {"family": "spectre", "box": "-20,-15,20,15"}
SLOW = {"family": "spectre", "region": "20x20m", "span": "100mm", "effort": 100}
TILESET = """<tileset name="t" tilewidth="4" tileheight="4" tilecount="2" columns="2">
<image source="{}" width="8" height="4"/><wangsets><wangset name="w" type="corner" tile="-1">
<wangcolor name="Sea" color="#0000ff"/><wangcolor name="Land" color="#00ff00"/>
<wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/><wangtile tileid="1" wangid="0,2,0,2,0,2,0,2"/>
</wangset></wangsets></tileset>"""


@pytest.mark.parametrize("family", FAMILY.choices)
def test_a_click_outlines_the_tile_under_it_in_every_tiling(server, family):
    for at in np.random.default_rng(1).uniform(-9, 9, (12, 2)):
        found = server.act("tile", "patch", {"at": at.tolist()}, family=family, box="0,0,9,9")
        outline = found["points"].reshape(-1, 2) + np.array(found["origin"], float)
        assert shapely.Polygon(outline).contains(shapely.Point(at))


def test_it_listens_on_loopback_and_names_a_busy_port(cli):
    with listen(0) as taken:
        host, port = taken.getsockname()
        refusal = cli("explore", "--port", port, "--no-browser", status=2)
    assert host == "127.0.0.1"
    assert f"port {port} is in use; choose another with --port" in refusal.output


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "tiles.example"}, 403),
        ({"Host": "localhost.example", "Origin": "http://localhost.example"}, 403),
        ({"Origin": "http://tiles.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    assert server.send("POST", "/api/upload", b"x", **headers)[0] == status
    got, _, sent = server.send("GET", "/", **headers)
    assert got == status
    assert "default-src 'self'" in sent["content-security-policy"]


def test_every_file_of_the_page_is_served_whole_and_with_a_media_type(server):
    static = Path(tilery.__file__).parent / "explorer" / "static"
    for path in static.rglob("*.*"):
        status, body, headers = server.send("GET", f"/{path.relative_to(static).as_posix()}")
        assert (status, body) == (200, path.read_bytes())
        assert headers.get_content_type() != "text/plain", path


def test_a_name_in_a_request_is_never_a_file(server):
    (room := server.folder / "room.csv").write_text("0,0\n4000,0\n0,3000")
    (tiles := server.folder / "tiles.csv").write_text("0,0,0,0")
    (terrain := server.folder / "t.txt").write_text("01\n10")
    for name in (room.name, str(room)):
        floor = {"family": "hat", "region": name, "unit": "mm", "span": "300mm"}
        assert "region" in server.act("picture", "plan", status=422, **floor)["error"]
    autotile = {"status": 422, "kind": "wang autotile"}
    assert server.act("terrain", **autotile, tileset=str(tiles), terrain="0")["field"] == "tileset"
    assert "error" in server.act("terrain", **autotile, tileset="edge", terrain=str(terrain))
    assert server.act("maze", "wang maze", status=422, mask=str(terrain))["field"] == "mask"
    assert server.send("GET", "/../app.py")[0] == 404


def test_an_upload_gets_only_the_images_that_came_with_it(server):
    Image.new("RGBA", (8, 4), "red").save(art := server.folder / "art.png")
    job = {"kind": "wang autotile", "tileset": "t.tsx", "terrain": "11/11"}
    for source in (art.name, art):
        files = {"t.tsx": TILESET.format(source).encode()}
        for action in ("sprites", "download"):
            refusal = server.act(
                action, arguments={"format": ".png"}, files=files, status=422, **job
            )
            assert "needs 'art.png'" in refusal["error"]
    found = server.act("sprites", files={**files, "art.png": art.read_bytes()}, **job)
    assert found["sprites"][0]["pixels"][:4].tolist() == [255, 0, 0, 255]
    assert [(b["name"], b["symbol"]) for b in found["brushes"]] == [("Sea", "1"), ("Land", "2")]
    assert found["indices"] == ["0", "15"]


def test_sizes_are_capped(server):
    assert server.send("POST", "/api/upload", bytes(uploads.MAX_BYTES + 1))[0] == 413
    assert server.send("POST", "/api/window", b" " * (2**20 + 1))[0] == 413
    for action, kind, field, values in [
        ("maze", "wang maze", "size", {"size": "1000x1000"}),
        ("download", "patch", "box", {"family": "hat", "box": "0,0,1e5,1e5"}),
        ("download", "patch", "pixels", {**PLANE, "pixels": "20000"}),
        ("board", "palago board", "tiles", {"tiles": [[q, 0, "a"] for q in range(1001)]}),
    ]:
        refusal = server.act(action, kind, {"format": ".png"}, status=422, **values)
        assert refusal["field"] == field
        assert "use the command line" in refusal["error"]
    assert "the kind" in server.act("picture", "palago count", status=422, size=70)["error"]


def test_old_uploads_are_let_go():
    held = uploads.Uploads()
    hashes = [held.add(bytes([n]) * uploads.MAX_BYTES) for n in range(5)]
    assert [held.get(digest) is not None for digest in hashes] == [False, True, True, True, True]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"recipe": 3}', b"\xff", b"[" * 10**5])
def test_a_garbled_request_is_refused(server, body):
    assert server.send("POST", "/api/window", body)[0] == 400


def test_a_slow_request_stalls_no_other(server):
    body = json.dumps({"recipe": {"tilery": 1, "kind": "plan", **SLOW}})
    head = f"POST /api/picture HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    with (
        socket.create_connection(("127.0.0.1", server.port)) as slow,
        ThreadPoolExecutor(8) as pool,
    ):
        slow.sendall((head + body).encode())
        views = pool.map(lambda seed: server.act("window", "patch", seed=seed, **PLANE), range(16))
        assert all(view["level"] is None for view in views)
        assert server.act("picture", "palago show", creature="4b+5c")["report"]["size"] == 3
        slow.setblocking(False)
        with pytest.raises(BlockingIOError):
            slow.recv(1)


def test_a_job_is_stopped_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.5)

    async def run():
        workers = Workers()
        workers.ready.set()
        job = Job("picture", {"tilery": 1, "kind": "plan", **SLOW})
        return await workers.run(job, anyio.sleep_forever)

    reply = run_async(run)
    assert reply.status == 422
    assert b"takes over 0.5 s" in reply.packet


def test_a_window_that_waits_for_a_thread_is_dropped_when_its_page_leaves(monkeypatch):
    begun, leave = [], threading.Event()
    monkeypatch.setattr(Job, "run", lambda job: (begun.append(job), leave.wait()))

    async def run():
        (workers := Workers()).ready.set()
        job, gone = Job("window", {}), anyio.Event()
        async with anyio.create_task_group() as group:
            for _ in range(3 * THREADS):
                group.start_soon(workers.run, job, gone.wait)
            await anyio.wait_all_tasks_blocked()
            gone.set()
            await anyio.wait_all_tasks_blocked()
            leave.set()

    run_async(run)
    assert len(begun) == THREADS


@pytest.mark.parametrize("origin", [(0, 0), (10**60, -(10**59))])
def test_a_window_holds_the_librarys_tiles(server, origin):
    view = server.act("window", "patch", **PLANE, origin="{},{}".format(*origin))
    (layer,) = view["scene"]["layers"]
    outlines = layer["points"].reshape(-1, 14, 2)
    drawn = outlines[layer["shapes"]] + layer["xy"].reshape(-1, 1, 2)
    patch = tilery.tiling("spectre").patch((-20, -15, 20, 15), origin=origin)
    np.testing.assert_allclose(drawn, patch.vertices, atol=1e-4)


@pytest.mark.parametrize("family", ["spectre", "hat", "p2"])
def test_any_view_is_of_a_bounded_number_of_shapes(server, family):
    widest = 1000 / server.act("choices", "patch", family=family)["least_scale"]
    assert widest > 1e10
    for side in (2e3, 1e6, widest):
        box = [-side / 2, -side / 2, side / 2, side / 2]
        view = server.act("window", "patch", {"margin": 0.25}, family=family, box=box)
        assert view["level"] > 0
        assert 100 < len(view["scene"]["layers"][0]["shapes"]) < 20_000


@pytest.mark.parametrize(
    ("family", "own"),
    [
        ("hat", "a b start kites"),
        ("p3", "start arcs"),
        ("chair", "start"),
        ("multigrid", "fold shifts approximant"),
        ("brick", "tile offset"),
        ("square", "tile"),
        ("cairo", ""),
    ],
)
def test_a_family_is_offered_just_its_own_options(server, family, own):
    barred = server.act("choices", "patch", family=family)["barred"]
    some = {"a", "b", "start", "kites", "arcs", "fold", "shifts", "approximant", "tile", "offset"}
    assert some - barred.keys() == {*own.split()}


def test_a_tile_is_described_as_the_library_has_it(server):
    tile = tilery.tiling("spectre").tile_at(3.5, 2, origin=(10**30, 0))
    found = server.act("tile", "patch", {"at": [3.5, 2]}, **PLANE, origin="1e30,0")
    assert found["address"] == tile.address
    assert found["origin"] == [*map(str, tile.nearby)]
    assert found["ancestors"][3]["address"] == tile.supertile(3).address
    neighbours = {tile.neighbour(edge)[0].address for edge in range(14)}
    assert {one["address"] for one in found["neighbours"]} == neighbours


@pytest.mark.parametrize(
    ("action", "kind", "values"),
    [
        (
            "window",
            "patch",
            {**PLANE, "origin": "-7,3", "a": "0.5", "palette": "red #00f tan gold"},
        ),
        ("maze", "wang maze", {"size": "5x4", "solve": "true", "ends": "false", "pick": "mix"}),
        ("terrain", "wang autotile", {"tileset": "corner", "terrain": "010/011/000"}),
        ("board", "palago board", {"tiles": "-1,0,a 0,0,b 0,-1,c"}),
        ("picture", "cut", {"family": "hat", "region": "6x4in", "edge": '1/4"', "clip": "true"}),
    ],
)
def test_the_download_the_command_and_the_python_agree(server, cli, action, kind, values):
    told = server.act(action, kind, {"format": ".svg"}, **values)
    data = server.act("download", kind, {"format": ".svg"}, **values)["data"].tobytes()
    output = Path(told["output"])
    cli(*shlex.split(told["command"])[1:])
    assert output.read_bytes() == data
    output.unlink()
    exec(told["python"], {})
    # The library states the arguments of its own calls, so its embedded recipe may differ.
    assert output.read_bytes().split(b"</metadata>")[1] == data.split(b"</metadata>")[1]


def test_a_map_comes_with_its_art(server):
    values = {"tileset": "blob", "terrain": "010/111"}
    saved = server.act("download", "wang autotile", {"format": ".tmx"}, **values)
    with zipfile.ZipFile(io.BytesIO(saved["data"])) as archive:
        image, tilemap = archive.namelist()
        assert (saved["name"], tilemap) == ("map.tmx.zip", "map.tmx")
        assert f'source="{image}"'.encode() in archive.read(tilemap)


VALUES = st.one_of(
    st.sampled_from(["0", "1", "-1", "3", "1e99", "2,2", "0,0,0,0", "true", "hat", "flow", "red"]),
    st.text(max_size=8),
    st.recursive(st.none() | st.integers(-2, 9) | st.floats(), st.lists, max_leaves=4),
)
QUICK = [
    ("window", "patch", PLANE),
    ("tile", "patch", PLANE),
    ("maze", "wang maze", {"size": "3x3"}),
    ("terrain", "wang autotile", {"tileset": "edge", "terrain": "01"}),
    ("board", "palago board", {"tiles": "0,0,a"}),
]


@settings(max_examples=150)
@given(st.sampled_from(QUICK), st.data())
def test_any_request_gets_a_result_or_a_refusal(job, data):
    action, kind, values = job
    stored = {"tilery": 1, "kind": kind, **values}
    names = st.sampled_from([*Job(action, stored).kind.options(), "kind"])
    stored |= data.draw(st.dictionaries(names, VALUES, max_size=2))
    extras = st.sampled_from(["at", "address", "width", "margin", "format"])
    arguments = {"at": "1,1", **data.draw(st.dictionaries(extras, VALUES, max_size=1))}
    assert Job(action, stored, arguments).run().status in (200, 422)
