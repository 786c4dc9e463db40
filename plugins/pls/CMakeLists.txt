gridtune_add_plugin(pls pls.c suggest.c)
target_link_libraries(plugin_pls PRIVATE plugin_algebra)
