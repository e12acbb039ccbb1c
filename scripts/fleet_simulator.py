"""Simple simulated robots for a node with `coordinate`. Each drives along `<robot>/plan`, and stops at its end.

They shuttle between their two places. With a number of seconds as its argument, it ends after so long.
"""

import math
import sys
import time
from dataclasses import dataclass, field

import rclpy
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

Point = tuple[float, float]

PERIOD = 0.05
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The robots of config/traffic.yaml: radius, speed, and their two places on the sample map.
FLEET: dict[str, tuple[float, float, Point, Point]] = {
    "ant": (0.15, 1.2, (1.5, 1.5), (21.0, 13.5)),
    "bee": (0.22, 1.0, (21.0, 13.5), (1.5, 1.5)),
    "ox": (0.3, 0.7, (22.5, 3.5), (1.2, 9.5)),
    "yak": (0.22, 1.0, (1.2, 9.5), (22.5, 3.5)),
}


@dataclass
class Robot:
    name: str
    radius: float
    speed: float
    at: Point
    ahead: list[Point] = field(default_factory=list)

    def follow(self, plan: Path) -> None:
        """Joins a plan where it first passes the robot, since it may pass again on its way out of a bay."""
        points = [(each.pose.position.x, each.pose.position.y) for each in plan.poses]
        gaps = [math.dist(point, self.at) for point in points]
        nearest = next((i for i, gap in enumerate(gaps[:-1]) if gap < 0.1 and gaps[i + 1] > gap), None)
        self.ahead = (
            points[nearest + 1 :] if nearest is not None else points[-1:] if gaps and gaps[-1] < 0.1 else points
        )

    def drive(self, seconds: float) -> None:
        left = self.speed * seconds
        while self.ahead and (gap := math.dist(self.ahead[0], self.at)) <= left:
            self.at, left = self.ahead.pop(0), left - gap
        if self.ahead:
            (x, y), (to_x, to_y) = self.at, self.ahead[0]
            self.at = (x + (to_x - x) * left / gap, y + (to_y - y) * left / gap)


class Simulator:
    def __init__(self, node: Node, robots: list[Robot]) -> None:
        self.node, self.robots = node, robots
        self.frames = node.create_publisher(TFMessage, "tf", 100)
        self.bodies = node.create_publisher(MarkerArray, "simulated_robots", 1)
        self.goals = {robot.name: node.create_publisher(PoseStamped, f"{robot.name}/goal_pose", 1) for robot in robots}
        for robot in robots:
            node.create_subscription(Path, f"{robot.name}/plan", robot.follow, LATCHED)
        node.create_timer(PERIOD, self.step)

    def send(self, robot: Robot, place: Point) -> None:
        goal = PoseStamped()
        goal.header.frame_id = "map"
        goal.pose.position.x, goal.pose.position.y = place
        self.goals[robot.name].publish(goal)

    def step(self) -> None:
        links, bodies = [], []
        for robot in self.robots:
            robot.drive(PERIOD)
            link = TransformStamped(child_frame_id=f"{robot.name}/base_link")
            link.header.frame_id, link.header.stamp = "map", self.node.get_clock().now().to_msg()
            link.transform.translation.x, link.transform.translation.y = robot.at
            links.append(link)
            body = Marker(ns=robot.name, type=Marker.CYLINDER)
            body.header.frame_id = "map"
            body.pose.position.x, body.pose.position.y, body.pose.position.z = (*robot.at, 0.15)
            body.scale.x, body.scale.y, body.scale.z = 2 * robot.radius, 2 * robot.radius, 0.05
            body.color.a = 1.0
            bodies.append(body)
        self.frames.publish(TFMessage(transforms=links))
        self.bodies.publish(MarkerArray(markers=bodies))

    def least_gap(self) -> float:
        pairs = ((a, b) for index, a in enumerate(self.robots) for b in self.robots[:index])
        return min(math.dist(a.at, b.at) - a.radius - b.radius for a, b in pairs)


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("fleet_simulator")
    simulator = Simulator(node, [Robot(name, radius, speed, home) for name, (radius, speed, home, _) in FLEET.items()])
    ends_at = time.monotonic() + (float(sys.argv[1]) if len(sys.argv) > 1 else math.inf)
    trips, asked_at = dict.fromkeys(FLEET, 0), dict.fromkeys(FLEET, -math.inf)
    least = math.inf
    while (now := time.monotonic()) < ends_at:
        rclpy.spin_once(node, timeout_sec=PERIOD)
        least = min(least, simulator.least_gap())
        for robot in simulator.robots:
            *_, home, away = FLEET[robot.name]
            origin, goal = (away, home) if trips[robot.name] % 2 else (home, away)
            if math.dist(robot.at, goal) < 0.01:
                trips[robot.name] += 1
                print(f"{robot.name} has arrived at {goal}; no two have been nearer than {least:.2f} m", flush=True)
            # A goal that is sent before the planner listens is lost, so ask until the robot sets off.
            elif math.dist(robot.at, origin) < 0.01 and not robot.ahead and now > asked_at[robot.name] + 2:
                asked_at[robot.name] = now
                simulator.send(robot, goal)
    if not all(trips.values()) or least < 0:
        sys.exit(f"the robots made these trips: {trips}, and the least gap was {least:.2f} m")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(0)
