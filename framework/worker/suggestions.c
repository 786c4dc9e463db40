#include "worker/suggestions.h"

typedef struct asked_problem {
    gridtune_problem problem; /* first, so that `suggest` can find the reply */
    gt_writer *reply;
} asked_problem;

void gt_suggestions_request_write(gt_writer *writer, const gridtune_problem *problem) {
    gt_write_count(writer, GT_REQUEST_SUGGESTIONS);
    gt_write_count(writer, problem->n_rows);
    gt_write_count(writer, problem->n_predictors);
    gt_write_count(writer, problem->n_columns);
    gt_write_count(writer, problem->n_entries);
    gt_write_count(writer, problem->n_classes);
    gt_write_count(writer, problem->n_factors);
    gt_write_count(writer, problem->max_levels);
    gt_write_count(writer, problem->is_sparse);
    gt_write_number(writer, problem->response_spread);
    gt_write_number(writer, problem->response_low);
    gt_write_number(writer, problem->response_skewness);
    gt_write_number(writer, problem->weight_unit);
    gt_write_text(writer, problem->metric);
}

static gridtune_problem read_problem(gt_reader *reader) {
    gridtune_problem problem = {.size = sizeof problem};
    problem.n_rows = gt_read_count(reader);
    problem.n_predictors = gt_read_count(reader);
    problem.n_columns = gt_read_count(reader);
    problem.n_entries = gt_read_count(reader);
    problem.n_classes = gt_read_count(reader);
    problem.n_factors = gt_read_count(reader);
    problem.max_levels = gt_read_count(reader);
    problem.is_sparse = gt_read_count(reader);
    problem.response_spread = gt_read_number(reader);
    problem.response_low = gt_read_number(reader);
    problem.response_skewness = gt_read_number(reader);
    problem.weight_unit = gt_read_number(reader);
    problem.metric = gt_read_text(reader);
    return problem;
}

static void write_suggestion(gridtune_problem *problem, const gridtune_suggestion *suggestion,
                             const char *format, ...) G_GNUC_PRINTF(3, 4);
static void write_suggestion(gridtune_problem *problem, const gridtune_suggestion *suggestion,
                             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *values = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gt_writer *reply = ((asked_problem *)problem)->reply;
    gt_write_text(reply, values);
    gt_write_text(reply, suggestion->model);
    gt_write_number(reply, suggestion->promise);
    gt_write_number(reply, suggestion->seconds);
    gt_write_count(reply, suggestion->is_space);
    gt_write_text(reply, suggestion->rounds);
    gt_write_text(reply, suggestion->rate);
    gt_write_number(reply, suggestion->max_rate);
    gt_write_text(reply, suggestion->copies);
    gt_write_count(reply, suggestion->fits_residuals);
}

void gt_suggestions_answer(const gridtune_plugin *table, gt_reader *request, gt_writer *reply) {
    asked_problem asked = {.problem = read_problem(request), .reply = reply};
    asked.problem.suggest = write_suggestion;
    gt_write_count(reply, GT_REPLY_SUGGESTIONS);
    table->suggest(&asked.problem);
}

bool gt_suggestion_read(gt_reader *reader, gridtune_suggestion *suggestion, const char **values) {
    *values = gt_read_text(reader);
    suggestion->model = gt_read_text(reader);
    suggestion->promise = gt_read_number(reader);
    suggestion->seconds = gt_read_number(reader);
    suggestion->is_space = gt_read_count(reader);
    suggestion->rounds = gt_read_text(reader);
    suggestion->rate = gt_read_text(reader);
    suggestion->max_rate = gt_read_number(reader);
    suggestion->copies = gt_read_text(reader);
    suggestion->fits_residuals = gt_read_count(reader);
    return !reader->failed;
}
