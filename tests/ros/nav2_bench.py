"""Times the Nav2 mode under load, outside CI:

scripts/ros/python tests/ros/nav2_bench.py [latency] [memory] [sigint] [sigterm]
"""

import os
import signal
import sys
import time
from contextlib import closing

import numpy as np
from bond.msg import Status
from harness import LATCHED, Floor, Graph, pose
from lifecycle_msgs.srv import GetState
from nav2_msgs.srv import ClearEntireCostmap, IsPathValid
from nav2_stack import Stack, maze
from nav_msgs.msg import OccupancyGrid

# In metres: 16,384 cells.
LARGEST = 819.2
SECONDS = 60


def timed(graph, times, ask):
    """Leaves out the CPU time that rclpy takes to encode the request, which for a path is most of the wait."""
    began = time.perf_counter() - time.thread_time()
    future = ask()
    began += time.thread_time()
    graph.executor.spin_until_future_complete(future, 20)
    times.append(1e3 * (time.perf_counter() - began))
    return future.result()


def send_maps():
    """Runs in a process of its own. Each map has a new origin, so the node rebuilds all of it."""
    graph = Graph(domain=int(os.environ["ROS_DOMAIN_ID"]))
    message = maze(LARGEST).message()
    graph.connect(["map"], OccupancyGrid, LATCHED)
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))
    while True:
        graph.publish("map", message)
        message.info.origin.position.x -= 0.05
        time.sleep(4)


def latency(graph):
    stack = Stack(graph, timeout=0.0).bring_up(robot=(1, 1))
    graph.run(sys.executable, __file__, "send_maps")
    graph.until(lambda: "map of 16384 x 16384" in stack.planner.log, 120)
    path, heartbeats = stack.plan(pose(30, 1)).path, []
    graph.node.create_subscription(Status, "bond", lambda _: heartbeats.append(time.perf_counter()), 100)
    services = {
        "is_path_valid": (IsPathValid, {"path": path}),
        "planner_server/get_state": (GetState, {}),
        "global_costmap/clear_entirely_global_costmap": (ClearEntireCostmap, {}),
    }
    clients = {name: graph.client(name, kind) for name, (kind, _) in services.items()}
    times, search = {name: [] for name in ("accepting a goal", "cancelling it", *services)}, None
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        if search is None or search.done():
            search = stack.accepted([pose(LARGEST - 20, 301), pose(1, 1)] * 20).get_result_async()
        handle = timed(graph, times["accepting a goal"], lambda: stack.send(pose(400, 201)))
        assert handle.accepted
        for name, (kind, fields) in services.items():
            request = kind.Request(**fields)
            timed(graph, times[name], lambda name=name, request=request: clients[name].call_async(request))
        timed(graph, times["cancelling it"], handle.cancel_goal_async)
        graph.spin(0.02)
    rebuilds = stack.planner.log.count("map of 16384")
    print(f"{SECONDS} s with a long search running, and {rebuilds} rebuilds of 16384 x 16384 cells:")
    for name, each in times.items():
        median, most = np.percentile(each, [50, 99])
        print(
            f"  {name}: median {median:.1f} ms, 99th percentile {most:.1f} ms, worst {max(each):.1f} ms of {len(each)}"
        )
    print(f"  the latest of {len(heartbeats)} heartbeats was {np.diff(heartbeats).max() - 0.1:.3f} s late")


def memory(graph):
    stack, sizes = Stack(graph).bring_up(Floor(walls=[(4.5, 2.5, 5.5, 3.5)])), []
    for count in range(1, 50_001):
        assert stack.plan(pose(2, 1 + count % 400 / 100)).path.poses
        if count % 5000 == 0:
            sizes.append(f"{stack.planner.memory_mb:.1f}")
    print(f"MB after each 5,000 of 50,000 goals: {' '.join(sizes)}")


def stopping(graph, how):
    stack = Stack(graph, timeout=0.0).bring_up(maze(400), robot=(1, 1))
    stack.plan(pose(2, 1))
    search = stack.accepted([pose(399, 399), pose(1, 1)] * 20).get_result_async()
    graph.spin(1)
    began = time.perf_counter()
    assert not search.done() and stack.planner.stop(how) == 0
    print(f"{how.name} in the middle of a search: ended in {time.perf_counter() - began:.2f} s")


PARTS = {
    "latency": latency,
    "memory": memory,
    "sigint": lambda graph: stopping(graph, signal.SIGINT),
    "sigterm": lambda graph: stopping(graph, signal.SIGTERM),
}

if __name__ == "__main__":
    if sys.argv[1:] == ["send_maps"]:
        send_maps()
    else:
        for part in sys.argv[1:] or PARTS:
            with closing(Graph()) as graph:
                PARTS[part](graph)
