"""The node in place of Nav2's planner server."""

import json
import math
import signal
from pathlib import Path as File

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from ament_index_python import get_package_share_directory
from bond.msg import Status
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from harness import LATCHED, Floor, blank_scan, ends_at, length, points, pose, scan
from lifecycle_msgs.msg import TransitionEvent
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.msg import Costmap, CostmapFilterInfo
from nav2_msgs.srv import (
    ClearCostmapAroundPose,
    ClearCostmapAroundRobot,
    ClearCostmapExceptRegion,
    ClearEntireCostmap,
    GetCostmap,
)
from nav2_stack import ACTIVATE, CLEANUP, CONFIGURE, DEACTIVATE, SHUTDOWN, Stack, maze
from nav_msgs.msg import Path
from rcl_interfaces.srv import GetParameters

PILLAR = (4.5, 2.5, 5.5, 3.5)
CLEAR = "global_costmap/clear_{}_global_costmap"
# A search across this many metres of maze takes long enough to be interrupted.
LONG = 200


def test_the_types_are_those_of_upstream():
    for line in (File(__file__).parent / "type_hashes.txt").read_text().splitlines()[1:]:
        name, expected = line.split()
        package, path = name.split("/", 1)
        described = json.loads((File(get_package_share_directory(package)) / f"{path}.json").read_text())
        assert {each["type_name"]: each["hash_string"] for each in described["type_hashes"]}[name] == expected
    # A hash does not cover constants.
    names = "UNKNOWN INVALID_PLANNER TF_ERROR START_OUTSIDE_MAP GOAL_OUTSIDE_MAP"
    names += " START_OCCUPIED GOAL_OCCUPIED TIMEOUT NO_VALID_PATH"
    for action, first in ((ComputePathToPose, 200), (ComputePathThroughPoses, 300)):
        assert [getattr(action.Result, name) for name in names.split()] == list(range(first, first + 9))


def test_a_whole_navigation_in_the_order_of_the_lifecycle_manager_and_the_default_tree(graph):
    stack, floor = Stack(graph), Floor(walls=[PILLAR])
    bonds, events = (
        graph.listen("bond", Status, 100),
        graph.listen("planner_server/transition_event", TransitionEvent, 20),
    )
    plans = graph.listen("plan", Path, 10)
    graph.publish("map", floor.message(), LATCHED)
    assert stack.state() == "unconfigured" and stack.change(ACTIVATE) is None
    assert stack.change(CONFIGURE) == "inactive" and not bonds
    assert not graph.result(stack.send(pose(9, 3))).accepted
    assert stack.change(ACTIVATE) == "active"
    bond = graph.until(lambda: bonds, 2.0)[0]
    assert (bond.id, bond.active, bond.heartbeat_timeout) == ("planner_server", True, 4.0)
    assert graph.client(CLEAR.format("entirely"), ClearEntireCostmap).wait_for_service(1.0)
    assert not graph.node.count_subscribers("goal_pose") and not graph.node.count_subscribers("initialpose")
    plugins = graph.call("planner_server/get_parameters", GetParameters, names=["planner_plugins"])
    assert plugins.values[0].string_array_value == ["GridBased", "Direct"]

    robot, sides = np.array([1.0, 3.0]), set()
    while np.linalg.norm(robot - (9, 3)) > 0.25:
        graph.place("base_link", *robot)
        graph.spin(0.05)
        path, heartbeats = stack.plan(pose(9, 3)).path, len(bonds)
        assert floor.is_safe(path, 0.23) and stack.is_valid(path) and np.allclose(points(path)[0], robot)
        sides |= set(np.sign([y - 3 for x, y in points(path) if abs(x - 5) < 0.1]))
        for step in range(3, 33, 3):
            robot = points(path)[min(step, len(path.poses) - 1)] + (0, 0.01)
            graph.place("base_link", *robot)
            graph.spin(0.095)
        assert len(bonds) > heartbeats
    assert len(sides) == 1 and ends_at(plans[-1], 9, 3)
    graph.call(CLEAR.format("entirely"), ClearEntireCostmap)

    # A goal that waits for a transform stays in progress for long enough to be cancelled.
    graph.set("transform_tolerance", 30.0, "planner_server")
    handle = stack.accepted(pose(1, 1, frame="late"))
    assert len(graph.result(handle.cancel_goal_async()).goals_canceling) == 1
    assert stack.ending(handle).status == GoalStatus.STATUS_CANCELED
    handle = stack.accepted(pose(1, 1, frame="late"))
    assert stack.change(DEACTIVATE) == "inactive" and stack.ending(handle).status == GoalStatus.STATUS_ABORTED
    graph.latest(bonds, lambda status: not status.active)
    assert not graph.result(stack.send(pose(9, 3))).accepted and not stack.is_valid(path)

    assert [stack.change(step) for step in (CLEANUP, CONFIGURE, ACTIVATE)] == ["unconfigured", "inactive", "active"]
    assert graph.latest(bonds, lambda status: status.active).instance_id != bond.instance_id
    assert floor.is_safe(stack.plan(pose(1, 1)).path)
    assert [stack.change(step) for step in (DEACTIVATE, CLEANUP, SHUTDOWN)] == ["inactive", "unconfigured", "finalized"]
    graph.latest(events, lambda event: event.goal_state.label == "finalized")


@pytest.mark.parametrize("first", [200, 300])
def test_every_error_code(graph, first):
    stack = Stack(graph).bring_up(robot=None)

    def code(goal, start=None, **more):
        result = stack.plan(goal if first == 200 else [goal], start, **more)
        return result.error_code - first, result.error_msg

    assert code(pose(9, 3), pose(1, 3)) == (7, "no map has arrived yet")
    floor = Floor(walls=[(3, 1, 6, 5), (7.5, 0, 7.6, 6)])
    graph.publish("map", floor.message(), LATCHED)
    graph.logged("map of")
    assert code(pose(2, 3)) == (2, 'TF does not know the frame "base_link"')
    start = pose(1, 3)
    assert code(pose(math.nan, 3), start)[0] == 0
    assert code(pose(2, 3), start, planner_id="Other")[0] == code(pose(2, 3), start, planner_id="")[0] == 1
    assert code(pose(2, 3, frame="nowhere"), start)[0] == 2
    assert code(pose(2, 3), pose(-1, 3))[0] == 3
    assert code(pose(12, 3), start)[0] == 4
    assert code(pose(2, 3), pose(4, 3))[0] == 5
    assert code(pose(4.5, 3), start)[0] == 6
    assert code(pose(9, 3), start)[0] == 8 and "walled in" in code(pose(9, 3), start)[1]
    assert stack.plan([], start).error_code == 309
    graph.set("timeout", 1e-9, "planner_server")
    assert code(pose(2, 3), start)[0] == 7


def test_ends_blocked_by_sensed_obstacles_keep_the_recoveries_and_clearing_frees_them(graph):
    stack = Stack(graph, costmap_update_timeout=0.2).bring_up(Floor())
    graph.place("laser", 1, 3, z=0.2)
    goal = pose(3.02, 3.01)
    for name, kind, keeps, clears in [
        ("entirely", ClearEntireCostmap, None, {}),
        ("around", ClearCostmapAroundRobot, {"reset_distance": 3.0}, {"reset_distance": 5.0}),
        ("except", ClearCostmapExceptRegion, {"reset_distance": 5.0}, {"reset_distance": 3.0}),
        (
            "around_pose",
            ClearCostmapAroundPose,
            {"pose": pose(8, 3), "reset_distance": 2.0},
            {"pose": goal, "reset_distance": 2.0},
        ),
    ]:
        graph.publish("/scan", scan([2.02] * 9))
        result = graph.until(lambda: (result := stack.plan(goal, planner_id="Direct")).error_code and result)
        assert result.error_code == 208 and "sensed obstacle" in result.error_msg
        assert stack.plan(pose(8, 3), goal).error_code == 208
        # What a sensor saw last would be marked again.
        graph.publish("/scan", scan([math.nan]))
        graph.spin(0.2)
        if keeps:
            graph.call(CLEAR.format(name), kind, **keeps)
        assert stack.plan(goal, planner_id="Direct").error_code == 208
        graph.call(CLEAR.format(name), kind, **clears)
        assert ends_at(stack.plan(goal, planner_id="Direct").path, 3.02, 3.01)


def test_a_fresh_path_is_valid_and_a_thin_obstacle_ahead_makes_it_invalid(graph):
    floor = Floor(walls=[(0, 0, 1, 6)])
    floor.paint((7, 0, 10, 6), -1)
    stack = Stack(graph).bring_up(floor, robot=(1.15, 3))
    path = stack.plan(pose(9, 3)).path
    assert stack.is_valid(path) and not stack.is_valid(Path())
    graph.place("base_link", 4, 3, static=True)
    graph.publish("map_updates", floor.paint((3, 3.15, 3.05, 3.2)))
    graph.spin(0.3)
    assert stack.is_valid(path)
    graph.publish("map_updates", floor.paint((6, 3.15, 6.05, 3.2)))
    graph.until(lambda: not stack.is_valid(path))


def test_waypoints_profiles_and_preemption(graph):
    floor = Floor(walls=[PILLAR])
    stack = Stack(graph, {"transform_tolerance": 30.0}).bring_up(floor)
    path = stack.plan([pose(5, 5), pose(9, 3), pose(5, 1)]).path
    assert (
        floor.is_safe(path, 0.23)
        and ends_at(path, 5, 1)
        and np.linalg.norm(np.diff(points(path), axis=0), axis=1).min() > 0.01
    )
    assert "leg 2" in stack.plan([pose(5, 5), pose(20, 3)]).error_msg
    assert length(stack.plan(pose(9, 3), planner_id="Direct").path) < length(stack.plan(pose(9, 3)).path) - 0.1
    waiting = stack.accepted(pose(1, 1, frame="late"))
    assert stack.plan(pose(9, 3)).path.poses
    ending = stack.ending(waiting)
    assert ending.status == GoalStatus.STATUS_ABORTED and "preempted" in ending.result.error_msg


def test_the_costmap_and_the_footprint_reach_the_other_servers(graph):
    Stack(graph).bring_up(Floor(walls=[PILLAR]))
    raw = graph.latest(graph.listen("global_costmap/costmap_raw", Costmap), bool)
    row = np.array(raw.data).reshape(120, 200)[60]
    assert raw.metadata.layer == "master" and (row[100], row[88], row[40]) == (254, 253, 0)
    assert row[80] == int(252 * math.exp(-3 * (0.475 - 0.23)))
    assert graph.call("global_costmap/get_costmap", GetCostmap).map.data == raw.data
    assert graph.node.count_publishers("global_costmap/costmap") == 1
    footprint = graph.latest(graph.listen("global_costmap/published_footprint", PolygonStamped, 10), bool)
    assert [math.hypot(corner.x - 1, corner.y - 3) for corner in footprint.polygon.points] == pytest.approx(
        [0.232] * 16, abs=0.0025
    )


def test_a_footprint_is_swept_and_can_change(graph):
    box = "[[0.45, 0.31], [0.45, -0.31], [-0.45, -0.31], [-0.45, 0.31]]"
    stack = Stack(graph, {"footprint": box}).bring_up(Floor(walls=[(4, 0, 6, 2.45), (4, 3.55, 6, 6)]))
    graph.logged("plans for a differential drive")
    assert stack.plan(pose(9, 3)).path.poses and graph.set("drive", "disc", "planner_server").successful
    graph.logged("gaps under 1.12 m are refused")
    message = stack.plan(pose(9, 3)).error_msg
    assert all(part in message for part in ("is 1.10 m", "needs 1.12 m", "0.64 m wide", "disc", "set `drive`"))
    corners = [Point32(x=x, y=y) for x, y in ((0.3, 0.3), (0.3, -0.3), (-0.3, 0.0))]
    graph.publish("global_costmap/footprint", Polygon(points=corners))
    graph.until(lambda: stack.plan(pose(9, 3)).path.poses)
    assert graph.set("radius", 0.6, "planner_server").successful and stack.plan(pose(9, 3)).error_code == 208


def test_goals_wait_for_a_lidar_and_are_planned_once_it_speaks(graph):
    stack = Stack(graph, has_lidar=False).bring_up(Floor())
    result = stack.plan(pose(9, 3))
    assert result.error_code == 207 and "the sensor on /scan, which has not been heard" in result.error_msg
    graph.publish("/scan", blank_scan())
    assert ends_at(stack.plan(pose(9, 3)).path, 9, 3)


def test_a_keep_out_filter_is_followed_once_an_unusable_layer_is_done_without(graph):
    layers = {
        "plugins": ["static_layer", "sonar"],
        "sonar": {"plugin": "nav2_costmap_2d::RangeSensorLayer"},
        "filters": ["zones"],
        "zones": {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": "/zone_info"},
    }
    stack, mask = Stack(graph, layers).bring_up(Floor()), Floor(walls=[PILLAR])
    log = stack.planner.log
    assert log.count("cannot plan without the layer `sonar`") == log.count("`update_frequency` is not honoured") == 1
    graph.publish("/zone_info", CostmapFilterInfo(filter_mask_topic="/zone_mask"), LATCHED)
    graph.publish("/zone_mask", mask.message(), LATCHED)
    assert "`sonar`" in stack.plan(pose(9, 3)).error_msg
    assert graph.set("optional_inputs", "sonar", "planner_server").successful
    graph.until(lambda: mask.is_safe(stack.plan(pose(9, 3)).path))


def test_a_costmap_from_nav2_is_not_inflated_twice(graph):
    walls = [(5, 0, 5.1, 2.7), (5, 3.3, 5.1, 6)]
    inflated = Floor()
    inflated.paint((4.75, 0, 5.35, 6), 99)
    for wall in walls:
        inflated.paint(wall)
    stack = Stack(graph, costmap_topic="global_costmap/costmap").bring_up(inflated, topic="global_costmap/costmap")
    assert Floor(walls=walls).is_safe(stack.plan(pose(9, 3)).path, 0.23)
    assert graph.node.count_publishers("global_costmap/costmap") == 1


def test_a_thousand_goals_at_once_and_a_client_that_vanishes(graph):
    stack = Stack(graph, {"transform_tolerance": 1.0}).bring_up(Floor())
    handles = [graph.result(future) for future in [stack.send(pose(1.2, 3)) for _ in range(1000)]]
    endings = [graph.result(future) for future in [handle.get_result_async() for handle in handles]]
    assert {ending.status for ending in endings} <= {GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED}
    assert endings[-1].result.path.poses
    stack.accepted([pose(1, 1, frame="late")]).get_result_async()
    stack.through.destroy()
    graph.logged('TF does not know the frame "late"')
    assert stack.plan(pose(9, 3)).path.poses


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_in_the_middle_of_a_search(graph, how):
    stack = Stack(graph).bring_up(maze(LONG), robot=(1, 1))
    bonds = graph.listen("bond", Status, 100)
    stack.plan(pose(2, 1))
    result = stack.accepted([pose(LONG - 1, LONG - 1), pose(1, 1)] * 20).get_result_async()
    graph.spin(0.2)
    assert not result.done() and stack.planner.stop(how) == 0
    assert "shutting down" in graph.result(result).result.error_msg
    graph.latest(bonds, lambda status: not status.active)
