/* Runs a program to its end, and collects the last of its output. */
#ifndef PLUGINS_COMMAND_PROCESS_H
#define PLUGINS_COMMAND_PROCESS_H

#include "output.h"

#include <gridtune/plugin.h>

/* Start with `{0}`. */
typedef struct process_result {
    int status; /* as from waitpid */
    output_tail out;
    output_tail err;
} process_result;

/* The program is looked up in PATH, and has no standard input. It joins the worker's process group,
 * so whatever stops the worker stops it and its children too. Fails the call if the program cannot
 * start; also false if the call is cancelled. */
bool process_run(gridtune_call *call, char *const *arguments, process_result *result);

/* The end of a message: "; its last words: ...", or "" if it has printed nothing. The caller frees
 * it with g_free. */
char *process_last_words(const process_result *result);

#endif
