add_executable(bench_library "${CMAKE_CURRENT_LIST_DIR}/library.c")
target_link_libraries(bench_library PRIVATE gridtune_core)
