"""The other end of the planner in Nav2: its lifecycle manager and its behaviour tree's calls."""

import numpy as np
import yaml
from harness import LATCHED, ROOT, Floor, blank_scan
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import IsPathValid
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile

CONFIGURE, CLEANUP, ACTIVATE, DEACTIVATE, SHUTDOWN = 1, 2, 3, 4, 5


def maze(side):
    """Lanes that make a path from one corner to the other sweep the whole map."""
    floor = Floor(side, side)
    for lane, y in enumerate(np.arange(2, side - 1, 2.0)):
        floor.paint((2, y, side, y + 0.05) if lane % 2 else (0, y, side - 2, y + 0.05))
    return floor


class Stack:
    def __init__(self, graph, costmap=None, has_lidar=True, **own):
        contents = yaml.safe_load((ROOT / "samples/nav2_params.yaml").read_text())
        contents["global_costmap"]["global_costmap"]["ros__parameters"] |= costmap or {}
        contents["planner_server"]["ros__parameters"] |= own
        self.graph = graph
        if has_lidar:
            graph.keep_sending("/scan", blank_scan())
        self.planner = graph.start("--params-file", graph.write(contents), "-p", "nav2:=true")
        deep = {
            "goal_service_qos_profile": QoSProfile(depth=2000),
            "result_service_qos_profile": QoSProfile(depth=2000),
        }
        self.to_pose = ActionClient(graph.node, ComputePathToPose, "compute_path_to_pose", **deep)
        self.through = ActionClient(graph.node, ComputePathThroughPoses, "compute_path_through_poses")
        assert self.to_pose.wait_for_server(20) and self.through.wait_for_server(20)

    def state(self):
        future = self.graph.client("planner_server/get_state", GetState).call_async(GetState.Request())
        return self.graph.result(future, 2.0).current_state.label

    def change(self, transition):
        """Gives the state after it, or None if it was refused."""
        done = self.graph.call("planner_server/change_state", ChangeState, transition=Transition(id=transition))
        return self.state() if done.success else None

    def bring_up(self, floor=None, robot=(1, 3), topic="map"):
        assert self.change(CONFIGURE) == "inactive" and self.change(ACTIVATE) == "active"
        if robot:
            self.graph.place("base_link", *robot, static=True)
        if floor:
            self.graph.publish(topic, floor.message(), LATCHED)
            self.graph.logged("map of")
        return self

    def send(self, goal, start=None, planner_id="GridBased"):
        fields = {"planner_id": planner_id, "use_start": bool(start), **({"start": start} if start else {})}
        if isinstance(goal, list):
            return self.through.send_goal_async(ComputePathThroughPoses.Goal(goals=goal, **fields))
        return self.to_pose.send_goal_async(ComputePathToPose.Goal(goal=goal, **fields))

    def accepted(self, *arguments, **more):
        handle = self.graph.result(self.send(*arguments, **more))
        assert handle.accepted
        return handle

    def ending(self, handle):
        return self.graph.result(handle.get_result_async(), 60)

    def plan(self, *arguments, **more):
        ending = self.ending(self.accepted(*arguments, **more))
        assert (ending.status == 4) == (ending.result.error_code == 0) == bool(ending.result.path.poses)
        assert bool(ending.result.error_msg) == (ending.status == 6)
        return ending.result

    def is_valid(self, path):
        return self.graph.call("is_path_valid", IsPathValid, path=path).is_valid
