import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in a folder that holds a copy of the samples."""
    for name in ("config", "samples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """The command line's JSON, one object for each line."""

    def run(*arguments):
        command = [os.environ["WIDEBERTH"], *map(str, arguments), "--json"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The C library that the tests were built with, laid out as in a release."""
    prefix = tmp_path_factory.mktemp("library")
    subprocess.run([ROOT / "scripts/install-library", Path(os.environ["WIDEBERTH"]).parent, prefix], check=True)
    return prefix


@pytest.fixture
def blocks():
    """The code blocks of a page of the manual that are in one language."""
    return lambda page, language: re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
