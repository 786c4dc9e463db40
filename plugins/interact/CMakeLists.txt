gridtune_add_plugin(interact interact.c ranking.c)
gridtune_add_vector_sources(plugin_interact routines SOURCES routines.c DEFINITIONS REAL_BYTES=8)
