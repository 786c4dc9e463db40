/* What "auto" should try of this plugin. */
#ifndef PLS_SUGGEST_H
#define PLS_SUGGEST_H

#include <gridtune/plugin.h>

void pls_suggest(gridtune_problem *problem);

#endif
