"""What a Nav2 user expects around the planner: its log, its parameters, and the costmap's own services."""

import time

import pytest
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PolygonStamped
from harness import LATCHED, Floor, ends_at, length, pose, scan
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav2_msgs.srv import ClearEntireCostmap, GetCost
from nav2_stack import ACTIVATE, CONFIGURE, Stack, maze
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.msg import Log, ParameterEvent
from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import SetBool

COSTMAP = "global_costmap/global_costmap"
PILLAR = (4.5, 2.5, 5.5, 3.5)
DOOR = [(5, 0, 5.1, 2.7), (5, 3.3, 5.1, 6)]


def is_bent(path):
    return length(path) > 8.1 if path.poses else None


def test_warnings_reach_rosout_and_the_node_owns_its_subscriptions(graph):
    Stack(graph, {"plugins": ["static_layer", "obstacle_layer", "sonar"], "sonar": {"plugin": "RangeSensorLayer"}})
    heard = graph.listen("/rosout", Log, QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL))
    record = graph.until(lambda: next((record for record in heard if "cannot plan without" in record.msg), None))
    assert (record.name, record.level) == ("planner_server", 40)
    topics = dict(graph.node.get_subscriber_names_and_types_by_node("planner_server", "/"))
    assert {"/map", "/scan"} <= topics.keys()


def test_a_remapping_may_name_the_node(graph):
    graph.start("-r", "wideberth:map:=/other")
    graph.publish("/other", Floor().message(), LATCHED)
    graph.logged("map of")


def test_a_goal_right_after_activation_waits_for_the_map(graph):
    stack = Stack(graph, costmap_update_timeout=20.0).bring_up()
    handle = stack.accepted(pose(9, 3))
    graph.publish("map", Floor().message(), LATCHED)
    assert ends_at(stack.ending(handle).result.path, 9, 3)


def test_a_second_goal_does_not_abort_a_slow_search(graph):
    stack = Stack(graph, timeout=0.0).bring_up(maze(60), robot=(1, 1))
    stack.plan([pose(2, 1)])
    first = stack.accepted([pose(59, 59), pose(1, 1)] * 2).get_result_async()
    second = stack.accepted([pose(2, 1)])
    assert not first.done()
    assert stack.ending(second).status == graph.result(first).status == 4


def test_no_path_crosses_a_sensed_wall_right_after_a_clearing(graph):
    stack, wall = Stack(graph, has_lidar=False).bring_up(Floor()), Floor(walls=[(3.0, 2.9, 3.05, 3.1)])
    graph.place("laser", 1, 3, z=0.2, static=True)
    graph.publish("/scan", scan([2.02] * 9))
    graph.node.create_timer(0.1, lambda: graph.publishers["/scan"].publish(scan([2.02] * 9)))
    graph.until(lambda: wall.is_safe(stack.plan(pose(9, 3)).path))
    for _ in range(10):
        graph.call("global_costmap/clear_entirely_global_costmap", ClearEntireCostmap)
        assert wall.is_safe(stack.plan(pose(9, 3)).path)


@pytest.mark.parametrize("rules", [[], ["-r", "__ns:=/rover", "-r", "__node:=planner_server"]])
def test_the_costmaps_parameters_can_be_got_and_set_and_changes_are_announced(graph, rules):
    root = "/rover" if rules else ""
    wildcard = {"/**": {"ros__parameters": {"robot_radius": 0.35, "nav2": True, "autostart_node": True}}}
    graph.start("--params-file", graph.write(wildcard), *rules)
    events = graph.listen("/parameter_events", ParameterEvent, 100)
    graph.publish(f"{root}/map", Floor(walls=DOOR).message(), LATCHED)
    graph.logged("map of")

    def passes():
        return bool(graph.get_plan(pose(1, 3), pose(9, 3), f"{root}/get_plan").poses)

    assert not passes()
    assert graph.set("robot_radius", 0.2, f"{root}/{COSTMAP}").successful and passes()
    got = graph.call(f"{root}/{COSTMAP}/get_parameters", GetParameters, names=["robot_radius", "static_layer.enabled"])
    assert got.values[0].double_value == 0.2 and got.values[1].bool_value
    assert graph.set("expected_planner_frequency", 5.0, f"{root}/planner_server").successful
    expected = {(f"{root}/{COSTMAP}", "robot_radius"), (f"{root}/planner_server", "expected_planner_frequency")}
    graph.until(lambda: {(event.node, each.name) for event in events for each in event.changed_parameters} == expected)
    assert ("global_costmap", f"{root}/global_costmap") in graph.node.get_node_names_and_namespaces()


def test_a_filter_and_a_layer_are_switched_and_costs_are_told(graph):
    layers = {"filters": ["zones"], "zones": {"plugin": "nav2_costmap_2d::KeepoutFilter"}}
    stack = Stack(graph, layers).bring_up(Floor(walls=[(7, 0, 8, 1)]))
    graph.publish("costmap_filter_info", CostmapFilterInfo(filter_mask_topic="mask"), LATCHED)
    graph.publish("mask", Floor(walls=[PILLAR]).message(), LATCHED)
    for enabled, word in [(False, "Disabled"), (True, "Enabled")]:
        assert graph.call("global_costmap/zones/toggle_filter", SetBool, data=enabled).message == word
        assert (length(stack.plan(pose(9, 3)).path) > 8.1) == enabled

    def cost(x, y, **more):
        return graph.call("global_costmap/get_cost_global_costmap", GetCost, x=x, y=y, **more).cost

    assert [cost(2.0, 3.0), cost(7.5, 0.5), cost(7.5, 1.1), cost(-1.0, 3.0)] == [0, 254, 253, -1]
    assert cost(7.5, 1.1, use_footprint=True) == 254
    assert graph.set("static_layer.enabled", False, COSTMAP).successful
    graph.until(lambda: cost(7.5, 0.5) == 255)


def test_a_result_is_kept_for_its_time_and_cancelling_nothing_is_no_error(graph):
    stack = Stack(graph, action_server_result_timeout=3.0).bring_up(Floor())
    assert graph.call("compute_path_to_pose/_action/cancel_goal", CancelGoal).return_code == 0
    handle = stack.accepted(pose(9, 3))
    stack.ending(handle)
    ended = time.monotonic()

    def status():
        kind = ComputePathToPose.Impl.GetResultService
        return graph.call("compute_path_to_pose/_action/get_result", kind, goal_id=handle.goal_id).status

    graph.until(lambda: status() == 0)
    assert time.monotonic() - ended > 2.0


def test_the_footprint_has_the_stamp_of_the_robots_pose(graph):
    Stack(graph, max_transform_age=0.0).bring_up(robot=None)
    footprints = graph.listen("global_costmap/published_footprint", PolygonStamped, 10)
    graph.place("base_link", 1, 3, stamp=Time(sec=1234))
    assert graph.latest(footprints, bool).header.stamp.sec == 1234


def test_a_map_that_was_latched_before_the_start_serves_the_first_goal(graph):
    graph.publishers["map"] = graph.node.create_publisher(OccupancyGrid, "map", LATCHED)
    graph.publish("map", Floor().message())
    stack = Stack(graph, costmap_update_timeout=10.0)
    assert stack.change(CONFIGURE) and stack.change(ACTIVATE)
    assert ends_at(stack.plan(pose(9, 3), pose(1, 3)).path, 9, 3)


def test_a_filter_follows_its_announcements_there_and_back(graph):
    stack = Stack(graph, {"filters": ["zones"], "zones": {"plugin": "KeepoutFilter"}}).bring_up(Floor())
    for topic, mask in [("upstairs", Floor(walls=[PILLAR])), ("downstairs", Floor())]:
        graph.publishers[topic] = graph.node.create_publisher(OccupancyGrid, topic, LATCHED)
        graph.publish(topic, mask.message())
    for topic in ("upstairs", "downstairs", "upstairs"):
        graph.publish("costmap_filter_info", CostmapFilterInfo(filter_mask_topic=topic), LATCHED)
        graph.until(lambda topic=topic: is_bent(stack.plan(pose(9, 3)).path) == (topic == "upstairs"))
    graph.publish("downstairs", Floor().message())
    graph.spin(0.5)
    assert is_bent(stack.plan(pose(9, 3)).path)
