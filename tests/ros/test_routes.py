"""The node, the plugin's library and `batch --then` keep and replace the same routes."""

import ctypes
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import Floor, length
from nav_msgs.msg import OccupancyGrid

START, GOAL = (1.0, 3.0), (9.0, 3.0)
WALL = (4.9, 0, 5.1, 6)
NORTH, SOUTH, MIDDLE, FAR = (4.9, 4.6, 5.1, 5.6), (4.9, 0.5, 5.1, 1.5), (4.9, 2.5, 5.1, 3.5), (4.9, 0.1, 5.1, 0.4)


def with_doors(*doors):
    floor = Floor(walls=[WALL])
    for door in doors:
        floor.paint(door, 0)
    return floor


# Each change, and whether the route through the north door outlasts it. The south door is a little better.
CHANGES = {
    "a gap far away": (with_doors(NORTH, FAR), True),
    "a slightly better door": (with_doors(NORTH, SOUTH), True),
    "a clearly better door": (with_doors(NORTH, MIDDLE), False),
    "its own door shuts": (with_doors(SOUTH), False),
}


class Pose(ctypes.Structure):
    _fields_ = [(name, ctypes.c_double) for name in ("x", "y", "yaw")]


class Geometry(ctypes.Structure):
    _fields_ = [("width", ctypes.c_size_t), ("height", ctypes.c_size_t), ("cell", ctypes.c_double), ("origin", Pose)]


def lengths_in_the_plugin(floors):
    library = ctypes.CDLL(Path(os.environ["WIDEBERTH"]).with_name("libwideberth_c.so"))
    library.wideberth_planner_new_for_nav2.restype = ctypes.c_void_p
    library.wideberth_path_length.restype = ctypes.c_double
    planner = ctypes.c_void_p(library.wideberth_planner_new_for_nav2(b"GridBased"))
    as_the_node = (b"radius", b"0.22", b"inflation_radius", b"0.72", b"cost_scaling", b"3")
    assert library.wideberth_set_options(planner, (ctypes.c_char_p * 6)(*as_the_node), ctypes.c_size_t(3)) == 0
    lengths = []
    for floor in floors:
        path, geometry = ctypes.c_void_p(), Geometry(*floor.cells.shape[::-1], 0.05)
        assert library.wideberth_set_map(planner, geometry, floor.cells.astype(np.int8).tobytes()) == 0
        assert library.wideberth_plan(planner, Pose(*START), Pose(*GOAL), None, None, ctypes.byref(path)) == 0
        lengths.append(library.wideberth_path_length(path))
        library.wideberth_path_free(path)
    library.wideberth_planner_free(planner)
    return lengths


def in_a_batch(folder, floors):
    for name, floor in zip("ab", floors, strict=True):
        pixels = np.where(floor.cells[::-1] > 0, 0, 254).astype(np.uint8)
        (folder / f"{name}.pgm").write_bytes(b"P5 %d %d 255\n" % pixels.shape[::-1] + pixels.tobytes())
        keys = "resolution: 0.05, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.196"
        (folder / f"{name}.yaml").write_text(f"{{image: {name}.pgm, {keys}}}")
    (folder / "trip.csv").write_text("start_x,start_y,goal_x,goal_y\n" + ",".join(map(str, START + GOAL)))
    command = [os.environ["WIDEBERTH"], "batch", "a.yaml", "trip.csv", "--then", "b.yaml", "--json"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("change", CHANGES)
def test_all_three_keep_or_replace_a_route_alike(graph, tmp_path, change):
    first, (second, is_kept) = with_doors(NORTH), CHANGES[change]
    before, after = lengths_in_the_plugin([first, second])
    assert (after == before) == is_kept
    if change == "a slightly better door":
        assert lengths_in_the_plugin([second])[0] < after - 0.01

    result = in_a_batch(tmp_path, [first, second])
    assert (result["change"], result["length"]) == ("kept" if is_kept else "replanned", pytest.approx(after))

    paths = graph.with_goal(first, START, GOAL, publish_frequency=20.0)
    costmaps = graph.listen("costmap", OccupancyGrid)
    graph.publish("map", second.message())
    graph.latest(costmaps, lambda costmap: np.array_equal(np.array(costmap.data) == 100, second.cells.ravel() == 100))
    graph.spin(0.5)
    graph.latest(paths, lambda path: bool(path.poses) and length(path) == pytest.approx(after))
