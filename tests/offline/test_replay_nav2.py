"""`wideberth replay` on a bag as Nav2 leaves one: no goal topic, a log, and a keep-out filter."""

import shutil

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg
from test_replay import STORE, header, new, pose, stamped

FILTER = "std_msgs/Header header\nuint8 type\nstring filter_mask_topic\nfloat32 base\nfloat32 multiplier"
STORE.register(get_types_from_msg(FILTER, "nav2_msgs/msg/CostmapFilterInfo"))
# 14:32:00 UTC, on some day.
BEGAN = 20_000 * 86_400 + 14 * 3600 + 32 * 60
PARAMS = """\
global_costmap/global_costmap:
  ros__parameters:
    robot_radius: 0.21
    plugins: [static_layer, obstacle_layer]
    obstacle_layer: {observation_sources: scan, scan: {topic: /scan, max_obstacle_height: 2.0}}
    filters: [zones]
    zones: {plugin: nav2_costmap_2d::KeepoutFilter, filter_info_topic: /zones_info}
planner_server: {ros__parameters: {GridBased.tolerance: 0.0}}
"""


def grid(*areas):
    cells = np.zeros((120, 200), np.int8)
    for left, bottom, right, top in np.multiply(areas, 20).astype(int):
        cells[bottom:top, left:right] = 100
    info = new("nav_msgs/MapMetaData", header().stamp, 0.05, 200, 120, pose(0, 0))
    return new("nav_msgs/OccupancyGrid", header(), info, cells.ravel())


def said(node, text, level=20):
    return new("rcl_interfaces/Log", header().stamp, level, node, text, "", "", 0)


def scan(distance):
    ranges = (distance / np.cos(np.linspace(-0.3, 0.3, 61))).astype(np.float32)
    return new("sensor_msgs/LaserScan", header("base_link"), -0.3, 0.3, 0.01, 0, 0, 0.1, 8, ranges, ranges[:0])


def run(with_log=True):
    """The events of the run, among the scans of a lidar that sends every two seconds."""
    scans = [(second, "/scan", scan(2 if second >= 20 else 7)) for second in range(2, 30, 2)]
    return sorted([*events(with_log), *scans], key=lambda message: message[0])


def events(with_log):
    """A wall has two doors. One is a keep-out zone, and after 20 s something shuts the other."""
    shift = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", 1, 3, 0.1), pose(0, 0).orientation)
    yield 0, "/map", grid((3, 0, 3.1, 0.5), (3, 1.5, 3.1, 2.5), (3, 3.5, 3.1, 6))
    yield 0, "/mask", grid((2.8, 0, 3.3, 2))
    yield 0, "/zones_info", new("nav2_msgs/CostmapFilterInfo", header(), 0, "/mask", 0, 1)
    yield (
        0,
        "/tf_static",
        new("tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", header(), "base_link", shift)]),
    )
    if with_log:
        yield 10, "/rosout", said("bt_navigator", "Begin navigating from current location (1.00, 3.00) to (9.00, 3.00)")
    yield 11, "/plan", new("nav_msgs/Path", header(), [stamped(1, 3), stamped(9, 3)])
    yield 12, "/plan", new("nav_msgs/Path", header(), [stamped(1, 3), stamped(9.02, 3)])
    if with_log:
        yield 21, "/rosout", said("planner_server", "GridBased plugin failed to plan", 30)
        yield 25, "/rosout", said("bt_navigator", "Goal failed", 40)
    yield 30, "/other", new("std_msgs/String", "the end")


def record(cli, messages):
    connections = {}
    with Writer(cli.folder / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for second, topic, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(connections[topic], (BEGAN + second) * 10**9, STORE.serialize_cdr(message, kind))
    return ["replay", "bag", "--params", cli.write("nav2.yaml", PARAMS)]


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def plans(lines):
    return [(line["time_of_day"], line["goal"], line.get("cause", "ok")) for line in lines if line["kind"] == "plan"]


def test_goals_come_from_the_ends_of_recorded_plans(cli):
    lines = cli.json(*record(cli, run(with_log=False)), code=1)
    assert plans(lines) == [("14:32:11", 1, "ok"), ("14:32:20", 1, "keep_out")]


def test_the_log_tells_of_goals_and_of_failures(cli):
    output = cli(*record(cli, run()), code=1).stdout
    assert "14:32:11  goal 1: ok" in output and "14:32:20  goal 1: no_path" in output
    assert "14:32:21  planner_server said: GridBased plugin failed" in output and "1 goal, 1 given up" in output


@pytest.mark.parametrize("moment", [["--at", "14:32:20"], ["--at", "14:32"], ["--at", 20.5], ["--goal", 1], []])
def test_the_exported_moment_fails_as_the_robot_did(cli, moment):
    cli(*record(cli, run()), *moment, "--scenario", "out/stuck.yaml", "--picture", "stuck.svg", code=1)
    assert "keep-out zone" in (cli.folder / "stuck.svg").read_text()
    scenario = yaml.safe_load((cli.folder / "out/stuck.yaml").read_text())
    assert (scenario["cases"][0]["expect"], scenario["cases"][0]["cause"]) == ("no_path", "keep_out")
    assert "1 passed" in cli("test", "out").stdout
    del scenario["keep_out"]
    cli.write("out/stuck.yaml", yaml.safe_dump(scenario))
    assert "but got a path" in cli("test", "out", code=1).stdout


def test_a_moment_before_the_failure_and_one_past_the_end(cli):
    replay = record(cli, run())
    cli(*replay, "--at", "14:32:15", "--scenario", "out/fine.yaml")
    assert "expect: ok" in (cli.folder / "out/fine.yaml").read_text()
    for outside in ("14:33", "14:31"):
        assert "runs from 0 s  14:32:00 to 30.00 s  14:32:30" in cli(*replay, "--at", outside, code=2).stderr
    assert cli(*replay, "--at", 5, code=2).stderr.endswith("no goal had been set by 5.00 s  14:32:05\n")
    assert "nav2.yaml: is an input" in cli.error(*replay, "--scenario", "nav2.yaml")


def test_a_radius_flag_wins_over_a_profiles(cli):
    replay = record(cli, run())
    cli.write("nav2.yaml", PARAMS.replace("GridBased.tolerance", "GridBased.radius: 0.2, GridBased.tolerance"))
    assert plans(cli.json(*replay, "--radius", 0.6, code=1))[0][2] != "ok"


def test_stamps_in_simulated_time_are_not_stale(cli):
    def simulated():
        for second, topic, message in run():
            if topic == "/tf_static":
                message.transforms[0].header.stamp.sec = 5
            yield second, topic.replace("_static", ""), message

    replay = record(cli, simulated())
    assert "stale" in cli(*replay, code=1).stdout
    assert plans(cli.json(*replay, "--sim-time", code=1))[0][2] == "ok"


def test_what_a_bag_lacks_is_named(cli):
    replay = record(cli, (message for message in run() if message[1] not in ("/map", "/tf_static")))
    errors = cli(*replay, code=1).stderr
    assert "no map on /map" in errors and "no TF on /tf" in errors
    done = cli(*replay, "--map", "samples/yard.yaml", code=1)
    assert "no map" not in done.stderr and "recorded on /plan" in done.stdout


def test_the_listing_tells_only_of_changes_and_a_goal_needs_no_path(cli):
    output = cli(*record(cli, run()), code=1).stdout
    assert output.count("recorded on /plan") == 1 and "2 recorded paths" in output
    shutil.rmtree(cli.folder / "bag")
    lines = cli.json(*record(cli, (message for message in run() if message[1] != "/plan")), code=1)
    assert plans(lines)[-1][1:] == (1, "keep_out")


def test_a_replay_says_where_it_may_differ_from_the_robot(cli):
    replay = record(cli, (message for message in run() if message[1] != "/scan"))
    assert "the sensor on /scan, which has not been heard" in cli(*replay, code=1).stdout
    assert "complained, but no replayed plan failed" in cli(*replay, "--optional-input", "scan", code=1).stderr
    shutil.rmtree(cli.folder / "bag")
    replay = record(cli, run(with_log=False))
    assert "no log on /rosout" in cli(*replay, code=1).stderr


def test_a_goal_that_failed_with_an_error_code_counts_as_given_up(cli):
    ending = (15, "/rosout", said("bt_navigator", "Goal failed error_code:105 error_msg:'Failed to make progress'", 40))
    replay = record(cli, [*(message for message in run() if message[0] < 15), ending])
    assert "1 given up" in cli(*replay, code=1).stdout
