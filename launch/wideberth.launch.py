"""Starts the planner alone, with RViz on request.

ros2 launch wideberth wideberth.launch.py map:=sample rviz:=true
"""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

CONFIG = Path(__file__).resolve().parent.parent / "config"
ARGUMENTS = [
    ("params_file", str(CONFIG / "wideberth.yaml"), "the node's parameters"),
    ("map", "", "a map's YAML for the node to publish, or `sample`; empty listens on the topic"),
    ("namespace", "", "for the node and its topics, TF included"),
    ("use_sim_time", "", "true or false; empty leaves it to the parameter file"),
    ("rviz", "false", "open RViz"),
    ("rviz_config", str(CONFIG / "wideberth.rviz"), "RViz's layout"),
]


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    clock = {"use_sim_time": given["use_sim_time"].lower() == "true"} if given["use_sim_time"] else {}
    map_file = CONFIG / "maps/office.yaml" if given["map"] == "sample" else Path(given["map"]).absolute()
    overrides = {**clock, **({"map_file": str(map_file)} if given["map"] else {})}
    shared = {"namespace": given["namespace"] or None, "output": "screen"}
    parameters = [given["params_file"], overrides]
    actions = [Node(package="wideberth", executable="wideberth-node", parameters=parameters, **shared)]
    if given["rviz"].lower() == "true":
        layout = ["-d", given["rviz_config"]]
        actions.append(Node(package="rviz2", executable="rviz2", arguments=layout, parameters=[clock], **shared))
    return actions


def generate_launch_description() -> LaunchDescription:
    declared = [DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in ARGUMENTS]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
