/* Seeded random input, against answers that are known by construction. */
#include "base/number.h"
#include "base/random.h"
#include "data/prepare/statistics.h"
#include "data/read/csv_tokenizer.h"
#include "data/table/text_index.h"
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

#define PICK(random, items) ((items)[gt_random_below(random, G_N_ELEMENTS(items))])

static bool one_in(gt_random *random, size_t n) {
    return gt_random_below(random, n) == 0;
}

static int rising(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

TEST(a_weighted_median_is_that_of_the_copies) {
    gt_random random = {2};
    for (size_t trial = 0; trial < 3000; trial++) {
        double values[30];
        double weights[30];
        double copies[90];
        double scratch[60];
        size_t count = 1 + gt_random_below(&random, 30);
        size_t n = 0;
        for (size_t i = 0; i < count; i++) {
            values[i] = one_in(&random, 9) ? NAN : (double)gt_random_below(&random, 12);
            weights[i] = trial % 2 ? 1 : (double)(1 + gt_random_below(&random, 3));
            for (int k = 0; k < (int)weights[i] && !isnan(values[i]); k++)
                copies[n++] = values[i];
        }
        for (size_t i = 0; i < count && trial % 4 == 0; i++)
            weights[i] /= 10000;
        qsort(copies, n, sizeof *copies, rising);
        ck_assert_double_eq(gt_median_of(values, trial % 2 ? NULL : weights, count, scratch),
                            n ? (copies[(n - 1) / 2] + copies[n / 2]) / 2 : 0);
    }
}

TEST(the_median_of_many_values_is_exact_in_any_order) {
    enum {
        MOST = 3000
    };
    static double values[MOST];
    static double sorted[MOST];
    static double scratch[2 * MOST];
    gt_random random = {7};
    for (size_t trial = 0; trial < 600; trial++) {
        size_t count = 400 + gt_random_below(&random, MOST - 400);
        size_t period = 2 + gt_random_below(&random, 14);
        size_t n = 0;
        for (size_t i = 0; i < count; i++) {
            const double kinds[] = {gt_random_unit(&random),      (double)i,
                                    (double)(i % period),         (double)(i % 2),
                                    i % period ? (double)i : NAN, i % period ? NAN : -(double)i};
            values[i] = kinds[trial % G_N_ELEMENTS(kinds)];
            if (!isnan(values[i]))
                sorted[n++] = values[i];
        }
        qsort(sorted, n, sizeof *sorted, rising);
        ck_assert_double_eq(gt_median_of(values, NULL, count, scratch),
                            (sorted[(n - 1) / 2] + sorted[n / 2]) / 2);
    }
}

TEST(a_field_is_the_number_that_strtod_reads) {
    static const char letters[] = "0123456789012345678901234567890123456789....e-/:\xc3";
    gt_random random = {10};
    for (size_t trial = 0; trial < 100000; trial++) {
        char text[24];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = letters[gt_random_below(&random, strlen(letters))];
        text[0] = one_in(&random, 4) ? '-' : text[0];
        text[gt_random_below(&random, 13)] = text[sizeof text - 1] = '\0';
        char *expected_end = NULL;
        double expected = strtod(text, &expected_end);
        bool is_number = expected_end > text && isfinite(expected);
        double number = 0;
        const char *end = gt_number_scan(text, text + sizeof text, &number);
        if (is_number ? end != expected_end || number != expected : end != NULL)
            ck_abort_msg("%s gives %.17g, not %.17g", text, number, expected);
    }
}

TEST(an_index_of_texts_numbers_them_as_a_hash_table_of_glib_does) {
    gt_random random = {9};
    g_autoptr(GHashTable) expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(gt_text_index) index = {0};
    for (size_t trial = 0; trial < 20000; trial++) {
        size_t size = gt_random_below(&random, 70);
        g_autofree char *text = g_strnfill(size, 'a');
        if (size > 0)
            text[gt_random_below(&random, size)] = (char)('a' + gt_random_below(&random, 3));
        uint32_t code_plus_1 = GPOINTER_TO_UINT(g_hash_table_lookup(expected, text));
        if (gt_text_index_find(&index, text, size) != (code_plus_1 ? code_plus_1 - 1 : GT_NO_CODE))
            ck_abort_msg("\"%s\" has the wrong code", text);
        if (code_plus_1)
            continue;
        ck_assert(gt_text_index_add(&index, text, size, NULL));
        guint count = g_hash_table_size(expected);
        g_hash_table_insert(expected, g_steal_pointer(&text), GUINT_TO_POINTER(count + 1));
    }
}

static void note_field(void *field, size_t size, void *fields) {
    g_autofree char *text = g_strndup(field, size);
    g_string_append_printf(fields, "[%s]", g_strstrip(text));
}

static void note_end(G_GNUC_UNUSED int terminator, void *fields) {
    g_string_append_c(fields, '$');
}

TEST(a_line_is_split_as_libcsv_splits_it) {
    static const char *const pieces[] = {
        "1.5",       "word",     "\u00e9",         ",",          ",", ",", "\t", "\t", " ", "\"",
        ",\"a b\",", "\t\"\"\t", ",\" a,,\tb\" ,", "\t\"\t,\"\t"};
    gt_random random = {8};
    for (size_t trial = 0; trial < 20000; trial++) {
        char separator = trial % 2 ? ',' : '\t';
        g_autoptr(GString) line = g_string_new(trial % 3 ? "x" : "\"x\"");
        for (size_t k = gt_random_below(&random, trial % 5 ? 8 : 80); k > 0; k--)
            g_string_append(line, PICK(&random, pieces));
        g_string_append_c(line, '\n');
        g_autoptr(GString) expected = g_string_new(NULL);
        struct csv_parser parser;
        csv_init(&parser, CSV_APPEND_NULL);
        csv_set_delim(&parser, (unsigned char)separator);
        csv_parse(&parser, line->str, line->len, note_field, note_end, expected);
        csv_free(&parser);
        g_auto(gt_csv_tokenizer) tokenizer;
        gt_csv_tokenizer_init(&tokenizer, "", separator);
        bool fed = gt_csv_tokenizer_feed(&tokenizer, (gt_lines){line->str, line->len, 1}, NULL);
        g_autoptr(GString) got = g_string_new(NULL);
        for (size_t j = 0; j < tokenizer.record.n_fields; j++)
            g_string_append_printf(got, "[%s]", gt_record_field(&tokenizer.record, j));
        g_string_append(got, tokenizer.complete ? "$" : "");
        if (!fed || !g_string_equal(got, expected))
            ck_abort_msg("%s gives %s, not %s", line->str, got->str, expected->str);
    }
}

typedef struct style {
    const char *separator;
    const char *line_end;
    bool decimal_comma;
    bool quote_all;
    bool row_numbers;
} style;

static void write_field(GString *file, const style *how, const char *field, bool first) {
    g_string_append(file, first ? "" : how->separator);
    bool spaced = how->separator[0] == ' ';
    if (!how->quote_all && !strpbrk(field, "\"\n") && !strchr(field, how->separator[0]) &&
        (*field || !spaced)) {
        g_string_append(file, field);
        return;
    }
    g_autoptr(GString) escaped = g_string_new(field);
    g_string_replace(escaped, "\"", "\"\"", 0);
    g_string_append_printf(file, "\"%s\"", escaped->str);
}

/* The cells depend on `cells` alone. Column j is numeric if bit j of `numeric` is set. */
static const char *write_table(gt_random cells, const style *how, GString *file) {
    static const char *const words[] = {"red",        "dark blue",  "a,b",           "c;d",
                                        "say \"no\"", "two\nlines", "\u00e9t\u00e9", "None"};
    size_t n_columns = 2 + gt_random_below(&cells, 5);
    size_t n_rows = 3 + gt_random_below(&cells, 60);
    uint64_t numeric = gt_random_next(&cells) | 1;
    for (size_t i = 0; i <= n_rows; i++) {
        if (how->row_numbers)
            write_field(file, how, i ? format("%zu", i) : "", true);
        for (size_t j = 0; j < n_columns; j++) {
            char number[32];
            g_snprintf(number, sizeof number, "%.2f", 200 * gt_random_unit(&cells) - 100);
            g_strdelimit(number, ".", how->decimal_comma ? ',' : '.');
            const char *field = numeric >> j & 1 ? number : PICK(&cells, words);
            if (j > 0 && i > 1 && one_in(&cells, 10))
                field = "";
            if (i == 0)
                field = j ? format("x%zu", j) : "y";
            write_field(file, how, field, j == 0 && !how->row_numbers);
        }
        g_string_append(file, how->line_end);
    }
    return keep(g_string_free(file, FALSE), g_free);
}

TEST(the_way_a_table_is_saved_changes_nothing) {
    static const char *const separators[] = {",", ", ", ";", "\t", " ", "   ", "|"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n"};
    static const char *const openings[] = {"", "", "\xef\xbb\xbf", "Measurements\n\n"};
    static const style clean = {",", "\n", .quote_all = true};
    gt_random random = {3};
    for (size_t trial = 0; trial < 600; trial++) {
        gt_random cells = {gt_random_next(&random)};
        style how = {PICK(&random, separators), PICK(&random, line_ends), one_in(&random, 2),
                     one_in(&random, 3), one_in(&random, 4)};
        const char *text = write_table(cells, &how, g_string_new(PICK(&random, openings)));
        const char *expected = prepared(write_table(cells, &clean, g_string_new("")),
                                        (setup){.read.separator = TYPED(",")});
        const char *got = prepared(text, (setup){0});
        ck_assert_msg(g_str_equal(got, expected), "%.600s\ngives %.300s", text, got);
    }
}

TEST(libsvm_text_gives_back_its_matrix) {
    gt_random random = {4};
    for (size_t trial = 0; trial < 200; trial++) {
        enum {
            ROWS = 6,
            COLUMNS = 9
        };
        double x[ROWS][COLUMNS] = {{1, [COLUMNS - 1] = 1}};
        g_autoptr(GString) file = g_string_new(NULL);
        for (size_t i = 0; i < ROWS; i++) {
            uint32_t order[COLUMNS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
            gt_random_shuffle(&random, order, COLUMNS, one_in(&random, 2) ? COLUMNS : 0);
            g_string_append_printf(file, "%zu", i % 2);
            for (size_t k = 0; k < COLUMNS; k++) {
                double *entry = &x[i][order[k]];
                *entry = one_in(&random, 3) ? gt_random_unit(&random) - 0.5 : *entry;
                if (*entry != 0)
                    g_string_append_printf(file, " %zu:%.17g", order[k] + trial % 2, *entry);
            }
            g_string_append(file, one_in(&random, 4) ? " # 1:2\r\n" : "\n");
        }
        const gt_frame *frame = frame_of(file->str, (setup){.formula = ""});
        ck_assert_mem_eq(rows_of(recipe_of(frame, all_rows(frame), (setup){0}), frame)->x, x,
                         sizeof x);
    }
}

/* A term is a set of the four variables, and a formula a set of those 15 terms: 16 bits. */
static unsigned write_terms(gt_random *random, size_t depth, GString *text) {
    if (depth == 0 || one_in(random, 5)) {
        size_t variable = gt_random_below(random, 5);
        g_string_append_c(text, "abcd."[variable]);
        return variable < 4 ? 1U << (1U << variable) : 1U << 1 | 1U << 2 | 1U << 4 | 1U << 8;
    }
    char sign = "++-:*"[gt_random_below(random, 5)];
    unsigned left = write_terms(random, depth - 1, g_string_append_c(text, '('));
    unsigned right = write_terms(random, depth - 1, g_string_append_c(text, sign));
    g_string_append_c(text, ')');
    unsigned products = 0;
    for (unsigned i = 0; i < 16; i++)
        for (unsigned j = 0; j < 16; j++)
            products |= (left >> i & right >> j & 1) << (i | j);
    return sign == '+'   ? left | right
           : sign == '-' ? left & ~right
           : sign == ':' ? products
                         : left | right | products;
}

TEST(a_formula_expands_as_sets_of_terms_do) {
    static const int primes[] = {2, 3, 5, 7};
    const gt_table *table = table_of("a,b,c,d,y\n2,3,5,7,p\n1,1,1,1,q\n", (setup){0});
    gt_random random = {5};
    for (size_t trial = 0; trial < 1000; trial++) {
        g_autoptr(GString) formula = g_string_new("y ~ ");
        unsigned expected = write_terms(&random, 4, formula);
        if (!expected)
            continue;
        const gt_frame *frame = frame_of_table(table, (setup){.formula = formula->str});
        const gt_recipe *recipe = recipe_of(frame, all_rows(frame), (setup){0});
        const double *first_row = rows_of(recipe, frame)->x;
        unsigned terms = 0;
        for (size_t j = 0; j < gt_recipe_layout(recipe)->n_columns; j++) {
            unsigned term = 0;
            for (unsigned v = 0; v < 4; v++)
                term |= ((int)first_row[j] % primes[v] == 0) << v;
            terms ^= 1U << term;
        }
        ck_assert_msg(terms == expected, "%s", formula->str);
    }
}

TEST(damaged_text_is_read_or_refused_in_words) {
    static const char *const files[] = {
        "Title\n,x,g,y\n1,1.5,\"a,b\",no\n2,NA,c,yes\n3,4,c,no\n", "1 1:2 3:4 # c\n0 2:1\n",
        "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,'a'\n2,b\n"};
    static const char marks[] = ",;\t \"'\n\r.:-e0#%@{\\`()~*\xc3";
    gt_random random = {6};
    for (size_t trial = 0; trial < 3000; trial++) {
        g_autofree char *text = g_strdup(files[trial % 3]);
        g_autofree char *formula = g_strdup(trial % 3 == 1 ? "label ~ ." : "y ~ . + I(x^2):log(x)");
        char *target = one_in(&random, 4) ? formula : text;
        for (size_t k = gt_random_below(&random, 4); k < 4; k++)
            target[gt_random_below(&random, strlen(target))] =
                marks[gt_random_below(&random, sizeof marks - 1)];
        const char *shown = prepared(text, (setup){.formula = formula});
        ck_assert(*shown && g_utf8_validate(shown, -1, NULL));
    }
}
