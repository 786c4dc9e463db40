gridtune_add_test_plugin(dial "${CMAKE_CURRENT_LIST_DIR}/models/dial.c")
