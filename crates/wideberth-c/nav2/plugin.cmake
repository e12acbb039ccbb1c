# Builds the Nav2 plugin. It needs the target wideberth::c_static, and nav2_version.

add_library(wideberth_nav2_plugin SHARED ${CMAKE_CURRENT_LIST_DIR}/planner.cpp)
if(nav2_version VERSION_LESS 1.5)
  target_compile_features(wideberth_nav2_plugin PRIVATE cxx_std_17)
else()
  target_compile_features(wideberth_nav2_plugin PRIVATE cxx_std_20)
endif()
target_compile_options(wideberth_nav2_plugin PRIVATE -O2 -Wall -Wextra -Wpedantic)

# Some packages of Nav2 before 1.4 have no targets, and ament's helper for those is gone from the newest ROS.
foreach(package map_msgs nav2_core nav2_costmap_2d nav2_msgs nav_msgs pluginlib rcl rcl_yaml_param_parser rclcpp rclcpp_lifecycle sensor_msgs tf2_msgs)
  find_package(${package} REQUIRED)
  if(${package}_TARGETS)
    target_link_libraries(wideberth_nav2_plugin PRIVATE ${${package}_TARGETS})
  else()
    target_include_directories(wideberth_nav2_plugin SYSTEM PRIVATE ${${package}_INCLUDE_DIRS})
    target_link_libraries(wideberth_nav2_plugin PRIVATE ${${package}_LIBRARIES})
  endif()
endforeach()
target_link_libraries(wideberth_nav2_plugin PRIVATE wideberth::c_static)
# Rayon's threads outlive the plugin, so its code must stay loaded. Rust's symbols stay its own.
target_link_options(wideberth_nav2_plugin PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,libwideberth_c.a LINKER:--gc-sections)
install(TARGETS wideberth_nav2_plugin LIBRARY DESTINATION lib)

# pluginlib takes the description only from within the package's own folder.
pluginlib_export_plugin_description_file(nav2_core nav2_plugin.xml)
