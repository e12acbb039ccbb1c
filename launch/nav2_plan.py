"""Works out what nav2.launch.py starts, and with which parameters. It needs nothing of ROS 2's launch system."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

# Each with its default, or None if it must be given, and its description.
ARGUMENTS = [
    ("params_file", None, "Nav2's parameter file, unchanged"),
    ("map", "", "a map's YAML: also start map_server and AMCL"),
    ("slam", "false", "also start SLAM"),
    ("use_localization", "true", "false starts neither AMCL nor SLAM"),
    ("namespace", "", "the robot's namespace"),
    ("use_namespace", "true", "false ignores the namespace"),
    ("use_sim_time", "false", "take time from /clock"),
    ("autostart", "true", "let the lifecycle managers start the servers"),
    ("use_respawn", "false", "start a server again when it dies"),
    ("log_level", "info", "for every server"),
    ("keepout_mask", "", "a keep-out mask's YAML: also start its two servers"),
    ("speed_mask", "", "a speed mask's YAML: also start its two servers"),
    ("use_keepout_zones", "", "fills in KEEPOUT_ZONE_ENABLED; empty is true with a keepout_mask"),
    ("use_speed_zones", "", "fills in SPEED_ZONE_ENABLED; empty is true with a speed_mask"),
    ("graph", "", "a graph for the route server"),
    ("nav2_costmap", "false", "run Nav2's own global costmap, with all its layers, and plan on that"),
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
TF = [("/tf", "tf"), ("/tf_static", "tf_static")]
# Nav2's lone costmap node ends the names of these services with `costmap`, whatever it is called.
COSTMAP_SERVICES = ["clear_entirely", "clear_around", "clear_around_pose", "clear_except", "get_cost"]


@dataclass
class Process:
    package: str
    executable: str
    name: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    remappings: list[tuple[str, str]] = field(default_factory=list)
    # Under the robot's namespace.
    namespace: str = ""


class MergingLoader(yaml.SafeLoader):
    """Merges a section that appears twice, as rcl does. PyYAML would keep only the second."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        self.flatten_mapping(node)
        mapping: dict[Any, Any] = {}
        for key, value in node.value:
            mapping = merged(mapping, {self.construct_object(key, True): self.construct_object(value, True)})
        return mapping


def merged(first: Any, second: Any) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: merged(first.get(key), value) for key, value in second.items()}


def checked(arguments: Mapping[str, str]) -> dict[str, Any]:
    """The launch arguments with their defaults, and with truth values as such."""
    given: dict[str, Any] = {name: arguments.get(name, default) for name, default, _ in ARGUMENTS}
    flags = [name for name, default, _ in ARGUMENTS if default in ("true", "false")]
    for kind in ("keepout", "speed"):
        flags.append(f"use_{kind}_zones")
        given[flags[-1]] = given[flags[-1]] or str(bool(given[f"{kind}_mask"]))
    for name in flags:
        if given[name].lower() not in ("true", "false", "1", "0"):
            raise ValueError(f"{name} is {given[name]!r}, but must be true or false")
        given[name] = given[name].lower() in ("true", "1")
    given["namespace"] = given["namespace"].strip("/") if given["use_namespace"] else ""
    return given


def parameters(given: dict[str, Any]) -> Any:
    """The file's contents with the placeholders that launch is expected to fill in."""

    def filled_in(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                filled_in(key): given[key] if key in ("use_sim_time", "autostart") else filled_in(inner)
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [filled_in(item) for item in value]
        if value in ("KEEPOUT_ZONE_ENABLED", "SPEED_ZONE_ENABLED"):
            return given["use_keepout_zones" if value.startswith("KEEPOUT") else "use_speed_zones"]
        if isinstance(value, str):
            return value.replace("<robot_namespace>", f"/{given['namespace']}".rstrip("/"))
        return value

    return filled_in(yaml.load(Path(given["params_file"]).read_bytes(), MergingLoader))


def section(contents: Any, *names: str) -> dict[str, Any]:
    """One node's parameters, whether its name is written nested or with slashes."""
    found: dict[str, Any] = {}
    for key, inner in contents.items() if isinstance(contents, dict) else []:
        parts = tuple(part for part in str(key).split("/") if part)
        if key == "ros__parameters" and not names:
            found |= inner
        elif parts == names[: len(parts)]:
            found |= section(inner, *names[len(parts) :])
    return found


def manager(name: str, nodes: list[str], given: dict[str, Any], **more: Any) -> Process:
    own = {"autostart": given["autostart"], "node_names": nodes, **more}
    return Process("nav2_lifecycle_manager", "lifecycle_manager", f"lifecycle_manager_{name}", own)


def server(name: str, given: dict[str, Any], distro: str) -> Process:
    if name == "planner_server":
        external = {"costmap_topic": "global_costmap/costmap"} if given["nav2_costmap"] else {}
        return Process("wideberth", "wideberth-node", None, {"nav2": True, **external}, TF)
    if name not in PACKAGES:
        raise ValueError(f"servers names {name!r}, which is not planner_server or one of {', '.join(PACKAGES)}")
    # Velocities pass through the smoother, and from Jazzy on through the collision monitor too.
    remappings = list(TF)
    if name in ("controller_server", "velocity_smoother") or (name == "behavior_server" and distro != "humble"):
        remappings.append(("cmd_vel", "cmd_vel_nav"))
    if name == "velocity_smoother" and distro == "humble":
        remappings.append(("cmd_vel_smoothed", "cmd_vel"))
    package = PACKAGES[name]
    own = {"graph_filepath": given["graph"]} if name == "route_server" and given["graph"] else {}
    # A new name would reach the costmap node inside the controller too.
    node_name = None if name == "controller_server" else name
    return Process(package, package if package.startswith("opennav") else name, node_name, own, remappings)


def mask_servers(kind: str, given: dict[str, Any], contents: Any) -> list[Process]:
    if not (given[f"use_{kind}_zones"] and given[f"{kind}_mask"]):
        return []
    mask, info = f"{kind}_filter_mask_server", f"{kind}_costmap_filter_info_server"
    # With its default topic, the mask's server would publish the mask as the map.
    mask_parameters = {"topic_name": f"{kind}_filter_mask"} | section(contents, mask)
    info_defaults = {"filter_info_topic": f"{kind}_costmap_filter_info", "mask_topic": mask_parameters["topic_name"]}
    info_defaults |= {"type": 1, "base": 100.0, "multiplier": -1.0} if kind == "speed" else {}
    return [
        Process("nav2_map_server", "map_server", mask, mask_parameters | {"yaml_filename": given[f"{kind}_mask"]}, TF),
        Process("nav2_map_server", "costmap_filter_info_server", info, info_defaults | section(contents, info), TF),
        manager(f"{kind}_zone", [mask, info], given),
    ]


def costmap_node(given: dict[str, Any], contents: Any) -> list[Process]:
    """Nav2's global costmap as a node of its own, under the names that it has inside the planner server."""
    root = f"/{given['namespace']}".rstrip("/")
    remappings = [(f"{service}_costmap", f"{service}_global_costmap") for service in COSTMAP_SERVICES]
    remappings += [(topic, f"{root}{topic}") for topic in ("/tf", "/tf_static")]
    own = section(contents, "global_costmap", "global_costmap")
    # The planner must hear of each change as soon as the costmap has it, and whole.
    overrides = {"always_send_full_costmap": True, "publish_frequency": 2.0 * own.get("update_frequency", 5.0)}
    overrides["map_topic"] = own.get("map_topic", f"{root}/map")
    return [
        Process("nav2_costmap_2d", "nav2_costmap_2d", "global_costmap", overrides, remappings, "global_costmap"),
        # That node makes no bond.
        manager("costmap", ["global_costmap/global_costmap"], given, bond_timeout=0.0),
    ]


def processes(given: dict[str, Any], contents: Any, distro: str, is_installed: Callable[[str], bool]) -> list[Process]:
    """All but those of localisation, which Nav2's own launch files start."""
    if distro not in SERVERS:
        raise ValueError(f"Wideberth knows Nav2 on {', '.join(SERVERS)}, not on {distro}")
    # The route server came with Nav2 1.3.9.
    usual = [name for name in SERVERS[distro] if name != "route_server" or is_installed("nav2_route")]
    names = [name.strip() for name in given["servers"].split(",")] if given["servers"] else usual
    return [
        *mask_servers("keepout", given, contents),
        *mask_servers("speed", given, contents),
        *(costmap_node(given, contents) if given["nav2_costmap"] else []),
        *(server(name, given, distro) for name in names),
        manager("navigation", names, given),
    ]
