"""Jobs in parts: on local threads, as shards, and on a real dask cluster on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest

import tilery
from tilery.recipes import patch as patch_recipes
from tilery.recipes import shards

SMALL = ["patch", "p3", "--size", "200x150", "--origin", "1e30,0"]
#: Hundreds of small parts, which take long enough to be interrupted.
LARGE = ["patch", "p3", "--size", "900x900"]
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


def start(program, *arguments):
    """Run a module as a command, with parts as small as `small_parts` makes them."""
    code = f"import tilery.recipes.patch as p; p._PART_TILES = {PART_TILES}; import runpy; "
    code += f"runpy.run_module({program!r}, run_name='__main__')"
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(tilery.__file__).parents[1]),
        "TILERY_THREADS": "1",
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, "-c", code, *arguments], env=environment, **quiet)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address, and a function that starts a worker. Two are running already."""
    folder = tmp_path_factory.mktemp("dask")
    file, loopback = folder / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    loopback += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
    processes = [start("dask", "scheduler", "--port", "0", *loopback)]

    def add_worker():
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
        processes.append(start("dask", "worker", *loopback, *options))
        return processes[-1]

    try:
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        add_worker(), add_worker()
        yield json.loads(file.read_text())["address"], processes, add_worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_survives_a_killed_worker_and_an_interrupted_run(cli, cluster, small_parts):
    address, processes, add_worker = cluster

    def made():
        return len([*Path("remote.parquet").glob("part-*")])

    cli(*LARGE, "-o", "local.parquet")
    remote = ["tilery", *LARGE, "--scheduler", address, "-o", "remote.parquet"]
    run = start(*remote)
    wait_for(made)
    run.send_signal(signal.SIGINT)
    assert run.wait(60) != 0
    assert made() < len(contents("local.parquet"))

    run, before = start(*remote), made()
    wait_for(lambda: made() > before + 10)
    processes[1].kill()
    assert run.poll() is None
    assert run.wait(120) == 0
    assert contents("remote.parquet") == contents("local.parquet")
    add_worker()


@pytest.mark.parametrize("job", ["count 42", "list 20"])
def test_palago_on_a_cluster_survives_a_killed_worker_and_an_interrupted_run(cli, cluster, job):
    address, processes, add_worker = cluster
    job, here = ["palago", *job.split()], ["--scheduler", address, "--parts", "parts"]

    def made():
        return len([*Path("parts").glob("part-*")])

    cli(*job, "-o", "local.csv")
    run = start("tilery", *job, *here)
    wait_for(made)
    next(worker for worker in processes[1:] if worker.poll() is None).kill()
    before = made()
    wait_for(lambda: made() > before)
    run.send_signal(signal.SIGINT)
    assert run.wait(60) != 0
    add_worker()

    cli(*job, *here, "-o", "remote.csv")
    assert Path("remote.csv").read_bytes() == Path("local.csv").read_bytes()
    small = [*job[:2], "12"]
    assert cli(*small, "--scheduler", address).stdout == cli(*small).stdout
