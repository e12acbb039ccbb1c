"""colcon builds the plugin, without Rust, against a stand-in for each of Nav2's interfaces. Then it runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from test_c import CRATE, HERE, WARNINGS, build_and_run

HAS_ONLY = {
    "nav2_core/exceptions.hpp": ["1.1"],
    "nav2_core/planner_exceptions.hpp": ["1.3", "1.4", "1.5"],
    "nav2_costmap_2d/inflation_layer_interface.hpp": ["1.5"],
    "nav2_ros_common/lifecycle_node.hpp": ["1.5"],
}
OTHER_PACKAGES = ["rclcpp_lifecycle"]


def install_stand_in(version):
    """Headers and CMake packages under the names of Nav2's. Each header is the whole stand-in."""
    prefix = Path("nav2").resolve()
    sources = "".join(file.read_text() for file in (CRATE / "nav2").glob("*.[ch]pp"))
    headers = re.findall(r'#include "(\w+/[\w/]+\.h(?:pp)?)"', sources) + list(HAS_ONLY)
    files = {
        f"include/{header}": f'#define NAV2_MINOR {version[2:]}\n#include "{HERE}/stand_in/nav2.hpp"\n'
        for header in headers
        if version in HAS_ONLY.get(header, [version])
    }
    for package in {header.split("/")[0] for header in headers}.union(OTHER_PACKAGES):
        config = f"set({package}_INCLUDE_DIRS {prefix}/include)\n"
        if version == "1.5":
            config = f"add_library({package} INTERFACE IMPORTED)\nset({package}_TARGETS {package})\n"
            config += f"target_include_directories({package} INTERFACE {prefix}/include)\n"
        config += "function(pluginlib_export_plugin_description_file)\nendfunction()\n"
        files[f"share/{package}/cmake/{package}Config.cmake"] = config
    files["share/ament_index/resource_index/packages/nav2_core"] = ""
    files["share/nav2_core/package.xml"] = f"<package><version>{version}.0</version></package>"
    for name, text in files.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_text(text)
    return prefix


def colcon(version, *flags, **variables):
    """A build on a computer that has no Rust."""
    environment = {**os.environ, "HOME": os.getcwd(), "CXXFLAGS": " ".join(WARNINGS), **variables}
    folders = [folder for folder in os.environ["PATH"].split(":") if not Path(folder, "cargo").exists()]
    environment["PATH"] = ":".join(folders)
    prefix = install_stand_in(version)
    for name in ("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        environment[name] = f"{prefix}:{os.environ.get(name, '')}"
    command = [
        Path(sys.executable).with_name("colcon"),
        "--log-level=error",
        "build",
        "--base-paths",
        HERE.parents[1] / "crates",
    ]
    done = subprocess.run([*command, "--cmake-args", *flags], env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("distribution", "version"), [("humble", "1.1"), ("jazzy", "1.3"), ("kilted", "1.4"), ("lyrical", "1.5")]
)
def test_the_plugin(library, distribution, version):
    code, said = colcon(version, f"-DWIDEBERTH_LIBRARY={library}", ROS_DISTRO=distribution)
    cause = "its ROS client r2r does not build" if distribution == "kilted" else "Cargo was not found"
    assert code == 0 and f"node is left out: {cause}" in said and "plugin is left out" not in said, said
    compiler = ["c++", "-std=c++20" if version == "1.5" else "-std=c++17", f"-DNAV2_MINOR={version[2:]}"]
    plugin = {"libraries": Path("install/wideberth/lib").resolve(), "library": "wideberth_nav2_plugin"}
    assert build_and_run(*compiler, HERE / "planner_server.cpp", **plugin) == "all held\n"


def test_a_build_that_can_make_nothing_fails_and_says_why(library):
    code, said = colcon("1.3", "-DWIDEBERTH_LIBRARY=", WIDEBERTH_PARTS="plugin")
    assert code != 0 and "plugin is left out: Cargo was not found" in said and "node is left out" not in said
    code, said = colcon("1.9", f"-DWIDEBERTH_LIBRARY={library}")
    assert code != 0 and "and this is 1.9" in said
