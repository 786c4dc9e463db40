/* The one table of commands, and what each is given. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <glib.h>
#include <gridtune/gridtune.h>

typedef struct cli_command cli_command;

/* A command line, taken apart. */
typedef struct cli_call {
    const cli_command *command;
    GPtrArray *operands; /* the arguments that are not options */
    GHashTable *given;   /* from an option's name to its value */
    gridtune_options *options;
    bool lacks_model;    /* under --from; the first operand then stands in for it */
    GStringChunk *texts; /* keeps the words that are not in argv as they stand */
} cli_call;

/* What a command's first operand is, for completion. */
typedef enum cli_subject {
    CLI_MODEL,
    CLI_FILE,
    CLI_NEW_NAME
} cli_subject;

struct cli_command {
    const char *name;
    const char *operands;
    size_t min_operands;
    size_t max_operands;
    cli_subject subject;
    const char *summary;
    const char *details; /* short lines */

    /* Reports its own failure, and returns the exit status. */
    int (*run)(const cli_call *call);
};

/* NULL past the last. */
const cli_command *cli_command_at(size_t index);

/* `name` has no dashes before it. NULL if there is none. */
const gridtune_option *cli_option_named(const char *name);
/* Whether its operands include NAME=VALUES. */
bool cli_command_takes_values(const cli_command *command);
bool cli_command_takes(const cli_command *command, const gridtune_option *option);

#endif
