"""C and C++ programs on the library, built with warnings as errors and run under a leak checker."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CRATE = HERE.parents[1] / "crates/wideberth-c"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
# Rayon's threads live until the process ends, so what they hold counts as possibly lost.
VALGRIND = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"]


def build_and_run(*compiler, libraries=None, library="wideberth_c"):
    libraries = libraries or Path(os.environ["WIDEBERTH"]).parent
    linker = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", f"-l{library}", "-lm"]
    subprocess.run([*compiler, *WARNINGS, f"-I{CRATE}/include", *linker, "-o", "program"], check=True)
    command = [*VALGRIND, "--show-leak-kinds=definite,indirect", f"--suppressions={HERE}/valgrind.supp", "./program"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_with_cmake(blocks, prefix, *flags):
    """The manual's program, by the manual's CMake file."""
    for language, name in (("c", "route.c"), ("cmake", "CMakeLists.txt")):
        Path(name).write_text(blocks("c.md", language)[0])
    subprocess.run(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *flags], check=True)
    subprocess.run(["cmake", "--build", "build"], check=True)
    return "build/route"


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


def test_cmake_and_pkg_config_find_an_installed_library(blocks, library):
    command = ["pkg-config", "--cflags", "--libs", library / "lib/pkgconfig/wideberth_c.pc"]
    by_cmake, flags = build_with_cmake(blocks, library), subprocess.check_output(command, text=True).split()
    subprocess.run(["cc", "route.c", *flags, "-o", "route"], check=True)
    for program in (by_cmake, "./route"):
        printed = subprocess.check_output([program], env={"LD_LIBRARY_PATH": library / "lib"}, text=True)
        assert printed.splitlines()[-1].startswith("21.0000 13.5000")
