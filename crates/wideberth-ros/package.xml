<?xml version="1.0"?>
<package format="3">
  <name>wideberth</name>
  <version>0.2.0</version>
  <description>A global path planner on whose paths the robot touches nothing: a node, and a plugin for Nav2</description>
  <!-- The format demands an address. The project has none, which the domain says. -->
  <maintainer email="wideberth@example.invalid">The Wideberth project</maintainer>
  <license file="LICENSE-MIT">MIT</license>
  <license file="LICENSE-APACHE">Apache-2.0</license>

  <!-- Rust is not listed, since Ubuntu's is too old. It comes from rustup, or the library comes ready built. -->
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>python3</buildtool_depend>

  <depend>geometry_msgs</depend>
  <depend>map_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rcl</depend>
  <depend>rcl_interfaces</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_msgs</depend>
  <depend>tf2_ros</depend>

  <!-- The plugin -->
  <depend condition="$WIDEBERTH_PARTS != node">nav2_core</depend>
  <depend condition="$WIDEBERTH_PARTS != node">nav2_costmap_2d</depend>
  <depend condition="$WIDEBERTH_PARTS != node">pluginlib</depend>
  <depend condition="$WIDEBERTH_PARTS != node">rcl_yaml_param_parser</depend>
  <depend condition="$WIDEBERTH_PARTS != node">rclcpp</depend>
  <depend condition="$WIDEBERTH_PARTS != node">rclcpp_lifecycle</depend>

  <!-- The node -->
  <build_depend condition="$WIDEBERTH_PARTS != plugin">libclang-dev</build_depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">action_msgs</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">bond</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">diagnostic_msgs</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">lifecycle_msgs</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">rcl_action</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">rosgraph_msgs</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">std_srvs</depend>
  <depend condition="$WIDEBERTH_PARTS != plugin">visualization_msgs</depend>

  <!-- It is used wherever it is installed. The variable has colcon build it first, in a workspace that holds both. -->
  <depend condition="$WIDEBERTH_OPENNAV == 1">opennav_coverage_msgs</depend>

  <!-- The node's launch files -->
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">ament_index_python</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">launch</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">launch_ros</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">nav2_bringup</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">navigation2</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">python3-pil</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">python3-yaml</exec_depend>
  <exec_depend condition="$WIDEBERTH_PARTS != plugin">rviz2</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
