<?xml version="1.0"?>
<package format="3">
  <name>wideberth</name>
  <version>0.1.0</version>
  <description>A global path planner whose paths keep the robot's radius from every obstacle</description>
  <maintainer email="wideberth@example.invalid">The Wideberth project</maintainer>
  <license>MIT OR Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <build_depend>libclang-dev</build_depend>

  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>action_msgs</depend>
  <depend>rcl_interfaces</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>map_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>
  <!-- The Nav2 mode needs these three. Without them the node still builds, and plans alone. -->
  <depend>bond</depend>
  <depend>nav2_msgs</depend>
  <depend>std_srvs</depend>
  <!-- The Nav2 plugin needs these. Without them it is left out. -->
  <depend condition="$ROS_DISTRO == jazzy">nav2_core</depend>
  <depend condition="$ROS_DISTRO == jazzy">nav2_costmap_2d</depend>
  <depend condition="$ROS_DISTRO == jazzy">pluginlib</depend>
  <depend condition="$ROS_DISTRO == jazzy">rcl_yaml_param_parser</depend>
  <depend condition="$ROS_DISTRO == jazzy">rclcpp</depend>

  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>tf2_ros</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
