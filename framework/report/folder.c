#include "report/folder.h"

#include "report/html.h"
#include "report/predictions.h"
#include "report/result.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef bool (*file_filler)(gt_page *page, const gt_result *result, const gt_job *job,
                            GError **error);

static bool fill_results(gt_page *page, const gt_result *result, G_GNUC_UNUSED const gt_job *job,
                         G_GNUC_UNUSED GError **error) {
    gt_report_result_csv(page, result);
    return true;
}

static bool fill_json(gt_page *page, const gt_result *result, G_GNUC_UNUSED const gt_job *job,
                      G_GNUC_UNUSED GError **error) {
    gt_report_result_json(page, result);
    return true;
}

/* Undoing a transformation leaves noise in the last digits, which the data never had. */
static void write_truth(gt_page *page, const gt_design *design, double response) {
    if (design->response_scale)
        gt_page_raw(page, "%.13g,", gt_design_original_scale(design, response));
    else
        gt_csv_response(page, design, response);
}

static void write_held_out(gt_page *page, const gt_result *result, size_t split,
                           bool probabilities) {
    const gt_frame *frame = result->frame;
    size_t n_classes = frame->design->n_classes;
    gt_subset rows = gt_splits_held_out(result->splits, split);
    gridtune_output output = gt_predictions_parts(result->held_out[split]);
    for (size_t i = 0; i < rows.n_rows && !page->failed; i++) {
        size_t row = gt_subset_row(rows, i);
        gt_page_raw(page, "%zu,%zu,", (size_t)frame->source_rows[row] + 1, split + 1);
        write_truth(page, frame->design, frame->y[row]);
        gt_csv_response(page, frame->design, output.values[i]);
        for (size_t j = 0; probabilities && j < n_classes; j++)
            gt_csv_number(page, output.probabilities[i * n_classes + j]);
        gt_csv_end_row(page);
    }
}

static bool fill_predictions(gt_page *page, const gt_result *result,
                             G_GNUC_UNUSED const gt_job *job, G_GNUC_UNUSED GError **error) {
    size_t n_splits = result->held_out ? result->splits->count : 0;
    bool probabilities = n_splits > 0;
    for (size_t split = 0; split < n_splits; split++)
        if (result->held_out[split].numbers)
            probabilities &= (result->held_out[split].wants & GT_WANT_PROBABILITIES) != 0;
    gt_page_raw(page, "row,split,truth,prediction,");
    if (probabilities)
        gt_csv_probability_titles(page, result->frame->design);
    gt_csv_end_row(page);
    for (size_t split = 0; split < n_splits; split++)
        if (result->held_out[split].numbers)
            write_held_out(page, result, split, probabilities);
    return true;
}

/* A file being written, and the errno of its first failure. */
typedef struct draft {
    FILE *stream;
    int failure;
} draft;

static bool check(draft *file, bool succeeded) {
    if (!succeeded && !file->failure)
        file->failure = errno;
    return !file->failure;
}

static bool write_piece(const char *text, size_t size, void *user) {
    draft *file = user;
    return check(file, fwrite(text, 1, size, file->stream) == size);
}

static bool fill_draft(draft *file, file_filler fill, const gt_result *result, const gt_job *job,
                       GError **error) {
    g_auto(gt_page) page = gt_page_open(write_piece, file, GT_TEXT);
    bool filled = fill(&page, result, job, error) && gt_page_flush(&page, NULL) &&
                  check(file, fflush(file->stream) == 0 && fsync(fileno(file->stream)) == 0);
    return check(file, fclose(file->stream) == 0) && filled;
}

/* GLib's atomic write wants the whole text at once, and these files can be very long. */
static bool write_file(const char *name, file_filler fill, const gt_result *result,
                       const gt_job *job, GError **error) {
    g_autofree char *path = g_build_filename(job->options->out, name, NULL);
    g_autofree char *part = g_strconcat(path, ".part", NULL);
    unlink(part);
    draft file = {.stream = fopen(part, "wxe")};
    check(&file, file.stream != NULL);
    if (file.stream && fill_draft(&file, fill, result, job, error) &&
        check(&file, rename(part, path) == 0))
        return true;
    unlink(part);
    if (file.failure && !(error && *error))
        gt_set_error(error, GRIDTUNE_SYSTEM_ERROR, "cannot write %s: %s", path,
                     g_strerror(file.failure));
    return false;
}

bool gt_report_write_folder(const gt_result *result, const gt_job *job, GError **error) {
    return write_file("results.csv", fill_results, result, job, error) &&
           write_file("result.json", fill_json, result, job, error) &&
           write_file("predictions.csv", fill_predictions, result, job, error) &&
           write_file("report.html", gt_report_html, result, job, error);
}
