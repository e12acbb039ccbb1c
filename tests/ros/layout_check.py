"""What scripts/ros/check-layouts asks of the node that it built for one layout of nav2_msgs."""

import sys
from contextlib import closing

from harness import Floor, Graph, ends_at, pose
from nav_msgs.msg import Path

FLOOR = Floor(walls=[(4.5, 2.5, 5.5, 3.5)])
REFUSALS = {"none": "built without the packages nav2_msgs", "other": "not the layout of Humble, Jazzy or Lyrical"}


def plans_alone_and_refuses_nav2(graph, why):
    graph.with_goal(FLOOR)
    refused = graph.start(nav2=True)
    assert refused.process.wait(10) == 2 and why in refused.log


def plans_for_nav2(graph, layout):
    from nav2_msgs.action import ComputePathThroughPoses
    from nav2_msgs.srv import ClearEntireCostmap, IsPathValid
    from nav2_stack import Stack

    stack = Stack(graph).bring_up(FLOOR)
    path = stack.ending(stack.accepted(pose(9, 3))).result.path
    assert FLOOR.is_safe(path) and stack.is_valid(path)
    assert stack.ending(stack.accepted(pose(90, 3))).status == 6
    through = ComputePathThroughPoses.Goal(planner_id="GridBased")
    (through.goals.goals if layout == "lyrical" else through.goals).extend([pose(5, 5), pose(9, 1)])
    assert ends_at(stack.ending(graph.result(stack.through.send_goal_async(through))).result.path, 9, 1)
    cleared = graph.call("global_costmap/clear_entirely_global_costmap", ClearEntireCostmap)
    if layout == "lyrical":
        assert cleared.success
        assert not graph.call(
            "global_costmap/clear_entirely_global_costmap", ClearEntireCostmap, plugins=["none"]
        ).success
        graph.place("base_link", 1, 3)
        across = Path(header=path.header, poses=[pose(x, 3) for x in range(1, 10)])
        assert graph.call("is_path_valid", IsPathValid, path=across, max_lookahead_distance=2.0).is_valid
        every = graph.call("is_path_valid", IsPathValid, path=across, stop_at_first_collision=False)
        assert every.success and list(every.invalid_pose_indices) == [3, 4]


if __name__ == "__main__":
    layout = sys.argv[1]
    with closing(Graph()) as graph:
        if layout in REFUSALS:
            plans_alone_and_refuses_nav2(graph, REFUSALS[layout])
        else:
            plans_for_nav2(graph, layout)
    print(f"{layout}: ok")
