"""The RViz layouts and the manual's tables, against what the running node offers."""

import re
import sys

import pytest
import yaml
from harness import LATCHED, ROOT, Floor, points, pose
from nav2_stack import Stack
from nav_msgs.msg import GridCells
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

sys.path.append(str(ROOT / "scripts"))
from fleet_simulator import Simulator  # noqa: E402

OFFICE = str(ROOT / "config/maps/office.yaml")
SHOWN = {
    "Map": "nav_msgs/msg/OccupancyGrid",
    "GridCells": "nav_msgs/msg/GridCells",
    "Path": "nav_msgs/msg/Path",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
}
SENT = {"SetInitialPose": "geometry_msgs/msg/PoseWithCovarianceStamped", "SetGoal": "geometry_msgs/msg/PoseStamped"}
# What every ROS node has.
BUILT_IN = ("/rosout", "/parameter_events", "/get_type_description")


def assert_matches(graph, item, kinds, other_ends):
    topic = item["Topic"]
    (end,) = graph.until(lambda: other_ends("/" + topic["Value"]))
    assert end.topic_type == kinds[item["Class"].removeprefix("rviz_default_plugins/")]
    assert end.qos_profile.reliability == ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")]
    assert end.qos_profile.durability == DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")]


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "config").glob("*.rviz")))
def test_an_rviz_layout(graph, name):
    graph.start("--params-file", ROOT / f"config/{name}.yaml", map_file=OFFICE)
    layout = yaml.safe_load((ROOT / f"config/{name}.rviz").read_text())["Visualization Manager"]
    tools = [tool for tool in layout["Tools"] if "Topic" in tool]
    assert len(layout["Displays"]) >= 4
    if name == "traffic":
        # In that demo the simulator sends the goals, and draws the robots.
        Simulator(graph.node, [])
    else:
        assert len(tools) >= 2
    for display in layout["Displays"]:
        assert_matches(graph, display, SHOWN, graph.node.get_publishers_info_by_topic)
    for tool in tools:
        assert_matches(graph, tool, SENT, graph.node.get_subscriptions_info_by_topic)
    assert layout["Global Options"]["Fixed Frame"] == graph.get_plan(pose(2, 2), pose(3, 2)).header.frame_id


def offered(graph):
    """The type of each (name, role) of the planner's nodes."""
    ros, found = graph.node, {}
    for node, namespace in ros.get_node_names_and_namespaces():
        for role, query in [
            ("in", ros.get_subscriber_names_and_types_by_node),
            ("out", ros.get_publisher_names_and_types_by_node),
            ("service", ros.get_service_names_and_types_by_node),
        ]:
            for name, (kind,) in query(node, namespace) if node != "tester" else []:
                name = re.sub("^/(wideberth|planner_server)/", "/~/", name)
                kind = re.sub("/(msg|srv|action)/", "/", kind)
                action, _, part = name.partition("/_action/")
                if part == "send_goal":
                    found[action[1:], "action"] = kind.removesuffix("_SendGoal")
                elif not part and not name.endswith(BUILT_IN):
                    found[name[1:], role] = kind
    return found


def listed(page):
    """The same from a page's table, in which a package stands for any of its types."""
    rows = re.findall(r"^\| (`.*?`) \| (in|out|service|action) \| (\S+) \|", (ROOT / page).read_text(), re.M)
    return {(name.lstrip("/"), role): kind for names, role, kind in rows for name in re.findall("`(.*?)`", names)}


def assert_offers(graph, expected):
    graph.until(lambda: offered(graph).keys() >= expected.keys())
    graph.spin(0.5)
    found = offered(graph)
    assert found.keys() == expected.keys()
    assert all(kind in (found[key], found[key].split("/")[0]) for key, kind in expected.items())


def test_the_manual_lists_every_topic_and_service(graph):
    graph.start()
    assert_offers(graph, listed("docs/node.md"))


def test_the_manual_lists_all_that_nav2_sees(graph):
    Stack(graph, {"filters": ["FILTER"], "FILTER": {"plugin": "KeepoutFilter"}})
    expected = listed("docs/node.md") | listed("docs/nav2.md")
    for key in [("goal_pose", "in"), ("initialpose", "in"), ("cancel_goal", "in"), ("costmap", "out")]:
        del expected[key]
    inputs = {("scan", "in"): "sensor_msgs/LaserScan", ("costmap_filter_info", "in"): "nav2_msgs"}
    assert_offers(graph, expected | inputs)


def test_a_classic_search_publishes_what_it_explored(graph):
    floor = Floor(walls=[(4.5, 2.5, 5.5, 3.5)])
    paths = graph.with_goal(floor, publish_explored=True, algorithm="dijkstra")
    explored = graph.listen("explored", GridCells, LATCHED)
    flooded = graph.latest(explored, lambda message: message.cells)
    assert flooded.cell_width == pytest.approx(0.05) and flooded.header.frame_id == "map"
    assert min(cell.x for cell in flooded.cells) < 0.5 < points(paths[-1])[:, 0].min()
    assert graph.set("algorithm", "greedy").successful
    graph.latest(explored, lambda cells: 100 < len(cells.cells) < len(flooded.cells) / 10)
    graph.latest(paths, floor.is_safe)


def test_every_parameter_is_explained(graph):
    graph.start(robots=["ant"], observation_sources="scan", planner_plugins=["Direct"])
    names = graph.call("wideberth/list_parameters", ListParameters).result.names
    described = graph.call("wideberth/describe_parameters", DescribeParameters, names=names).descriptors
    texts = {each.name: each.description for each in described}
    assert len(texts) > 100 and all(text and "A parameter of Nav2's" not in text for text in texts.values())
    assert texts["ant.radius"].startswith("The distance to keep") and texts["map_file"].endswith("only at the start.")
