"""The files that `scripts/release` made for one processor, as someone without Rust uses them."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from test_c import build_with_cmake

DIST, PROCESSOR, VERSION = Path(os.environ["DIST"]), os.environ["PROCESSOR"], os.environ["VERSION"]
IS_NATIVE = PROCESSOR == os.uname().machine
RUNNER = [] if IS_NATIVE else [f"qemu-{PROCESSOR}", "-L", f"/usr/{PROCESSOR}-linux-gnu"]
# That of Ubuntu 22.04, on which Humble runs.
NEWEST_GLIBC = 35


def run(*command):
    return subprocess.check_output(command, text=True)


def unpacked(name):
    assert shutil.which("cargo") is None and shutil.which("rustc") is None
    run("tar", "xf", DIST / f"{name}-{VERSION}-{PROCESSOR}-linux.tar.gz")
    return Path(f"{name}-{VERSION}-{PROCESSOR}-linux").resolve()


def assert_portable(file):
    described = run("readelf", "--file-header", "--version-info", file)
    assert {"x86_64": "X86-64", "aarch64": "AArch64"}[PROCESSOR] in described
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", described))) <= NEWEST_GLIBC


def test_the_command_line():
    program = unpacked("wideberth") / "wideberth"
    assert_portable(program)
    plan = run(*RUNNER, program, "plan", "config/maps/office.yaml", "--start=1.5,1.5", "--goal=21,13.5", "--json")
    assert json.loads(plan)["path"][-1][:2] == [21, 13.5]


def test_a_c_program_that_finds_the_library_through_cmake(blocks):
    prefix = unpacked("wideberth-c")
    assert_portable(prefix / "lib/libwideberth_c.so")
    program = build_with_cmake(blocks, prefix, f"-DCMAKE_C_COMPILER={PROCESSOR}-linux-gnu-gcc")
    assert "[libwideberth_c.so.0]" in run("readelf", "--dynamic", program)
    assert run(*RUNNER, program).splitlines()[-1].startswith("21.0000 13.5000")


def test_the_wheel():
    """Python for another processor is not at hand, so there only the module's form is checked."""
    [wheel] = DIST.glob(f"wideberth-{VERSION}-*-abi3-manylinux_2_{NEWEST_GLIBC}_{PROCESSOR}.whl")
    assert_portable(zipfile.ZipFile(wheel).extract("wideberth/_native.abi3.so", "unpacked"))
    if IS_NATIVE:
        run(sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target=.", wheel)
        planner = "wideberth.Planner(wideberth.Map.load('config/maps/office.yaml'))"
        code = f"import wideberth; print({planner}.plan((1.5, 1.5), (21, 13.5)).length)"
        assert 26 < float(run(sys.executable, "-c", code)) < 28
