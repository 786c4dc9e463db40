/* What happens while a search runs: the progress bar, and Ctrl-C. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <gridtune/gridtune.h>

/* From now on Ctrl-C ends the program with CLI_INTERRUPTED. */
void cli_catch_interrupts(void);

/* Between these two calls Ctrl-C cancels the search instead, and a bar shows on a terminal unless
 * `quiet`. */
void cli_progress_start(gridtune_options *options, bool quiet);
void cli_progress_stop(void);

#endif
