"""The node survives each fault, says what happened, and never publishes an unsafe path."""

import array
import math

from builtin_interfaces.msg import Time
from harness import LATCHED, Floor, blank_scan, cloud, ends_at, points, pose, scan
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.srv import GetPlan
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2

PILLAR = (4.5, 2.5, 5.5, 3.5)


def test_the_map_publisher_dies_and_returns(graph):
    floor = Floor(walls=[PILLAR])
    paths = graph.with_goal(floor)
    graph.node.destroy_publisher(graph.publishers.pop("map"))
    graph.publish("goal_pose", pose(8, 2))
    graph.latest(paths, lambda path: ends_at(path, 8, 2) and floor.is_safe(path))
    floor.paint((6.5, 0, 6.6, 4))
    graph.publish("map", floor.message(), LATCHED)
    graph.latest(paths, floor.is_safe)


def test_tf_goes_stale_and_time_jumps_back(graph):
    floor = Floor(walls=[PILLAR])
    graph.start(use_sim_time=True, replan_period=0.1)
    paths = graph.listen("plan")
    graph.publish("map", floor.message(), LATCHED)

    def at(second, x=None):
        graph.publish("/clock", Clock(clock=Time(sec=second)))
        graph.spin(0.2)
        if x:
            graph.place("base_link", x, 3, stamp=Time(sec=second))

    at(100, x=1)
    graph.publish("goal_pose", pose(9, 3))
    graph.latest(paths, floor.is_safe)
    at(110)
    graph.latest(paths, lambda path: not path.poses)
    graph.logged("is stale: 10.0 s old")
    at(111, x=2)
    graph.latest(paths, floor.is_safe)
    at(5, x=3)
    graph.logged("time jumped back by 106.0 s")
    graph.latest(paths, lambda path: floor.is_safe(path) and points(path)[0, 0] == 3)


def test_a_thousand_goals_and_a_thousand_requests_arrive_at_once(graph):
    floor = Floor(walls=[PILLAR])
    paths = graph.with_goal(floor)
    for step in range(1001):
        graph.publish("goal_pose", pose(9, 1 + step / 250))
    graph.latest(paths, lambda path: ends_at(path, 9, 5))
    assert all(floor.is_safe(path) for path in paths if path.poses)
    client = graph.client("get_plan", GetPlan)
    futures = [
        client.call_async(GetPlan.Request(start=pose(1, 1), goal=pose(1.5, 1 + step / 1000))) for step in range(1000)
    ]
    assert all(ends_at(graph.result(future).plan, 1.5, 1 + step / 1000) for step, future in enumerate(futures))


def test_malformed_messages_between_good_ones(graph):
    floor = Floor(walls=[PILLAR])
    good = {"map": floor.message(), "scan": blank_scan(), "cloud": cloud((0, 0, 9))}
    sensors = {"scan": {"intermittent": True}, "cloud": {"data_type": "PointCloud2", "intermittent": True}}
    paths = graph.with_goal(floor, observation_sources="scan cloud", costmap_update_timeout=0.1, **sensors)

    def grid(data=None, x=0.0, **info):
        message = Floor().message()
        message.info.origin.position.x = x
        message.data = message.data if data is None else array.array("b", data)
        for name, value in info.items():
            setattr(message.info, name, value)
        return message

    bad_scan = scan([1.0])
    bad_scan.angle_min = math.nan
    for topic, message, cause in [
        ("map", grid(resolution=0.0), "resolution is 0"),
        ("map", grid(resolution=math.nan), "resolution is NaN"),
        ("map", grid(x=math.nan), "its origin holds NaN"),
        ("map", grid([], width=0), "the map is empty"),
        ("map", grid([0] * 7), "holds 7 values, but 200 x 120 cells need 24000"),
        ("map", grid(width=20_000, height=20_000), "past the limit of 268435456 cells"),
        ("map", grid(resolution=0.001), "past the limit of 125 cells"),
        ("map_updates", OccupancyGridUpdate(x=199, width=2, height=1, data=[0, 0]), "reaches outside the map"),
        ("map_updates", OccupancyGridUpdate(x=-1, width=1, height=1, data=[0]), "corner (-1, 0)"),
        ("scan", bad_scan, "refused a bad LaserScan"),
        ("scan", scan([1.0], frame="ghost"), 'TF does not know the frame "ghost"'),
        ("cloud", PointCloud2(width=9, height=9, point_step=12), "cannot hold 9 x 9 points"),
        ("goal_pose", pose(math.nan, 1), "a pose holds NaN"),
        ("goal_pose", pose(1e9, 1), "is outside the map"),
    ]:
        graph.publish(topic, message)
        graph.logged(cause)
        if topic != "goal_pose":
            graph.until(lambda: not graph.get_plan(pose(1, 3), pose(9, 3)).poses)
            topic = topic.removesuffix("_updates")
            graph.publish(topic, good[topic])
        graph.until(lambda: floor.is_safe(graph.get_plan(pose(1, 3), pose(9, 3))))
    graph.place("base_link", math.nan, 0)
    graph.logged('the transform to "base_link" holds NaN')
    graph.initial_pose(math.inf, 0)
    graph.logged("refused a bad PoseWithCovarianceStamped")
    graph.publish("goal_pose", pose(8, 2))
    graph.latest(paths, lambda path: ends_at(path, 8, 2))
    assert all(floor.is_safe(path) for path in paths if path.poses)
