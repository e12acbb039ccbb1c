cmake_minimum_required(VERSION 3.16)
project(wideberth NONE)
find_package(ament_cmake REQUIRED)

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "Wideberth needs Rust 1.89 or later: see https://rustup.rs")
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The types are chosen at every build, so that one after Nav2 was installed or upgraded picks that up.
add_custom_target(programs ALL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND
  sh -c [[CMAKE_IDL_PACKAGES=`"$0" select_messages.py "$1"` && export CMAKE_IDL_PACKAGES && shift && exec "$@"]]
  ${Python3_EXECUTABLE} ${PROJECT_BINARY_DIR}/messages
  ${CARGO} build --release --locked -p wideberth-ros --features ros2 --target-dir ${PROJECT_BINARY_DIR}/cargo)
install(PROGRAMS ${PROJECT_BINARY_DIR}/cargo/release/wideberth-node DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY ../../launch ../../config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
ament_package()
