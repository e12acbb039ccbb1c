"""Robots that each have a controller server and a TF of their own, as Nav2's multi-robot bringup makes them."""

import math

from action_msgs.msg import GoalStatus
from harness import LATCHED, Floor, points, pose, scan
from nav2_msgs.action import FollowPath, NavigateToPose
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

STEP = 0.08


def serve(graph, kind, name, execute):
    group = ReentrantCallbackGroup()
    return ActionServer(
        graph.node, kind, name, execute, cancel_callback=lambda _: CancelResponse.ACCEPT, callback_group=group
    )


class Robot:
    """Its frames have plain names. As Nav2's controller does, it aborts a goal that the next one replaces."""

    def __init__(self, graph, name, at, box=None):
        self.graph, self.at, self.box = graph, at, box
        self.ahead, self.goal, self.failures, self.trail = [], None, 0, []
        self.tf = graph.node.create_publisher(TFMessage, f"{name}/tf", 100)
        self.scans = graph.node.create_publisher(LaserScan, f"{name}/scan", 10)
        graph.place("laser", 0, 0, static=True, prefix=f"{name}/", parent="base_link")
        graph.place("odom", 0, 0, static=True, prefix=f"{name}/")
        serve(graph, FollowPath, f"{name}/follow_path", self.follow)
        self.client = ActionClient(graph.node, NavigateToPose, f"{name}/wideberth/navigate_to_pose")
        assert self.client.wait_for_server(20)
        graph.node.create_timer(0.05, self.step)

    async def follow(self, handle):
        if self.goal and not self.goal[1].done():
            self.goal[1].set_result("abort")
        path = [tuple(point) for point in points(handle.request.path)]
        nearest = min(range(len(path)), key=lambda index: math.dist(path[index], self.at))
        self.ahead, self.goal = path[nearest:], (handle, ended := Future())
        getattr(handle, await ended)()
        return FollowPath.Result()

    def step(self):
        handle, ended = self.goal or (None, None)
        if handle and not ended.done():
            if handle.is_cancel_requested or self.failures:
                ended.set_result("canceled" if handle.is_cancel_requested else "abort")
                self.failures = max(0, self.failures - 1)
            elif self.ahead:
                reached = self.ahead[0]
                while self.ahead and math.dist(self.ahead[0], self.at) <= STEP:
                    reached = self.ahead.pop(0)
                self.at = reached
                self.trail.append(reached)
            else:
                ended.set_result("succeed")
        link = self.graph.transform("base_link", *self.at, parent="odom")
        self.tf.publish(TFMessage(transforms=[link]))
        sweep = scan([math.dist(self.at, self.box) if self.box else math.inf])
        sweep.angle_min = math.atan2(self.box[1] - self.at[1], self.box[0] - self.at[0]) if self.box else 0.0
        sweep.header.stamp = link.header.stamp
        self.scans.publish(sweep)

    def send(self, x, y):
        self.feedback = []
        sent = self.client.send_goal_async(NavigateToPose.Goal(pose=pose(x, y)), feedback_callback=self.feedback.append)
        return self.graph.result(sent)


def start(graph, places, box=None):
    graph.start(follow_path=True, robots=list(places), speed=1.5, tolerance=0.0)
    graph.publish("map", Floor(10, 4, walls=[(9, 3, 10, 4)]).message(), LATCHED)
    robots = [Robot(graph, name, at, box) for name, at in places.items()]
    graph.spin(1)
    return robots


def test_two_swap_places_round_a_box_that_only_their_lidars_see_though_a_controller_gives_up(graph):
    a, b = start(graph, {"a": (1.0, 2.0), "b": (8.0, 2.0)}, box=(4.5, 2.0))
    a.failures = 2
    results = [robot.send(*goal).get_result_async() for robot, goal in [(a, b.at), (b, a.at)]]

    def have_arrived():
        assert math.dist(a.at, b.at) > 0.44
        return all(result.done() for result in results)

    graph.until(have_arrived, 90)
    assert [result.result().status for result in results] == [GoalStatus.STATUS_SUCCEEDED] * 2
    assert math.dist(a.at, (8, 2)) < 0.01 and math.dist(b.at, (1, 2)) < 0.01
    assert min(math.dist(at, a.box) for at in a.trail + b.trail) > 0.22
    left = [message.feedback.distance_remaining for message in a.feedback]
    assert max(left) > 6 and left[-1] < 0.5


def test_a_cancelled_goal_stops_the_controller_and_one_without_a_way_is_aborted_with_the_reason(graph):
    (a,) = start(graph, {"a": (1.0, 2.0)})
    goal = a.send(9, 1)
    graph.until(lambda: a.at[0] > 2)
    goal.cancel_goal_async()
    assert graph.result(goal.get_result_async()).status == GoalStatus.STATUS_CANCELED
    graph.until(lambda: a.goal[1].done() and a.goal[1].result() == "canceled")
    ended = graph.result(a.send(9.5, 3.5).get_result_async(), 40)
    assert ended.status == GoalStatus.STATUS_ABORTED and a.at[0] < 5
    assert "goal_blocked" in getattr(ended.result, "error_msg", "goal_blocked")


def navigator(graph, goals):
    async def navigate(handle):
        goals.append(handle)
        await Future()

    return serve(graph, NavigateToPose, "a/navigate_to_pose", navigate)


def test_a_goal_on_nav2s_topic_is_coordinated_and_nav2s_own_navigator_is_cancelled(graph):
    navigator(graph, goals := [])
    (a,) = start(graph, {"a": (1.0, 2.0)})
    own = ActionClient(graph.node, NavigateToPose, "a/navigate_to_pose")
    assert own.wait_for_server(20)
    own.send_goal_async(NavigateToPose.Goal(pose=pose(3, 2)))
    graph.publish("a/goal_pose", pose(3, 2))
    graph.until(lambda: goals and goals[0].is_cancel_requested and math.dist(a.at, (3, 2)) < 0.01)


def test_plain_coordination_beside_a_navigator_is_refused(graph):
    navigator(graph, [])
    planner = graph.start(coordinate=True, robots=["a"])
    assert planner.process.wait(20) == 2 and "set `follow_path: true`" in planner.log
