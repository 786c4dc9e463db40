gridtune_add_plugin(mlp mlp.c settings.c encoding.c embedding.c network.c train.c model.c
                    suggest.c)
gridtune_add_vector_sources(plugin_mlp routines SOURCES routines.c DEFINITIONS REAL_BYTES=4)
