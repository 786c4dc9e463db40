#include "data/splits.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_FOLDS = 5,
    MOST_DRAWS = 1000000,
    MOST_HELD_OUT = 500000000,
    MOST_CLASSES_NAMED = 5
};

/* Keeps these random numbers apart from those that fits draw from the same seed. */
#define SPLITS_STREAM 0x73706c697473U

typedef enum method {
    FOLDS,
    HOLDOUT,
    BOOTSTRAP,
    LEAVE_ONE_OUT,
    GIVEN_FOLDS,
    FORWARD,
    VALIDATION
} method;

/* A "place" is an index into `rows`. A "unit" is what stays together: a group, or else a row. */
typedef struct splitter {
    gt_splits public;
    const gt_frame *frame; /* only while the splits are being made */
    method method;
    size_t n_folds;
    size_t n_draws;
    double share;
    uint64_t seed;
    size_t n_rows;
    size_t n_units;
    uint32_t *rows;   /* rising */
    uint32_t *units;  /* of each place */
    uint32_t *stages; /* forward in time: split s trains on stages up to s, and holds out s + 1 */
    uint32_t *held_out;
    size_t *starts; /* of each split in `held_out`, and its end */
} splitter;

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
        METHODS = CV | SHARE | LOO | DRAWS | FILE_ROWS | GIVEN
    };
    const struct {
        const char *name;
        bool given;
        unsigned bit, excludes;
    } options[] = {
        {"--cv", settings->cv > 0, CV, METHODS},
        {"--holdout", settings->holdout != 0, SHARE, METHODS},
        {"--loo", settings->loo, LOO, METHODS | REPEATS | TIME},
        {"--bootstrap", settings->bootstrap > 0, DRAWS, METHODS | REPEATS | TIME},
        {"--validation", validation, FILE_ROWS, METHODS | REPEATS},
        {"--fold-column", frame->folds != NULL, GIVEN, REPEATS | TIME},
        {"--repeats", settings->repeats > 1, REPEATS, TIME},
        {"--time-column", frame->times != NULL, TIME, GROUPS},
        {"--group-column", frame->groups != NULL, GROUPS, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        for (size_t j = i + 1; j < G_N_ELEMENTS(options); j++)
            if (options[i].given && options[j].given && options[i].excludes & options[j].bit)
                return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                               "%s and %s split the rows in different ways; give one of them",
                               options[i].name, options[j].name);
    return true;
}

static method choose_method(const gt_frame *frame, bool validation,
                            const gt_split_settings *settings) {
    if (validation)
        return VALIDATION;
    if (frame->folds)
        return GIVEN_FOLDS;
    if (frame->times)
        return FORWARD;
    if (settings->loo)
        return LEAVE_ONE_OUT;
    if (settings->bootstrap)
        return BOOTSTRAP;
    return settings->holdout != 0 ? HOLDOUT : FOLDS;
}

static const char *unit_name(const splitter *self) {
    return self->frame->groups ? "group" : "row";
}

static bool check_sizes(const splitter *self, GError **error) {
    if (!(self->share >= 0 && self->share < 1))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--holdout %g is not between 0 and 1; give the share of rows to hold out",
                       self->share);
    if (self->n_folds < 2)
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "--cv 1 leaves no rows to train on; give 2 or more, or use --holdout");
    if (self->n_units < (self->method == VALIDATION ? 1U : 2U))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the data have %zu %ss to split; a search needs at least 2", self->n_units,
                       unit_name(self));
    if (self->method == FOLDS && self->n_folds > self->n_units)
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "%zu folds need as many %ss, and the data have %zu; lower --cv, or use --loo",
            self->n_folds, unit_name(self), self->n_units);
    if (self->n_draws > MOST_DRAWS ||
        (self->n_draws > 1 && self->n_draws * self->n_rows > MOST_HELD_OUT))
        return GT_FAIL(error, GRIDTUNE_BAD_USAGE,
                       "%s %zu is too many for %zu rows; give at most %zu",
                       self->method == BOOTSTRAP ? "--bootstrap" : "--repeats", self->n_draws,
                       self->n_rows, MIN((size_t)MOST_DRAWS, MOST_HELD_OUT / self->n_rows));
    return true;
}

/* ---- Rows and units ---- */

static int compare_rows(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void copy_rising(gt_subset subset, uint32_t *rows) {
    bool rising = true;
    for (size_t i = 0; i < subset.n_rows; i++) {
        rows[i] = (uint32_t)gt_subset_row(subset, i);
        rising &= i == 0 || rows[i - 1] <= rows[i];
    }
    if (!rising)
        qsort(rows, subset.n_rows, sizeof *rows, compare_rows);
}

/* Numbers from 0, in their own order, the labels that our rows have. Returns how many, or 0. */
static size_t renumber(const splitter *self, const uint32_t *labels, size_t n_labels,
                       uint32_t *numbers, GError **error) {
    g_autofree uint32_t *rank = GT_NEW(uint32_t, n_labels, error);
    if (!rank)
        return 0;
    for (size_t i = 0; i < self->n_rows; i++)
        rank[labels[self->rows[i]]] = 1;
    uint32_t count = 0;
    for (size_t label = 0; label < n_labels; label++)
        rank[label] = rank[label] ? count++ : 0;
    for (size_t i = 0; i < self->n_rows; i++)
        numbers[i] = rank[labels[self->rows[i]]];
    return count;
}

static bool take_rows(splitter *self, gt_subset among, GError **error) {
    self->n_rows = self->n_units = among.n_rows;
    if (!(self->rows = GT_NEW(uint32_t, among.n_rows, error)) ||
        !(self->units = GT_NEW(uint32_t, among.n_rows, error)))
        return false;
    copy_rising(among, self->rows);
    if (self->frame->groups && among.n_rows > 0) {
        self->n_units =
            renumber(self, self->frame->groups, self->frame->n_groups, self->units, error);
        return self->n_units > 0;
    }
    for (size_t i = 0; i < among.n_rows; i++)
        self->units[i] = (uint32_t)i;
    return true;
}

/* A regression has one stratum. */
static size_t n_strata(const splitter *self) {
    return MAX(self->frame->design->n_classes, 1);
}

static uint32_t stratum_at(const splitter *self, size_t place) {
    return self->frame->design->n_classes ? (uint32_t)self->frame->y[self->rows[place]] : 0;
}

/* Writes the items in order of their keys, equal ones as they came; NULL items are 0, 1, 2 and so
 * on. Those with key k end up from starts[k] to starts[k + 1]; `starts` arrives zeroed. */
static void bucket(const uint32_t *items, size_t n, const uint32_t *keys, size_t n_keys,
                   uint32_t *sorted, size_t *starts) {
    for (size_t i = 0; i < n; i++)
        starts[keys[i]]++;
    for (size_t key = 1; key <= n_keys; key++)
        starts[key] += starts[key - 1];
    for (size_t i = n; i-- > 0;) {
        uint32_t item = items ? items[i] : (uint32_t)i;
        sorted[--starts[keys[item]]] = item;
    }
}

static gt_random draw_stream(const splitter *self, size_t draw) {
    return (gt_random){gt_random_derive(self->seed ^ SPLITS_STREAM, draw)};
}

/* The units in order of their keys, and at random where those are equal. */
static uint32_t *shuffle_units(const splitter *self, size_t draw, const uint32_t *keys,
                               size_t n_keys, GError **error) {
    g_autofree uint32_t *shuffled = GT_NEW(uint32_t, self->n_units, error);
    g_autofree size_t *starts = shuffled ? GT_NEW(size_t, n_keys + 1, error) : NULL;
    uint32_t *sorted = starts ? GT_NEW(uint32_t, self->n_units, error) : NULL;
    if (!sorted)
        return NULL;
    for (size_t unit = 0; unit < self->n_units; unit++)
        shuffled[unit] = (uint32_t)unit;
    gt_random random = draw_stream(self, draw);
    gt_random_shuffle(&random, shuffled, self->n_units, self->n_units);
    bucket(shuffled, self->n_units, keys, n_keys, sorted, starts);
    return sorted;
}

/* A group counts toward the class of its last row. */
static uint32_t *shuffle_by_stratum(const splitter *self, size_t draw, GError **error) {
    g_autofree uint32_t *strata = GT_NEW(uint32_t, self->n_units, error);
    if (!strata)
        return NULL;
    for (size_t i = 0; i < self->n_rows; i++)
        strata[self->units[i]] = stratum_at(self, i);
    return shuffle_units(self, draw, strata, n_strata(self), error);
}

/* ---- Each method gives every unit a part ---- */

static bool deal_rows(const splitter *self, size_t draw, uint32_t *parts, GError **error) {
    g_autofree uint32_t *order = shuffle_by_stratum(self, draw, error);
    for (size_t i = 0; order && i < self->n_units; i++)
        parts[order[i]] = (uint32_t)(i % self->n_folds);
    return order != NULL;
}

/* The fold that so far has the least of these rows' classes. `filled` is folds by strata, and
 * holds each fold's share of each stratum. */
static size_t emptiest_fold(const splitter *self, const uint32_t *places, size_t n_places,
                            const double *filled, const size_t *fold_sizes) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t fold = 0; fold < self->n_folds; fold++) {
        double crowding = 0;
        for (size_t i = 0; i < n_places; i++)
            crowding += filled[fold * n_strata(self) + stratum_at(self, places[i])];
        if (crowding < least || (crowding == least && fold_sizes[fold] < fold_sizes[best])) {
            least = crowding;
            best = fold;
        }
    }
    return best;
}

/* Large groups go first, while there is room to even them out. Sizes within a factor of two count
 * as equal, so that repeats differ. */
static bool deal_groups(const splitter *self, size_t draw, uint32_t *parts, GError **error) {
    size_t strata = n_strata(self);
    g_autofree uint32_t *places = GT_NEW(uint32_t, self->n_rows, error);
    g_autofree size_t *starts = places ? GT_NEW(size_t, self->n_units + 1, error) : NULL;
    g_autofree size_t *sizes = starts ? GT_NEW(size_t, self->n_folds + strata, error) : NULL;
    g_autofree double *filled =
        sizes ? gt_allocate(self->n_folds, strata * sizeof *filled, error) : NULL;
    if (!filled)
        return false;
    size_t *stratum_sizes = sizes + self->n_folds;
    for (size_t i = 0; i < self->n_rows; i++)
        stratum_sizes[stratum_at(self, i)]++;
    bucket(NULL, self->n_rows, self->units, self->n_units, places, starts);
    for (size_t unit = 0; unit < self->n_units; unit++)
        parts[unit] = 32 - g_bit_storage(starts[unit + 1] - starts[unit]);
    g_autofree uint32_t *order = shuffle_units(self, draw, parts, 32, error);
    for (size_t i = 0; order && i < self->n_units; i++) {
        const uint32_t *members = places + starts[order[i]];
        size_t size = starts[order[i] + 1] - starts[order[i]];
        size_t fold = emptiest_fold(self, members, size, filled, sizes);
        parts[order[i]] = (uint32_t)fold;
        sizes[fold] += size;
        for (size_t j = 0; j < size; j++) {
            size_t stratum = stratum_at(self, members[j]);
            filled[fold * strata + stratum] += 1 / (double)stratum_sizes[stratum];
        }
    }
    return order != NULL;
}

/* Walks through the strata, and holds out a unit whenever that brings the share nearer. */
static bool hold_out_share(const splitter *self, size_t draw, uint32_t *parts, GError **error) {
    g_autofree uint32_t *order = shuffle_by_stratum(self, draw, error);
    g_autofree uint32_t *sizes = order ? GT_NEW(uint32_t, self->n_units, error) : NULL;
    if (!sizes)
        return false;
    for (size_t i = 0; i < self->n_rows; i++)
        sizes[self->units[i]]++;
    double seen = 0;
    double held = 0;
    for (size_t i = 0; i < self->n_units; i++) {
        double size = sizes[order[i]];
        seen += size;
        bool taken = held + size / 2 <= self->share * seen;
        parts[order[i]] = !taken;
        held += taken ? size : 0;
    }
    if (held == 0 || held == seen)
        parts[order[0]] = held > 0;
    return true;
}

/* Counts how often each unit is drawn. A draw that leaves none out is made again. */
static void draw_units(const splitter *self, size_t draw, uint32_t *counts) {
    gt_random random = draw_stream(self, draw);
    for (bool repeated = false; !repeated;) {
        memset(counts, 0, self->n_units * sizeof *counts);
        for (size_t i = 0; i < self->n_units; i++)
            repeated |= counts[gt_random_below(&random, self->n_units)]++ > 0;
    }
}

static bool take_given_folds(splitter *self, uint32_t *parts, GError **error) {
    g_autofree uint32_t *folds = GT_NEW(uint32_t, self->n_rows, error);
    if (!folds ||
        !(self->n_folds = renumber(self, self->frame->folds, self->frame->n_folds, folds, error)))
        return false;
    if (self->n_folds < 2)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--fold-column puts every row in one fold; give it at least two values");
    for (size_t i = 0; i < self->n_rows; i++)
        parts[self->units[i]] = folds[i];
    for (size_t i = 0; i < self->n_rows; i++)
        if (parts[self->units[i]] != folds[i])
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                           "--fold-column divides the group of row %u between folds; keep each "
                           "group in one fold, or leave out --group-column",
                           self->frame->source_rows[self->rows[i]] + 1);
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Finds the time at which each stage but the first begins. Rows of one time stay together, so a
 * stage begins at the change of time nearest to where it ideally would. */
static bool find_cuts(const splitter *self, double *cuts, size_t n_cuts, GError **error) {
    size_t n = self->n_rows;
    g_autofree double *times = GT_NEW(double, n, error);
    g_autofree uint32_t *changes = times ? GT_NEW(uint32_t, n, error) : NULL;
    if (!changes)
        return false;
    for (size_t i = 0; i < n; i++)
        times[i] = self->frame->times[self->rows[i]];
    qsort(times, n, sizeof *times, compare_numbers);
    size_t n_changes = 0;
    for (size_t i = 1; i < n; i++)
        if (times[i] != times[i - 1])
            changes[n_changes++] = (uint32_t)i;
    if (n_changes < n_cuts)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "--time-column has %zu different times, and these splits need at least %zu; "
                       "lower --cv, or use a finer time",
                       n_changes + 1, n_cuts + 1);
    for (size_t cut = 0, next = 0; cut < n_cuts; cut++, next++) {
        double ideal = self->share > 0 ? (1 - self->share) * (double)n
                                       : (double)(n - (n_cuts - cut) * (n / (n_cuts + 1)));
        while (next + n_cuts - cut < n_changes &&
               fabs(changes[next + 1] - ideal) < fabs(changes[next] - ideal))
            next++;
        cuts[cut] = times[changes[next]];
    }
    return true;
}

static bool cut_in_time(splitter *self, uint32_t *parts, GError **error) {
    size_t n_cuts = self->n_folds = self->share > 0 ? 1 : self->n_folds;
    g_autofree double *cuts = GT_NEW(double, MIN(n_cuts, self->n_rows), error);
    if (!cuts || !find_cuts(self, cuts, n_cuts, error) ||
        !(self->stages = GT_NEW(uint32_t, self->n_rows, error)))
        return false;
    for (size_t i = 0; i < self->n_rows; i++) {
        size_t stage = 0;
        for (size_t end = n_cuts; stage < end;) {
            size_t middle = (stage + end) / 2;
            if (cuts[middle] <= self->frame->times[self->rows[i]])
                stage = middle + 1;
            else
                end = middle;
        }
        self->stages[i] = (uint32_t)stage;
        parts[i] = (uint32_t)(stage ? stage - 1 : n_cuts);
    }
    return true;
}

/* Leaves in `n_folds` the number of splits in this draw. Split s holds out the units whose part is
 * s, and a higher part is never held out. */
static bool assign_parts(splitter *self, size_t draw, uint32_t *parts, GError **error) {
    switch (self->method) {
    case FOLDS:
        return (self->frame->groups ? deal_groups : deal_rows)(self, draw, parts, error);
    case GIVEN_FOLDS:
        return take_given_folds(self, parts, error);
    case FORWARD:
        return cut_in_time(self, parts, error);
    case HOLDOUT:
        self->n_folds = 1;
        return hold_out_share(self, draw, parts, error);
    case BOOTSTRAP:
        self->n_folds = 1;
        draw_units(self, draw, parts);
        return true;
    default:
        self->n_folds = self->n_units;
        for (size_t unit = 0; unit < self->n_units; unit++)
            parts[unit] = (uint32_t)unit;
        return true;
    }
}

/* ---- From parts to splits ---- */

static void add_split(splitter *self, gt_subset places, size_t n_train) {
    gt_splits *splits = &self->public;
    for (size_t i = 0; i < places.n_rows; i++)
        self->held_out[splits->n_held_out++] = self->rows[places.rows[i]];
    self->starts[++splits->count] = splits->n_held_out;
    splits->most_train = MAX(splits->most_train, n_train);
}

static bool add_draw(splitter *self, const uint32_t *parts, GError **error) {
    size_t n = self->n_rows;
    size_t n_folds = self->n_folds;
    g_autofree uint32_t *keys = GT_NEW(uint32_t, 2 * n, error);
    g_autofree size_t *starts = keys ? GT_NEW(size_t, n_folds + 2, error) : NULL;
    if (!starts ||
        (!self->starts && !(self->starts = GT_NEW(size_t, self->n_draws * n_folds + 1, error))))
        return false;
    size_t n_drawn = 0;
    for (size_t i = 0; i < n; i++) {
        n_drawn += parts[self->units[i]];
        keys[i] = MIN(parts[self->units[i]], (uint32_t)n_folds);
    }
    uint32_t *places = keys + n;
    bucket(NULL, n, keys, n_folds + 1, places, starts);
    for (size_t fold = 0; fold < n_folds; fold++) {
        gt_subset held = {starts[fold + 1] - starts[fold], places + starts[fold]};
        add_split(self, held, self->method == BOOTSTRAP ? n_drawn : n - held.n_rows);
    }
    return true;
}

static bool add_draws(splitter *self, GError **error) {
    g_autofree uint32_t *parts = GT_NEW(uint32_t, self->n_units, error);
    if (!parts || !(self->held_out = GT_NEW(uint32_t, self->n_draws * self->n_rows, error)))
        return false;
    for (size_t draw = 0; draw < self->n_draws; draw++)
        if (!assign_parts(self, draw, parts, error) || !add_draw(self, parts, error))
            return false;
    return true;
}

static bool add_validation(splitter *self, gt_subset validation, GError **error) {
    if (!(self->held_out = GT_NEW(uint32_t, validation.n_rows, error)) ||
        !(self->starts = GT_NEW(size_t, 2, error)))
        return false;
    copy_rising(validation, self->held_out);
    self->public.count = 1;
    self->public.n_held_out = self->starts[1] = validation.n_rows;
    self->public.most_train = self->n_rows;
    return true;
}

/* ---- What to say ---- */

static char *describe(const splitter *self) {
    const char *manner = self->frame->groups              ? "grouped "
                         : self->frame->design->n_classes ? "stratified "
                                                          : "";
    size_t count = self->public.count;
    GString *text = g_string_new(NULL);
    if (self->method == FOLDS)
        g_string_printf(text, "%zu-fold %scross-validation", self->n_folds, manner);
    else if (self->method == HOLDOUT)
        g_string_printf(text, "%sholdout of %g%%", manner, 100 * self->share);
    else if (self->method == BOOTSTRAP)
        g_string_printf(text, "%zu bootstrap sample%s of the %ss", count, count == 1 ? "" : "s",
                        unit_name(self));
    else if (self->method == LEAVE_ONE_OUT)
        g_string_printf(text, "leave-one-%sout cross-validation",
                        self->frame->groups ? "group-" : "");
    else if (self->method == GIVEN_FOLDS)
        g_string_printf(text, "cross-validation on %zu given folds", count);
    else if (self->method == VALIDATION)
        g_string_printf(text, "validation on %zu separate rows", self->public.n_held_out);
    else if (self->share > 0)
        g_string_printf(text, "holdout of the latest %zu rows", self->public.n_held_out);
    else
        g_string_printf(text, "%zu splits forward in time", count);
    if (self->method != BOOTSTRAP && self->n_draws > 1)
        g_string_append_printf(text, ", repeated %zu times", self->n_draws);
    return g_string_free(text, false);
}

/* Marks each class that some split holds out whole. `held` arrives and is left zeroed. */
static void find_untrained(const splitter *self, const size_t *sizes, size_t *held,
                           size_t *untrained) {
    const double *y = self->frame->y;
    for (size_t split = 0; split < self->public.count; split++) {
        gt_subset rows = gt_splits_held_out(&self->public, split);
        for (size_t i = 0; i < rows.n_rows; i++) {
            size_t label = (size_t)y[rows.rows[i]];
            untrained[label] |= ++held[label] == sizes[label];
        }
        for (size_t i = 0; i < rows.n_rows; i++)
            held[(size_t)y[rows.rows[i]]] = 0;
    }
}

static bool warn_of_rare_classes(const splitter *self, gt_notes *notes, GError **error) {
    const gt_design *design = self->frame->design;
    if (!design->n_classes || self->method == VALIDATION || !notes)
        return true;
    g_autofree size_t *sizes = GT_NEW(size_t, 3 * design->n_classes, error);
    if (!sizes)
        return false;
    size_t *untrained = sizes + design->n_classes;
    for (size_t i = 0; i < self->n_rows; i++)
        sizes[stratum_at(self, i)]++;
    find_untrained(self, sizes, untrained + design->n_classes, untrained);
    size_t enough = self->method == FOLDS ? MIN(self->n_folds, DEFAULT_FOLDS) : 2;
    g_autoptr(GString) names = g_string_new(NULL);
    size_t n_rare = 0;
    bool any_untrained = false;
    for (size_t label = 0; label < design->n_classes; label++) {
        if (!sizes[label] || (sizes[label] >= enough && !untrained[label]))
            continue;
        any_untrained |= untrained[label];
        if (++n_rare <= MOST_CLASSES_NAMED)
            g_string_append_printf(names, "%s\"%s\" (%zu row%s)", n_rare > 1 ? ", " : "",
                                   design->classes[label], sizes[label],
                                   sizes[label] == 1 ? "" : "s");
    }
    if (n_rare > MOST_CLASSES_NAMED)
        g_string_append_printf(names, " and %zu more", n_rare - MOST_CLASSES_NAMED);
    if (n_rare)
        gt_warn(notes, "rare_class",
                "Some splits have no rows of the class%s %s to %s; collect more rows, or merge "
                "rare classes.",
                n_rare > 1 ? "es" : "", names->str, any_untrained ? "train on" : "score");
    return true;
}

/* ---- The interface ---- */

gt_splits *gt_splits_new(const gt_frame *frame, gt_subset among, gt_subset validation,
                         const gt_split_settings *settings, uint64_t seed, gt_notes *notes,
                         GError **error) {
    if (!check_conflicts(frame, validation.n_rows > 0, settings, error))
        return NULL;
    splitter *self = g_new(splitter, 1);
    *self = (splitter){
        .public = {.in_time = frame->times != NULL},
        .frame = frame,
        .method = choose_method(frame, validation.n_rows > 0, settings),
        .n_folds = settings->cv ? settings->cv : DEFAULT_FOLDS,
        .n_draws = settings->bootstrap ? settings->bootstrap : MAX(settings->repeats, 1),
        .share = settings->holdout,
        .seed = seed,
    };
    g_autoptr(gt_splits) splits = &self->public;
    if (!take_rows(self, among, error) || !check_sizes(self, error) ||
        !(self->method == VALIDATION ? add_validation(self, validation, error)
                                     : add_draws(self, error)) ||
        !warn_of_rare_classes(self, notes, error))
        return NULL;
    splits->description = describe(self);
    self->frame = NULL;
    return g_steal_pointer(&splits);
}

gt_subset gt_splits_rows(const gt_splits *splits) {
    const splitter *self = (const splitter *)splits;
    return (gt_subset){self->n_rows, self->rows};
}

gt_subset gt_splits_held_out(const gt_splits *splits, size_t split) {
    const splitter *self = (const splitter *)splits;
    return (gt_subset){self->starts[split + 1] - self->starts[split],
                       self->held_out + self->starts[split]};
}

static size_t write_drawn_rows(const splitter *self, size_t draw, uint32_t *rows) {
    g_autofree uint32_t *counts = g_new(uint32_t, self->n_units);
    draw_units(self, draw, counts);
    size_t n = 0;
    for (size_t i = 0; i < self->n_rows; i++)
        for (size_t copy = 0; copy < counts[self->units[i]]; copy++)
            rows[n++] = self->rows[i];
    return n;
}

gt_subset gt_splits_train(const gt_splits *splits, size_t split, uint32_t *rows) {
    const splitter *self = (const splitter *)splits;
    if (self->method == BOOTSTRAP)
        return (gt_subset){write_drawn_rows(self, split, rows), rows};
    gt_subset held =
        self->method == VALIDATION ? (gt_subset){0} : gt_splits_held_out(splits, split);
    size_t n = 0;
    for (size_t i = 0, next = 0; i < self->n_rows; i++) {
        if (next < held.n_rows && held.rows[next] == self->rows[i])
            next++;
        else if (!self->stages || self->stages[i] <= split)
            rows[n++] = self->rows[i];
    }
    return (gt_subset){n, rows};
}

void gt_splits_free(gt_splits *splits) {
    splitter *self = (splitter *)splits;
    if (!self)
        return;
    g_free(splits->description);
    g_free(self->rows);
    g_free(self->units);
    g_free(self->stages);
    g_free(self->held_out);
    g_free(self->starts);
    g_free(self);
}
