#include "help.h"

#include "generated/help_examples.h"

#include <string.h>

enum {
    MEANING_COLUMN = 27,
    LINE_WIDTH = 79
};

const char cli_purpose[] = "find the best parameters for a model";

const cli_term cli_operand_terms[] = {
    {"MODEL", "a name from \"gridtune models\", a path, or STEP+MODEL"},
    {"MODELFILE", "a model kept by --save, or the folder of --out"},
    {"RUN", "the folder of a search's --out"},
    {"DATA", "a delimited table, ARFF or LIBSVM text, perhaps\ngzipped; - is standard input"},
    {"FORMULA", "in quotes: 'y ~ .', 'y ~ a + b', 'log(y) ~ . - id'"},
    {0}};

const cli_term cli_value_terms[] = {
    {"1,10,100", "a list, whose items may be words or ranges"},
    {"1:6  500:5000:500", "from, to and step"},
    {"2^-5:15:2", "powers; the range is the exponent's"},
    {"0.1..0.9  1e-3..1e3:log", "an interval, to sample or to cut into --levels"},
    {"default", "the parameter's values in the default grid"},
    {0}};

char *cli_metric_names(const char *separator) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; gridtune_metric_name(i); i++)
        g_string_append_printf(names, "%s%s", i ? separator : "", gridtune_metric_name(i));
    return g_string_free(names, FALSE);
}

char *cli_example(const cli_command *command) {
    g_autofree char *start = g_strdup_printf("gridtune %s ", command->name);
    const char *line = strstr(help_examples, start);
    return g_strndup(line, strcspn(line, "\n"));
}

static void print_example(FILE *stream, const cli_command *command) {
    g_autofree char *example = cli_example(command);
    fprintf(stream, "\nFor example:\n  %s\n", example);
}

static void print_term(const char *term, const char *meaning) {
    int column = printf("  %s", term);
    if (column + 2 > MEANING_COLUMN) {
        putchar('\n');
        column = 0;
    }
    g_auto(GStrv) lines = g_strsplit(meaning, "\n", -1);
    for (char **line = lines; *line; line++, column = 0)
        printf("%*s%s\n", MEANING_COLUMN - column, "", *line);
}

void cli_print_overview(FILE *stream) {
    fprintf(stream, "gridtune: %s\n\nUsage: gridtune COMMAND [ARGUMENT...] [OPTION...]\n\n",
            cli_purpose);
    const cli_command *command = NULL;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        fprintf(stream, "  %-12s%s\n", command->name, command->summary);
    print_example(stream, cli_command_at(0));
    fputs("\n\"gridtune COMMAND --help\" lists a command's options, and \"gridtune --version\"\n"
          "prints the version.\n",
          stream);
}

static void print_operands(const cli_command *command) {
    g_auto(GStrv) words = g_strsplit_set(command->operands, " [],.=", -1);
    const char *heading = "\nArguments:\n";
    for (const cli_term *term = cli_operand_terms; term->term; term++) {
        if (g_strv_contains((const char *const *)words, term->term)) {
            fputs(heading, stdout);
            print_term(term->term, term->meaning);
            heading = "";
        }
    }
    if (!g_strv_contains((const char *const *)words, "VALUES"))
        return;
    puts("\nValues:");
    for (const cli_term *term = cli_value_terms; term->term; term++)
        print_term(term->term, term->meaning);
}

static void print_metrics(void) {
    size_t column = LINE_WIDTH;
    fputs("\nMetrics:", stdout);
    for (size_t i = 0; gridtune_metric_name(i); i++) {
        if (column + 1 + strlen(gridtune_metric_name(i)) > LINE_WIDTH) {
            fputs("\n ", stdout);
            column = 1;
        }
        column += (size_t)printf(" %s", gridtune_metric_name(i));
    }
    putchar('\n');
}

static void print_options(const cli_command *command) {
    const char *group = "";
    bool takes_metric = false;
    const gridtune_option *option = NULL;
    for (size_t i = 0; (option = gridtune_option_at(i)); i++) {
        if (!cli_command_takes(command, option))
            continue;
        if (strcmp(group, option->group) != 0)
            printf("\n%s:\n", group = option->group);
        g_autofree char *term =
            g_strconcat("--", option->name, option->value ? " " : NULL, option->value, NULL);
        print_term(term, option->help);
        takes_metric |= strcmp(option->name, "metric") == 0;
    }
    if (takes_metric)
        print_metrics();
}

void cli_print_help(const cli_command *command) {
    printf("Usage: gridtune %s %s\n\n%c%s.\n", command->name, command->operands,
           g_ascii_toupper(command->summary[0]), command->summary + 1);
    if (command->details)
        puts(command->details);
    print_operands(command);
    print_options(command);
    print_example(stdout, command);
}
