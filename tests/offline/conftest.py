import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


class Cli:
    """The real binary, in a scratch folder that holds a copy of the samples."""

    def __init__(self, folder):
        self.folder, self.root = folder, ROOT
        for name in ("config", "samples"):
            shutil.copytree(ROOT / name, folder / name)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def __call__(self, *arguments, code=0, memory_mb=None):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

        command = [os.environ["WIDEBERTH"], *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, preexec_fn=memory_mb and cap
        )
        assert done.returncode == code, done.stdout[-2000:] + done.stderr[-2000:]
        return done

    def json(self, *arguments, code=0):
        return [json.loads(line) for line in self(*arguments, "--json", code=code).stdout.splitlines()]

    def error(self, *arguments, **more):
        done = self(*arguments, code=2, **more)
        assert not done.stdout
        return done.stderr


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def browse(browser):
    """Opens a file in Chromium. The page may ask for no other, and raise no error."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    assert not faults
