/* What the command line must know of the named models to read its other arguments. `models` is as
 * typed, "MODEL[,MODEL...]", and may be NULL. A model that cannot be found counts as an ordinary
 * one, and is reported later. */
#ifndef CLI_MODELS_H
#define CLI_MODELS_H

#include <gridtune/gridtune.h>

/* Whether one of them takes any parameter names. */
bool cli_models_are_open(const char *models, const gridtune_options *options);

/* Whether one of them has a text parameter of this name. */
bool cli_models_take_text(const char *models, const char *name, const gridtune_options *options);

/* False if one of them neither classifies nor regresses, and so scores its candidates itself. */
bool cli_models_need_data(const char *models, const gridtune_options *options);

/* The models of the run in `folder`, for the tests above; "" if it names a plugin's path, which is
 * not to be loaded, or cannot be read. The caller frees it. */
char *cli_models_of_run(const char *folder);

#endif
