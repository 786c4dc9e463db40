# Builds of the model that misbehaves on request: FILE, the name in its table, and how it differs.
function(gridtune_add_faulty file name)
  gridtune_add_test_plugin(${file} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/faulty.c")
  target_compile_definitions(test_plugin_${file} PRIVATE NAME="${name}" ${ARGN})
endfunction()

gridtune_add_faulty(faulty faulty)
gridtune_add_faulty(unsaved unsaved NO_SAVE)
gridtune_add_faulty(saves_candidates saves_candidates SAVES_CANDIDATES)
gridtune_add_faulty(faulty.newer faulty VERSION="2")
gridtune_add_faulty(faulty.future faulty ABI=99)
gridtune_add_faulty(faulty.nameless faulty gridtune_plugin_table=some_other_table)

gridtune_add_test_plugin(scorer "${CMAKE_CURRENT_LIST_DIR}/scorer.c")

# A worker program. It is built wherever the plugins are.
add_executable(test_plugin_server "${CMAKE_CURRENT_LIST_DIR}/server.c")
target_link_libraries(test_plugin_server PRIVATE gridtune)
set_target_properties(test_plugin_server PROPERTIES
  OUTPUT_NAME server RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/models")
