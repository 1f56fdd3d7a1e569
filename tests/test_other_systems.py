"""What differs on Windows and macOS, simulated."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import tilery
from tilery._runtime.parallel import run_shards
from tilery.palago import counting


def run(*arguments, prelude="", **variables):
    """Run the command as a program, and return what it prints."""
    code = f"import os, tilery.cli\n{prelude}\ntilery.cli.start()"
    environment = {**os.environ, "PYTHONPATH": str(Path(tilery.__file__).parents[1]), **variables}
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], env=environment, capture_output=True
    )
    return done.stdout + done.stderr


def test_a_console_may_lack_some_letters():
    assert b"6 m2" in run("region", "3x2m", PYTHONIOENCODING="cp1250")


def test_a_quoted_star_is_not_expanded():
    Path("3 notes 2m").touch()
    as_windows = (
        "import click.core as c; c.os = type(c)('os'); vars(c.os).update(vars(os), name='nt')"
    )
    assert run("region", "3*2m", prelude=as_windows) == run("region", "3x2m")


def test_a_tilde_is_home_though_no_shell_expands_it(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    home.mkdir()
    (home / "room.csv").write_text("0,0\n30,0\n0,20\n")
    cli("patch", "hat", "--region", "~/room.csv", "--parts", "~/parts", "-o", "~/a.json")
    cli("merge", "~/parts", "-o", "~b.json")
    assert cli("run", "~/a.json").stdout
    assert Path("~b.json").exists()


def test_a_count_too_large_for_memory_is_refused_without_sysconf(monkeypatch):
    monkeypatch.delattr(os, "sysconf")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1e9))
    with pytest.raises(tilery.LimitError, match=r"this machine has 1\.0"):
        counting.count(64)


def test_no_wait_for_a_shard_is_endless(monkeypatch):
    """On Windows, Ctrl-C is noticed only between waits."""
    timeouts, wait = [], threading.Condition.wait

    def noted(self, timeout=None):
        if threading.current_thread() is threading.main_thread():
            timeouts.append(timeout)
        return wait(self, timeout)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(int)  # starting the thread is a wait too
        monkeypatch.setattr(threading.Condition, "wait", noted)
        list(run_shards(time.sleep, [0.15], pool))
    assert any(timeouts) and None not in timeouts
