/* Standard output, standard error and the exit status. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <glib.h>
#include <gridtune/gridtune.h>

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_BAD_USAGE = 2,
    CLI_INTERRUPTED = 130
};

/* The columns of the terminal at a descriptor; 0 if it is none. */
size_t cli_terminal_width(int descriptor);
bool cli_is_terminal(int descriptor);
bool cli_wants_color(int descriptor);

/* A gridtune_write_fn for standard output, which remembers why it failed. */
bool cli_write(const char *text, size_t size, void *unused);
/* Reports output that was lost, and turns `status` into a failure if so. */
int cli_finish_output(int status);

void cli_warn(const gridtune_warning *warning, void *unused);
/* Prints the message, and returns CLI_BAD_USAGE. */
int cli_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The exit status for a call's outcome. Prints and frees `*error`, if there is one. */
int cli_conclude(gridtune_status status, gridtune_error **error);

#endif
