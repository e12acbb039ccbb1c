cmake_minimum_required(VERSION 3.16)
project(wideberth NONE)
find_package(ament_cmake REQUIRED)

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "Wideberth needs Rust 1.89 or later: see https://rustup.rs")
endif()

add_custom_target(programs ALL WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND
  ${CARGO} build --release --locked -p wideberth-ros --features ros2 --target-dir ${PROJECT_BINARY_DIR}/cargo)
install(PROGRAMS ${PROJECT_BINARY_DIR}/cargo/release/wideberth-node DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY ../../launch ../../config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
ament_package()
