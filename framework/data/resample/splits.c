#include "data/resample/splits.h"

#include "base/compare.h"
#include "base/memory.h"
#include "data/resample/fold_assignment.h"
#include "data/resample/gap.h"
#include "data/resample/rebalancing.h"
#include "data/table/text.h"

#include <stdlib.h>

enum {
    DEFAULT_FOLDS = 5,
    MAX_DRAWN_SPLITS = 100000,
    MAX_DRAWN_ROWS = 100000000
};

/* ---- Settings ---- */

static bool check_conflicts(const gt_frame *frame, bool validation,
                            const gt_split_settings *settings, GError **error) {
    enum {
        CV = 1,
        SHARE = 2,
        LOO = 4,
        DRAWS = 8,
        FILE_ROWS = 16,
        GIVEN = 32,
        REPEATS = 64,
        TIME = 128,
        GROUPS = 256,
        LISTED = 512,
        GAP = 1024,
        METHODS = LISTED | CV | SHARE | LOO | DRAWS | FILE_ROWS | GIVEN
    };
    const struct {
        const char *name;
        bool given;
        unsigned bit, excludes;
    } options[] = {
        {"a list of splits", settings->listed.count > 0, LISTED, METHODS | REPEATS | GAP},
        {"--cv", settings->cv > 0, CV, METHODS},
        {"--holdout", settings->holdout != 0, SHARE, METHODS},
        {"--loo", settings->loo, LOO, METHODS | REPEATS | TIME},
        {"--bootstrap", settings->bootstrap > 0, DRAWS, METHODS | REPEATS | TIME},
        {"--validation", validation, FILE_ROWS, METHODS | REPEATS | GAP},
        {"--fold-column", frame->folds != NULL, GIVEN, REPEATS | TIME},
        {"--repeats", settings->repeats > 1, REPEATS, TIME},
        {"--time-column", frame->times != NULL, TIME, GROUPS},
        {"--group-column", frame->groups != NULL, GROUPS, 0},
        {"--gap", settings->gap != NULL, GAP, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        for (size_t j = i + 1; j < G_N_ELEMENTS(options); j++)
            if (options[i].given && options[j].given && options[i].excludes & options[j].bit)
                return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                               "%s and %s split the rows in different ways; give one of them",
                               gt_spelled(options[i].name), gt_spelled(options[j].name));
    return true;
}

static gt_split_method choose_method(const gt_frame *frame, bool validation,
                                     const gt_split_settings *settings) {
    if (validation)
        return GT_SPLIT_VALIDATION;
    if (frame->folds)
        return GT_SPLIT_GIVEN_FOLDS;
    if (frame->times)
        return GT_SPLIT_FORWARD;
    if (settings->loo)
        return GT_SPLIT_LEAVE_ONE_OUT;
    if (settings->bootstrap)
        return GT_SPLIT_BOOTSTRAP;
    return settings->holdout != 0 ? GT_SPLIT_HOLDOUT : GT_SPLIT_FOLDS;
}

/* Whether copies of a row stay together. Splits that the user gives are never changed for that. */
static bool keeps_copies(const gt_resampler *self) {
    return self->frame->copies && self->method != GT_SPLIT_GIVEN_FOLDS &&
           self->method != GT_SPLIT_VALIDATION;
}

static const char *unit_name(const gt_resampler *self) {
    if (self->frame->groups)
        return "group";
    return keeps_copies(self) ? "distinct row" : "row";
}

static bool check_sizes(const gt_resampler *self, GError **error) {
    if (!(self->share >= 0 && self->share < 1))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--holdout %g is not between 0 and 1; give the share of rows to hold out",
                       self->share);
    if (self->n_folds < 2)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--cv 1 leaves no rows to train on; give 2 or more, or use --holdout");
    if (self->n_units < (self->method == GT_SPLIT_VALIDATION ? 1U : 2U))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "a search needs at least 2 %ss to split, and the data have %zu",
                       unit_name(self), self->n_units);
    if (self->method == GT_SPLIT_FOLDS && self->n_folds > self->n_units)
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "%zu folds need as many %ss, and the data have %zu; lower --cv, or use --loo",
            self->n_folds, unit_name(self), self->n_units);
    size_t max_draws = MIN(MAX_DRAWN_SPLITS / (self->method == GT_SPLIT_FOLDS ? self->n_folds : 1),
                           MAX_DRAWN_ROWS / self->n_rows);
    if (self->n_draws > MAX(max_draws, 1))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s %zu is too many for these splits of %zu rows; give at most %zu",
                       gt_spelled(self->method == GT_SPLIT_BOOTSTRAP ? "--bootstrap" : "--repeats"),
                       self->n_draws, self->n_rows, MAX(max_draws, 1));
    return true;
}

/* ---- Rows and units ---- */

static void copy_rising(gt_subset subset, uint32_t *rows) {
    bool rising = true;
    for (size_t i = 0; i < subset.n_rows; i++) {
        rows[i] = (uint32_t)gt_subset_row(subset, i);
        rising &= i == 0 || rows[i - 1] <= rows[i];
    }
    if (!rising)
        qsort(rows, subset.n_rows, sizeof *rows, gt_compare_uint32s);
}

static bool take_rows(gt_resampler *self, gt_subset search_rows, GError **error) {
    self->n_rows = self->n_units = search_rows.n_rows;
    self->rows = GT_NEW(uint32_t, search_rows.n_rows, error);
    if (!self->rows)
        return false;
    self->units = GT_NEW(uint32_t, search_rows.n_rows, error);
    if (!self->units)
        return false;
    copy_rising(search_rows, self->rows);
    const uint32_t *labels = keeps_copies(self) ? self->frame->copies : self->frame->groups;
    if (labels && search_rows.n_rows > 0) {
        self->n_units =
            gt_renumber(self, labels, gt_frame_n_units(self->frame), self->units, error);
        return self->n_units > 0;
    }
    for (size_t i = 0; i < search_rows.n_rows; i++)
        self->units[i] = (uint32_t)i;
    return true;
}

/* ---- From folds to splits ---- */

static void add_split(gt_resampler *self, gt_subset positions, size_t n_train) {
    gt_splits *splits = self->splits;
    for (size_t i = 0; i < positions.n_rows; i++)
        self->held_out[splits->n_held_out++] = self->rows[positions.rows[i]];
    self->starts[++splits->count] = splits->n_held_out;
    splits->max_train = MAX(splits->max_train, n_train);
}

static bool add_draw(gt_resampler *self, const uint32_t *unit_folds, GError **error) {
    size_t n = self->n_rows;
    size_t n_folds = self->n_folds;
    g_autofree uint32_t *keys = GT_NEW(uint32_t, 2 * n, error);
    if (!keys)
        return false;
    g_autofree size_t *starts = GT_NEW(size_t, n_folds + 2, error);
    if (!starts)
        return false;
    if (!self->starts)
        self->starts = GT_NEW(size_t, self->n_draws * n_folds + 1, error);
    if (!self->starts)
        return false;
    size_t n_drawn = 0;
    for (size_t i = 0; i < n; i++) {
        n_drawn += unit_folds[self->units[i]];
        keys[i] = MIN(unit_folds[self->units[i]], (uint32_t)n_folds);
    }
    uint32_t *positions = keys + n;
    gt_counting_sort(NULL, n, keys, n_folds + 1, positions, starts);
    for (size_t fold = 0; fold < n_folds; fold++) {
        gt_subset held = {starts[fold + 1] - starts[fold], positions + starts[fold]};
        add_split(self, held, self->method == GT_SPLIT_BOOTSTRAP ? n_drawn : n - held.n_rows);
    }
    return true;
}

static bool add_draws(gt_resampler *self, GError **error) {
    g_autofree uint32_t *unit_folds = GT_NEW(uint32_t, self->n_units, error);
    if (!unit_folds)
        return false;
    self->held_out = GT_NEW(uint32_t, self->n_draws * self->n_rows, error);
    if (!self->held_out)
        return false;
    for (size_t draw = 0; draw < self->n_draws; draw++) {
        if (!gt_assign_folds(self, draw, unit_folds, error))
            return false;
        if (!add_draw(self, unit_folds, error))
            return false;
    }
    return true;
}

static bool add_validation(gt_resampler *self, gt_subset validation, GError **error) {
    self->held_out = GT_NEW(uint32_t, validation.n_rows, error);
    if (!self->held_out)
        return false;
    self->starts = GT_NEW(size_t, 2, error);
    if (!self->starts)
        return false;
    copy_rising(validation, self->held_out);
    self->splits->count = 1;
    self->splits->n_held_out = self->starts[1] = validation.n_rows;
    self->splits->max_train = self->n_rows;
    return true;
}

/* ---- Descriptions and warnings ---- */

static char *describe(const gt_resampler *self, const char *gap) {
    const char *kind = self->frame->groups              ? "grouped "
                       : self->frame->design->n_classes ? "stratified "
                                                        : "";
    size_t count = self->splits->count;
    GString *text = g_string_new(NULL);
    if (self->method == GT_SPLIT_FOLDS)
        g_string_printf(text, "%zu-fold %scross-validation", self->n_folds, kind);
    else if (self->method == GT_SPLIT_HOLDOUT)
        g_string_printf(text, "%sholdout of %g%%", kind, 100 * self->share);
    else if (self->method == GT_SPLIT_BOOTSTRAP)
        g_string_printf(text, "%zu bootstrap sample%s of the %ss", count, gt_plural(count),
                        unit_name(self));
    else if (self->method == GT_SPLIT_LEAVE_ONE_OUT)
        g_string_printf(text, "leave-one-%sout cross-validation",
                        self->frame->groups ? "group-" : "");
    else if (self->method == GT_SPLIT_GIVEN_FOLDS)
        g_string_printf(text, "cross-validation on %zu given fold%s", count, gt_plural(count));
    else if (self->method == GT_SPLIT_VALIDATION)
        g_string_printf(text, "validation on %zu separate rows", self->splits->n_held_out);
    else if (self->share > 0)
        g_string_printf(text, "holdout of the latest %zu rows", self->splits->n_held_out);
    else
        g_string_printf(text, "%zu splits forward in time", count);
    if (self->gap > 0)
        g_string_append_printf(text, ", with a gap of %s", gap);
    if (self->method != GT_SPLIT_BOOTSTRAP && self->n_draws > 1)
        g_string_append_printf(text, ", repeated %zu times", self->n_draws);
    return g_string_free(text, false);
}

/* Marks each class that some split does not train on. `held` is zeroed room for each class. */
static void find_untrained(const gt_resampler *self, const size_t *sizes, size_t *held,
                           size_t *untrained) {
    const double *y = self->frame->y;
    if (self->periods) { /* the first split trains on the fewest rows */
        for (size_t i = 0; i < self->n_rows; i++)
            held[gt_stratum_at(self, i)] += self->periods[i] > 0;
        for (size_t label = 0; label < gt_n_strata(self); label++)
            untrained[label] = held[label] == sizes[label];
        return;
    }
    for (size_t split = 0; split < self->splits->count; split++) {
        gt_subset rows = gt_splits_held_out(self->splits, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            size_t label = (size_t)y[rows.rows[i]];
            untrained[label] |= ++held[label] == sizes[label];
        }
        for (size_t i = 0; i < rows.n_rows; i++)
            held[(size_t)y[rows.rows[i]]] = 0;
    }
}

static void warn_of_classes(gt_listing *classes, const char *purpose, gt_notes *notes) {
    if (classes->count > 0)
        gt_warn(notes, "rare_class",
                "some splits have no rows of the class%s %s to %s; collect more rows, or merge "
                "rare classes",
                classes->count > 1 ? "es" : "", gt_listing_finish(classes), purpose);
}

static bool warn_of_rare_classes(const gt_resampler *self, gt_notes *notes, GError **error) {
    const gt_design *design = self->frame->design;
    if (!design->n_classes || self->method == GT_SPLIT_VALIDATION || !notes)
        return true;
    g_autofree size_t *sizes = GT_NEW(size_t, 3 * design->n_classes, error);
    if (!sizes)
        return false;
    size_t *untrained = sizes + design->n_classes;
    for (size_t i = 0; i < self->n_rows; i++)
        sizes[gt_stratum_at(self, i)]++;
    find_untrained(self, sizes, untrained + design->n_classes, untrained);
    size_t enough = self->method == GT_SPLIT_FOLDS ? MIN(self->n_folds, DEFAULT_FOLDS) : 2;
    g_auto(gt_listing) not_trained = {0};
    g_auto(gt_listing) not_scored = {0};
    for (size_t label = 0; label < design->n_classes; label++) {
        if (!sizes[label] || (sizes[label] >= enough && !untrained[label]))
            continue;
        gt_listing_add(untrained[label] ? &not_trained : &not_scored, "%s (%zu row%s)",
                       gt_quote(design->classes[label]).text, sizes[label],
                       gt_plural(sizes[label]));
    }
    warn_of_classes(&not_trained, "train on", notes);
    warn_of_classes(&not_scored, "score", notes);
    return true;
}

static size_t count_copies_in_other_folds(const gt_resampler *self) {
    const gt_frame *frame = self->frame;
    size_t count = 0;
    for (size_t i = 0; i < self->n_rows; i++)
        count += frame->folds[self->rows[i]] != frame->folds[frame->copies[self->rows[i]]];
    return count;
}

static void note_copies(const gt_resampler *self, gt_notes *notes) {
    const gt_frame *frame = self->frame;
    if (!notes || !frame->copies)
        return;
    if (keeps_copies(self))
        gt_remark(notes, "copies",
                  "%zu row%s; copies%s stay on one side of each split, unless you give "
                  "--split-copies",
                  frame->n_copies,
                  frame->n_copies == 1 ? " is a copy of another" : "s are copies of others",
                  frame->groups ? ", and groups that share them," : "");
    else if (self->method == GT_SPLIT_GIVEN_FOLDS && !frame->groups &&
             count_copies_in_other_folds(self))
        gt_warn(notes, "copies",
                "--fold-column puts copies of a row in different folds, so scores may be too "
                "good; give copies the same fold, or remove them");
}

/* ---- The interface ---- */

void gt_count_listed_splits(gt_splits *splits) {
    splits->count = splits->listed.count / 2;
    for (size_t split = 0; split < splits->count; split++) {
        splits->max_train = MAX(splits->max_train, gt_row_list(&splits->listed, 2 * split).n_rows);
        splits->n_held_out += gt_splits_held_out(splits, split).n_rows;
    }
}

static bool take_listed(gt_resampler *self, const gt_row_lists *listed, gt_notes *notes,
                        GError **error) {
    gt_splits *splits = self->splits;
    if (!gt_row_lists_to_frame(listed, self->frame, gt_splits_rows(splits), &splits->listed, notes,
                               error))
        return false;
    gt_count_listed_splits(splits);
    splits->description =
        g_strdup_printf("%zu given split%s", splits->count, gt_plural(splits->count));
    self->frame = NULL;
    return true;
}

gt_splits *gt_splits_new(const gt_frame *frame, gt_subset search_rows, gt_subset validation,
                         const gt_split_settings *settings, uint64_t seed, gt_notes *notes,
                         GError **error) {
    if (!check_conflicts(frame, validation.n_rows > 0, settings, error))
        return NULL;
    g_autoptr(gt_splits) splits = g_new0(gt_splits, 1);
    gt_resampler *self = g_new(gt_resampler, 1);
    splits->resampler = self;
    splits->in_time = frame->times != NULL;
    *self = (gt_resampler){
        .splits = splits,
        .frame = frame,
        .method = choose_method(frame, validation.n_rows > 0, settings),
        .n_folds = settings->cv ? settings->cv : DEFAULT_FOLDS,
        .n_draws = settings->bootstrap ? settings->bootstrap : MAX(settings->repeats, 1),
        .share = settings->holdout,
        .seed = seed,
    };
    if (!gt_gap_parse(settings->gap, frame, &self->gap, error))
        return NULL;
    if (!take_rows(self, search_rows, error))
        return NULL;
    if (settings->listed.count)
        return take_listed(self, &settings->listed, notes, error) ? g_steal_pointer(&splits) : NULL;
    if (!check_sizes(self, error))
        return NULL;
    bool added = self->method == GT_SPLIT_VALIDATION ? add_validation(self, validation, error)
                                                     : add_draws(self, error);
    if (!added)
        return NULL;
    if (!warn_of_rare_classes(self, notes, error))
        return NULL;
    note_copies(self, notes);
    splits->description = describe(self, settings->gap);
    self->frame = NULL;
    return g_steal_pointer(&splits);
}

gt_subset gt_splits_rows(const gt_splits *splits) {
    const gt_resampler *self = splits->resampler;
    return (gt_subset){self->n_rows, self->rows};
}

gt_subset gt_splits_held_out(const gt_splits *splits, size_t split) {
    if (splits->listed.count)
        return gt_row_list(&splits->listed, 2 * split + 1);
    const gt_resampler *self = splits->resampler;
    return (gt_subset){self->starts[split + 1] - self->starts[split],
                       self->held_out + self->starts[split]};
}

static size_t write_drawn_rows(const gt_resampler *self, size_t draw, uint32_t *rows) {
    g_autofree uint32_t *counts = g_new(uint32_t, self->n_units);
    gt_draw_bootstrap(self, draw, counts);
    size_t n = 0;
    for (size_t i = 0; i < self->n_rows; i++)
        for (size_t copy = 0; copy < counts[self->units[i]]; copy++)
            rows[n++] = self->rows[i];
    return n;
}

gt_subset gt_splits_train(const gt_splits *splits, size_t split, uint32_t *rows) {
    if (splits->listed.count) {
        gt_subset train = gt_row_list(&splits->listed, 2 * split);
        return (gt_subset){train.n_rows, memcpy(rows, train.rows, train.n_rows * sizeof *rows)};
    }
    const gt_resampler *self = splits->resampler;
    if (self->method == GT_SPLIT_BOOTSTRAP)
        return (gt_subset){write_drawn_rows(self, split, rows), rows};
    gt_subset held =
        self->method == GT_SPLIT_VALIDATION ? (gt_subset){0} : gt_splits_held_out(splits, split);
    size_t n = 0;
    for (size_t i = 0, next = 0; i < self->n_rows; i++) {
        bool is_held = next < held.n_rows && held.rows[next] == self->rows[i];
        next += is_held;
        if (n < splits->max_train)
            rows[n] = self->rows[i];
        n += !is_held & (!self->periods || self->periods[i] <= split);
    }
    if (splits->rebalanced)
        n = gt_remove_surplus(splits, split, rows, n);
    return (gt_subset){n, rows};
}

double gt_splits_times_held_out(const gt_splits *splits) {
    double times = (double)splits->n_held_out / (double)splits->resampler->n_rows;
    return CLAMP(times, 1, (double)splits->count);
}

void gt_splits_free(gt_splits *splits) {
    if (!splits)
        return;
    gt_resampler *self = splits->resampler;
    g_free(splits->description);
    gt_row_lists_clear(&splits->listed);
    g_free(self->rows);
    g_free(self->units);
    g_free(self->periods);
    g_free(self->held_out);
    g_free(self->starts);
    g_free(self->row_classes);
    g_free(self->left_out);
    g_free(self);
    g_free(splits);
}
