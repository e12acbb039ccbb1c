"""Coordinates robots that each run a Nav2 in their own namespace.

ros2 launch wideberth nav2_fleet.launch.py site:=site.yaml robots:=robot1,robot2,robot3
"""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

HERE = Path(__file__).resolve().parent


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("site", description="a site file, with the map and the robot"),
            DeclareLaunchArgument("robots", description="the robots' namespaces, with commas between them"),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(HERE / "wideberth.launch.py"))),
        ]
    )
