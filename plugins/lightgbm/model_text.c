#include "lightgbm/model_text.h"

#include "common/c_locale.h"
#include "lightgbm/read_forest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_NAME "Column_"
/* An underscore, a column's number and the final NUL. */
#define SUFFIX_SIZE 24

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* ---- Updating the trees ---- */

static void write_splits(FILE *out, const char *line, const booster_tree *tree) {
    bool kinds = starts_with(line, "decision_type=");
    size_t side = starts_with(line, "right_child=");
    for (size_t i = 0; i < tree->n_splits; i++) {
        const booster_split *split = &tree->splits[i];
        fprintf(out, "%s%" PRId32, i ? " " : "",
                kinds ? (int32_t)split->kind : split->children[side]);
    }
}

/* LightGBM numbers a tree's sets in the order of their splits. */
static void write_set_boundaries(FILE *out, const booster_tree *tree) {
    size_t n_words = 0;
    fputc('0', out);
    for (size_t i = 0; i < tree->n_splits; i++) {
        if (!(tree->splits[i].kind & SPLIT_CATEGORICAL))
            continue;
        n_words += tree->splits[i].n_words;
        fprintf(out, " %zu", n_words);
    }
}

static void write_sets(FILE *out, const booster_tree *tree) {
    const char *separator = "";
    for (size_t i = 0; i < tree->n_splits; i++) {
        const booster_split *split = &tree->splits[i];
        if (!(split->kind & SPLIT_CATEGORICAL))
            continue;
        for (size_t w = 0; w < split->n_words; w++, separator = " ")
            fprintf(out, "%s%" PRIu32, separator, tree->sets[split->first_word + w]);
    }
}

static void write_leaves(FILE *out, const booster_tree *tree) {
    for (size_t i = 0; i <= tree->n_splits; i++)
        fprintf(out, "%s%.17g", i ? " " : "", tree->leaves[i]);
}

/* Writes offset + unit * number for each number in the rest of a line. */
static void write_converted(FILE *out, const char *numbers, double unit, double offset) {
    const char *end = numbers + strcspn(numbers, "\n");
    if (unit == 1 && offset == 0) {
        fwrite(numbers, 1, (size_t)(end - numbers), out);
        return;
    }
    for (const char *next = numbers; next < end; next += strcspn(next, " \n") + 1)
        fprintf(out, "%s%.17g", next > numbers ? " " : "", offset + unit * strtod(next, NULL));
}

static void write_tree_line(FILE *out, const char *line, const booster_tree *tree,
                            const booster_scaling *scaling, double offset) {
    size_t key_length = strcspn(line, "=\n");
    const char *values = line + key_length + (line[key_length] == '=');
    fwrite(line, 1, (size_t)(values - line), out);
    if (starts_with(line, "decision_type=") || starts_with(line, "left_child=") ||
        starts_with(line, "right_child="))
        write_splits(out, line, tree);
    else if (starts_with(line, "cat_boundaries="))
        write_set_boundaries(out, tree);
    else if (starts_with(line, "cat_threshold="))
        write_sets(out, tree);
    else if (starts_with(line, "leaf_value="))
        write_leaves(out, tree);
    else if (starts_with(line, "internal_value="))
        write_converted(out, values, scaling->score_unit, offset);
    else if (starts_with(line, "split_gain="))
        write_converted(out, values, scaling->gain_unit, 0);
    else if (starts_with(line, "leaf_weight=") || starts_with(line, "internal_weight="))
        write_converted(out, values, booster_hessian_unit(scaling), 0);
    else
        write_converted(out, values, 1, 0);
    fputc('\n', out);
}

/* The header ends with the length of each tree's text, so the two are written side by side. */
static void write_parts(FILE *header, FILE *body, const booster_forest *forest,
                        const booster_scaling *scaling) {
    const char *line = forest->text;
    for (; !starts_with(line, "Tree="); line = next_line(line))
        if (*line != '\n' && !starts_with(line, "tree_sizes="))
            fwrite(line, 1, (size_t)(next_line(line) - line), header);
    for (size_t t = 0; t < forest->n_rounds * forest->n_scores; t++) {
        long start = ftell(body);
        double offset = booster_has_bias(forest, t) ? scaling->score_offset : 0;
        do {
            write_tree_line(body, line, &forest->trees[t], scaling, offset);
            line = next_line(line);
        } while (!starts_with(line, "Tree=") && !starts_with(line, "end of trees"));
        fprintf(header, "%s%ld", t ? " " : "tree_sizes=", ftell(body) - start);
    }
    fputs("\n\n", header);
    fputs(line, body);
}

typedef struct text_buffer {
    FILE *stream;
    char *text;
    size_t length;
} text_buffer;

static void free_buffer(void *data) {
    text_buffer *buffer = data;
    fclose(buffer->stream);
    free(buffer->text);
}

/* It lasts until the call ends. NULL after a failure. */
static text_buffer *open_buffer(gridtune_call *call) {
    text_buffer *buffer = call->allocate(call, GRIDTUNE_CALL, 1, sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->stream = open_memstream(&buffer->text, &buffer->length);
    if (!buffer->stream) {
        call->fail(call, "there is no memory for the model's text");
        return NULL;
    }
    return call->defer(call, GRIDTUNE_CALL, free_buffer, buffer) ? buffer : NULL;
}

static bool is_complete(const text_buffer *buffer) {
    return fflush(buffer->stream) == 0 && !ferror(buffer->stream);
}

bool lightgbm_update_text(gridtune_call *call, booster_forest *forest,
                          const booster_scaling *scaling) {
    text_buffer *header = open_buffer(call);
    text_buffer *body = open_buffer(call);
    if (!header || !body)
        return false;
    locale_t caller_locale = enter_c_locale();
    write_parts(header->stream, body->stream, forest, scaling);
    leave_c_locale(caller_locale);
    if (!is_complete(header) || !is_complete(body))
        return call->fail(call, "there is no memory for the model's text");
    char *text = call->allocate(call, GRIDTUNE_MODEL, header->length + body->length + 1, 1);
    if (!text)
        return false;
    memcpy(text, header->text, header->length);
    memcpy(text + header->length, body->text, body->length);
    forest->text = text;
    return true;
}

/* ---- Exporting ---- */

/* LightGBM separates names with spaces, and refuses the characters that JSON would misread. */
static bool is_allowed(char character) {
    return (unsigned char)character > ' ' && !strchr("\",:[]{}\\", character);
}

/* Whether a column other than `column` has the name, from the start or after its renaming. */
static bool is_taken(const gridtune_layout *layout, char *const *names, size_t column) {
    for (size_t j = 0; j < layout->n_columns; j++)
        if (j != column && strcmp(j < column ? names[j] : layout->names[j], names[column]) == 0)
            return true;
    return false;
}

/* The columns' names in a form that LightGBM takes. NULL after a failure. */
static char **feature_names(gridtune_call *call) {
    const gridtune_layout *layout = call->layout;
    char **names = call->allocate(call, GRIDTUNE_CALL, layout->n_columns, sizeof *names);
    if (!names)
        return NULL;
    for (size_t j = 0; j < layout->n_columns; j++) {
        size_t length = strlen(layout->names[j]);
        names[j] = call->allocate(call, GRIDTUNE_CALL, length + SUFFIX_SIZE, 1);
        if (!names[j])
            return NULL;
        for (size_t i = 0; i < length; i++)
            names[j][i] = is_allowed(layout->names[j][i]) ? layout->names[j][i] : '_';
        if (length && strcmp(names[j], layout->names[j]) == 0)
            continue;
        for (size_t suffix = 2; !*names[j] || is_taken(layout, names, j); suffix++)
            snprintf(names[j] + length, SUFFIX_SIZE, "_%zu", suffix);
    }
    return names;
}

static void export_line(gridtune_call *call, const char *line, char *const *names) {
    size_t n_columns = call->layout->n_columns;
    const char *end = next_line(line);
    if (starts_with(line, "feature_names=")) {
        for (size_t j = 0; j < n_columns; j++)
            call->print(call, "%s%s", j ? " " : "feature_names=", names[j]);
        call->print(call, "\n");
        return;
    }
    if (starts_with(line, DEFAULT_NAME)) { /* a line of the feature importances */
        char *rest = NULL;
        size_t column = strtoul(line + strlen(DEFAULT_NAME), &rest, 10);
        if (column < n_columns && rest < end) {
            call->print(call, "%s", names[column]);
            line = rest;
        }
    }
    call->write(call, line, (size_t)(end - line));
}

bool lightgbm_export(gridtune_call *call, const void *model) {
    const booster_forest *forest = model;
    if (!call->layout->names) {
        call->write(call, forest->text, strlen(forest->text));
        return true;
    }
    char **names = feature_names(call);
    if (!names)
        return false;
    for (const char *line = forest->text; *line; line = next_line(line))
        export_line(call, line, names);
    return true;
}
