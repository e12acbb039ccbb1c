"""Maps that change, sensors, and fleets."""

import math
import re

import fleet_run
import numpy as np
from harness import LATCHED, Floor, cloud, ends_at, length, points, pose, scan
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data as BEST_EFFORT


def is_straight(path):
    return bool(path.poses) and np.abs(points(path)[:, 1] - 3).max() < 0.01


def is_bent(path):
    return bool(path.poses) and not is_straight(path)


def shows_just(graph, floor):
    """Waits for a costmap with any obstacle, and says whether those are the floor's."""
    costmap = graph.latest(graph.listen("costmap", OccupancyGrid), lambda costmap: 100 in costmap.data)
    return np.array_equal(np.array(costmap.data) == 100, floor.cells.ravel() == 100)


def test_an_obstacle_seen_only_by_a_scan_bends_the_path_until_the_scan_shows_it_gone(graph):
    paths = graph.with_goal(Floor(), observation_sources="scan", scan={"intermittent": True})
    graph.place("laser", 1, 3, z=0.2, static=True)
    # Readings that are invalid or out of range come in one scan with the obstacle, and mark nothing.
    invalid = [math.nan, -math.inf, 0.05, 9.0, 2.8] * 9
    graph.publish("scan", scan(invalid + [2.02] * 9 + invalid), BEST_EFFORT)
    seen = Floor(walls=[(3.0, 2.9, 3.05, 3.1)])
    graph.latest(paths, lambda path: is_bent(path) and seen.is_safe(path))
    assert shows_just(graph, seen)
    graph.publish("scan", scan([math.inf] * 9))
    graph.latest(paths, is_straight)


def test_a_cloud_marks_within_its_heights(graph):
    source = {"topic": "points", "data_type": "PointCloud2", "min_obstacle_height": 0.1, "max_obstacle_height": 1.0}
    paths = graph.with_goal(Floor(), observation_sources="camera", camera={**source, "intermittent": True})
    graph.place("camera", 1, 3, z=0.5, static=True)
    # The floor, the ceiling and what is under the robot mark nothing.
    seen = [(2, 0.5, -0.5), (2, -0.5, 0.9), (math.nan, 0, 0), (0.1, 0, 0), (2.02, 0.02, 0.1)]
    graph.publish("points", cloud(*seen, frame="camera"), BEST_EFFORT)
    graph.latest(paths, is_bent)
    assert shows_just(graph, Floor(walls=[(3.0, 3.0, 3.05, 3.05)]))


def test_a_keep_out_mask_arrives_on_a_topic(graph):
    paths = graph.with_goal(Floor(), inputs={"zones": Floor().message()}, keep_out_topic="zones")
    mask = Floor(walls=[(4, 2.5, 5, 3.5)])
    graph.publish("zones", mask.message(), LATCHED)
    graph.latest(paths, lambda path: is_bent(path) and mask.is_safe(path))
    graph.publish("zones", Floor().message())
    graph.latest(paths, is_straight)


def test_goals_stay_in_the_world_as_the_map_grows_and_moves(graph):
    paths = graph.with_goal(Floor())
    grown = Floor(walls=[(3.0, 2.2, 3.2, 2.8)]).message()
    grown.info.resolution, grown.info.origin = 0.1, pose(-1, -2).pose
    graph.publish("map", grown)
    moved = Floor(walls=[(5.0, 2.4, 5.4, 3.6)])
    assert ends_at(graph.latest(paths, lambda path: is_bent(path) and moved.is_safe(path)), 9, 3)


def test_under_a_flood_the_newest_map_wins_and_no_update_is_lost(graph):
    graph.with_goal(Floor(), publish_frequency=20.0)
    costmaps = graph.listen("costmap", OccupancyGrid)

    def shows(floor):
        return lambda costmap: np.array_equal(np.array(costmap.data) == 100, floor.cells.ravel() == 100)

    for step in range(100):
        floor = Floor(walls=[(step * 0.05, 5, step * 0.05 + 1, 5.5)])
        graph.publish("map", floor.message())
    graph.latest(costmaps, shows(floor))
    for step in range(2000):
        x, y = step % 200 * 0.05, step // 200 * 0.05
        graph.publish("map_updates", floor.paint((x, y, x + 0.05, y + 0.05)), 2000)
    graph.latest(costmaps, shows(floor))


def test_each_robot_has_its_own_radius_and_its_own_failures(graph):
    floor = Floor(walls=[(5, 0, 5.1, 2.7), (5, 3.3, 5.1, 6)])
    graph.start(robots=["small", "large", "lost"], large={"radius": 0.4, "frame": "hull"})
    paths = {name: graph.listen(f"{name}/plan") for name in ("small", "large", "lost")}
    graph.publish("map", floor.message(), LATCHED)
    graph.place("small/base_link", 1, 3)
    graph.place("hull", 1, 2)
    for name in paths:
        graph.publish(f"{name}/goal_pose", pose(9, 3))
    assert length(graph.latest(paths["small"], floor.is_safe)) < 8.1
    graph.logged("large: no_path: the widest way through is 0.60 m")
    graph.logged('lost: no path: TF does not know the frame "lost/base_link"')
    graph.latest(paths["large"], lambda path: not path.poses)


def test_fifty_robots_get_safe_paths_while_the_map_changes(graph):
    _, asked, _ = fleet_run.run(graph, 5)
    assert asked == 150 and not re.search("no.path", graph.planners[0].log)
