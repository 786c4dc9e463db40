/* What "auto" should try of this plugin. */
#ifndef PLUGINS_PLS_SUGGEST_H
#define PLUGINS_PLS_SUGGEST_H

#include <gridtune/plugin.h>

void pls_suggest(gridtune_problem *problem);

#endif
