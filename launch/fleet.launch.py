"""Starts one planner for three robots on the sample map. It takes the arguments of wideberth.launch.py.

ros2 launch wideberth fleet.launch.py rviz:=true
"""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

HERE = Path(__file__).resolve().parent


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=str(HERE.parent / "config/fleet.yaml")),
            DeclareLaunchArgument("rviz_config", default_value=str(HERE.parent / "config/fleet.rviz")),
            DeclareLaunchArgument("map", default_value="sample"),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(HERE / "wideberth.launch.py"))),
        ]
    )
