#include "metric/costs.h"

#include "base/memory.h"
#include "base/number.h"
#include "data/table/amounts.h"
#include "data/table/decimal_mark.h"

#include <math.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

/* The squares of larger costs, in a standard error, could overflow. */
#define LARGEST_COST 1e100

/* ---- Reading ---- */

/* A matrix as it is filled in. NaN marks a cost that has not been given. */
typedef struct matrix {
    const gt_design *design;
    double *costs;
} matrix;

static bool set_cost(matrix self, size_t actual, size_t predicted, const char *text,
                     GError **error) {
    const gt_design *design = self.design;
    double *cost = &self.costs[actual * design->n_classes + predicted];
    g_autofree char *bare = g_strstrip(g_strdup(text));
    if (!isnan(*cost))
        return BAD(error, "the cost of predicting \"%s\" for \"%s\" is given twice",
                   design->classes[predicted], design->classes[actual]);
    if (!gt_number_parse(bare, cost) || !(fabs(*cost) <= LARGEST_COST))
        return BAD(error, "\"%s\" is not a cost; write a plain number, such as 250 or 0.5", bare);
    return true;
}

/* "fp=100,fn=500" */
static bool read_named(matrix self, const char *text, GError **error) {
    static const char *const names[] = {"tn", "fp", "fn", "tp"};
    size_t positive = self.design->positive;
    if (self.design->n_classes != 2)
        return BAD(error,
                   "fp and fn are for two classes, and there are %zu; give a matrix, as in "
                   "\"0,1,4;1,0,2;9,3,0\"",
                   self.design->n_classes);
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        size_t kind = 0;
        while (kind < 4 && !(sides[0] && sides[1] &&
                             g_ascii_strcasecmp(g_strstrip(sides[0]), names[kind]) == 0))
            kind++;
        if (kind == 4)
            return BAD(error,
                       "\"%s\" is none of fp, fn, tp and tn with its cost; write "
                       "fp=100,fn=500",
                       *item);
        if (!set_cost(self, kind / 2 ? positive : 1 - positive, kind % 2 ? positive : 1 - positive,
                      sides[1], error))
            return false;
    }
    if (isnan(self.costs[1]) || isnan(self.costs[2]))
        return BAD(error, "give both fp and fn, as in fp=100,fn=500");
    return true;
}

/* "0,1;5,0" */
static bool read_rows(matrix self, const char *text, GError **error) {
    size_t n = self.design->n_classes;
    g_auto(GStrv) rows = g_strsplit(text, ";", -1);
    for (size_t actual = 0; actual < n; actual++) {
        g_auto(GStrv) fields = g_strsplit(rows[actual], ",", -1);
        if (g_strv_length(rows) != n || g_strv_length(fields) != n)
            return BAD(error, "there are %zu classes, so give %zu rows of %zu costs", n, n, n);
        for (size_t predicted = 0; predicted < n; predicted++)
            if (!set_cost(self, actual, predicted, fields[predicted], error))
                return false;
    }
    return true;
}

/* Other programs write 1 as 1.0, and TRUE as True. */
static bool is_spelled_like(const char *name, const char *label) {
    double numbers[2];
    if (gt_number_parse(name, &numbers[0]) && gt_number_parse(label, &numbers[1]))
        return numbers[0] == numbers[1];
    g_autofree char *clean = gt_text_clean(name);
    g_autofree char *folded = gt_text_fold(clean);
    g_autofree char *other = gt_text_fold(label);
    return g_str_equal(folded, other);
}

static bool find_class(const gt_design *design, const char *name, size_t *label, GError **error) {
    for (*label = 0; *label < design->n_classes; ++*label)
        if (g_str_equal(name, design->classes[*label]))
            return true;
    size_t n_alike = 0;
    for (size_t k = 0; k < design->n_classes; k++) {
        if (is_spelled_like(name, design->classes[k])) {
            *label = k;
            n_alike++;
        }
    }
    if (n_alike == 1)
        return true;
    return BAD(error,
               "%s has no class %s; name each row by its actual class, and each column by its "
               "predicted one, and put nothing else in the table",
               design->response, gt_quote(name).text);
}

static bool set_by_name(matrix self, const char *actual, const char *predicted, const char *text,
                        GError **error) {
    size_t row = 0;
    size_t column = 0;
    if (!find_class(self.design, actual, &row, error))
        return false;
    if (!find_class(self.design, predicted, &column, error))
        return false;
    return set_cost(self, row, column, text, error);
}

/* {"ACTUAL": {"PREDICTED": 5}} */
static bool read_json(matrix self, const char *text, GError **error) {
    g_autoptr(json_t) rows = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *actual = NULL;
    json_t *row = NULL;
    if (!rows)
        return BAD(error, "this is not JSON of the form {\"ACTUAL\": {\"PREDICTED\": 5}}, with "
                          "each class once and a number for each cost");
    json_object_foreach(rows, actual, row) {
        const char *predicted = NULL;
        json_t *cost = NULL;
        json_object_foreach(row, predicted, cost) {
            if (!json_is_number(cost))
                return BAD(error, "the cost of predicting \"%s\" for \"%s\" is not a number",
                           predicted, actual);
            if (!set_by_name(self, actual, predicted,
                             gt_number_format(json_number_value(cost)).text, error))
                return false;
        }
    }
    return true;
}

/* A number as the file's other numbers are written, or money; otherwise the text as it is. */
static void append_cost(const gt_table *file, const gt_notation *notation, size_t row,
                        size_t column, GString *text) {
    gt_table_append_field(file, row, column, text);
    double cost = gt_table_field(file, notation, row, column).number;
    gt_amount amount;
    if (isnan(cost) && gt_amount_parse(text->str, &amount) && amount.kind == GT_UNIT_CURRENCY) {
        bool has_comma = notation->certain ? notation->decimal_comma : file->separator == ';';
        cost = gt_amount_number(&amount, has_comma ? GT_MARK_COMMA : GT_MARK_POINT);
    }
    if (!isnan(cost))
        g_string_assign(text, gt_number_format(cost).text);
}

static bool read_file(matrix self, const char *path, GError **error) {
    g_autoptr(gt_table) file = gt_table_read(path, &(gt_read_settings){.header = true}, error);
    if (!file)
        return false;
    size_t n_columns = gt_table_n_columns(file);
    g_autofree bool *holds_costs = g_new0(bool, n_columns);
    for (size_t column = 1; column < n_columns; column++)
        holds_costs[column] = true;
    gt_notation notation = {0};
    gt_decimal_settle(file, holds_costs, GT_MARK_UNKNOWN, &notation);
    g_autoptr(GString) actual = g_string_new(NULL);
    g_autoptr(GString) cost = g_string_new(NULL);
    for (size_t row = 0; row < gt_table_n_rows(file); row++) {
        gt_table_append_field(file, row, 0, g_string_truncate(actual, 0));
        for (size_t column = 1; column < n_columns; column++) {
            append_cost(file, &notation, row, column, g_string_truncate(cost, 0));
            g_autoptr(GError) cause = NULL;
            if (*g_strstrip(cost->str) &&
                !set_by_name(self, g_strstrip(actual->str), gt_table_name(file, column), cost->str,
                             &cause))
                return GT_FAIL_AT(file, row, error, "%s", cause->message);
        }
    }
    return true;
}

static bool read_any(matrix self, const char *text, GError **error) {
    if (*text == '{')
        return read_json(self, text, error);
    if (g_file_test(text, G_FILE_TEST_EXISTS))
        return read_file(self, text, error);
    if (strchr(text, '='))
        return read_named(self, text, error);
    if (strchr(text, ';'))
        return read_rows(self, text, error);
    return BAD(error,
               "\"%s\" is no file; give one, or fp=100,fn=500, or a matrix such as "
               "\"0,1,4;1,0,2;9,3,0\"",
               text);
}

/* A right answer costs nothing unless it is given a cost. */
static bool complete(matrix self, GError **error) {
    const gt_design *design = self.design;
    size_t n = design->n_classes;
    bool matters = false;
    for (size_t actual = 0; actual < n; actual++) {
        double *row = self.costs + actual * n;
        row[actual] = isnan(row[actual]) ? 0 : row[actual];
        for (size_t predicted = 0; predicted < n; predicted++) {
            if (isnan(row[predicted]))
                return BAD(error,
                           "there is no cost of predicting \"%s\" for \"%s\"; give one for "
                           "each pair of classes",
                           design->classes[predicted], design->classes[actual]);
            if (row[predicted] < row[actual])
                return BAD(error,
                           "predicting \"%s\" for \"%s\" costs less than the right answer; "
                           "give costs, with any gain as a negative one",
                           design->classes[predicted], design->classes[actual]);
            matters |= row[predicted] > row[actual];
        }
    }
    return matters ? true : BAD(error, "no mistake costs more than the right answer");
}

double *gt_costs_read(const char *text, const gt_design *design, GError **error) {
    size_t n = design->n_classes;
    if (n == 0) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "--costs is for classes, and this is a regression");
        return NULL;
    }
    g_autofree double *costs = GT_NEW(double, n *n, error);
    if (!costs)
        return NULL;
    for (size_t i = 0; i < n * n; i++)
        costs[i] = NAN;
    matrix self = {design, costs};
    if (read_any(self, text, error) && complete(self, error))
        return g_steal_pointer(&costs);
    g_prefix_error(error, gt_spelled("--costs: "));
    return NULL;
}

/* ---- Deciding ---- */

size_t gt_cheapest_class(const double *costs, const double *probabilities, size_t n_classes) {
    size_t cheapest = 0;
    double least = INFINITY;
    for (size_t predicted = 0; predicted < n_classes; predicted++) {
        double expected = 0;
        for (size_t actual = 0; actual < n_classes; actual++)
            expected += probabilities[actual] * costs[actual * n_classes + predicted];
        if (expected < least) {
            least = expected;
            cheapest = predicted;
        }
    }
    return cheapest;
}
