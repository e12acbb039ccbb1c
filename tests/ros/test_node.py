"""The node alone: maps, goals, the service and parameters."""

import math

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from harness import LATCHED, ROOT, Floor, ends_at, length, points, pose
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import GetParameters
from rosgraph_msgs.msg import Clock
from visualization_msgs.msg import MarkerArray

PILLAR = (4.5, 2.5, 5.5, 3.5)


@pytest.mark.parametrize("latched", [True, False])
def test_a_goal_gets_a_safe_path_and_a_new_one_when_that_is_blocked(graph, latched):
    floor = Floor(walls=[PILLAR])
    if latched:
        graph.publishers["map"] = graph.node.create_publisher(OccupancyGrid, "map", LATCHED)
        graph.publish("map", floor.message())
    graph.start()
    if not latched:
        graph.publish("map", floor.message())
    paths = graph.listen("plan")
    graph.initial_pose(1.013, 3)
    graph.publish("goal_pose", pose(9, 3.021, yaw=2.0))
    first = graph.latest(paths, floor.is_safe)
    assert first.header.frame_id == "map" and np.allclose(points(first)[[0, -1]], [(1.013, 3), (9, 3.021)])
    assert first.poses[-1].pose.orientation.z == pytest.approx(math.sin(1.0))

    floor.paint((4.9, 3.5, 5.1, 6) if points(first)[:, 1].max() > 3.6 else (4.9, 0, 5.1, 2.5))
    assert not floor.is_safe(first)
    graph.publish("map", floor.message())
    graph.latest(paths, floor.is_safe)


def test_a_failure_empties_the_path_and_is_explained_everywhere(graph):
    floor = Floor()
    paths = graph.with_goal(floor)
    markers, reports = graph.listen("plan_markers", MarkerArray), graph.listen("/diagnostics", DiagnosticArray, 10)
    graph.latest(markers, lambda array: {"start", "goal", "swept_width"} <= {marker.ns for marker in array.markers})
    floor.paint((5, 0, 5.1, 2))
    floor.paint((5, 2.4, 5.1, 6))
    graph.publish("map", floor.message())
    graph.latest(paths, lambda path: not path.poses)
    why = "the widest way through is 0.40 m"
    graph.logged(why)
    graph.latest(markers, lambda array: any(why in marker.text.replace("\n", " ") for marker in array.markers))
    figures = graph.latest(reports, lambda report: "no_path" in report.status[0].message).status[0].values
    assert {"map_age_s", "latency_max_ms", "failures.no_path"} <= {figure.key for figure in figures}


def test_the_start_comes_from_tf_and_follows_the_robot(graph):
    graph.start()
    paths = graph.listen("plan")
    graph.publish("map", Floor().message(), LATCHED)
    graph.place("odom", 1, 0, static=True)
    graph.place("base_link", 0, 2, parent="odom")
    graph.publish("goal_pose", pose(9, 3))
    graph.latest(paths, lambda path: path.poses and np.allclose(points(path)[0], (1, 2)))
    graph.place("base_link", 2, 2.3, parent="odom")
    graph.latest(paths, lambda path: np.allclose(points(path)[0], (3, 2.3)))


def test_the_frame_of_a_goal_counts(graph):
    paths = graph.with_goal(Floor())
    graph.place("east", 5, 3, static=True)
    graph.publish("goal_pose", pose(1, 0, frame="east"))
    graph.latest(paths, lambda path: ends_at(path, 6, 3))
    graph.publish("goal_pose", pose(1, 0, frame="nowhere"))
    graph.latest(paths, lambda path: not path.poses)
    graph.logged('TF does not know the frame "nowhere"')


@pytest.mark.parametrize("shape", ["grid", "any-angle", "smooth"])
def test_get_plan_gives_about_one_pose_a_cell(graph, shape):
    floor = Floor(walls=[PILLAR])
    graph.with_goal(floor, shape=shape)
    path = graph.get_plan(pose(2, 1), pose(8, 5))
    steps = np.linalg.norm(np.diff(points(path), axis=0), axis=1)
    assert floor.is_safe(path) and 0.02 < steps.min() and steps.max() < 0.08
    assert np.allclose(points(graph.get_plan(PoseStamped(), pose(8, 5)))[0], (1, 3))
    assert not graph.get_plan(pose(2, 1), pose(5, 3)).poses


def test_parameters_change_while_it_runs_and_bad_ones_are_refused(graph):
    floor = Floor(walls=[(5, 1, 5.1, 2.7), (5, 3.3, 5.1, 6)])
    paths = graph.with_goal(floor)
    assert length(paths[-1]) < 8.1
    assert graph.set("radius", 0.4).successful
    graph.latest(paths, lambda path: floor.is_safe(path, 0.4))
    for name, value, reason in [
        ("radius", -1.0, "must be a number from 0"),
        ("radius", math.nan, "NaN"),
        ("radius", "wide", "must be a number"),
        ("radius", 50.0, "past the limit of 125 cells"),
        ("objective", "fast", "shortest, safe"),
        ("raduis", 0.3, "did you mean `radius`"),
        ("map_topic", "other", "only when the node starts"),
    ]:
        result = graph.set(name, value)
        assert not result.successful and reason in result.reason
    values = graph.call("wideberth/get_parameters", GetParameters, names=["radius", "objective"]).values
    assert (values[0].double_value, values[1].string_value) == (0.4, "safe")


def test_namespaces_remapping_and_a_file_with_a_namespace_as_root(graph):
    file = graph.write(
        {"/**": {"ros__parameters": {"radius": 0.1}}, "rover": {"wideberth": {"ros__parameters": {"radius": 0.5}}}}
    )
    graph.start("-r", "__ns:=/rover", "-r", "map:=/site/map", "-r", "plan:=route", "--params-file", file)
    paths, floor = graph.listen("/rover/route"), Floor(walls=[PILLAR])
    graph.publish("/site/map", floor.message(), LATCHED)
    graph.place("base_link", 1, 3, prefix="/rover/")
    graph.publish("/rover/goal_pose", pose(9, 3))
    graph.latest(paths, lambda path: floor.is_safe(path, 0.5))
    assert graph.call("/rover/wideberth/get_parameters", GetParameters, names=["radius"]).values[0].double_value == 0.5


def test_stamps_follow_simulated_time(graph):
    paths = graph.with_goal(Floor(), use_sim_time=True)
    graph.publish("/clock", Clock(clock=Time(sec=1234)))
    graph.spin(0.2)
    graph.publish("goal_pose", pose(8, 2))
    assert graph.latest(paths, lambda path: ends_at(path, 8, 2)).header.stamp.sec == 1234


def test_it_publishes_a_map_file_itself(graph):
    graph.start("--params-file", ROOT / "config/wideberth.yaml", map_file=str(ROOT / "config/maps/office.yaml"))
    assert graph.latest(graph.listen("map", OccupancyGrid), bool).info.width == 520
    assert 25 < length(graph.get_plan(pose(1.5, 1.5), pose(21, 13.5))) < 35
    assert "WARN" not in graph.planners[0].log


def test_the_costmap_lies_on_a_rotated_map(graph):
    graph.start()
    message = Floor(walls=[PILLAR]).message()
    message.info.origin = pose(3, -2, yaw=1.57).pose
    graph.publish("map", message, LATCHED)
    costmap = graph.latest(graph.listen("costmap", OccupancyGrid), bool)
    assert costmap.info.origin.position == message.info.origin.position
    assert costmap.info.origin.orientation.z == pytest.approx(message.info.origin.orientation.z)
    row = np.array(costmap.data).reshape(120, 200)[60]
    assert (row[100], row[88], row[40]) == (100, 99, 0) and 0 < row[80] < 99


@pytest.mark.parametrize(
    "parameters, cause",
    [({"radius": -1.0}, "radius is -1.0"), ({"map_file": "missing.yaml"}, "missing.yaml: cannot be read")],
)
def test_a_bad_start_ends_with_its_cause(graph, parameters, cause):
    planner = graph.start(**parameters)
    assert planner.process.returncode == 2 and cause in planner.log
