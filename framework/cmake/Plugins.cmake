# gridtune_add_plugin(NAME SOURCE...) builds and installs NAME.so, as the target plugin_NAME.
function(gridtune_add_plugin name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE plugin_common)
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${GRIDTUNE_PRIVATE_DIR}/plugins")
  add_dependencies(gridtune_runtime plugin_${name})
  cmake_language(EVAL CODE "cmake_language(DEFER CALL gridtune_install_plugin plugin_${name})")
endfunction()

# Runs once the plugin's folder has set its run path. One that leads outside the system's folders
# keeps the plugin out of the .deb.
function(gridtune_install_plugin target)
  get_property(outside TARGET ${target} PROPERTY INSTALL_RPATH)
  list(REMOVE_ITEM outside ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  set(component main)
  if(outside)
    set(component unpackaged)
  endif()
  install(TARGETS ${target}
          LIBRARY DESTINATION "${GRIDTUNE_PRIVATE_DIR}/plugins" COMPONENT ${component})
endfunction()

# gridtune_add_vector_sources(TARGET NAME SOURCES... [DEFINITIONS...] [LIBRARIES...]) adds one build
# of the sources for each instruction set. NAME tells apart several calls for one target.
function(gridtune_add_vector_sources target name)
  cmake_parse_arguments(arg "" "" "SOURCES;DEFINITIONS;LIBRARIES" ${ARGN})
  set(levels baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND levels avx2 avx512)
  endif()
  set(flags_avx2 -mavx2 -mfma -mbmi2)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw
      -mprefer-vector-width=512)
  foreach(level IN LISTS levels)
    set(objects ${target}_${name}_${level})
    add_library(${objects} OBJECT ${arg_SOURCES})
    target_compile_options(${objects} PRIVATE ${flags_${level}})
    target_compile_definitions(${objects} PRIVATE ISA_SUFFIX=${level} ${arg_DEFINITIONS})
    target_link_libraries(${objects} PRIVATE plugin_common ${arg_LIBRARIES})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()
