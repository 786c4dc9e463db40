/* What "auto" should try of this plugin. */
#ifndef PLUGINS_KNN_SUGGEST_H
#define PLUGINS_KNN_SUGGEST_H

#include <gridtune/plugin.h>

void knn_suggest(gridtune_problem *problem);

#endif
