"""Sends a start and a goal as RViz would, and saves the path that comes back as CSV."""

import sys
import time
from pathlib import Path as File

import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Path
from rclpy.qos import DurabilityPolicy, QoSProfile

START, GOAL = (1.5, 1.5), (21.0, 13.5)
PATIENCE = 30.0


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("wideberth_demo")
    paths: list[Path] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(Path, "plan", lambda path: paths.append(path) if path.poses else None, latched)
    starts = node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
    goals = node.create_publisher(PoseStamped, "goal_pose", 1)

    start, goal = PoseWithCovarianceStamped(), PoseStamped()
    start.header.frame_id = goal.header.frame_id = "map"
    start.pose.pose.position.x, start.pose.pose.position.y = START
    goal.pose.position.x, goal.pose.position.y = GOAL

    # The two ends of a topic find each other at different moments, so ask until answered.
    deadline = time.monotonic() + PATIENCE
    while not paths:
        if time.monotonic() > deadline:
            sys.exit(f"no path came within {PATIENCE:.0f} s")
        starts.publish(start)
        goals.publish(goal)
        rclpy.spin_once(node, timeout_sec=0.5)

    points = [stamped.pose.position for stamped in paths[0].poses]
    File(sys.argv[1]).write_text("x,y\n" + "".join(f"{point.x},{point.y}\n" for point in points))
    print(f"asked for {START} to {GOAL}, and received {len(points)} poses")
    rclpy.shutdown()


if __name__ == "__main__":
    main()
