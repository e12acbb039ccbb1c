"""Brings up Nav2 with Wideberth as its planner, from the parameter file that you already have.

ros2 launch wideberth nav2.launch.py params_file:=nav2_params.yaml map:=map.yaml

Nav2's own launch files cannot leave their planner out, so this one starts the other servers itself.
"""

import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnShutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, PushRosNamespace
from launch_ros.parameter_descriptions import ParameterFile

# A launch file's folder is not on Python's path.
PLAN = runpy.run_path(str(Path(__file__).resolve().parent / "nav2_plan.py"))
RESPAWN_DELAY = 2.0


def localisation(given: dict[str, Any], params_file: str) -> list[Action]:
    if not given["use_localization"] or not (given["slam"] or given["map"]):
        return []
    name = "slam_launch.py" if given["slam"] else "localization_launch.py"
    source = Path(get_package_share_directory("nav2_bringup")) / "launch" / name
    passed_on = ("namespace", "map", "use_sim_time", "autostart", "use_respawn", "log_level")
    arguments = {key: str(given[key]) for key in passed_on} | {"params_file": params_file, "use_composition": "False"}
    include = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(source)), launch_arguments=arguments.items())
    # From Lyrical on, those files push the namespace themselves.
    pushes = given["namespace"] and os.environ["ROS_DISTRO"] in ("humble", "jazzy")
    return [GroupAction([PushRosNamespace(given["namespace"]), include] if pushes else [include])]


def stack(context: LaunchContext) -> list[Action]:
    given = PLAN["checked"](context.launch_configurations)
    contents = PLAN["parameters"](given)
    namespace = given["namespace"]

    folder = tempfile.TemporaryDirectory(prefix="wideberth-")
    plain, rooted = Path(folder.name) / "plain.yaml", Path(folder.name) / "rooted.yaml"
    # Later sections win, so their order must stay.
    plain.write_text(yaml.safe_dump(contents, sort_keys=False))
    rooted.write_text(yaml.safe_dump({namespace: contents} if namespace else contents, sort_keys=False, width=10_000))

    def node(process: Any) -> Node:
        own = {"use_sim_time": given["use_sim_time"], **process.parameters}
        return Node(
            package=process.package,
            executable=process.executable,
            name=process.name,
            # Only with its full name can launch give a node parameters that win over the file's.
            namespace="/" + f"{namespace}/{process.namespace}".strip("/"),
            parameters=[ParameterFile(str(rooted), allow_substs=True), own],
            remappings=process.remappings,
            arguments=["--ros-args", "--log-level", given["log_level"]],
            respawn=given["use_respawn"] and process.package != "nav2_lifecycle_manager",
            respawn_delay=RESPAWN_DELAY,
            output="screen",
        )

    installed = get_packages_with_prefixes()
    processes = PLAN["processes"](given, contents, os.environ["ROS_DISTRO"], installed.__contains__)
    tidy = RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))
    return [tidy, *localisation(given, str(plain)), *map(node, processes)]


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in PLAN["ARGUMENTS"]
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=stack)])
