# Builds the Nav2 plugin. It needs the command CARGO_BUILD, and the folder CARGO_OUTPUT that this fills.

enable_language(C CXX)
set(plugin_dependencies
  map_msgs nav2_core nav2_costmap_2d nav2_msgs nav_msgs pluginlib rcl rcl_yaml_param_parser rclcpp sensor_msgs)
foreach(package IN LISTS plugin_dependencies ITEMS Threads)
  find_package(${package} REQUIRED)
endforeach()

set(library ${CARGO_OUTPUT}/libwideberth_c.a)
add_custom_target(c_library VERBATIM BYPRODUCTS ${library} WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
  COMMAND ${CARGO_BUILD} -p wideberth-c)

add_library(wideberth_nav2_plugin SHARED ${CMAKE_CURRENT_LIST_DIR}/planner.cpp)
add_dependencies(wideberth_nav2_plugin c_library)
target_compile_features(wideberth_nav2_plugin PRIVATE cxx_std_17)
target_compile_options(wideberth_nav2_plugin PRIVATE -O2 -Wall -Wextra -Wpedantic)
target_include_directories(wideberth_nav2_plugin PRIVATE ${CMAKE_CURRENT_LIST_DIR}/../include)
ament_target_dependencies(wideberth_nav2_plugin ${plugin_dependencies})
target_link_libraries(wideberth_nav2_plugin ${library} Threads::Threads ${CMAKE_DL_LIBS})
# Rayon's threads outlive the plugin, so its code must stay loaded. Rust's symbols stay its own.
target_link_options(wideberth_nav2_plugin PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,libwideberth_c.a)
install(TARGETS wideberth_nav2_plugin LIBRARY DESTINATION lib)

# pluginlib takes the description only from within the package's own folder.
pluginlib_export_plugin_description_file(nav2_core nav2_plugin.xml)
