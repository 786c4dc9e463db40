#include "mistakes.h"

#include "arguments.h"
#include "console.h"
#include "models.h"

#include <string.h>

/* The command's option that goes by `name` here or elsewhere; NULL if there is none. */
static const gridtune_option *option_meant(const cli_command *command, const char *name) {
    const gridtune_option *option = gridtune_option_meant(name);
    return option && cli_command_takes(command, option) ? option : NULL;
}

/* The parameter that "n-trees" stands for, as the model spells it; NULL if there is none. */
static char *parameter_meant(const cli_call *call, const char *name) {
    if (!cli_command_takes_values(call->command))
        return NULL;
    for (const char *mark = strchr(name, '-') ? "-._" : "-"; *mark; mark++) {
        g_autofree char *spelt = g_strdelimit(g_strdup(name), "-", *mark);
        if (gridtune_has_parameter(cli_operand(call, 0), spelt, call->options))
            return g_steal_pointer(&spelt);
    }
    return NULL;
}

static char *describe_unknown(const cli_command *command, const char *typed, const char *name) {
    const gridtune_option *option = option_meant(command, name);
    if (option)
        return g_strdup_printf("there is no option \"%s\"; did you mean \"--%s\"?", typed,
                               option->name);
    if (gridtune_option_meant(name) == cli_option_named("out"))
        return g_strdup_printf("%s does not take %s; it prints its output, so add > FILE",
                               command->name, typed);
    if (cli_option_named(name))
        return g_strdup_printf("%s does not take --%s", command->name, name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; (option = gridtune_option_at(i)); i++)
        if (cli_command_takes(command, option))
            g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    gridtune_error *error = NULL;
    size_t index = 0;
    gridtune_find_name("option", typed, (const char *const *)names->pdata, names->len, &index,
                       &error);
    char *message = g_strdup(gridtune_error_message(error));
    gridtune_error_free(error);
    return message;
}

int cli_refuse_option(const cli_call *call, const char *typed, const char *value) {
    const cli_command *command = call->command;
    const char *name = typed + strspn(typed, "-");
    g_autofree char *parameter = parameter_meant(call, name);
    if (parameter)
        return cli_refuse("%s is a model's parameter, and not an option; write %s=%s", parameter,
                          parameter, value ? value : "VALUE");
    g_autofree char *message = describe_unknown(command, typed, name);
    return cli_refuse("%s\n\"gridtune %s --help\" lists the options%s", message, command->name,
                      cli_command_takes_values(command)
                          ? "; a model's parameters are written NAME=VALUE, with no dashes"
                          : "");
}

int cli_check_assignment(const cli_call *call, const char *word) {
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    const gridtune_option *option = option_meant(call->command, parts[0]);
    const char *models = cli_operand(call, 0);
    if (!option || gridtune_has_parameter(models, parts[0], call->options) ||
        cli_models_are_open(models, call->options))
        return CLI_DONE;
    return cli_refuse("%s is not a model's parameter; write the option --%s%s%s", parts[0],
                      option->name, option->value ? " " : "=", parts[1]);
}
