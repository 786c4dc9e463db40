#include "search/schedule/progress.h"

#include "base/system/clock.h"
#include "options/cancel.h"

#include <locale.h>
#include <math.h>

#define REPORT_SECONDS 0.05
#define LEADER_SEARCH_SHARE 0.05 /* of the time, at most, goes to replacing leaders that failed */
#define LONG_SECONDS 60.0
#define SECONDS_BEFORE_WARNING 2.5     /* of fitting, by when the pace shows */
#define SECONDS_SEEMING_LONG 0.5       /* for the other cells of a fit that has just ended */
#define SECONDS_AFTER_FIRST_SCORE 0.25 /* for the other splits of a quick first fit */

gt_progress gt_progress_start(const gt_options *options) {
    double now = gt_now();
    return (gt_progress){.options = options,
                         .started = now,
                         .deadline = INFINITY,
                         .cell_forecast = NAN,
                         .last_report = now};
}

void gt_progress_watch(gt_progress *progress, gt_score_table *score_table) {
    gt_progress_clear(progress);
    progress->score_table = score_table;
}

void gt_progress_begin_batch(gt_progress *progress, size_t n_fits, size_t n_slots) {
    if (progress->fits_started == 0)
        progress->fits_started = gt_now();
    progress->n_batch_fits = n_fits;
    progress->n_slots = n_slots;
}

void gt_progress_note_score(gt_progress *progress) {
    if (progress->first_score_deadline > 0)
        progress->first_score_deadline =
            fmin(progress->first_score_deadline, gt_now() + SECONDS_AFTER_FIRST_SCORE);
}

/* ---- The time that is left ---- */

static double seconds_left(const gt_progress *progress, double now) {
    const gt_options *options = progress->options;
    double n_left =
        (double)(progress->n_planned + progress->n_to_come - progress->n_run - progress->n_resumed);
    double left = NAN;
    if (progress->n_run > 0)
        left = (now - progress->fits_started) * n_left / (double)progress->n_run;
    else if (progress->n_slots > 0)
        left = progress->cell_forecast * n_left / (double)progress->n_slots;
    double started = gt_options_clock_start(options, progress->started);
    double budget = options->time_budget;
    return budget > 0 ? fmin(left, fmax(started + budget - now, 0)) : left;
}

bool gt_progress_may_warn(const gt_progress *progress) {
    const gt_options *options = progress->options;
    return options->style.warn && options->time_budget <= 0 && !progress->has_warned &&
           !progress->cancelled;
}

static char *describe_duration(double seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
    size_t unit = 0;
    while (unit + 1 < G_N_ELEMENTS(units) && seconds < 1.5 * units[unit].seconds)
        unit++;
    return g_strdup_printf("%.0f %s", round(seconds / units[unit].seconds), units[unit].name);
}

static char *list_shortcuts(const gt_progress *progress) {
    const gt_options *options = progress->options;
    const gt_score_table *table = progress->score_table;
    bool has_rows = table && !gt_metric_is_returned(table->metrics->items[0]);
    GString *text = g_string_new(gt_spelled("--time-budget SECONDS"));
    if (has_rows && !options->halving)
        g_string_append(text, gt_spelled(", --halving"));
    if (table && table->n_splits > 2 && !options->race && !options->splits.loo)
        g_string_append(text, gt_spelled(", --race"));
    if (has_rows && table->n_splits > 1)
        g_string_append(text, gt_spelled(", fewer splits (--cv 3 or --holdout 0.2)"));
    g_string_append(text, options->strategy == GT_STRATEGY_GRID
                              ? ", or fewer values"
                              : gt_spelled(", or fewer --trials"));
    return g_string_free(text, FALSE);
}

/* While no fit has finished, each is taken to last at least as long as the first ones have. */
static void warn_if_long(gt_progress *progress) {
    double now = gt_now();
    double elapsed = now - progress->fits_started;
    if (progress->fits_started == 0 || elapsed < SECONDS_BEFORE_WARNING)
        return;
    double left = seconds_left(progress, now);
    double n_waves = (double)progress->n_batch_fits / (double)progress->n_slots;
    double least = progress->n_run ? 0 : elapsed * (n_waves - 1);
    if (fmax(left, least) < LONG_SECONDS)
        progress->long_since = 0;
    else if (progress->long_since == 0)
        progress->long_since = now;
    if (progress->long_since == 0 || now < progress->long_since + SECONDS_SEEMING_LONG)
        return;
    progress->has_warned = true;
    g_autofree char *duration = describe_duration(fmax(left, least));
    g_autofree char *shortcuts = list_shortcuts(progress);
    g_autofree char *message =
        g_strdup_printf("This search will take %s %s more; to shorten it, use %s.",
                        left >= least ? "roughly" : "at least", duration, shortcuts);
    const gt_style *style = &progress->options->style;
    locale_t ours = uselocale(LC_GLOBAL_LOCALE);
    style->warn(&(gridtune_warning){.code = "long_search", .message = message}, style->warn_user);
    uselocale(ours);
}

/* ---- Reporting ---- */

/* Replacing a leader that failed takes a pass over the score table, and every trial may fail in
 * turn. */
static const gt_trial *follow_leader(gt_progress *progress, double now) {
    bool failed = progress->leader && progress->leader->n_failed;
    if (!progress->score_table || (failed && now < progress->next_leader_search))
        return progress->leader;
    const gt_trial *leader = gt_score_table_leader(progress->score_table);
    if (failed)
        progress->next_leader_search = now + (gt_now() - now) / LEADER_SEARCH_SHARE;
    if (leader != progress->leader) {
        g_free(progress->leader_text);
        progress->leader_text = leader ? gt_candidate_format(leader->space, leader->values) : NULL;
        progress->leader = leader;
    }
    return leader;
}

void gt_progress_report(gt_progress *progress, bool changed) {
    const gt_options *options = progress->options;
    progress->cancelled |= gt_is_cancelled(options->cancel);
    if (gt_progress_may_warn(progress))
        warn_if_long(progress);
    if (!options->progress || progress->cancelled)
        return;
    double now = gt_now();
    if (!changed && now < progress->last_report + REPORT_SECONDS)
        return;
    progress->last_report = now;
    const gt_trial *leader = follow_leader(progress, now);
    gridtune_progress report = {
        .cells_done = progress->n_run + progress->n_resumed,
        .cells_planned = progress->n_planned + progress->n_to_come,
        .seconds = now - progress->started,
        .seconds_left = seconds_left(progress, now),
        .metric = progress->score_table ? progress->score_table->metrics->items[0]->name : "",
        .best = progress->leader_text,
        .best_score = leader ? leader->scores[0] : (double)NAN};
    locale_t ours = uselocale(LC_GLOBAL_LOCALE);
    progress->cancelled = !options->progress(&report, options->progress_user);
    uselocale(ours);
}

void gt_progress_warn(const gt_progress *progress, const gt_trial *trial, size_t split,
                      const char *warning) {
    const gt_options *options = progress->options;
    g_autofree char *params = gt_candidate_format(trial->space, trial->values);
    locale_t ours = uselocale(LC_GLOBAL_LOCALE);
    options->fit_warning(warning ? warning : "", params, split, options->fit_warning_user);
    uselocale(ours);
}

bool gt_progress_stopped(gt_progress *progress) {
    gt_progress_report(progress, false);
    double deadline = fmax(progress->deadline, progress->first_score_deadline);
    return progress->cancelled || (isfinite(deadline) && gt_now() >= deadline);
}

static bool is_cancelled(void *user) {
    gt_progress *progress = user;
    gt_progress_report(progress, false);
    return progress->cancelled;
}

static bool is_stopped(void *user) {
    return gt_progress_stopped(user);
}

gt_pool_watcher gt_progress_watcher(gt_progress *progress) {
    return (gt_pool_watcher){.cancelled = is_cancelled, .stopped = is_stopped, .user = progress};
}

void gt_progress_clear(gt_progress *progress) {
    progress->leader = NULL;
    g_clear_pointer(&progress->leader_text, g_free);
}
