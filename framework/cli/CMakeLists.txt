pkg_check_modules(GRIDTUNE_GLIB REQUIRED IMPORTED_TARGET glib-2.0)

# All of the command line but main(), for every program that takes the same arguments. It sees no
# header of the framework's, and leaves the choice of library to the program.
add_library(gridtune_commands OBJECT arguments.c cli.c commands.c console.c help.c progress.c)
target_include_directories(gridtune_commands PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(gridtune_commands PUBLIC PkgConfig::GRIDTUNE_GLIB m)

add_executable(gridtune_cli main.c)
target_link_libraries(gridtune_cli PRIVATE gridtune_commands gridtune)
set_target_properties(gridtune_cli PROPERTIES
  OUTPUT_NAME gridtune INSTALL_RPATH "$ORIGIN/${GRIDTUNE_BIN_TO_LIB}")
install(TARGETS gridtune_cli)
