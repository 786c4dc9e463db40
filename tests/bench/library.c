/* Times one job through the library, and prints its seconds and its score as JSON:
 *
 *     bench_library JOB MODEL DATA FORMULA VALUES [OPTION VALUE]...
 *
 * Jobs other than a search score as the Python peers do. */
#include "base/system/clock.h"
#include "data/frame/frame.h"
#include "data/load/load.h"

#include <gridtune/gridtune.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SINGLE_ROWS = 1000,
    MAX_RUNS = 7
};

#define ENOUGH_SECONDS 0.6

typedef struct bench {
    const char *name;
    const char *path;
    const char *formula;
    const char *values;
    gridtune_options *options;
    gridtune_data *data;
    gt_frame *frame;
    gridtune_model *model;
    size_t n_columns;
    char **columns;
    double *rows;
    const char **classes;
    double score;
} bench;

static gridtune_error *error;

static void must(gridtune_status status) {
    if (status == GRIDTUNE_OK)
        return;
    fprintf(stderr, "%s\n", gridtune_error_message(error));
    exit(EXIT_FAILURE);
}

static void read_data(bench *b) {
    gridtune_data_free(b->data);
    must(gridtune_data_read(b->path, b->options, &b->data, &error));
}

/* A table's cells become numbers and levels only under a formula, so that step counts too. No
 * public call does it alone. Looking for repeated rows is part of a search, and is left out. */
static void read_numbers(bench *b) {
    gt_frame_free(b->frame);
    read_data(b);
    g_auto(gt_notes) notes = {0};
    gt_frame_settings settings = {.split_copies = true};
    b->frame = gt_frame_build(b->data, b->formula, &settings, &notes, NULL);
    if (!b->frame)
        exit(EXIT_FAILURE);
}

static double sum_of_magnitudes(const gt_frame *frame) {
    const double *values = frame->starts ? frame->entries : frame->values;
    size_t count =
        frame->starts ? frame->starts[frame->n_rows] : frame->n_rows * gt_frame_n_dense(frame);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(values[i]);
    return sum;
}

static void search(bench *b) {
    gridtune_result *result = NULL;
    must(gridtune_param_search(b->name, b->formula, b->data, b->values, b->options, &result,
                               &error));
    b->score = gridtune_result_score(result);
    gridtune_result_free(result);
}

static void fit(bench *b) {
    gridtune_model_free(b->model);
    must(gridtune_fit(b->name, b->formula, b->data, b->values, b->options, &b->model, &error));
}

static void save(bench *b) {
    must(gridtune_model_save(b->model, "library.gtm", &error));
}

static void load(bench *b) {
    gridtune_model_free(b->model);
    must(gridtune_model_load("library.gtm", NULL, &b->model, &error));
}

static void predict_data(const bench *b, const gridtune_data *data) {
    gridtune_prediction *prediction = NULL;
    must(gridtune_predict(b->model, data, NULL, &prediction, &error));
    gridtune_prediction_free(prediction);
}

static void predict(bench *b) {
    predict_data(b, b->data);
}

static void predict_singly(bench *b) {
    for (size_t i = 0; i < SINGLE_ROWS; i++) {
        gridtune_data *row = gridtune_data_new(1);
        must(gridtune_data_add_matrix(row, b->n_columns, (const char *const *)b->columns,
                                      b->rows + i * b->n_columns, &error));
        predict_data(b, row);
        gridtune_data_free(row);
    }
}

/* Puts the file's rows in arrays, as a caller and the peers hold them. Its last two columns are the
 * class and the fold. */
static void use_arrays(bench *b) {
    g_autofree char *text = NULL;
    g_file_get_contents(b->path, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t n_rows = gridtune_data_n_rows(b->data);
    b->columns = g_strsplit(lines[0], ",", -1);
    b->n_columns = g_strv_length(b->columns) - 2;
    b->rows = g_new(double, n_rows * b->n_columns);
    b->classes = g_new(const char *, n_rows);
    for (size_t i = 0; i < n_rows; i++) {
        g_auto(GStrv) cells = g_strsplit(lines[i + 1], ",", -1);
        for (size_t j = 0; j < b->n_columns; j++)
            b->rows[i * b->n_columns + j] = g_ascii_strtod(cells[j], NULL);
        b->classes[i] = g_intern_string(cells[b->n_columns]);
    }
    gridtune_data_free(b->data);
    b->data = gridtune_data_new(n_rows);
    b->formula = "y ~ .";
    must(gridtune_data_add_matrix(b->data, b->n_columns, (const char *const *)b->columns, b->rows,
                                  &error));
    must(gridtune_data_add_factor(b->data, "y", b->classes, &error));
}

static void score_model(bench *b) {
    gridtune_prediction *prediction = NULL;
    must(gridtune_predict(b->model, b->data, NULL, &prediction, &error));
    size_t n_rows = gridtune_data_n_rows(b->data);
    size_t n_wrong = 0;
    for (size_t i = 0; i < n_rows; i++) {
        size_t predicted = (size_t)gridtune_prediction_values(prediction)[i];
        n_wrong += strcmp(gridtune_model_class(b->model, predicted), b->classes[i]) != 0;
    }
    b->score = (double)n_wrong / (double)n_rows;
    gridtune_prediction_free(prediction);
}

static const struct {
    const char *name;
    void (*run)(bench *b);
} jobs[] = {{"read", read_numbers}, {"search", search},   {"fit", fit},           {"save", save},
            {"load", load},         {"predict", predict}, {"row", predict_singly}};

int main(int argc, char **argv) {
    size_t job = 0;
    while (argc >= 6 && job < G_N_ELEMENTS(jobs) && strcmp(jobs[job].name, argv[1]) != 0)
        job++;
    if (argc < 6 || job == G_N_ELEMENTS(jobs))
        return 2;
    static bench b;
    b = (bench){.name = argv[2],
                .path = argv[3],
                .formula = *argv[4] ? argv[4] : NULL,
                .values = argv[5],
                .options = gridtune_options_new()};
    for (int i = 6; i + 1 < argc; i += 2)
        must(gridtune_options_set(b.options, argv[i], argv[i + 1], &error));
    if (jobs[job].run != read_numbers)
        read_data(&b);
    if (jobs[job].run != read_numbers && jobs[job].run != search) {
        use_arrays(&b);
        fit(&b);
        save(&b);
        score_model(&b);
    }
    double least = INFINITY;
    double first = gt_now();
    for (int i = 0; i < MAX_RUNS && gt_now() - first < ENOUGH_SECONDS; i++) {
        double started = gt_now();
        jobs[job].run(&b);
        least = fmin(least, gt_now() - started);
    }
    if (b.frame)
        b.score = sum_of_magnitudes(b.frame);
    printf("{\"seconds\": %.6f, \"score\": %.17g}\n", fmax(least, 1e-6), b.score);
    return 0;
}
