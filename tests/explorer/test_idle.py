"""What the explorer does when nobody is asking for anything."""

import os
import sys
from pathlib import Path

import anyio
import pytest

from tests.explorer.conftest import run_async
from tilery.explorer import workers

#: Stands in for `tilery warm-up`: it notes its process's number, and never ends by itself.
STAND_IN = "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(60)"


def test_it_warms_up_only_when_idle_at_the_lowest_priority_and_stops_with_the_server(monkeypatch):
    monkeypatch.setattr(workers, "_IDLE_SECONDS", 0.02)
    monkeypatch.setattr(workers, "_WARM_UP", (sys.executable, "-c", STAND_IN))
    monkeypatch.setattr(workers.Workers, "_run", lambda *_: anyio.sleep(0.5))
    noted = Path("pid")

    async def serve():
        pool = workers.Workers()
        pool.warm = True
        async with anyio.create_task_group() as group:
            group.start_soon(pool.compile_when_idle)
            await pool.run(None, None)
            assert not noted.exists()
            with anyio.fail_after(30):
                while not (noted.exists() and noted.read_text()):
                    await anyio.sleep(0.02)
            process = int(noted.read_text())
            assert os.getpriority(os.PRIO_PROCESS, process) == 19
            group.cancel_scope.cancel()
        with anyio.fail_after(30), pytest.raises(ProcessLookupError):
            while os.getpgid(process):
                await anyio.sleep(0.02)

    run_async(serve)
