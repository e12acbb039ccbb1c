"""Starts the planner alone, with RViz on request.

ros2 launch wideberth wideberth.launch.py map:=sample rviz:=true
"""

import runpy
import tempfile
from pathlib import Path
from typing import Any

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

CONFIG = Path(__file__).resolve().parent.parent / "config"
# A launch file's folder is not on Python's path.
LAYOUT = Path(__file__).resolve().parent / "rviz_layout.py"
ARGUMENTS = [
    ("site", "", "a site file, with the map, the robot, the places and the zones"),
    ("params_file", "", "the node's parameters; empty is the package's own file, or none with a site"),
    ("map", "", "a map's YAML for the node to publish, or `sample`; empty listens on the topic"),
    ("zones", "", "a zone file; empty leaves it to the parameter file"),
    ("robots", "", "the namespaces of robots with Nav2 to coordinate, with commas between them"),
    ("make_way", "", "true lets those robots be moved aside while they have no goal"),
    ("namespace", "", "for the node and its topics, TF included"),
    ("use_sim_time", "", "true or false; empty leaves it to the parameter file"),
    ("rviz", "false", "open RViz"),
    ("rviz_config", str(CONFIG / "wideberth.rviz"), "RViz's layout"),
]


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    clock = {"use_sim_time": given["use_sim_time"].lower() == "true"} if given["use_sim_time"] else {}
    map_file = CONFIG / "maps/office.yaml" if given["map"] == "sample" else Path(given["map"]).expanduser().absolute()
    overrides: dict[str, Any] = {**clock, **({"map_file": str(map_file)} if given["map"] else {})}
    overrides |= {name: str(Path(given[name]).expanduser().absolute()) for name in ("site", "zones") if given[name]}
    if given["robots"]:
        overrides |= {"robots": [name.strip(" /") for name in given["robots"].split(",")], "follow_path": True}
    if given["make_way"]:
        overrides["make_way"] = given["make_way"].lower() == "true"
    shared: dict[str, Any] = {"namespace": given["namespace"] or None, "output": "screen"}
    # The package's file holds the defaults, and its radius would hold against a site's smaller one.
    params_file = given["params_file"] or ("" if given["site"] else str(CONFIG / "wideberth.yaml"))
    parameters = [params_file, overrides] if params_file else [overrides]
    planner = Node(package="wideberth", executable="wideberth-node", parameters=parameters, **shared)
    if given["rviz"].lower() != "true":
        return [planner]
    # The planner's TF is in its namespace, while other nodes' is not unless they are told.
    shared |= {"parameters": [clock], "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")]}
    return [planner, *rviz(Path(given["rviz_config"]), map_file if given["map"] else None, shared)]


def rviz(layout: Path, map_file: Path | None, shared: dict[str, Any]) -> list[Action]:
    # Without a robot nothing publishes TF, and RViz would warn that its fixed frame does not exist.
    frames = ["--frame-id", "map", "--child-frame-id", "wideberth_view"]
    actions = [Node(package="tf2_ros", executable="static_transform_publisher", arguments=frames, **shared)]
    # A layout of the user's own keeps its view.
    if map_file and layout.parent == CONFIG:
        folder = tempfile.TemporaryDirectory()
        actions.append(RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup())))
        try:
            contents = runpy.run_path(str(LAYOUT))["fitted"](layout, map_file)
            layout = Path(folder.name) / layout.name
            layout.write_text(yaml.safe_dump(contents))
        except (OSError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
            actions.append(LogInfo(msg=f"RViz's view is not fitted to {map_file}: {error!r}"))
    return [*actions, Node(package="rviz2", executable="rviz2", arguments=["-d", str(layout)], **shared)]


def generate_launch_description() -> LaunchDescription:
    declared = [DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in ARGUMENTS]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
