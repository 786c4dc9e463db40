gridtune_add_plugin(encode encode.c statistics.c)
