"""Each launch file under the real launch system, with the real node. Recorders stand in for RViz and Nav2's servers.

It needs `launch_ros`, so `scripts/test` names this file only where a full ROS 2 is sourced.
"""

import json
import os
import re
import signal
import sys
from pathlib import Path as File

import pytest
import yaml
from harness import LATCHED, ROOT, Floor, ends_at, pose
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters

# Writes down its arguments and its parameter files, which do not outlive the launch.
RECORDER = f"""#!{sys.executable}
import json, pathlib, signal, sys
files = [open(name).read() for flag, name in zip(sys.argv, sys.argv[1:]) if flag == "--params-file"]
signal.signal(signal.SIGINT, lambda *_: sys.exit())
pathlib.Path(sys.argv[0] + ".tmp").write_text(json.dumps([sys.argv[1:], files]))
pathlib.Path(sys.argv[0] + ".tmp").rename(sys.argv[0] + ".json")
signal.pause()
"""
RUNNER = """
import signal, sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource as Source
# A background job ignores SIGINT, and launch would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
service = LaunchService(noninteractive=True)
arguments = [argument.split(":=") for argument in sys.argv[2:]]
included = IncludeLaunchDescription(Source(sys.argv[1]), launch_arguments=arguments)
service.include_launch_description(LaunchDescription([included]))
sys.exit(service.run())
"""
OTHERS = {
    "rviz2": "rviz2",
    "tf2_ros": "static_transform_publisher",
    "nav2_lifecycle_manager": "lifecycle_manager",
    "nav2_controller": "controller_server",
    "nav2_bt_navigator": "bt_navigator",
}


@pytest.fixture
def launch(graph, tmp_path, monkeypatch):
    """Starts a launch file, and gives a function that tells how a package's program was called."""
    index = tmp_path / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    for package, program in {"wideberth": "wideberth-node", **OTHERS}.items():
        (index / package).touch()
        file = tmp_path / "lib" / package / program
        file.parent.mkdir(parents=True)
        if package == "wideberth":
            file.symlink_to(File(os.environ["WIDEBERTH_NODE"]).resolve())
        else:
            file.write_text(RECORDER)
            file.chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))

    def call_of(package):
        record = tmp_path / "lib" / package / f"{OTHERS[package]}.json"
        graph.until(record.exists)
        return json.loads(record.read_text())

    def start(name, *arguments):
        graph.run(sys.executable, "-u", "-c", RUNNER, ROOT / "launch" / name, *arguments)
        graph.logged("]: ready")
        return call_of

    return start


def test_the_planner_alone_with_rviz_in_a_namespace(graph, launch):
    call_of = launch("wideberth.launch.py", "map:=sample", "rviz:=true", "namespace:=rover", "use_sim_time:=true")
    assert ends_at(graph.get_plan(pose(1.5, 1.5), pose(21, 13.5), "/rover/get_plan"), 21, 13.5)
    assert graph.call("/rover/wideberth/get_parameters", GetParameters, names=["use_sim_time"]).values[0].bool_value
    arguments, _ = call_of("rviz2")
    view = yaml.safe_load(File(arguments[1]).read_text())["Visualization Manager"]["Views"]["Current"]
    assert (view["X"], view["Y"], round(view["Scale"])) == (12, 7.5, 38)
    for called in (arguments, call_of("tf2_ros")[0]):
        assert {"__ns:=/rover", "/tf:=tf", "/tf_static:=tf_static"} <= set(called)


def test_without_arguments_it_listens_for_a_map(graph, launch):
    launch("wideberth.launch.py")
    graph.publish("map", Floor().message(), LATCHED)
    graph.logged("map of 200 x 120")


def test_the_fleet(graph, launch):
    call_of = launch("fleet.launch.py", "rviz:=true")
    for robot in ("ant", "bee", "ox"):
        paths = graph.listen(f"{robot}/plan")
        graph.initial_pose(1.5, 1.5, f"{robot}/initialpose")
        graph.publish(f"{robot}/goal_pose", pose(22.5, 3.5))
        graph.latest(paths, lambda path: ends_at(path, 22.5, 3.5))
    assert File(call_of("rviz2")[0][1]).name == "fleet.rviz"


@pytest.mark.parametrize("namespace", ["", "/rover"])
def test_nav2(graph, launch, namespace):
    contents = yaml.safe_load((ROOT / "samples/nav2_params.yaml").read_text())
    contents["global_costmap"]["global_costmap"]["ros__parameters"]["map_topic"] = "<robot_namespace>/floor"
    servers = ["controller_server", "planner_server", "bt_navigator"]
    arguments = [f"params_file:={graph.write(contents)}", f"namespace:={namespace}", f"servers:={','.join(servers)}"]
    call_of = launch("nav2.launch.py", *arguments)

    planner = f"{namespace}/planner_server"
    assert graph.call(f"{planner}/get_parameters", GetParameters, names=["radius"]).values[0].double_value == 0.23
    for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        assert graph.call(f"{planner}/change_state", ChangeState, transition=Transition(id=transition)).success
    graph.publish(f"{namespace}/floor", Floor().message(), LATCHED)
    graph.logged("map of")
    assert ends_at(graph.get_plan(pose(1, 1), pose(9, 3), f"{namespace}/get_plan"), 9, 3)

    assert {"cmd_vel:=cmd_vel_nav", "/tf:=tf"} <= set(call_of("nav2_controller")[0])
    (managed,) = yaml.full_load(call_of("nav2_lifecycle_manager")[1][-1]).values()
    assert list(managed["ros__parameters"]["node_names"]) == servers and managed["ros__parameters"]["autostart"]


def test_a_planner_that_dies_is_started_again(graph, launch):
    launch(
        "nav2.launch.py",
        f"params_file:={ROOT}/samples/nav2_params.yaml",
        "servers:=planner_server",
        "use_respawn:=true",
    )
    log = graph.planners[-1]
    os.kill(int(re.search(r"wideberth-node-\d+\]: process started with pid \[(\d+)", log.log)[1]), signal.SIGKILL)
    graph.until(lambda: log.log.count("]: ready") == 2)
