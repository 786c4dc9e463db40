#include "report/html/headline.h"

#include "data/table/text.h"
#include "report/content/labels.h"
#include "report/content/trials.h"
#include "report/text/result.h"

enum {
    LONGEST_VALUE = 9
};

#define STANDARD_ERRORS 2.0 /* on each side of a score, for about 95% */

static const struct {
    const char *metric;
    const char *meaning;
} meanings[] = {
    {"error", "the share of rows that it gets wrong"},
    {"accuracy", "the share of rows that it gets right"},
    {"balanced_accuracy", "the share that it gets right, averaged over the classes"},
    {"precision", "the share of its positive calls that are right"},
    {"recall", "the share of positive rows that it finds"},
    {"auc", "the chance that it ranks a row of a class above a row of another"},
    {"brier", "the mean squared miss of its probabilities"},
    {"cross_entropy", "a penalty for giving the true class a low probability"},
    {"rmse", "its typical miss, with large misses counting more"},
    {"mae", "its average miss"},
    {"mape", "its average miss, relative to the true value"},
    {"r2", "the share of the variation that it explains"},
};

static const char *meaning_of(const gt_metric *metric) {
    for (size_t i = 0; metric->impl && i < G_N_ELEMENTS(meanings); i++)
        if (g_str_equal(meanings[i].metric, metric->name))
            return meanings[i].meaning;
    return NULL;
}

typedef struct estimate {
    const char *kind; /* as its tile has it */
    double score;
    double low; /* of a 95% interval; NaN if there is none */
    double high;
} estimate;

static estimate around(const char *kind, double score, double se) {
    return (estimate){kind, score, score - STANDARD_ERRORS * se, score + STANDARD_ERRORS * se};
}

/* The least flattering method among those that use the same rows as the baseline. */
static estimate fairest_estimate(const gt_result *result) {
    const gt_analysis *analysis = &result->analysis;
    const gt_trial *outer = gt_outer_trial(result);
    if (outer && outer->status == GT_OK)
        return around("nested ", outer->scores[0], outer->se[0]);
    if (result->ensemble) {
        const gt_cross_fit *fit = gt_ensemble_score(result->ensemble);
        return around("", gt_cross_fit_score(fit), fit->se);
    }
    if (!isnan(analysis->corrected))
        return (estimate){"corrected ", analysis->corrected, analysis->low, analysis->high};
    return around("", result->best->scores[0], result->best->se[0]);
}

static char *judge(const gt_metric *metric, estimate model, double baseline, bool *is_clear) {
    double gain = metric->higher_is_better ? model.score - baseline : baseline - model.score;
    *is_clear = gain > 0 && !(model.low <= baseline && baseline <= model.high);
    if (gain <= 0)
        return g_strdup("No better than guessing.");
    if (!*is_clear)
        return g_strdup("Not clearly better than guessing.");
    double percent = floor(100 * gain / baseline);
    if (metric->higher_is_better || !metric->impl || model.score < 0 || percent < 1)
        return g_strdup("Better than guessing.");
    return g_strdup_printf("%.0f%% better than guessing.", percent);
}

/* Whatever chose a classifier, the share of rows that it gets right is what people ask first. */
static void append_accuracy(GString *text, const gt_result *result, const gt_joined *joined) {
    size_t n_classes = result->frame->design->n_classes;
    const char *metric = result->metrics->items[0]->name;
    if (n_classes == 0 || !joined || g_str_equal(metric, "error") ||
        g_str_equal(metric, "accuracy"))
        return;
    g_autofree double *counts =
        gt_confusion(result->frame, joined->rows, joined->predictions, NULL);
    double total = 0;
    double right = 0;
    double commonest = 0;
    for (size_t truth = 0; counts && truth < n_classes; truth++) {
        double of_class = 0;
        for (size_t k = 0; k < n_classes; k++)
            of_class += counts[truth * n_classes + k];
        total += of_class;
        right += counts[truth * n_classes + truth];
        commonest = fmax(commonest, of_class);
    }
    if (total > 0)
        g_string_append_printf(
            text, " It gets %.1f%% of those rows right, and %.1f%% have the commonest class.",
            100 * right / total, 100 * commonest / total);
}

static void write_verdict(gt_document *document, const gt_result *result, const gt_joined *joined) {
    const gt_metric *metric = result->metrics->items[0];
    estimate model = fairest_estimate(result);
    double baseline = result->analysis.baseline;
    if (!isfinite(model.score) || !isfinite(baseline))
        return;
    bool is_clear = false;
    g_autofree char *verdict = judge(metric, model, baseline, &is_clear);
    g_autofree char *label = gt_result_metric_label(result, 0);
    const char *meaning = meaning_of(metric);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "On %srows that it had not seen, the model's %s%s is %s, against %s for always "
                    "guessing the %s.",
                    result->splits->in_time ? "later " : "", model.kind, label,
                    gt_score_text(model.score, model.score, 3).text,
                    gt_score_text(baseline, model.score, 3).text,
                    gt_baseline_name(metric, result->frame->design));
    if (meaning)
        g_string_append_printf(text, " The %s is %s.", metric->name, meaning);
    append_accuracy(text, result, joined);
    gt_document_raw(document, "<p class=\"verdict\"><b class=\"%s\">", is_clear ? "good" : "poor");
    gt_document_text(document, verdict);
    gt_document_raw(document, "</b> ");
    gt_document_text(document, text->str);
    gt_document_raw(document, "</p>\n");
}

static void write_date(gt_document *document, const gt_result *result) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *exact = g_date_time_format(now, "%FT%T%:z");
    g_autofree char *shown = g_date_time_format(now, "%F %R %Z");
    gt_document_raw(document, "<p><time datetime=\"%s\">", exact);
    gt_document_text(document, shown);
    gt_document_raw(document, "</time>");
    if (result->source) {
        gt_document_raw(document, " · ");
        gt_document_text(document, result->source);
        gt_document_raw(document, ", %zu row%s", result->n_rows, gt_plural(result->n_rows));
    }
    gt_document_raw(document, "</p>\n");
}

/* Of "NAME=VALUE". A long fraction is rounded, as in the table of candidates. */
static void write_value(gt_document *document, const char *text) {
    const char *sign = strchr(text, '=');
    double number = 0;
    bool is_long = sign && strlen(sign) > LONGEST_VALUE && gt_number_parse(sign + 1, &number) &&
                   number != floor(number);
    g_autofree char *shown =
        is_long ? g_strdup_printf("%.*s=%.4g", (int)(sign - text), text, number) : g_strdup(text);
    gt_document_raw(document, " <code>");
    gt_document_text(document, shown);
    gt_document_raw(document, "</code>");
}

static void write_winner(gt_document *document, const gt_result *result) {
    guint n_trials = result->score_table->trials->len;
    gt_document_raw(document, "<p class=\"choice\">Best%s of %u candidate%s: <b>",
                    result->cancelled ? " so far" : "", n_trials, gt_plural(n_trials));
    gt_document_text(document, gt_trial_model(result->best));
    gt_document_raw(document, "</b>");
    g_auto(GStrv) values = g_strsplit(result->best_params, " ", -1);
    for (char **value = values; *value; value++)
        write_value(document, *value);
    gt_document_raw(document, "</p>\n");
}

/* The weight of each kind of model, where its first member stands. */
static void write_members(gt_document *document, const gt_result *result) {
    const gt_blend *blend = &result->ensemble->blend;
    gt_document_raw(document, "<p class=\"choice\">From %u candidates: <b>an ensemble of %zu</b>",
                    result->score_table->trials->len, blend->n_members);
    for (size_t m = 0; m < blend->n_members; m++) {
        const gt_trial *own = blend->members[m].trial;
        double weight = 0;
        bool is_first = true;
        for (size_t i = 0; i < blend->n_members; i++) {
            if (blend->members[i].trial->space != own->space)
                continue;
            weight += blend->members[i].weight;
            is_first &= i >= m;
        }
        g_autofree char *text = g_strdup_printf("%s %.0f%%", gt_trial_model(own), 100 * weight);
        if (is_first)
            write_value(document, text);
    }
    gt_document_raw(document, "</p>\n");
}

static void write_title(gt_document *document, const gt_result *result) {
    gt_document_raw(document, "<h1>");
    if (!result->best) {
        gt_document_raw(document, "No candidate succeeded");
    } else if (result->predictions) {
        gt_document_raw(document, "Predicting ");
        gt_document_text(document, result->frame->design->response);
    } else {
        gt_document_raw(document, "Tuning ");
        gt_document_text(document, gt_trial_model(result->best));
    }
    gt_document_raw(document, "</h1>\n");
}

void gt_html_headline(gt_document *document, const gt_result *result, const gt_joined *joined) {
    gt_document_raw(document, "<header>\n");
    write_date(document, result);
    write_title(document, result);
    if (result->best) {
        if (result->predictions)
            write_verdict(document, result, joined);
        gt_document_raw(document, "<div class=\"tiles\">\n");
        gt_report_estimates(document, result);
        gt_document_raw(document, "</div>\n");
        if (gt_result_is_blended(result))
            write_members(document, result);
        else
            write_winner(document, result);
    }
    gt_document_raw(document, "</header>\n");
}
