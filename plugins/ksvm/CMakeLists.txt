if(NOT TARGET plugin_kernel)
  return()
endif()

gridtune_add_plugin(ksvm diagonal.c newton.c plugin.c precision.c sigma.c solver.c split_cache.c
                    subproblem.c suggest.c train.c working_set.c)
gridtune_add_vector_sources(plugin_ksvm float SOURCES scan.c smo.c DEFINITIONS REAL_BYTES=4)
gridtune_add_vector_sources(plugin_ksvm double SOURCES cholesky.c smo.c DEFINITIONS REAL_BYTES=8)
target_link_libraries(plugin_ksvm PRIVATE plugin_svm_common)
