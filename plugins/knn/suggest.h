/* What "auto" should try of this plugin. */
#ifndef KNN_SUGGEST_H
#define KNN_SUGGEST_H

#include <gridtune/plugin.h>

void knn_suggest(gridtune_problem *problem);

#endif
