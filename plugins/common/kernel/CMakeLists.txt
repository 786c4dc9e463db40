pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)

add_library(plugin_kernel STATIC cache.c kernel.c panel.c)
target_link_libraries(plugin_kernel PUBLIC plugin_common PRIVATE PkgConfig::SLEEF)
gridtune_add_vector_sources(plugin_kernel float SOURCES routines.c DEFINITIONS REAL_BYTES=4)
gridtune_add_vector_sources(plugin_kernel double SOURCES routines.c DEFINITIONS REAL_BYTES=8)
