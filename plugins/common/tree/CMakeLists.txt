add_library(plugin_tree STATIC bin_search.c bins.c columns.c explain.c forest.c predict.c tree.c)
target_link_libraries(plugin_tree PUBLIC plugin_common plugin_shapley)
gridtune_add_vector_sources(plugin_tree vector SOURCES sweep.c DEFINITIONS REAL_BYTES=8)
