"""Fixtures for every test, and for the examples in docstrings and docs."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tilery.cli import main

SHARED = Path(__file__).resolve().parents[1] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data and other people's files, beside the checkout."""
    return SHARED if SHARED.is_dir() else missing("the folder ../shared")


@pytest.fixture(scope="session")
def program():
    """Find an outside program by name."""
    return lambda name: shutil.which(name) or missing(f"the program {name}")


@pytest.fixture
def cli():
    """Run the command in this process, check its exit status, and return click's result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
