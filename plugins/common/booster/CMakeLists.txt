add_library(plugin_booster STATIC EXCLUDE_FROM_ALL
  first_run.c missing.c namespace.c predict.c scaling.c statistics.c summary.c)
target_link_libraries(plugin_booster PUBLIC plugin_common Threads::Threads ${CMAKE_DL_LIBS})
target_sources(plugin_booster PRIVATE explain.c)
target_link_libraries(plugin_booster PUBLIC plugin_shapley)

# The root of a library's namespace. It brings in a C library, and no sanitizer's run time.
add_library(gomp_shim MODULE gomp_shim.c)
target_include_directories(gomp_shim PRIVATE ../..)
target_compile_options(gomp_shim PRIVATE -fno-sanitize=all)
target_link_options(gomp_shim PRIVATE -fno-sanitize=all LINKER:--no-as-needed)
set_target_properties(gomp_shim PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${GRIDTUNE_PRIVATE_DIR}")
install(TARGETS gomp_shim LIBRARY DESTINATION "${GRIDTUNE_PRIVATE_DIR}")

# gridtune_add_booster_plugin(NAME LIBRARY SOURCE...) builds a plugin that does not link LIBRARY but
# opens it, through the run path, once for the life of the process.
function(gridtune_add_booster_plugin name library)
  gridtune_add_plugin(${name} ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE plugin_booster)
  target_link_options(plugin_${name} PRIVATE LINKER:-z,nodelete)
  add_dependencies(plugin_${name} gomp_shim)
  cmake_path(GET library PARENT_PATH folder)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    set_property(TARGET plugin_${name} APPEND PROPERTY INSTALL_RPATH "${folder}")
  endif()
endfunction()
