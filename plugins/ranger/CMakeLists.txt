gridtune_add_plugin(ranger bag.c grow.c random_split.c ranger.c summary.c suggest.c)
gridtune_add_vector_sources(plugin_ranger vector SOURCES best_split.c DEFINITIONS REAL_BYTES=4)
target_link_libraries(plugin_ranger PRIVATE plugin_tree)
