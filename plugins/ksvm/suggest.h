/* What "auto" should try of this plugin. */
#ifndef PLUGINS_KSVM_SUGGEST_H
#define PLUGINS_KSVM_SUGGEST_H

#include <gridtune/plugin.h>

void ksvm_suggest(gridtune_problem *problem);

#endif
