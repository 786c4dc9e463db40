# find_package(gridtune) gives:
#   gridtune::gridtune    the library, for programs that call it
#   gridtune::headers     the headers alone, for plugins
#   gridtune_PLUGIN_DIR   the folder in which this installation finds plugins by name
include("${CMAKE_CURRENT_LIST_DIR}/gridtune-targets.cmake")
get_filename_component(gridtune_PLUGIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../gridtune/plugins" ABSOLUTE)
