"""A coordinated fleet of simulated robots in a ROS graph."""

import math
import sys
import time

from diagnostic_msgs.msg import DiagnosticArray
from harness import LATCHED, ROOT, Floor, ends_at, length
from visualization_msgs.msg import MarkerArray

sys.path.append(str(ROOT / "scripts"))
from fleet_simulator import Robot, Simulator  # noqa: E402

ENDS = {"a": (1.0, 1.0), "b": (9.0, 1.0), "c": (1.0, 3.0), "d": (9.0, 3.0)}
GOALS = {"a": ENDS["b"], "b": ENDS["a"], "c": ENDS["d"], "d": ENDS["c"]}


def test_four_swap_ends_through_one_corridor_while_one_is_frozen(graph):
    graph.start(coordinate=True, robots=list(ENDS), speed=2.0)
    graph.publish("map", Floor(10, 4, walls=[(3, 0, 7, 1.5), (3, 2.5, 7, 4)]).message(), LATCHED)
    robots = [Robot(name, 0.22, 2.0, at) for name, at in ENDS.items()]
    simulator = Simulator(graph.node, robots)
    routes, plans = graph.listen("a/route"), graph.listen("a/plan")
    drawn, reports = graph.listen("traffic_markers", MarkerArray), graph.listen("/diagnostics", DiagnosticArray, 10)
    graph.until(lambda: all(goals.get_subscription_count() for goals in simulator.goals.values()))
    graph.spin(1)
    for robot in robots:
        simulator.send(robot, GOALS[robot.name])

    def drive_until(condition):
        def is_done():
            assert simulator.least_gap() > 0
            return condition()

        return graph.until(is_done, 90)

    frozen = drive_until(lambda: next((robot for robot in robots if 4.5 < robot.at[0] < 5.5), None))
    frozen.speed, thaws_at = 0.0, time.monotonic() + 4
    drive_until(lambda: time.monotonic() > thaws_at)
    said = [value.value for report in reports for value in report.status[0].values if value.key.startswith("traffic.")]
    assert f"waits for {frozen.name}" in said
    assert any(marker.text.endswith(f" waits for {frozen.name}") for marker in drawn[-1].markers)
    frozen.speed = 2.0
    drive_until(lambda: all(math.dist(robot.at, GOALS[robot.name]) < 0.01 for robot in robots))

    assert ends_at(routes[-1], *GOALS["a"]) and length(routes[-1]) > 5
    assert max(length(plan) for plan in plans if plan.poses) < 3.5 and ends_at(plans[-1], *GOALS["a"])


def test_coordination_without_a_fleet_is_refused(graph):
    planner = graph.start(coordinate=True)
    assert planner.process.wait(10) != 0 and "`coordinate` needs a list of `robots`" in planner.log
