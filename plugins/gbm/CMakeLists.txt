gridtune_add_plugin(gbm boost.c gbm.c loss.c settings.c)
target_sources(plugin_gbm PRIVATE grow/best_splits.c grow/feature_groups.c grow/grow.c grow/leaves.c
                                  grow/partition.c)
gridtune_add_vector_sources(plugin_gbm vector SOURCES rows.c grow/histogram.c grow/search.c
                            DEFINITIONS REAL_BYTES=4)
target_link_libraries(plugin_gbm PRIVATE plugin_tree)
target_sources(plugin_gbm PRIVATE suggest.c)
