gridtune_add_plugin(ksvm members.c platt.c plugin.c sigma.c solver.c train.c)
gridtune_add_vector_sources(plugin_ksvm float SOURCES scan.c smo.c DEFINITIONS REAL_BYTES=4)
gridtune_add_vector_sources(plugin_ksvm double SOURCES smo.c DEFINITIONS REAL_BYTES=8)
target_link_libraries(plugin_ksvm PRIVATE plugin_machine)
