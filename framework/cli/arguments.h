/* Takes a command's arguments apart. Each function prints its error, and returns an exit
 * status. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "commands.h"

/* Fills a call that has only its command. `words` ends with NULL. */
int cli_call_parse(cli_call *call, char **words);
bool cli_call_is_on(const cli_call *call, const char *name);
/* NULL past the last. */
const char *cli_operand(const cli_call *call, size_t index);
void cli_call_clear(cli_call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_call, cli_call_clear)

/* The operands, told apart by their form. What was not given is NULL. */
typedef struct cli_job {
    const char *models;
    const char *path;
    const char *formula;
    char *values;
} cli_job;

/* Without `with_data`, only values are allowed. */
int cli_job_parse(cli_job *job, const cli_call *call, bool with_data);
void cli_job_clear(cli_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_job, cli_job_clear)

#endif
