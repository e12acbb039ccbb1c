"""The parameter `zones` in a running node."""

from harness import Floor, points
from visualization_msgs.msg import Marker, MarkerArray

FLOOR = Floor(walls=[(3, 2, 7, 4)])


def aisle(heading):
    polygon = [[3, 0], [7, 0], [7, 2], [3, 2]]
    return {"version": 1, "zones": [{"name": "south", "kind": "one_way", "heading": heading, "polygon": polygon}]}


def goes_north(path):
    return FLOOR.is_safe(path) and points(path)[:, 1].max() > 4


def test_setting_zones_changes_a_waiting_robots_route_and_a_bad_file_changes_nothing(graph):
    paths = graph.with_goal(FLOOR, start=(1, 1), goal=(9, 1))
    drawn = graph.listen("zone_markers", MarkerArray)
    assert not goes_north(paths[-1])
    file = graph.write(aisle(3.14))
    assert graph.set("zones", str(file)).successful
    graph.latest(paths, goes_north)
    markers = {marker.ns: marker for marker in graph.latest(drawn, lambda array: len(array.markers) > 1).markers}
    assert markers["south/name"].text == "south" and len(markers["south/outline"].points) == 5
    assert markers["south/arrows"].type == Marker.ARROW and abs(markers["south/arrows"].pose.orientation.z) > 0.99

    file.write_text(graph.write(aisle("east")).read_text())
    refusal = graph.set("zones", str(file))
    assert not refusal.successful and f"{file}, line" in refusal.reason and "the zone `south`" in refusal.reason
    graph.initial_pose(1.5, 1)
    assert goes_north(graph.latest(paths, lambda path: path.poses and points(path)[0, 0] == 1.5))

    file.write_text(graph.write(aisle(0)).read_text())
    assert graph.set("zones", str(file)).successful
    graph.latest(paths, lambda path: path.poses and not goes_north(path))
    assert graph.set("zones", "").successful
    graph.latest(drawn, lambda array: len(array.markers) == 1)


def test_zones_hold_from_the_first_plan_and_on_a_new_map(graph):
    paths = graph.with_goal(FLOOR, start=(1, 1), goal=(9, 1), zones=str(graph.write(aisle(3.14))))
    graph.publish("map", Floor(12, 7, walls=[(3, 2, 7, 5)]).message())
    graph.latest(paths, lambda path: path.poses and points(path)[:, 1].max() > 5)
    assert all(points(path)[:, 1].max() > 4 for path in paths if path.poses)
