if(NOT TARGET plugin_kernel)
  return()
endif()

gridtune_add_plugin(knn neighbours.c plugin.c predict.c suggest.c)
gridtune_add_vector_sources(plugin_knn float SOURCES prefilter.c DEFINITIONS REAL_BYTES=4)
target_link_libraries(plugin_knn PRIVATE plugin_kernel)
