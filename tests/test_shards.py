"""Jobs in parts: on local threads, as shards, and on a real dask cluster on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import tilery
from tilery.formats.tables.parquet import is_damaged
from tilery.recipes import patch as patch_recipes
from tilery.recipes import shards

SMALL = ["patch", "p3", "--size", "200x150", "--origin", "1e30,0"]
PART_TILES = 4000


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(patch_recipes, "_PART_TILES", PART_TILES)
    yield
    shards._split.cache_clear()


def contents(folder):
    return {path.name: hash(path.read_bytes()) for path in Path(folder).iterdir()}


def test_parts_hold_the_patch_in_order(cli, small_parts):
    report = json.loads(cli(*SMALL, "-o", "a.parquet", "--json").stdout)
    patch = tilery.tiling("p3").patch((0, 0, 200, 150), origin=(10**30, 0))
    table = pyarrow.parquet.read_table("a.parquet")
    assert (report["tiles"], report["parts"]) == (len(patch), len(contents("a.parquet")))
    assert report["parts"] > 8
    assert table["address"].to_pylist() == patch.addresses.tolist()
    assert np.array_equal(table["vertices"].to_pylist(), patch.vertices)


def test_the_library_takes_any_executor(small_parts):
    world = tilery.tiling("hat")
    world.save((0, 0, 500, 500), "own.parquet")
    with ThreadPoolExecutor(3) as executor:
        world.save((0, 0, 500, 500), "given.parquet", executor=executor)
    assert contents("own.parquet") == contents("given.parquet")
    assert len(pyarrow.parquet.read_table("own.parquet")) == len(world.patch((0, 0, 500, 500)))


PALAGO = ["count 24", "count 14 --contours", "list 18", "list 11 --contours --names"]
PALAGO += ["count 1 --contours", "list 2"]


@pytest.mark.parametrize(
    "job", [SMALL, *(["palago", *job.split()] for job in PALAGO)], ids=" ".join
)
def test_shards_merge_to_the_local_result(cli, small_parts, job):
    cli(*job, "-o", "local.csv")
    for shard, folder in (("1/3", "here"), ("3/3", "there"), ("2 of 3", "here")):
        cli(*job, "--shard", shard, "--parts", folder)
    cli("merge", "here", "there", "-o", "merged.csv")
    assert Path("merged.csv").read_bytes() == Path("local.csv").read_bytes()


def test_a_merge_refuses_missing_repeated_foreign_and_damaged_parts(cli, small_parts):
    def refusal(*folders):
        return cli("merge", *folders, "-o", "all.csv", status=2).stderr

    cli(*SMALL, "--shard", "1/2", "-o", "a.parquet")
    assert "missing (2, 4, " in refusal("a.parquet")
    cli(*SMALL, "--shard", "2/2", "-o", "a.parquet")
    cli(*SMALL, "--seed", "2", "-o", "b.parquet")
    assert "another job" in refusal("a.parquet", "b.parquet")
    assert "another job" in cli(*SMALL, "-o", "b.parquet", status=2).stderr
    first = Path("a.parquet/part-000001.parquet")
    copy = Path(shutil.copy(first, "a.parquet/part-000001 (1).parquet"))
    assert "repeats" in refusal("a.parquet")
    copy.unlink()
    assert "is an input" in cli("merge", "a.parquet", "-o", first, status=2).stderr
    last = max(Path("a.parquet").iterdir())
    last.write_bytes(last.read_bytes()[:-9])
    assert "damaged" in refusal("a.parquet")
    assert not Path("all.csv").exists()


LISTING = ["palago", "list", "7", "--smallest", "6", "--parts", "parts"]


def test_a_flipped_bit_anywhere_in_a_part_is_found_or_changes_nothing(cli):
    cli(*LISTING, "-o", "right.csv")
    whole = (part := max(Path("parts").iterdir())).read_bytes()
    missed = []
    for place in range(len(whole)):
        part.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        if not is_damaged(part):
            missed.append(place)
            cli("merge", "parts", "-o", "merged.csv")
            assert Path("merged.csv").read_bytes() == Path("right.csv").read_bytes()
    mark = whole.index(b"tilery-crc32:")  # without which it is a part of the first release
    assert set(missed) <= set(range(mark, mark + 13))


@pytest.mark.parametrize(
    "damage", [lambda b: b[:40] + b"?" + b[41:], lambda b: b[:-9], lambda b: b""]
)
def test_a_damaged_part_is_refused_by_a_merge_and_remade_on_resume(cli, damage):
    cli(*LISTING)
    before, part = contents("parts"), min(Path("parts").iterdir())
    part.write_bytes(damage(part.read_bytes()))
    assert f"{part} is damaged" in cli("merge", "parts", status=2).stderr
    assert "made: 0" in cli(*LISTING, "--shard", "2/2").stdout
    assert "made: 1" in cli(*LISTING, "--shard", "1/2").stdout
    assert contents("parts") == before


def test_a_run_clears_up_only_its_own_files(cli):
    Path("parts").mkdir()
    theirs = [".tilery-a.svg-0a.part", ".tilery-part-000009.parquet-0a.part"]
    for name in [*theirs, ".tilery-part-000001.parquet-0a.part"]:
        Path("parts", name).touch()
    cli(*LISTING)
    assert sorted(path.name for path in Path("parts").glob(".*")) == theirs
    pyarrow.parquet.write_table(pyarrow.table({"a": [1]}), "parts/part-000001.parquet")
    assert "did not write it" in cli(*LISTING, status=2).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--shard", "0/2", "-o", "a.parquet"], "from 1 to n"),
        (["--shard", "1/2"], "need a folder"),
        (["--shard", "1/2", "--parts", "p", "-o", "a.csv"], "only parts"),
        (["--scheduler", "nonsense://", "-o", "a.parquet"], "no dask scheduler"),
    ],
)
def test_refusals(cli, options, cause):
    assert cause in cli(*SMALL, *options, status=2).stderr


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


#: Run first by every process of a cluster test. Workers obey files beside the folder of parts, so
#: that what happens midway does not depend on the machine's speed.
PRELUDE = f"""
import contextlib, gc, os, signal, time
gc.set_threshold(100_000)  # as the command does, to start sooner
from tilery.recipes import patch, shards

def obedient(stored, folder, *rest, write_part=shards._write_part):
    with contextlib.suppress(FileNotFoundError):
        (folder.parent / "die").unlink()  # only one worker can succeed
        os.kill(os.getpid(), signal.SIGKILL)
    while (folder.parent / "hold").exists() and any(folder.glob("part-*")):
        (folder.parent / "held").touch()
        time.sleep(0.02)
    return write_part(stored, folder, *rest)

obedient.__module__, obedient.__qualname__ = shards.__name__, "_write_part"
patch._PART_TILES, shards._write_part = {PART_TILES}, obedient
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job ignores it
"""


def start(program, *arguments, errors=subprocess.DEVNULL):
    """Run a module as a command."""
    code = f"{PRELUDE}import runpy; runpy.run_module({program!r}, run_name='__main__')"
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(tilery.__file__).parents[1]),
        "TILERY_THREADS": "1",
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": errors}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], env=environment, **quiet)


def interrupted(process):
    """Press Ctrl-C, and return the status. Python drops one that comes during a `__del__`."""
    for _ in range(2):
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            return process.wait(15)
    process.send_signal(signal.SIGINT)
    return process.wait(90)


def address_in(file):
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    return json.loads(file.read_text())["address"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address, and a function that starts a worker. One is running already."""
    folder = tmp_path_factory.mktemp("dask")
    file, loopback = folder / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    loopback += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
    processes = [start("dask", "scheduler", "--port", "0", *loopback)]

    def add_worker():
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
        processes.append(start("dask", "worker", *loopback, *options))

    try:
        address = address_in(file)
        add_worker()
        yield address, add_worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "job", [SMALL, ["palago", "count", "20"], ["palago", "list", "12"]], ids=" ".join
)
def test_a_cluster_survives_an_interrupted_run_and_a_killed_worker(cli, cluster, small_parts, job):
    address, add_worker = cluster
    remote = [*job, "--scheduler", address, "--parts", "remote"]
    add_worker()  # in place of the one that will die
    cli(*job, "--parts", "local", "-o", "local.csv")

    Path("hold").touch()
    run = start("tilery", *remote)
    try:
        wait_for(Path("held").exists)
        assert interrupted(run) != 0
        assert 0 < len([*Path("remote").glob("part-*")]) < len(contents("local"))
    finally:
        run.kill()
        Path("hold").rename("die")

    cli(*remote, "-o", "remote.csv")
    assert not Path("die").exists()
    assert contents("local").items() <= contents("remote").items()
    assert Path("remote.csv").read_bytes() == Path("local.csv").read_bytes()


@pytest.mark.parametrize("job", ["count", "list"])
def test_palago_needs_no_folder_on_a_cluster(cli, cluster, job):
    job = ["palago", job, "12"]
    assert cli(*job, "--scheduler", cluster[0]).stdout == cli(*job).stdout


def test_a_cluster_with_no_workers_and_a_lost_scheduler_are_named():
    file, loopback = Path("scheduler.json"), ["--host", "127.0.0.1", "--port", "0"]
    loopback += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            start("dask", "scheduler", *loopback, "--scheduler-file", file)
        )
        stack.callback(scheduler.kill)
        address = address_in(file)
        job = start(
            "tilery", "palago", "count", "12", "--scheduler", address, errors=subprocess.PIPE
        )
        stack.enter_context(job)
        stack.callback(job.kill)
        assert b"has no workers" in job.stderr.readline()
        scheduler.kill()
        said = job.communicate(timeout=120)[1].decode()
    assert (job.returncode, len(said.splitlines()), "was lost" in said) == (2, 1, True), said


def test_a_job_in_parts_never_writes_over_its_input(cli):
    Path("room.csv").write_text(corners := "0,0\n30,0\n0,20\n")
    job = ["patch", "spectre", "--region", "room.csv", "--parts", "parts", "-o", "room.csv"]
    assert "is an input" in cli(*job, status=2).stderr
    assert Path("room.csv").read_text() == corners
