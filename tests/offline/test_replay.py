"""`wideberth replay`, on bags that the `rosbags` package wrote."""

import math
import shutil

import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
UPDATE = "std_msgs/Header header\nint32 x\nint32 y\nuint32 width\nuint32 height\nint8[] data"
STORE.register(get_types_from_msg(UPDATE, "map_msgs/msg/OccupancyGridUpdate"))


def new(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def header(frame="map"):
    return new("std_msgs/Header", new("builtin_interfaces/Time", 0, 0), frame)


def pose(x, y):
    return new("geometry_msgs/Pose", new("geometry_msgs/Point", x, y, 0), new("geometry_msgs/Quaternion", 0, 0, 0, 1))


def stamped(x, y):
    return new("geometry_msgs/PoseStamped", header(), pose(x, y))


def messages(prefix=""):
    """A straight path; a scan that bends it, as the recorded planner's does not; then a wall."""
    info = new("nav_msgs/MapMetaData", header().stamp, 0.05, 200, 120, pose(0, 0))
    shift = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", 1, 3, 0.1), pose(0, 0).orientation)
    link = new("geometry_msgs/TransformStamped", header(), "base_link", shift)
    ranges = np.full(21, 2, np.float32)
    straight = new("nav_msgs/Path", header(), [stamped(1, 3), stamped(9, 3)])
    for topic, message in [
        ("map", new("nav_msgs/OccupancyGrid", header(), info, np.zeros(24000, np.int8))),
        ("tf_static", new("tf2_msgs/TFMessage", [link])),
        ("goal_pose", stamped(9, 3)),
        ("plan", straight),
        ("scan", new("sensor_msgs/LaserScan", header("base_link"), -0.1, 0.1, 0.01, 0, 0, 0.1, 8, ranges, ranges[:0])),
        ("plan", straight),
        ("map_updates", new("map_msgs/OccupancyGridUpdate", header(), 140, 0, 1, 120, np.full(120, 100, np.int8))),
        ("goal_pose", stamped(6, 3)),
    ]:
        yield f"{prefix}/{topic}", message


def record(cli, storage, compression=None, contents=None):
    writer, connections = Writer(cli.folder / "bag", version=9, storage_plugin=storage), {}
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        for second, (topic, message) in enumerate(contents or messages(), 1000):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            writer.write(connections[topic], second * 10**9, STORE.serialize_cdr(message, message.__msgtype__))
    return "bag"


def story(lines):
    return [(line["time"], line.get("goal"), line.get("status", line.get("safe"))) for line in lines]


STORY = [(2, 1, "ok"), (3, None, True), (4, 1, "ok"), (5, None, False), (6, 1, "no_path"), (7, 2, "ok")]


@pytest.mark.parametrize(
    "storage, compression",
    [
        *(
            (storage, mode)
            for storage in StoragePlugin
            for mode in (None, CompressionMode.FILE, CompressionMode.MESSAGE)
        ),
        (StoragePlugin.MCAP, CompressionMode.STORAGE),
    ],
)
def test_every_storage_tells_the_same_story(cli, storage, compression):
    lines = cli.json("replay", record(cli, storage, compression), code=1)
    assert story(lines) == STORY
    assert lines[0]["length"] == pytest.approx(8) and lines[2]["length"] > 8.1
    assert min(math.dist(at[:2], (3, 3)) for at in lines[2]["path"]) > 0.22


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_truncated_bag_gives_what_it_holds(cli, storage):
    noise = [("/camera", new("std_msgs/String", "x" * 300_000))] * 10
    record(cli, storage, contents=[*messages(), *noise, ("/goal_pose", stamped(5, 3))])
    (file,) = (path for path in (cli.folder / "bag").iterdir() if path.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[:-1_000_000])
    assert "truncated" in cli("replay", "bag", code=1).stderr
    assert story(cli.json("replay", file, code=1)) == STORY


def test_a_goal_becomes_a_scenario_with_the_map_of_that_moment(cli):
    lines = cli.json("replay", record(cli, StoragePlugin.MCAP), "--goal", 2, "--scenario", "out/stuck.yaml", code=1)
    shutil.rmtree(cli.folder / "bag")
    with (cli.folder / "out/stuck.yaml").open("a") as file:
        file.write(f"    min_length: {lines[-1]['length'] - 0.1}\n")
    assert "1 passed" in cli("test", "out").stdout


def test_a_namespace_and_what_is_no_bag(cli):
    record(cli, StoragePlugin.MCAP, contents=messages("/rover"))
    assert "/rover/goal_pose" in cli.error("replay", "bag")
    assert story(cli.json("replay", "bag", "--namespace", "rover", code=1)) == STORY
    assert "is not a rosbag2 recording" in cli.error("replay", "config/wideberth.yaml")
    assert "holds no .mcap or .db3" in cli.error("replay", "config")


def test_a_footprint_is_planned_checked_and_exported(cli):
    footprint = ["--footprint", "[[0.45,0.3],[-0.45,0.3],[-0.45,-0.3],[0.45,-0.3]]"]
    bag = record(cli, StoragePlugin.MCAP)
    lines = cli.json("replay", bag, *footprint, "--goal", 2, "--scenario", "out/wide.yaml", code=1)
    assert story(lines) == STORY and lines[0]["algorithm"] == "hybrid-astar"
    assert lines[1]["min_clearance"] == pytest.approx(0.55, abs=1e-3)
    assert "0.45" in (cli.folder / "out/wide.yaml").read_text() and "1 passed" in cli("test", "out").stdout
