"""What RViz is sent: markers that can be read, and nothing stale."""

import pytest
from harness import LATCHED, Floor, ends_at, pose
from nav_msgs.msg import GridCells
from std_msgs.msg import Empty
from visualization_msgs.msg import Marker, MarkerArray


def shown(graph, heard, *names):
    """Waits until these markers are drawn, and gives all by name."""
    array = graph.latest(heard, lambda array: set(names) <= {marker.ns for marker in array.markers})
    return {marker.ns: marker for marker in array.markers}


@pytest.mark.parametrize("width, height", [(10, 6), (60, 90)])
def test_an_explanation_can_be_read_on_any_map(graph, width, height):
    graph.start()
    heard = graph.listen("plan_markers", MarkerArray)
    graph.publish("map", Floor(width, height, walls=[(8, 0, 8.1, 0.4), (8, 0.8, 8.1, height)]).message(), LATCHED)
    graph.initial_pose(1, 3)
    graph.publish("goal_pose", pose(9, 3))
    markers = shown(graph, heard, "failure")
    text, board, letter = markers["explanation"], markers["board"], max(width, 1.4 * height) / 60
    lines = text.text.splitlines()
    assert "the widest way through is 0.40 m" in " ".join(lines) and max(map(len, lines)) <= 40
    assert (text.scale.z, text.scale.x) == pytest.approx((letter, letter / 2))
    assert board.type == Marker.CUBE and board.color.g == 1 and text.color.g == 0
    assert board.scale.x > 0.45 * letter * max(map(len, lines)) and board.scale.y > letter * len(lines)
    at = board.pose.position
    assert board.scale.x / 2 <= at.x <= width - board.scale.x / 2 + 1e-9
    assert at.y - board.scale.y / 2 == pytest.approx(markers["failure"].pose.position.y + 3 * letter)
    assert [markers[name].pose.position.z for name in ("start", "failure", "board", "explanation")] == [
        0.06,
        0.08,
        0.1,
        0.2,
    ]
    assert "no path: no_path" not in graph.planners[-1].log


def test_each_click_shows_at_once_and_a_goal_can_be_withdrawn(graph):
    graph.start()
    heard, paths = graph.listen("plan_markers", MarkerArray), graph.listen("plan")
    graph.latest(heard, lambda array: [marker.action for marker in array.markers] == [Marker.DELETEALL])
    graph.latest(paths, lambda path: not path.poses)
    graph.publish("map", Floor().message(), LATCHED)
    graph.logged("map of")
    graph.publish("goal_pose", pose(9, 3))
    assert "2D Pose Estimate" in shown(graph, heard, "goal")["explanation"].text
    graph.initial_pose(1, 3)
    markers = shown(graph, heard, "path")
    assert [markers[name].pose.position.z for name in ("swept_width", "path", "goal")] == [0.02, 0.04, 0.06]
    graph.latest(paths, lambda path: ends_at(path, 9, 3))
    graph.publish("cancel_goal", Empty())
    graph.latest(paths, lambda path: not path.poses)
    markers = shown(graph, heard, "start", "explanation")
    assert "2D Goal Pose" in markers["explanation"].text and "goal" not in markers


def test_explored_cells_go_when_they_are_switched_off(graph):
    graph.with_goal(Floor(walls=[(4.5, 2.5, 5.5, 3.5)]), publish_explored=True)
    explored = graph.listen("explored", GridCells)
    graph.latest(explored, lambda message: message.cells)
    assert graph.set("publish_explored", False).successful
    graph.latest(explored, lambda message: not message.cells)


def test_a_shape_shows_its_outline_and_its_cusps(graph):
    graph.start(footprint="[[0.8,0.3],[-0.2,0.3],[-0.2,-0.3],[0.8,-0.3]]", turning_radius=0.9, reverse=True)
    heard = graph.listen("plan_markers", MarkerArray)
    graph.publish("map", Floor(walls=[(0, 0, 3.6, 2), (4.4, 0, 10, 2)]).message(), LATCHED)
    graph.initial_pose(1, 3.5)
    graph.publish("goal_pose", pose(4, 0.9, 1.571))
    markers = shown(graph, heard, "cusps")
    assert len(markers["cusps"].points) == 1 and markers["swept_width"].type == Marker.LINE_LIST
    assert {(round(at.x, 1), round(at.y, 1)) for at in markers["start"].points} == {
        (1.8, 3.8),
        (0.8, 3.8),
        (0.8, 3.2),
        (1.8, 3.2),
    }


def test_robots_can_be_told_apart_and_come_and_go(graph):
    graph.start(robots=["ant", "bee"])
    graph.publish("map", Floor().message(), LATCHED)
    colours = {}

    def send(robot, y):
        heard = graph.listen(f"{robot}/plan_markers", MarkerArray)
        graph.initial_pose(1, y, f"{robot}/initialpose")
        graph.publish(f"{robot}/goal_pose", pose(9, y))
        markers = shown(graph, heard, "path")
        assert markers["start_name"].text == robot and markers["path"].scale.x >= 0.07
        colours[robot] = (markers["path"].color.r, markers["path"].color.g)

    send("ant", 1)
    send("bee", 3)
    assert colours["ant"] != colours["bee"]
    assert graph.set("robots", ["bee", "ox"]).successful
    send("ox", 5)
    paths = graph.listen("bee/plan")
    graph.publish("bee/goal_pose", pose(8, 2))
    assert graph.latest(paths, lambda path: ends_at(path, 8, 2)).poses[0].pose.position.y == 3
    graph.until(lambda: not graph.node.count_publishers("ant/plan"))
