if(NOT TARGET plugin_kernel)
  return()
endif()

gridtune_add_plugin(nystroem features.c landmarks.c nystroem.c)
gridtune_add_vector_sources(plugin_nystroem product SOURCES product.c DEFINITIONS REAL_BYTES=8)
target_link_libraries(plugin_nystroem PRIVATE plugin_algebra plugin_kernel)
