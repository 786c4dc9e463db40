#include "commands.h"

#include "arguments.h"
#include "console.h"
#include "progress.h"

#include <stdio.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gridtune_data, gridtune_data_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gridtune_model, gridtune_model_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gridtune_result, gridtune_result_free)

static int read_data(const cli_call *call, const char *path, gridtune_data **data) {
    gridtune_error *error = NULL;
    return cli_conclude(gridtune_data_read(path, call->options, data, &error), &error);
}

static int read_job(const cli_call *call, cli_job *job, gridtune_data **data) {
    int status = cli_job_parse(job, call, true);
    if (status != CLI_DONE || !job->path)
        return status;
    return read_data(call, job->path, data);
}

static int run_search(const cli_call *call) {
    gridtune_options_start_clock(call->options);
    g_auto(cli_job) job = {0};
    g_autoptr(gridtune_data) data = NULL;
    int status = read_job(call, &job, &data);
    if (status != CLI_DONE)
        return status;
    g_autoptr(gridtune_result) result = NULL;
    gridtune_error *failure = NULL;
    cli_progress_start(call->options, cli_call_is_on(call, "quiet"));
    gridtune_status outcome = gridtune_param_search(job.models, job.formula, data, job.values,
                                                    call->options, &result, &failure);
    cli_progress_stop();
    gridtune_error *error = NULL;
    if (result)
        status = cli_conclude(gridtune_write_result(result, call->options, cli_write, NULL, &error),
                              &error);
    return outcome == GRIDTUNE_OK ? status : cli_conclude(outcome, &failure);
}

static int run_fit(const cli_call *call) {
    g_auto(cli_job) job = {0};
    g_autoptr(gridtune_data) data = NULL;
    int status = read_job(call, &job, &data);
    if (status != CLI_DONE)
        return status;
    g_autoptr(gridtune_model) model = NULL;
    gridtune_error *error = NULL;
    gridtune_status outcome =
        gridtune_fit(job.models, job.formula, data, job.values, call->options, &model, &error);
    if (outcome == GRIDTUNE_OK)
        outcome = gridtune_write_summary(model, call->options, cli_write, NULL, &error);
    return cli_conclude(outcome, &error);
}

static int run_columns(const cli_call *call) {
    g_autoptr(gridtune_data) data = NULL;
    int status = read_data(call, cli_operand(call, 0), &data);
    if (status != CLI_DONE)
        return status;
    gridtune_error *error = NULL;
    return cli_conclude(
        gridtune_write_columns(cli_operand(call, 1), data, call->options, cli_write, NULL, &error),
        &error);
}

static int run_show(const cli_call *call) {
    gridtune_error *error = NULL;
    return cli_conclude(
        gridtune_write_run(cli_operand(call, 0), call->options, cli_write, NULL, &error), &error);
}

static int run_compare(const cli_call *call) {
    gridtune_error *error = NULL;
    return cli_conclude(gridtune_write_comparison((const char *const *)call->operands->pdata,
                                                  call->operands->len, call->options, cli_write,
                                                  NULL, &error),
                        &error);
}

typedef gridtune_status (*model_action)(const cli_call *call, const gridtune_model *model,
                                        gridtune_error **error);

static int run_on_model(const cli_call *call, model_action act) {
    g_autoptr(gridtune_model) model = NULL;
    gridtune_error *error = NULL;
    gridtune_status status =
        gridtune_model_load(cli_operand(call, 0), call->options, &model, &error);
    if (status == GRIDTUNE_OK)
        status = act(call, model, &error);
    return cli_conclude(status, &error);
}

static gridtune_status predict(const cli_call *call, const gridtune_model *model,
                               gridtune_error **error) {
    return gridtune_write_predictions(model, cli_operand(call, 1), call->options, cli_write, NULL,
                                      error);
}

static gridtune_status explain(const cli_call *call, const gridtune_model *model,
                               gridtune_error **error) {
    return gridtune_write_explanations(model, cli_operand(call, 1), call->options, cli_write, NULL,
                                       error);
}

typedef gridtune_status (*table_report)(const gridtune_model *model, const gridtune_data *data,
                                        const gridtune_options *options, gridtune_write_fn write,
                                        void *user, gridtune_error **error);

static gridtune_status report_on_table(const cli_call *call, const gridtune_model *model,
                                       table_report report, gridtune_error **error) {
    g_autoptr(gridtune_data) data = NULL;
    gridtune_status status = gridtune_data_read(cli_operand(call, 1), call->options, &data, error);
    if (status != GRIDTUNE_OK)
        return status;
    return report(model, data, call->options, cli_write, NULL, error);
}

static gridtune_status score(const cli_call *call, const gridtune_model *model,
                             gridtune_error **error) {
    return report_on_table(call, model, gridtune_write_score, error);
}

static gridtune_status show_effects(const cli_call *call, const gridtune_model *model,
                                    gridtune_error **error) {
    return report_on_table(call, model, gridtune_write_effects, error);
}

static gridtune_status summarise(const cli_call *call, const gridtune_model *model,
                                 gridtune_error **error) {
    return gridtune_write_summary(model, call->options, cli_write, NULL, error);
}

static gridtune_status export_model(const cli_call *call, const gridtune_model *model,
                                    gridtune_error **error) {
    return gridtune_write_export(model, call->options, cli_write, NULL, error);
}

static int run_predict(const cli_call *call) {
    return run_on_model(call, predict);
}

static int run_explain(const cli_call *call) {
    static const char *const for_rows[] = {"keep", "class", "link", NULL};
    static const char *const for_effects[] = {"metric", "repeats", "time-budget", NULL};
    bool effects = cli_call_is_on(call, "effects");
    for (const char *const *name = effects ? for_rows : for_effects; *name; name++)
        if (g_hash_table_contains(call->given, *name))
            return cli_refuse("--%s %s --effects", *name, effects ? "does not go with" : "needs");
    return run_on_model(call, effects ? show_effects : explain);
}

static int run_score(const cli_call *call) {
    return run_on_model(call, score);
}

static int run_summary(const cli_call *call) {
    return run_on_model(call, summarise);
}

static int run_export(const cli_call *call) {
    return run_on_model(call, export_model);
}

static int run_grid(const cli_call *call) {
    g_auto(cli_job) job = {0};
    int status = cli_job_parse(&job, call, false);
    if (status != CLI_DONE)
        return status;
    gridtune_error *error = NULL;
    return cli_conclude(gridtune_write_grid(cli_operand(call, 0), job.values, call->options,
                                            cli_write, NULL, &error),
                        &error);
}

static int run_models(const cli_call *call) {
    gridtune_error *error = NULL;
    return cli_conclude(
        gridtune_write_models(cli_operand(call, 0), call->options, cli_write, NULL, &error),
        &error);
}

static int run_cite(const cli_call *call) {
    g_autoptr(GString) models = g_string_new(NULL);
    for (size_t i = 0; cli_operand(call, i); i++)
        g_string_append_printf(models, "%s%s", i ? "," : "", cli_operand(call, i));
    gridtune_error *error = NULL;
    return cli_conclude(
        gridtune_write_citations(models->str, call->options, cli_write, NULL, &error), &error);
}

static int run_new_plugin(const cli_call *call) {
    const char *name = cli_operand(call, 0);
    gridtune_error *error = NULL;
    bool is_step = cli_call_is_on(call, "step");
    gridtune_status status =
        is_step ? gridtune_new_step(name, &error) : gridtune_new_plugin(name, &error);
    if (status == GRIDTUNE_OK && !cli_call_is_on(call, "quiet"))
        printf("Made a working %s in %s/. To build it and test it:\n\n"
               "  cmake -S %s -B build && cmake --build build\n"
               "  gridtune check build/%s.so\n"
               "  gridtune search build/%s.so%s DATA FORMULA\n",
               is_step ? "step" : "model", name, name, name, name, is_step ? "+MODEL" : "");
    return cli_conclude(status, &error);
}

static int run_check(const cli_call *call) {
    gridtune_error *error = NULL;
    return cli_conclude(
        gridtune_check(cli_operand(call, 0), call->options, cli_write, NULL, &error), &error);
}

static const cli_command commands[] = {
    {.name = "search",
     .operands = "MODEL[,MODEL...] DATA [FORMULA] [NAME=VALUES...]",
     .min_operands = 2,
     .max_operands = SIZE_MAX,
     .summary = "find the best parameters for one model or several",
     .details = "If any parameter is given several values, the rest keep their defaults.\n"
                "Otherwise the model's default grid is searched around what was fixed.\n"
                "With several models, say whose values they are: MODEL:NAME=VALUES.\n"
                "A model's text parameter can be given as --NAME TEXT. A model that scores\n"
                "its candidates itself needs no DATA; see \"gridtune models MODEL\".\n"
                "With --from, any argument can be left out.",
     .run = run_search},
    {.name = "fit",
     .operands = "MODEL DATA [FORMULA] [NAME=VALUE...]",
     .min_operands = 2,
     .max_operands = SIZE_MAX,
     .summary = "fit a model once, and describe it",
     .details = "Parameters that are not named keep their defaults.\n"
                "With --from, any argument can be left out.",
     .run = run_fit},
    {.name = "columns",
     .operands = "DATA [FORMULA]",
     .min_operands = 1,
     .max_operands = 2,
     .subject = CLI_FILE,
     .summary = "show how a table's columns are read",
     .details = "Lists each one's role, type, missing values, and range or commonest levels.",
     .run = run_columns},
    {.name = "show",
     .operands = "RUN",
     .min_operands = 1,
     .max_operands = 1,
     .subject = CLI_FILE,
     .summary = "print an earlier search's output again",
     .details = "It needs neither the data nor the plugins.",
     .run = run_show},
    {.name = "compare",
     .operands = "RUN RUN...",
     .min_operands = 2,
     .max_operands = SIZE_MAX,
     .subject = CLI_FILE,
     .summary = "set earlier searches side by side",
     .details = "A run that held out the same rows as the first gets a paired difference.",
     .run = run_compare},
    {.name = "predict",
     .operands = "MODELFILE DATA",
     .min_operands = 2,
     .max_operands = 2,
     .subject = CLI_FILE,
     .summary = "write a prediction for each row, as CSV",
     .details = "Columns are matched by name, and others are ignored.",
     .run = run_predict},
    {.name = "explain",
     .operands = "MODELFILE DATA",
     .min_operands = 2,
     .max_operands = 2,
     .subject = CLI_FILE,
     .summary = "show what each predictor adds to each prediction",
     .details = "Writes Shapley values as CSV: base, a column for each predictor, and total.\n"
                "They are exact for trees and linear models, and sampled for the rest.\n"
                "With --effects, shows permutation importance and partial dependence instead.",
     .run = run_explain},
    {.name = "score",
     .operands = "MODELFILE DATA",
     .min_operands = 2,
     .max_operands = 2,
     .subject = CLI_FILE,
     .summary = "measure a saved model on labelled data",
     .details = "Gives every metric that the model can serve, and the confusion matrix.",
     .run = run_score},
    {.name = "summary",
     .operands = "MODELFILE",
     .min_operands = 1,
     .max_operands = 1,
     .subject = CLI_FILE,
     .summary = "describe a saved model",
     .run = run_summary},
    {.name = "export",
     .operands = "MODELFILE",
     .min_operands = 1,
     .max_operands = 1,
     .subject = CLI_FILE,
     .summary = "write a saved model in its back end's own format",
     .details = "The exported model takes coded and scaled columns, which --prepared writes.",
     .run = run_export},
    {.name = "grid",
     .operands = "MODEL [NAME=VALUES...]",
     .min_operands = 1,
     .max_operands = SIZE_MAX,
     .summary = "list the candidates as CSV, without fitting",
     .details = "The first name varies fastest. A parameter with no effect is left empty.",
     .run = run_grid},
    {.name = "models",
     .operands = "[MODEL]",
     .max_operands = 1,
     .summary = "list the models, or one model's parameters",
     .run = run_models},
    {.name = "cite",
     .operands = "[MODEL...]",
     .max_operands = SIZE_MAX,
     .summary = "print what to cite",
     .run = run_cite},
    {.name = "new-plugin",
     .operands = "NAME",
     .min_operands = 1,
     .max_operands = 1,
     .subject = CLI_NEW_NAME,
     .summary = "start a model or a step of your own in ./NAME",
     .details = "Writes a small CMake project whose plugin already builds and works.",
     .run = run_new_plugin},
    {.name = "check",
     .operands = "MODEL",
     .min_operands = 1,
     .max_operands = 1,
     .summary = "test a plugin against the contract",
     .details = "Explains each failure, and exits with status 1 if there is any.",
     .run = run_check},
};

const cli_command *cli_command_at(size_t index) {
    return index < G_N_ELEMENTS(commands) ? &commands[index] : NULL;
}

const gridtune_option *cli_option_named(const char *name) {
    size_t i = 0;
    while (gridtune_option_at(i) && strcmp(gridtune_option_at(i)->name, name) != 0)
        i++;
    return gridtune_option_at(i);
}

bool cli_command_takes_values(const cli_command *command) {
    return strchr(command->operands, '=');
}

bool cli_command_takes(const cli_command *command, const gridtune_option *option) {
    if (!option->commands)
        return true;
    g_auto(GStrv) names = g_strsplit(option->commands, " ", -1);
    return g_strv_contains((const char *const *)names, command->name);
}
