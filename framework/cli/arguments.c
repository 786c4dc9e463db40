#include "arguments.h"

#include "console.h"

#include <string.h>
#include <unistd.h>

static int find_option(const cli_command *command, const char *typed,
                       const gridtune_option **option) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; gridtune_option_at(i); i++)
        g_ptr_array_add(names, g_strconcat("--", gridtune_option_at(i)->name, NULL));
    gridtune_error *error = NULL;
    size_t index = 0;
    gridtune_status status = gridtune_find_name("option", typed, (const char *const *)names->pdata,
                                                names->len, &index, &error);
    if (status != GRIDTUNE_OK) {
        cli_refuse("%s\n\"gridtune %s --help\" lists the options%s", gridtune_error_message(error),
                   command->name,
                   strchr(command->operands, '=')
                       ? "; a model's parameters are written NAME=VALUE, with no dashes"
                       : "");
        gridtune_error_free(error);
        return CLI_BAD_USAGE;
    }
    *option = gridtune_option_at(index);
    if (!cli_command_takes(command, *option))
        return cli_refuse("%s does not take %s; see \"gridtune %s --help\"", command->name, typed,
                          command->name);
    return CLI_DONE;
}

/* A list that is given twice grows; any other option takes its last value. */
static int set_option(cli_call *call, const gridtune_option *option, const char *value) {
    const char *earlier = option->joiner ? g_hash_table_lookup(call->given, option->name) : NULL;
    char *whole = earlier ? g_strconcat(earlier, option->joiner, value, NULL) : g_strdup(value);
    g_hash_table_insert(call->given, (void *)option->name, whole);
    gridtune_error *error = NULL;
    return cli_conclude(gridtune_options_set(call->options, option->name, whole, &error), &error);
}

/* Reads "--name", "--name=value" or "--name value", and leaves `*next` at its last word. */
static int parse_option(cli_call *call, char ***next) {
    g_auto(GStrv) parts = g_strsplit(**next, "=", 2);
    const gridtune_option *option = NULL;
    int status = find_option(call->command, parts[0], &option);
    if (status != CLI_DONE || !option)
        return status;
    if (parts[1] || !option->value)
        return set_option(call, option, parts[1] ? parts[1] : "true");
    const char *value = (*next)[1];
    if (!value || g_str_has_prefix(value, "--"))
        return cli_refuse("--%s needs a value: --%s %s", option->name, option->name, option->value);
    ++*next;
    return set_option(call, option, value);
}

/* What a person at a terminal gets unless they say otherwise. */
static void set_defaults(gridtune_options *options) {
    gridtune_options_set_number(options, "width", (double)cli_terminal_width(STDOUT_FILENO), NULL);
    gridtune_options_set(options, "color", cli_wants_color(STDOUT_FILENO) ? "true" : "false", NULL);
    gridtune_options_set(options, "no-calibration", "true", NULL);
    gridtune_options_set_warning(options, cli_warn, NULL);
}

static int check_count(const cli_call *call) {
    const cli_command *command = call->command;
    if (call->operands->len < command->least)
        return cli_refuse("too few arguments; write: gridtune %s %s", command->name,
                          command->operands);
    if (call->operands->len > command->most)
        return cli_refuse("\"%s\" is one argument too many; write: gridtune %s %s",
                          (const char *)call->operands->pdata[command->most], command->name,
                          command->operands);
    return CLI_DONE;
}

int cli_call_parse(cli_call *call, char **words) {
    call->operands = g_ptr_array_new();
    call->given = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    call->options = gridtune_options_new();
    set_defaults(call->options);
    bool options_ended = false;
    int status = CLI_DONE;
    for (char **next = words; *next && status == CLI_DONE; next++) {
        if (options_ended || (*next)[0] != '-' || strcmp(*next, "-") == 0)
            g_ptr_array_add(call->operands, *next);
        else if (strcmp(*next, "--") == 0)
            options_ended = true;
        else
            status = parse_option(call, &next);
    }
    return status == CLI_DONE ? check_count(call) : status;
}

bool cli_call_is_on(const cli_call *call, const char *name) {
    const char *value = g_hash_table_lookup(call->given, name);
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

void cli_call_clear(cli_call *call) {
    g_clear_pointer(&call->operands, g_ptr_array_unref);
    g_clear_pointer(&call->given, g_hash_table_unref);
    g_clear_pointer(&call->options, gridtune_options_free);
}

const char *cli_operand(const cli_call *call, size_t index) {
    return index < call->operands->len ? call->operands->pdata[index] : NULL;
}

/* Puts back together a formula that the shell split at its spaces, and whose "~" it may have
 * turned into the home folder. NULL if the operands hold no trace of one. */
static char *unquoted_formula(const cli_call *call, const char *path) {
    GString *formula = g_string_new(NULL);
    for (size_t i = 1; i < call->operands->len; i++) {
        const char *word = cli_operand(call, i);
        if (strcmp(word, g_get_home_dir()) == 0)
            word = "~";
        if (word != path && (!strchr(word, '=') || strchr(word, '~')))
            g_string_append_printf(formula, "%s%s", formula->len ? " " : "", word);
    }
    return g_string_free(formula, !strchr(formula->str, '~'));
}

/* Whether the shell split some values at a space, as in "cost=1, 10" or "cost = 1". */
static bool has_split_values(const cli_job *job, const char *values) {
    return job->formula && g_regex_match_simple("[,=]( |$)|(^| )=", values, 0, 0);
}

static int refuse_stray(const cli_call *call, const cli_job *job, const char *stray,
                        const char *values) {
    bool whole = (job->formula && strchr(job->formula, ' ')) || has_split_values(job, values);
    g_autofree char *formula = job->path && !whole ? unquoted_formula(call, job->path) : NULL;
    if (formula) {
        g_autofree char *word = g_shell_quote(formula);
        return cli_refuse("the shell took the formula apart; put it in quotes, as %s, or name the "
                          "response with --target",
                          word);
    }
    return cli_refuse("cannot tell what \"%s\" is; write values as NAME=1,10 with no spaces%s",
                      stray, job->path ? ", and a formula in quotes, as 'y ~ .'" : "");
}

static bool is_file(const char *word) {
    return strcmp(word, "-") == 0 || g_str_has_prefix(word, "~/") ||
           (g_file_test(word, G_FILE_TEST_EXISTS) && !g_file_test(word, G_FILE_TEST_IS_DIR));
}

int cli_job_parse(cli_job *job, const cli_call *call, bool with_data) {
    g_autoptr(GString) values = g_string_new(NULL);
    const char *stray = NULL;
    for (size_t i = 1; i < call->operands->len; i++) {
        const char *word = cli_operand(call, i);
        if (with_data && !job->path && (is_file(word) || !strpbrk(word, "~=")))
            job->path = word;
        else if (with_data && !job->formula && strchr(word, '~'))
            job->formula = word;
        else if (strchr(word, '='))
            g_string_append_printf(values, "%s%s", values->len ? " " : "", word);
        else if (!stray)
            stray = word;
    }
    if (stray)
        return refuse_stray(call, job, stray, values->str);
    if (with_data && !job->path)
        return cli_refuse("no data file was named; write: gridtune %s %s", call->command->name,
                          call->command->operands);
    if (job->path && !is_file(job->path) && is_file(cli_operand(call, 0)) &&
        !g_str_has_suffix(cli_operand(call, 0), ".so"))
        return cli_refuse("the model comes before the data; write: gridtune %s %s",
                          call->command->name, call->command->operands);
    job->values = values->len ? g_strdup(values->str) : NULL;
    return CLI_DONE;
}

void cli_job_clear(cli_job *job) {
    g_free(job->values);
}
