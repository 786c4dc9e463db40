/* What "auto" should try of this plugin. */
#ifndef PLUGINS_MLP_SUGGEST_H
#define PLUGINS_MLP_SUGGEST_H

#include <gridtune/plugin.h>

void mlp_suggest(gridtune_problem *problem);

#endif
