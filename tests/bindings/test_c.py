"""C and C++ programs on the library, built with warnings as errors and run under a leak checker."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CRATE = HERE.parents[1] / "crates/wideberth-c"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
# Rayon's threads live until the process ends, so what they hold counts as possibly lost.
VALGRIND = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"]


def build_and_run(*compiler):
    libraries = Path(os.environ["WIDEBERTH"]).parent
    linker = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lwideberth_c", "-lm"]
    subprocess.run([*compiler, *WARNINGS, f"-I{CRATE}/include", *linker, "-o", "program"], check=True)
    command = [*VALGRIND, "--show-leak-kinds=definite,indirect", f"--suppressions={HERE}/valgrind.supp", "./program"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_manuals_program_gives_the_command_lines_path(cli, blocks):
    [source] = blocks("c.md", "c")
    Path("route.c").write_text(source)
    printed = [
        [float(number) for number in line.split()] for line in build_and_run("cc", "-std=c99", "route.c").splitlines()
    ]
    [plan] = cli("plan", "config/maps/office.yaml", "--start=1.5,1.5", "--goal=21,13.5", "--radius=0.3")
    assert len(printed) == len(plan["path"]) > 100
    assert (
        max(abs(a - b) for pair in zip(printed, plan["path"], strict=True) for a, b in zip(*pair, strict=True)) < 1e-3
    )


def test_a_program_that_fails_in_every_way_and_frees():
    assert build_and_run("cc", "-std=c99", HERE / "failing.c") == "all held\n"


def test_the_plugin_in_a_stand_in_for_nav2():
    sources = "".join(file.read_text() for file in (CRATE / "nav2").glob("*.[ch]pp"))
    for header in map(Path, re.findall(r'#include "(\w+/[\w/]+\.h(?:pp)?)"', sources)):
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(f'#include "{HERE}/stand_in/nav2.hpp"\n')
    output = build_and_run("c++", "-std=c++17", "-I.", CRATE / "nav2/planner.cpp", HERE / "planner_server.cpp")
    assert output == "all held\n"
