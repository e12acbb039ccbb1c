"""Coverage on the node's live costmap."""

from action_msgs.msg import GoalStatus
from harness import LATCHED, Floor, length, points
from nav_msgs.srv import GetPlan
from opennav_coverage_msgs.action import ComputeCoveragePath
from opennav_coverage_msgs.msg import Coordinate, Coordinates
from rclpy.action import ActionClient

FLOOR = Floor(walls=[(4, 2, 5, 3)])


def start(graph):
    graph.start(tool_width=0.5)
    assert not graph.call("get_coverage", GetPlan).plan.poses
    graph.publish("map", FLOOR.message(), LATCHED)
    graph.initial_pose(1, 1)
    return graph.until(lambda: (path := graph.call("get_coverage", GetPlan).plan).poses and path)


def test_the_service_covers_the_whole_floor_and_shows_that(graph):
    path = start(graph)
    assert FLOOR.is_safe(path) and 59 / 0.5 < length(path) < 1.3 * 59 / 0.5
    assert graph.latest(graph.listen("coverage"), lambda shown: shown.poses).poses == path.poses


def test_the_action_keeps_to_its_polygon_and_its_hole_at_the_angle_that_is_set(graph):
    start(graph)
    client = ActionClient(graph.node, ComputeCoveragePath, "compute_coverage_path")
    assert client.wait_for_server(20)

    def ask(*rings):
        polygons = [
            Coordinates(coordinates=[Coordinate(axis1=float(x), axis2=float(y)) for x, y in ring]) for ring in rings
        ]
        goal = ComputeCoveragePath.Goal(polygons=polygons)
        goal.swath_mode.mode, goal.swath_mode.best_angle = "SET_ANGLE", 1.5707964
        return graph.result(graph.result(client.send_goal_async(goal)).get_result_async())

    found = ask([(0, 0), (8, 0), (8, 4), (0, 4), (0, 0)], [(2, 2), (3, 2), (3, 3), (2, 3)]).result
    assert FLOOR.is_safe(found.nav_path) and len(found.coverage_path.swaths) == len(found.coverage_path.turns) + 1 > 10
    assert all(x < 8 and y < 4 and not (2 < x < 3 and 2 < y < 3) for x, y in points(found.nav_path))
    assert all(abs(swath.start.x - swath.end.x) < 1e-3 for swath in found.coverage_path.swaths)
    refused = ask([(0, 0), (8, 0)])
    assert (refused.status, refused.result.error_code) == (GoalStatus.STATUS_ABORTED, 803)
