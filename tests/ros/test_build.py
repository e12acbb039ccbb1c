"""The build follows the types that are sourced, and the launch file starts what Nav2's bringup does."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path as File
from xml.etree import ElementTree

from harness import ROOT

PLAN = runpy.run_path(str(ROOT / "launch/nav2_plan.py"))
PACKAGE = ROOT / "crates/wideberth-ros"


def selected(tmp_path, *prefixes):
    """The folders that r2r is shown, by package, with these prefixes over the sourced ones."""
    path = os.pathsep.join([*map(str, prefixes), os.environ["AMENT_PREFIX_PATH"]])
    command = [sys.executable, PACKAGE / "select_messages.py", tmp_path / "selected"]
    output = subprocess.check_output(command, env={**os.environ, "AMENT_PREFIX_PATH": path}, text=True)
    return {File(folder).parent.name: File(folder).parent for folder in output.strip().split(":")}


def test_a_type_that_gains_a_dependency_brings_it_along_and_is_generated_again(tmp_path):
    before = selected(tmp_path)
    assert (before["nav2_msgs"] / "action/ComputePathToPose.idl").exists()
    assert not (before["nav2_msgs"] / "action/FollowGPSWaypoints.idl").exists() and "geographic_msgs" not in before
    newer = tmp_path / "newer/share/nav2_msgs/srv/IsPathValid.idl"
    newer.parent.mkdir(parents=True)
    newer.write_text('#include "geographic_msgs/msg/GeoPose.idl"\n')
    after = selected(tmp_path, tmp_path / "newer")
    assert (after["geographic_msgs"] / "msg/GeoPoint.idl").exists() and after["nav2_msgs"] != before["nav2_msgs"]


def test_each_type_that_the_node_names_in_text_is_generated_without_nav2(tmp_path):
    """If one is missing, the node builds and then stops at start. Nav2's types can hide that."""
    hiding = tmp_path / "bare/share/nav2_msgs/msg/None.idl"
    hiding.parent.mkdir(parents=True)
    hiding.touch()
    folders = selected(tmp_path, tmp_path / "bare")
    sources = [file for crate in ("ros", "service") for file in (ROOT / f"crates/wideberth-{crate}/src").rglob("*.rs")]
    named = {name for file in sources for name in re.findall(r'"(\w+)/(msg/\w+)"', file.read_text())}
    assert ("tf2_msgs", "msg/TFMessage") in named and "nav2_msgs" not in folders
    for package, name in named:
        assert package == "nav2_msgs" or (folders[package] / f"{name}.idl").exists(), name


def test_rosdep_is_told_of_every_package_that_the_node_the_plugin_and_the_launch_files_name():
    manifest = ElementTree.parse(PACKAGE / "package.xml").getroot()
    declared = {each.text for each in manifest.findall("depend")}
    assert runpy.run_path(str(PACKAGE / "select_messages.py"))["WANTED"].keys() <= declared
    plugin = "".join(file.read_text() for file in ROOT.glob("crates/wideberth-c/nav2/*.[ch]pp"))
    assert set(re.findall(r'#include "(\w+)/', plugin)) <= declared
    declared |= {each.text for each in manifest.findall("exec_depend")}
    launch = "".join(file.read_text() for file in ROOT.glob("launch/*.py"))
    assert set(re.findall(r"^from (launch\w*|ament\w+)", launch, re.M)) <= declared
    assert f'version = "{manifest.findtext("version")}"' in (ROOT / "Cargo.toml").read_text()


def started(contents=None, installed=("nav2_route",), **arguments):
    processes = PLAN["processes"](PLAN["checked"](arguments), contents or {}, "jazzy", installed.__contains__)
    return {process.name or process.executable: process for process in processes}


def test_masks_and_a_graph_reach_their_servers():
    own = {"keepout_filter_mask_server": {"ros__parameters": {"topic_name": "zones"}}}
    nodes = started(own, keepout_mask="k.yaml", speed_mask="s.yaml", graph="g.geojson")
    assert nodes["keepout_filter_mask_server"].parameters == {"topic_name": "zones", "yaml_filename": "k.yaml"}
    assert nodes["keepout_costmap_filter_info_server"].parameters["mask_topic"] == "zones"
    assert nodes["lifecycle_manager_speed_zone"].parameters["node_names"] == [
        "speed_filter_mask_server",
        "speed_costmap_filter_info_server",
    ]
    assert nodes["route_server"].parameters == {"graph_filepath": "g.geojson"}
    assert "keepout_filter_mask_server" not in started(keepout_mask="k.yaml", use_keepout_zones="False")


def test_a_nav2_without_a_route_server_comes_up_without_one():
    nodes = started(installed=())
    assert "route_server" not in {*nodes, *nodes["lifecycle_manager_navigation"].parameters["node_names"]}


def test_nav2s_own_costmap_has_the_services_that_the_tree_calls():
    nodes = started(nav2_costmap="true", namespace="rover")
    assert ("clear_entirely_costmap", "clear_entirely_global_costmap") in nodes["global_costmap"].remappings
    assert nodes["global_costmap"].parameters["map_topic"] == "/rover/map"
    assert nodes["wideberth-node"].parameters["costmap_topic"] == "global_costmap/costmap"


def test_placeholders_are_filled_in_and_a_repeated_section_is_merged(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "<robot_namespace>/a: {ros__parameters: {topics: [<robot_namespace>/scan], zones: KEEPOUT_ZONE_ENABLED}}\n"
        "<robot_namespace>/a: {ros__parameters: {use_sim_time: false}}\n"
    )
    arguments = {"params_file": str(tmp_path / "a.yaml"), "namespace": "r", "keepout_mask": "k", "use_sim_time": "True"}
    filled_in = {"topics": ["/r/scan"], "zones": True, "use_sim_time": True}
    assert PLAN["parameters"](PLAN["checked"](arguments)) == {"/r/a": {"ros__parameters": filled_in}}
