add_library(plugin_shapley STATIC linear.c quadrature.c steps.c trees.c)
target_link_libraries(plugin_shapley PUBLIC plugin_common)
gridtune_add_vector_sources(plugin_shapley vector SOURCES walk.c DEFINITIONS REAL_BYTES=8)
