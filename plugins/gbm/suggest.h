/* What "auto" should try of this plugin. */
#ifndef PLUGINS_GBM_SUGGEST_H
#define PLUGINS_GBM_SUGGEST_H

#include <gridtune/plugin.h>

void gbm_suggest(gridtune_problem *problem);

#endif
