# Gives the targets wideberth::c, which is the shared library, and wideberth::c_static.

if(NOT TARGET wideberth::c)
  get_filename_component(wideberth_c_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(wideberth::c SHARED IMPORTED)
  set_target_properties(wideberth::c PROPERTIES
    IMPORTED_LOCATION "${wideberth_c_PREFIX}/lib/libwideberth_c.so.0"
    IMPORTED_SONAME libwideberth_c.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${wideberth_c_PREFIX}/include")
  add_library(wideberth::c_static STATIC IMPORTED)
  set_target_properties(wideberth::c_static PROPERTIES
    IMPORTED_LOCATION "${wideberth_c_PREFIX}/lib/libwideberth_c.a"
    INTERFACE_INCLUDE_DIRECTORIES "${wideberth_c_PREFIX}/include"
    INTERFACE_LINK_LIBRARIES "m;pthread;dl")
endif()
