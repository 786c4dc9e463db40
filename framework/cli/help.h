/* The help text. The man page and the completion script are made from the same tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "commands.h"

#include <stdio.h>

/* A term and what it means. Lists of these end with a NULL term. */
typedef struct cli_term {
    const char *term;
    const char *meaning;
} cli_term;

extern const char cli_purpose[];
extern const cli_term cli_operand_terms[];
extern const cli_term cli_value_terms[];

/* The built-in metrics' names, with `separator` between. */
char *cli_metric_names(const char *separator);

/* A whole line that uses the command. */
char *cli_example(const cli_command *command);

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);

#endif
