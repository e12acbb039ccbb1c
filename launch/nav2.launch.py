"""Brings up Nav2 with Wideberth as its planner, from the parameter file that you already have.

ros2 launch wideberth nav2.launch.py params_file:=nav2_params.yaml map:=map.yaml

Nav2's own launch files cannot leave their planner out, so this one starts the other servers itself.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory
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

ARGUMENTS = [
    ("params_file", None, "Nav2's parameter file, unchanged"),
    ("map", "", "a map's YAML: also start map_server and AMCL"),
    ("slam", "false", "also start SLAM"),
    ("namespace", "", "the robot's namespace"),
    ("use_sim_time", "false", "take time from /clock"),
    ("autostart", "true", "let the lifecycle manager start the servers"),
    ("use_keepout_zones", "false", "fills in KEEPOUT_ZONE_ENABLED"),
    ("use_speed_zones", "false", "fills in SPEED_ZONE_ENABLED"),
    ("servers", "", "the servers to start, with commas, in order; empty for those of this ROS 2 release"),
]
PACKAGES = {
    "controller_server": "nav2_controller",
    "smoother_server": "nav2_smoother",
    "route_server": "nav2_route",
    "behavior_server": "nav2_behaviors",
    "velocity_smoother": "nav2_velocity_smoother",
    "collision_monitor": "nav2_collision_monitor",
    "bt_navigator": "nav2_bt_navigator",
    "waypoint_follower": "nav2_waypoint_follower",
    "docking_server": "opennav_docking",
    "following_server": "opennav_following",
}
FIRST = ["controller_server", "smoother_server", "planner_server"]
JAZZY = [*FIRST, "route_server", "behavior_server", "velocity_smoother", "collision_monitor"]
JAZZY += ["bt_navigator", "waypoint_follower", "docking_server"]
SERVERS = {
    "humble": [*FIRST, "behavior_server", "bt_navigator", "waypoint_follower", "velocity_smoother"],
    "jazzy": JAZZY,
    "lyrical": [*JAZZY, "following_server"],
}


def remappings(server: str, distro: str) -> list[tuple[str, str]]:
    """Velocities pass through the smoother, and from Jazzy on through the collision monitor too."""
    pairs = [("/tf", "tf"), ("/tf_static", "tf_static")]
    if server in ("controller_server", "velocity_smoother") or (server == "behavior_server" and distro != "humble"):
        pairs.append(("cmd_vel", "cmd_vel_nav"))
    if server == "velocity_smoother" and distro == "humble":
        pairs.append(("cmd_vel_smoothed", "cmd_vel"))
    return pairs


def filled_in(value: Any, given: dict[str, Any]) -> Any:
    """The file's contents with the placeholders that launch is expected to fill in."""
    if isinstance(value, dict):
        return {
            key: given[key] if key in ("use_sim_time", "autostart") else filled_in(inner, given)
            for key, inner in value.items()
        }
    if value in ("KEEPOUT_ZONE_ENABLED", "SPEED_ZONE_ENABLED"):
        return given["use_keepout_zones" if value.startswith("KEEPOUT") else "use_speed_zones"]
    if isinstance(value, str):
        return value.replace("<robot_namespace>", f"/{given['namespace']}".rstrip("/"))
    return value


def localisation(given: dict[str, Any], params_file: str) -> list[Action]:
    if not given["slam"] and not given["map"]:
        return []
    name = "slam_launch.py" if given["slam"] else "localization_launch.py"
    source = Path(get_package_share_directory("nav2_bringup")) / "launch" / name
    arguments = {key: str(given[key]) for key in ("namespace", "map", "use_sim_time", "autostart")}
    arguments |= {"params_file": params_file, "use_composition": "False"}
    include = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(source)), launch_arguments=arguments.items())
    # From Lyrical on, those files push the namespace themselves.
    pushes = given["namespace"] and os.environ["ROS_DISTRO"] in ("humble", "jazzy")
    return [GroupAction([PushRosNamespace(given["namespace"]), include] if pushes else [include])]


def stack(context: LaunchContext) -> list[Action]:
    given: dict[str, Any] = {name: context.launch_configurations[name] for name, _, _ in ARGUMENTS}
    given |= {name: given[name].lower() == "true" for name, default, _ in ARGUMENTS if default in ("true", "false")}
    namespace = given["namespace"] = given["namespace"].strip("/")
    distro = os.environ["ROS_DISTRO"]
    if distro not in SERVERS:
        raise RuntimeError(f"Wideberth knows Nav2 on {', '.join(SERVERS)}, not on {distro}")
    servers = given["servers"].split(",") if given["servers"] else SERVERS[distro]

    folder = tempfile.TemporaryDirectory(prefix="wideberth-")
    plain, rooted = Path(folder.name) / "plain.yaml", Path(folder.name) / "rooted.yaml"
    contents = filled_in(yaml.safe_load(Path(given["params_file"]).read_bytes()), given)
    plain.write_text(yaml.safe_dump(contents))
    rooted.write_text(yaml.safe_dump({namespace: contents} if namespace else contents, width=10_000))

    def node(package: str, executable: str, own: dict[str, Any], **more: Any) -> Node:
        parameters = [ParameterFile(str(rooted), allow_substs=True), {"use_sim_time": given["use_sim_time"], **own}]
        return Node(
            package=package,
            executable=executable,
            namespace=namespace or None,
            parameters=parameters,
            output="screen",
            **more,
        )

    def server(name: str) -> Node:
        if name == "planner_server":
            return node("wideberth", "wideberth-node", {"nav2": True}, remappings=remappings(name, distro))
        package = PACKAGES[name]
        # A new name would reach the costmap node inside the controller too.
        renamed = {} if name == "controller_server" else {"name": name}
        return node(
            package,
            package if package.startswith("opennav") else name,
            {},
            remappings=remappings(name, distro),
            **renamed,
        )

    managed = {"autostart": given["autostart"], "node_names": servers}
    manager = node("nav2_lifecycle_manager", "lifecycle_manager", managed, name="lifecycle_manager_navigation")
    tidy = RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))
    return [tidy, *localisation(given, str(plain)), *map(server, servers), manager]


def generate_launch_description() -> LaunchDescription:
    declared = [DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in ARGUMENTS]
    return LaunchDescription([*declared, OpaqueFunction(function=stack)])
