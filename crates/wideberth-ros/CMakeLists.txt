cmake_minimum_required(VERSION 3.16)
project(wideberth NONE)
find_package(ament_cmake REQUIRED)

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "Wideberth needs Rust 1.89 or later: see https://rustup.rs")
endif()

set(WIDEBERTH_CARGO_PROFILE release CACHE STRING "Cargo's profile")
set(WIDEBERTH_CARGO_FLAGS "" CACHE STRING "More flags for Cargo, such as --offline")
set(CARGO_TARGET ${PROJECT_BINARY_DIR}/cargo)
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(CARGO_TARGET $ENV{CARGO_TARGET_DIR})
endif()
set(CARGO_BUILD ${CARGO} build --locked --profile ${WIDEBERTH_CARGO_PROFILE} --target-dir ${CARGO_TARGET} ${WIDEBERTH_CARGO_FLAGS})
string(REGEX REPLACE "/dev$" "/debug" CARGO_OUTPUT ${CARGO_TARGET}/${WIDEBERTH_CARGO_PROFILE})
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The types are chosen at every build, so that one after Nav2 was installed or upgraded picks that up.
add_custom_target(programs ALL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND
  sh -c [[CMAKE_IDL_PACKAGES=`"$0" select_messages.py "$1"` && export CMAKE_IDL_PACKAGES && shift && exec "$@"]]
  ${Python3_EXECUTABLE} ${CARGO_TARGET}/messages
  ${CARGO_BUILD} -p wideberth-ros --bins --features wideberth-ros/ros2)
install(PROGRAMS ${CARGO_OUTPUT}/wideberth-node DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY ../../launch ../../config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# Nav2's own CMake files need a compiler, so its version is read before they are loaded.
ament_index_has_resource(nav2_prefix packages nav2_core)
if(nav2_prefix)
  file(STRINGS ${nav2_prefix}/share/nav2_core/package.xml nav2_version REGEX "<version>1\\.3\\.")
endif()
if(nav2_version)
  include(../wideberth-c/nav2/plugin.cmake)
elseif(nav2_prefix)
  message(WARNING "The plugin wideberth::Planner is left out: it needs Nav2 1.3, as in Jazzy. The node works.")
else()
  message(STATUS "The plugin wideberth::Planner is left out, since Nav2 is not installed.")
endif()

ament_package()
