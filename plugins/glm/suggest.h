/* What "auto" should try of this plugin. */
#ifndef PLUGINS_GLM_SUGGEST_H
#define PLUGINS_GLM_SUGGEST_H

#include <gridtune/plugin.h>

void glm_suggest(gridtune_problem *problem);

#endif
