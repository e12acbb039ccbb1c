cmake_minimum_required(VERSION 3.16)
project(wideberth NONE)
find_package(ament_cmake REQUIRED)

set(WIDEBERTH_LIBRARY "" CACHE PATH "The unpacked C library of a release, for the plugin to take in place of running Cargo")
set(WIDEBERTH_CARGO_PROFILE release CACHE STRING "Cargo's profile")
set(WIDEBERTH_CARGO_FLAGS "" CACHE STRING "More flags for Cargo, such as --offline")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
include(choose_parts.cmake)

set(cargo_packages "")
if("node" IN_LIST parts)
  list(APPEND cargo_packages wideberth-ros)
endif()
if("plugin" IN_LIST parts AND NOT WIDEBERTH_LIBRARY)
  list(APPEND cargo_packages wideberth-c)
endif()

# One run of Cargo builds both parts, so that nothing is compiled twice.
if(cargo_packages)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(cargo_target ${PROJECT_BINARY_DIR}/cargo)
  if(DEFINED ENV{CARGO_TARGET_DIR})
    set(cargo_target $ENV{CARGO_TARGET_DIR})
  endif()
  string(REGEX REPLACE "/dev$" "/debug" cargo_output ${cargo_target}/${WIDEBERTH_CARGO_PROFILE})
  add_custom_target(cargo ALL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${Python3_EXECUTABLE} -B run_cargo.py ${CARGO} ${cargo_target} "${cargo_packages}"
      --profile ${WIDEBERTH_CARGO_PROFILE} ${WIDEBERTH_CARGO_FLAGS})
endif()

if("node" IN_LIST parts)
  install(PROGRAMS ${cargo_output}/wideberth-node DESTINATION lib/${PROJECT_NAME})
  install(DIRECTORY ../../launch ../../config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
endif()

if("plugin" IN_LIST parts)
  enable_language(C CXX)
  if(WIDEBERTH_LIBRARY)
    # The plugin and the library must be of one release, and no other copy may stand in.
    ament_package_xml()
    unset(wideberth_c_DIR CACHE)
    find_package(wideberth_c ${wideberth_VERSION} EXACT REQUIRED PATHS ${WIDEBERTH_LIBRARY} NO_DEFAULT_PATH)
  else()
    add_library(wideberth::c_static STATIC IMPORTED)
    set_target_properties(wideberth::c_static PROPERTIES
      IMPORTED_LOCATION ${cargo_output}/libwideberth_c.a
      INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/../wideberth-c/include
      INTERFACE_LINK_LIBRARIES "m;pthread;dl")
    add_dependencies(wideberth::c_static cargo)
    # Ninja must be told that a step makes this file.
    add_custom_command(TARGET cargo POST_BUILD COMMAND true BYPRODUCTS ${cargo_output}/libwideberth_c.a)
  endif()
  include(../wideberth-c/nav2/plugin.cmake)
endif()

install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT DESTINATION share/${PROJECT_NAME})
ament_package()
