"""The parameter `site` in a running node."""

import numpy as np
import yaml
from harness import LATCHED, ROOT, ends_at, points, pose
from tf2_msgs.msg import TFMessage


def test_a_goal_names_a_place_and_is_reached_by_its_approach(graph):
    site = yaml.safe_load((ROOT / "samples/site.yaml").read_text())
    site |= {key: str(ROOT / "samples" / site[key]) for key in ("map", "zones")}
    file = graph.write(site)
    graph.start(site=str(file))
    frames = graph.latest(graph.listen("tf_static", TFMessage, LATCHED), lambda message: message.transforms)
    assert [link.child_frame_id for link in frames.transforms] == [f"places/{name}" for name in sorted(site["places"])]

    def route(start, goal):
        return graph.get_plan(pose(0, 0, frame=f"places/{start}"), pose(0, 0, frame=f"places/{goal}"))

    x, y = points(route("bay 1", "dock 1")).T
    assert np.allclose(x[(y < 1.75) & (x < 14)], 13, atol=1e-3) and np.allclose(y[x > 22.2], 3.5) and x[-1] == 23.2

    site["places"]["dock 1"]["at"] = [23.0, 3.0, 0.0]
    del site["places"]["dock 2"]
    file.write_text(yaml.safe_dump(site))
    assert graph.set("site", str(file)).successful
    assert ends_at(route("bay 1", "dock 1"), 23, 3) and not route("bay 1", "dock 2").poses
    assert "change it there" in graph.set("speed", 0.5).reason
