/* What "auto" should try of this plugin. */
#ifndef PLUGINS_RANGER_SUGGEST_H
#define PLUGINS_RANGER_SUGGEST_H

#include <gridtune/plugin.h>

void ranger_suggest(gridtune_problem *problem);

#endif
