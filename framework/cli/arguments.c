#include "arguments.h"

#include "console.h"
#include "mistakes.h"
#include "models.h"

#include <string.h>
#include <unistd.h>

/* A list that is given twice grows; any other option takes its last value. */
static int set_option(cli_call *call, const gridtune_option *option, const char *value) {
    const char *earlier = option->joiner ? g_hash_table_lookup(call->given, option->name) : NULL;
    char *whole = earlier ? g_strconcat(earlier, option->joiner, value, NULL) : g_strdup(value);
    g_hash_table_insert(call->given, g_strdup(option->name), whole);
    gridtune_error *error = NULL;
    return cli_conclude(gridtune_options_set(call->options, option->name, whole, &error), &error);
}

/* An option that the command does not take. It may be a parameter, which cannot be told until the
 * model and its folder are known. */
typedef struct unknown_option {
    const char *typed;
    const char *value; /* NULL if none followed */
} unknown_option;

/* Reads "--name", "--name=value" or "--name value", and leaves `*next` at its last word. */
static int parse_option(cli_call *call, char ***next, GArray *unknown) {
    const char *sign = strchr(**next, '=');
    g_autofree char *typed = g_strndup(**next, strcspn(**next, "="));
    const gridtune_option *option =
        g_str_has_prefix(typed, "--") ? cli_option_named(typed + 2) : NULL;
    const char *value = sign ? sign + 1 : option && !option->value ? "true" : NULL;
    if (!value && (*next)[1] && !g_str_has_prefix((*next)[1], "--"))
        value = *++*next;
    if (option && cli_command_takes(call->command, option))
        return value ? set_option(call, option, value)
                     : cli_refuse("%s needs a value: %s %s", typed, typed, option->value);
    unknown_option other = {g_string_chunk_insert(call->texts, typed), value};
    g_array_append_val(unknown, other);
    return CLI_DONE;
}

/* "--NAME TEXT" gives a model's text parameter one value, with nothing in it read as a list. It
 * becomes the operand NAME=VALUE, straight after the model. */
static int take_text_parameter(cli_call *call, unknown_option option) {
    if (!cli_command_takes_values(call->command) || !g_str_has_prefix(option.typed, "--") ||
        !cli_models_take_text(cli_operand(call, 0), option.typed + 2, call->options))
        return cli_refuse_option(call, option.typed, option.value);
    if (!option.value)
        return cli_refuse("%s needs a value: %s TEXT", option.typed, option.typed);
    gridtune_grid *grid = gridtune_grid_new();
    gridtune_grid_add_word(grid, option.typed + 2, option.value);
    char *operand = g_string_chunk_insert(call->texts, gridtune_grid_text(grid));
    gridtune_grid_free(grid);
    g_ptr_array_insert(call->operands, 1, operand);
    return CLI_DONE;
}

/* What a person at a terminal gets unless they say otherwise. */
static void set_defaults(gridtune_options *options) {
    gridtune_options_set_number(options, "width", (double)cli_terminal_width(STDOUT_FILENO), NULL);
    gridtune_options_set(options, "color", cli_wants_color(STDOUT_FILENO) ? "true" : "false", NULL);
    gridtune_options_set_warning(options, cli_warn, NULL);
}

static bool is_file(const char *word) {
    return strcmp(word, "-") == 0 || g_str_has_prefix(word, "~/") ||
           (g_file_test(word, G_FILE_TEST_EXISTS) && !g_file_test(word, G_FILE_TEST_IS_DIR));
}

static const char *earlier_run(const cli_call *call) {
    return g_hash_table_lookup(call->given, "from");
}

/* Under --from every operand may be left out, so a model is told by its form. */
static void stand_in_for_model(cli_call *call) {
    const char *first = cli_operand(call, 0);
    if (first && (g_regex_match_simple("^[^=~]*\\.so([,+][^=~]*)?$", first, G_REGEX_RAW, 0) ||
                  (!strpbrk(first, "=~./") && !is_file(first))))
        return;
    g_autofree char *models = cli_models_of_run(earlier_run(call));
    g_ptr_array_insert(call->operands, 0, g_string_chunk_insert(call->texts, models));
    call->lacks_model = true;
}

static int check_count(const cli_call *call) {
    const cli_command *command = call->command;
    /* A grid file stands for the values, which are all that some models need. */
    bool has_grid = call->operands->len > 0 && g_hash_table_contains(call->given, "grid");
    if (call->operands->len < command->min_operands && !earlier_run(call) && !has_grid)
        return cli_refuse("too few arguments; write: gridtune %s %s", command->name,
                          command->operands);
    if (call->operands->len > command->max_operands)
        return cli_refuse("\"%s\" is one argument too many; write: gridtune %s %s",
                          (const char *)call->operands->pdata[command->max_operands], command->name,
                          command->operands);
    return CLI_DONE;
}

int cli_call_parse(cli_call *call, char **words) {
    call->operands = g_ptr_array_new();
    call->texts = g_string_chunk_new(64);
    call->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    call->options = gridtune_options_new();
    gridtune_options_set_spelling(call->options, GRIDTUNE_SPELL_COMMAND_LINE);
    set_defaults(call->options);
    bool options_ended = false;
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(unknown_option));
    int status = CLI_DONE;
    for (char **next = words; *next && status == CLI_DONE; next++) {
        if (options_ended || (*next)[0] != '-' || strcmp(*next, "-") == 0)
            g_ptr_array_add(call->operands, *next);
        else if (strcmp(*next, "--") == 0)
            options_ended = true;
        else
            status = parse_option(call, &next, unknown);
    }
    if (status == CLI_DONE && earlier_run(call))
        stand_in_for_model(call);
    for (size_t i = 0; i < unknown->len && status == CLI_DONE; i++)
        status = take_text_parameter(call, g_array_index(unknown, unknown_option, i));
    /* Nothing can ask for the probabilities of a model that is not saved. */
    if (!g_hash_table_contains(call->given, "save") && !g_hash_table_contains(call->given, "out"))
        gridtune_options_set(call->options, "no-calibration", "true", NULL);
    return status == CLI_DONE ? check_count(call) : status;
}

bool cli_call_is_on(const cli_call *call, const char *name) {
    const char *value = g_hash_table_lookup(call->given, name);
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

void cli_call_clear(cli_call *call) {
    g_clear_pointer(&call->operands, g_ptr_array_unref);
    g_clear_pointer(&call->texts, g_string_chunk_free);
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
static bool has_split_values(const char *values) {
    return g_regex_match_simple("[,=]( |$)|(^| )=", values, 0, 0);
}

static int refuse_stray(const cli_call *call, const cli_job *job, const char *stray,
                        const char *values) {
    bool whole = job->formula && (strchr(job->formula, ' ') || has_split_values(values));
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

/* A plugin's path is a file too, and a file can happen to have a model's name. */
static int check_order(const cli_call *call, const cli_job *job) {
    const char *first = cli_operand(call, 0);
    bool data_first = is_file(first) && !g_str_has_suffix(first, ".so");
    if (job->path && (is_file(job->path) || !data_first))
        return CLI_DONE;
    if (!job->path && !cli_models_need_data(first, call->options))
        return CLI_DONE;
    return cli_refuse("%s; write: gridtune %s %s",
                      job->path    ? "the model comes before the data"
                      : data_first ? "no model was named"
                                   : "no data file was named",
                      call->command->name, call->command->operands);
}

/* A class's name can bring a "~" into values, but only after their "=", which is not that of a
 * comparison such as ">=" or "==". */
static bool is_formula(const char *word) {
    const char *sign = word + strcspn(word, "=~(`<>!");
    return strchr(word, '~') && (sign[0] != '=' || sign[1] == '=');
}

int cli_job_parse(cli_job *job, const cli_call *call, bool with_data) {
    g_autoptr(GString) values = g_string_new(NULL);
    const char *stray = NULL;
    for (size_t i = 1; i < call->operands->len; i++) {
        const char *word = cli_operand(call, i);
        if (with_data && !job->path && (is_file(word) || !strpbrk(word, "~=")))
            job->path = word;
        else if (with_data && !job->formula && is_formula(word))
            job->formula = word;
        else if (!strchr(word, '='))
            stray = stray ? stray : word;
        else if (cli_check_assignment(call, word) == CLI_DONE)
            g_string_append_printf(values, "%s%s", values->len ? " " : "", word);
        else
            return CLI_BAD_USAGE;
    }
    /* Where no data is given, a piece of split values has been taken for its path. */
    if (!stray && job->path && !is_file(job->path) && has_split_values(values->str))
        stray = g_steal_pointer(&job->path);
    if (stray)
        return refuse_stray(call, job, stray, values->str);
    job->values = values->len ? g_strdup(values->str) : NULL;
    job->models = call->lacks_model ? NULL : cli_operand(call, 0);
    return with_data && !earlier_run(call) ? check_order(call, job) : CLI_DONE;
}

void cli_job_clear(cli_job *job) {
    g_free(job->values);
}
