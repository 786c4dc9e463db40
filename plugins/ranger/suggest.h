/* What "auto" should try of this plugin. */
#ifndef RANGER_SUGGEST_H
#define RANGER_SUGGEST_H

#include <gridtune/plugin.h>

void ranger_suggest(gridtune_problem *problem);

#endif
