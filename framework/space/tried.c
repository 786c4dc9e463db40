/* A space that is not given beforehand, but follows the candidates that are tried. */
#include "base/compare.h"
#include "space/candidate.h"
#include "space/space_internal.h"

void gt_space_adopt_words(const gt_space *space, gridtune_value *values) {
    for (size_t j = 0; j < space->n_dimensions; j++) {
        if (!values[j].word)
            continue;
        if (gt_parameter_is_text(&space->schema->parameters[j]) ||
            !gt_schema_restore(space->schema, j, &values[j]))
            values[j].word = g_string_chunk_insert_const(space->context.words, values[j].word);
    }
}

static int compare_values(const void *first, const void *second) {
    const gridtune_value *a = first;
    const gridtune_value *b = second;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return g_strcmp0(a->word, b->word);
}

static void widen_dimension(gt_space *space, size_t parameter, gridtune_value value) {
    gt_dimension *dimension = &space->dimensions[parameter];
    GArray *values = dimension->axis.values;
    if (!space->was_widened)
        g_array_set_size(values, 0);
    if (g_array_binary_search(values, &value, compare_values, NULL))
        return;
    g_array_append_val(values, value);
    g_array_sort(values, compare_values);
    dimension->used = true;
    if (values->len == 2)
        g_array_append_val(space->searched, parameter);
    if (compare_values(&value, &dimension->initial) != 0)
        gt_space_mark_given(space, parameter);
}

static int compare_places(const void *a, const void *b) {
    return GT_COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void gt_space_widen(gt_space *space, const gridtune_value *values) {
    for (size_t j = 0; j < space->n_dimensions; j++)
        widen_dimension(space, j, values[j]);
    g_array_sort(space->named, compare_places);
    g_array_sort(space->searched, compare_places);
    space->was_widened = true;
}
