"""Fifty robots on a map that changes ten times a second. Alone, it is the long run:

scripts/ros/python tests/ros/fleet_run.py 600
"""

import random
import sys
import time
from contextlib import closing

import numpy as np
from geometry_msgs.msg import PoseStamped
from harness import LATCHED, Floor, Graph, ends_at, pose
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

ROBOTS = [f"r{number}" for number in range(50)]
RADII = {name: (0.15, 0.22, 0.3)[number % 3] for number, name in enumerate(ROBOTS)}


def run(graph, seconds):
    """Gives the node's memory each second, and the number of goals and requests."""
    rng, floor = random.Random(1), Floor(20, 15, [(x, y, x + 0.5, y + 3) for x in (5, 10, 15) for y in (2, 9)])
    planner = graph.start(robots=ROBOTS, **{name: {"radius": radius} for name, radius in RADII.items()})
    paths, goals, requests, memory, pallets = {}, {}, [], [], []
    # Decoding every path would take rclpy so long that it lost answers from its own queue.
    for name in ROBOTS:
        graph.node.create_subscription(
            Path, f"{name}/plan", lambda path, name=name: paths.update({name: path}), LATCHED, raw=True
        )
    graph.connect([f"{name}/goal_pose" for name in ROBOTS], PoseStamped)
    graph.connect(["map_updates"], OccupancyGridUpdate, 100)
    graph.publish("map", floor.message(), LATCHED)
    graph.logged("map of 400 x 300")
    starts = {name: (1.0, 1 + 13 * rng.random()) for name in ROBOTS}

    def locate():
        graph.publish(
            "tf", TFMessage(transforms=[graph.transform(f"{name}/base_link", *starts[name]) for name in ROBOTS])
        )

    def answer(name):
        path = name in paths and deserialize_message(paths[name], Path)
        return path and ends_at(path, *goals[name]) and path

    def send_goal(name):
        assert name not in goals or graph.until(lambda: answer(name))
        goals[name] = (19.0, 1 + 13 * rng.random())
        graph.publish(f"{name}/goal_pose", pose(*goals[name]))

    locate()
    for name in ROBOTS:
        send_goal(name)
    began, asked = time.monotonic(), len(ROBOTS)
    for tick in range(round(seconds * 10)):
        locate()
        # Pallets come and go between the racks, and never close the way.
        if len(pallets) == 4:
            graph.publish("map_updates", floor.paint(pallets.pop(0), 0))
        x, y = rng.choice((3, 7, 12, 17)), rng.randrange(1, 14)
        pallets.append((x, y, x + 0.6, y + 0.6))
        graph.publish("map_updates", floor.paint(pallets[-1]))
        send_goal(ROBOTS[tick % len(ROBOTS)])
        requests.append(
            graph.client("get_plan", GetPlan).call_async(GetPlan.Request(start=pose(1, 1), goal=pose(19, 14)))
        )
        asked += 2
        while requests and requests[0].done():
            assert requests.pop(0).result().plan.poses
        if tick % 10 == 0:
            memory.append(planner.memory_mb)
        graph.until(lambda tick=tick: time.monotonic() > began + (tick + 1) / 10)
    took = time.monotonic() - began

    assert all(graph.result(request).plan.poses for request in requests)
    for name in ROBOTS:
        graph.until(
            lambda name=name: (
                locate() or graph.spin(0.01) or (path := answer(name)) and floor.is_safe(path, RADII[name])
            )
        )
    return memory, asked, took


if __name__ == "__main__":
    with closing(Graph()) as graph:
        memory, asked, took = run(graph, float(sys.argv[1]))
    tenths = [part.mean() for part in np.array_split(np.array(memory), 10)]
    print(f"{asked} goals and requests in {took:.0f} s, all answered; MB in each tenth of the run:", np.round(tenths))
    assert tenths[-1] < 1.1 * tenths[4], "memory grew in the second half"
