/* Builds the argument list of one candidate's run. */
#ifndef PLUGINS_COMMAND_ARGUMENTS_H
#define PLUGINS_COMMAND_ARGUMENTS_H

#include <glib.h>
#include <gridtune/plugin.h>

/* Splits `line` into words by the shell's rules for quotes, and then fills each word's placeholders
 * with the call's values. A value therefore never splits a word or ends a quotation. NULL after the
 * call has failed. */
GStrv command_arguments(gridtune_call *call, const char *line);

#endif
