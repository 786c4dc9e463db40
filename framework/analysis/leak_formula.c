/* Both searches are least squares on a sample of rows. For two classes the response is -1 or 1, and
 * each round fits only the rows that the last one left short of their side, which converges on a
 * separating plane if there is one. */
#include "analysis/leak_formula.h"

#include "base/memory.h"
#include "base/system/simd.h"

#include <math.h>

enum {
    MAX_TERMS = 128,
    MAX_LEVELS = 16,
    SPARE_ROWS = 10, /* beyond the terms, so that no exact fit is chance */
    ROWS_PER_TERM = 4,
    BASE_ROWS = 128,
    CLASS_ROWS_PER_TERM = 10, /* of each class; with fewer, honest classes often separate */
    MIN_CLASS_ROWS = 50,
    MAX_ROUNDS = 30,
    TILE = 8 /* rows or columns that are worked on together */
};

/* Most responses must differ by this many times the residual. */
#define PRECISION 100
/* Classes that a plane separates leave less than this of their variance in the first round. */
#define MAX_CLASS_RESIDUAL 0.6
/* Each later round leaves less than this of the last one's residual, as it heads for 0. */
#define MAX_RESIDUAL_RATIO 0.9
#define COLLINEAR 1e-10

typedef double transform(double value);

static double unchanged(double value) {
    return value;
}

/* A numeric predictor, or one level of a factor. */
typedef struct term {
    gt_variable variable;
    size_t level;
} term;

typedef struct regression {
    const gt_frame *frame;
    gt_subset candidates;
    term terms[MAX_TERMS];
    size_t n_terms;
    size_t width; /* of a row of `table`: 1 for the intercept, the terms, and the response */
    size_t max_rows;
    size_t n_rows;
    double *table;
    double *products;           /* width by width */
    const double **fitted_rows; /* those of `table` that the next round fits */
    size_t n_fitted;
    double coefficients[MAX_TERMS + 1];
} regression;

/* One way to write the formula. */
typedef struct form {
    transform *of_predictors;
    transform *of_response;
    bool complete_rows; /* rows with a missing value are left out, and not given the mean */
} form;

static void list_terms(regression *self) {
    for (size_t i = 0; i < gt_frame_n_dense(self->frame); i++) {
        gt_variable variable = gt_frame_variable(self->frame, i);
        if (variable.n_levels > MAX_LEVELS)
            continue;
        for (size_t level = variable.n_levels > 0; level < MAX(variable.n_levels, 1); level++)
            if (self->n_terms < MAX_TERMS)
                self->terms[self->n_terms++] = (term){variable, level};
    }
}

static double *row_at(const regression *self, size_t row) {
    return self->table + row * self->width;
}

static void fill_table(regression *self, form how) {
    self->n_rows = 0;
    for (size_t i = 0; i < self->candidates.n_rows && self->n_rows < self->max_rows; i++) {
        size_t source = gt_subset_row(self->candidates, i);
        double y = self->frame->y[source];
        double *row = row_at(self, self->n_rows);
        row[0] = 1;
        bool complete = true;
        for (size_t j = 0; j < self->n_terms; j++) {
            const term *item = &self->terms[j];
            double value = item->variable.values[source];
            complete &= !isnan(value);
            row[j + 1] =
                item->variable.n_levels ? value == (double)item->level : how.of_predictors(value);
        }
        row[self->width - 1] = self->frame->design->n_classes ? 2 * y - 1 : how.of_response(y);
        self->n_rows += isfinite(row[self->width - 1]) && (complete || !how.complete_rows);
    }
}

/* Brings the columns from 1 to `end` - 1 to a mean of 0 and a variance of 1. What is not finite
 * becomes the mean. */
GT_VECTORISED static void standardise(regression *self, size_t end) {
    double means[MAX_TERMS + 2] = {0};
    double counts[MAX_TERMS + 2] = {0};
    double squares[MAX_TERMS + 2] = {0};
    for (size_t i = 0; i < self->n_rows; i++) {
        const double *row = row_at(self, i);
        for (size_t j = 1; j < end; j++) {
            means[j] += isfinite(row[j]) ? row[j] : 0;
            counts[j] += isfinite(row[j]) ? 1 : 0;
        }
    }
    for (size_t j = 1; j < end; j++)
        means[j] /= counts[j];
    for (size_t i = 0; i < self->n_rows; i++) {
        double *row = row_at(self, i);
        for (size_t j = 1; j < end; j++) {
            row[j] = isfinite(row[j]) ? row[j] - means[j] : 0;
            squares[j] += row[j] * row[j];
        }
    }
    double scales[MAX_TERMS + 2];
    for (size_t j = 1; j < end; j++)
        scales[j] = isnormal(squares[j]) ? sqrt((double)self->n_rows / squares[j]) : 0;
    for (size_t i = 0; i < self->n_rows; i++)
        for (size_t j = 1; j < end; j++)
            row_at(self, i)[j] *= scales[j];
}

static double response_at(const regression *self, size_t row) {
    return row_at(self, row)[self->width - 1];
}

/* Lists the rows that are short of their side as the next to fit, and counts those on the wrong
 * side. */
static size_t list_short_rows(regression *self) {
    size_t n_wrong = 0;
    self->n_fitted = 0;
    for (size_t first = 0; first < self->n_rows; first += TILE) {
        double fitted[TILE] = {0};
        for (size_t j = 0; j + 1 < self->width; j++)
            for (size_t i = 0; i < TILE; i++)
                fitted[i] += self->coefficients[j] * row_at(self, first + i)[j];
        for (size_t row = first; row < MIN(first + TILE, self->n_rows); row++) {
            double margin = response_at(self, row) * fitted[row - first];
            n_wrong += !(margin > 0);
            self->fitted_rows[self->n_fitted] = row_at(self, row);
            self->n_fitted += margin < 1;
        }
    }
    return n_wrong;
}

/* The upper triangle of the fitted rows' cross products, a square tile at a time. A tile may reach
 * past a row's end, and that part is dropped. */
GT_VECTORISED static void sum_products(regression *self) {
    typedef double tile_row __attribute__((vector_size(TILE * sizeof(double))));
    size_t width = self->width;
    for (size_t top = 0; top < width; top += TILE)
        for (size_t left = top; left < width; left += TILE) {
            tile_row sums[TILE] = {0};
            for (size_t i = 0; i < self->n_fitted; i++) {
                tile_row values;
                memcpy(&values, self->fitted_rows[i] + left, sizeof values);
                for (size_t j = 0; j < TILE; j++)
                    sums[j] += self->fitted_rows[i][top + j] * values;
            }
            for (size_t j = 0; j < MIN(TILE, width - top); j++)
                memcpy(&self->products[(top + j) * width + left], &sums[j],
                       MIN(TILE, width - left) * sizeof(double));
        }
}

/* Solves the normal equations by elimination, and returns the residual sum of squares. A term that
 * the earlier ones explain gets a coefficient of 0. */
static double solve(regression *self) {
    size_t width = self->width;
    double least = COLLINEAR * self->products[0];
    for (size_t j = 0; j + 1 < width; j++) {
        const double *pivot = self->products + j * width;
        for (size_t i = j + 1; pivot[j] > least && i < width; i++) {
            double factor = pivot[i] / pivot[j];
            for (size_t k = i; k < width; k++)
                self->products[i * width + k] -= factor * pivot[k];
        }
    }
    for (size_t j = width - 1; j-- > 0;) {
        const double *pivot = self->products + j * width;
        double rest = pivot[width - 1];
        for (size_t k = j + 1; k + 1 < width; k++)
            rest -= pivot[k] * self->coefficients[k];
        self->coefficients[j] = pivot[j] > least ? rest / pivot[j] : 0;
    }
    return fmax(self->products[width * width - 1], 0);
}

/* The residual is set against the steps between random rows, and not the variance, which a single
 * far row can make. */
static bool fits_numbers(regression *self) {
    if (self->n_rows < self->width + SPARE_ROWS)
        return false;
    sum_products(self);
    double residual = sqrt(solve(self) / (double)(self->n_rows - self->width + 1));
    size_t n_steps = 0;
    size_t n_large = 0;
    for (size_t i = 1; i < self->n_rows; i++) {
        double step = fabs(response_at(self, i) - response_at(self, i - 1));
        n_steps += step > 0;
        n_large += step > PRECISION * residual;
    }
    return n_steps >= SPARE_ROWS && 2 * n_large > n_steps;
}

static size_t class_rows_needed(const regression *self) {
    return MAX(MIN_CLASS_ROWS, CLASS_ROWS_PER_TERM * (self->n_terms + 1));
}

static bool separates_classes(regression *self) {
    size_t n_ones = 0;
    for (size_t i = 0; i < self->n_rows; i++)
        n_ones += response_at(self, i) > 0;
    if (MIN(n_ones, self->n_rows - n_ones) < class_rows_needed(self))
        return false;
    double max_residual = MAX_CLASS_RESIDUAL * (double)self->n_rows;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        sum_products(self);
        double residual = solve(self);
        if (list_short_rows(self) == 0)
            return true;
        if (residual > max_residual)
            return false;
        max_residual = MAX_RESIDUAL_RATIO * residual;
    }
    return false;
}

static bool holds(regression *self, form how) {
    bool classes = self->frame->design->n_classes > 0;
    fill_table(self, how);
    standardise(self, classes ? self->width - 1 : self->width);
    for (self->n_fitted = 0; self->n_fitted < self->n_rows; self->n_fitted++)
        self->fitted_rows[self->n_fitted] = row_at(self, self->n_fitted);
    return classes ? separates_classes(self) : fits_numbers(self);
}

/* A plane between classes has room to tilt, so there small coefficients mean little. */
static void name_terms(const regression *self, GPtrArray *names) {
    double largest = 0;
    for (size_t j = 1; j <= self->n_terms; j++)
        largest = fmax(largest, fabs(self->coefficients[j]));
    double least = self->frame->design->n_classes ? largest / 10 : fmin(largest, 1) / PRECISION;
    for (size_t j = 0; j < self->n_terms; j++) {
        const char *name = self->terms[j].variable.name;
        if (fabs(self->coefficients[j + 1]) >= least &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static bool has_missing_values(const regression *self) {
    for (size_t j = 0; j < self->n_terms; j++)
        for (size_t i = 0; i < MIN(self->candidates.n_rows, self->max_rows); i++)
            if (isnan(self->terms[j].variable.values[gt_subset_row(self->candidates, i)]))
                return true;
    return false;
}

/* A plane in logarithms can part all rows only by predictors that have a logarithm in all. */
static void keep_positive_terms(regression *self) {
    size_t n_kept = 0;
    for (size_t j = 0; j < self->n_terms; j++) {
        gt_variable variable = self->terms[j].variable;
        size_t i = 0;
        while (i < self->candidates.n_rows &&
               !(variable.values[gt_subset_row(self->candidates, i)] <= 0))
            i++;
        if (variable.n_levels || i == self->candidates.n_rows)
            self->terms[n_kept++] = self->terms[j];
    }
    self->n_terms = n_kept;
    self->width = n_kept + 2;
}

static bool find_form(regression *self) {
    /* A sum, a product, and the same two behind a response whose logarithm the formula takes. */
    static transform *const transforms[][2] = {
        {unchanged, unchanged}, {log, log}, {unchanged, exp}, {log, unchanged}};
    size_t n_forms = self->frame->design->response_scale ? 4 : 2;
    bool has_missing = has_missing_values(self);
    for (size_t i = 0; i < n_forms; i++) {
        form how = {.of_predictors = transforms[i][0], .of_response = transforms[i][1]};
        if (self->frame->design->n_classes && how.of_predictors == log)
            keep_positive_terms(self);
        if (holds(self, how))
            return true;
        how.complete_rows = true;
        if (has_missing && holds(self, how))
            return true;
    }
    return false;
}

bool gt_find_leaking_formula(const gt_frame *frame, gt_subset rows, GPtrArray *names,
                             GError **error) {
    size_t n_classes = frame->design->n_classes;
    regression self = {.frame = frame, .candidates = rows};
    list_terms(&self);
    if (n_classes > 2 || self.n_terms < 2 ||
        (n_classes && rows.n_rows < 2 * class_rows_needed(&self)))
        return true;
    self.width = self.n_terms + 2;
    self.max_rows = n_classes ? rows.n_rows : BASE_ROWS + ROWS_PER_TERM * self.n_terms;
    g_autofree double *room =
        GT_NEW(double, (self.width + self.max_rows + TILE) * self.width, error);
    if (!room)
        return false;
    g_autofree const double **fitted_rows = GT_NEW(const double *, self.max_rows, error);
    if (!fitted_rows)
        return false;
    self.fitted_rows = fitted_rows;
    self.products = room;
    self.table = room + self.width * self.width;
    if (find_form(&self))
        name_terms(&self, names);
    return true;
}
