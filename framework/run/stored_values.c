#include "run/stored_values.h"

#include "options/given_grid.h"
#include "run/request_file.h"
#include "space/schema/parts.h"

#include <string.h>

static void mark_stored(GArray *entries) {
    for (size_t i = 0; i < entries->len; i++)
        g_array_index(entries, gt_grid_entry, i).item.source = GT_FROM_RUN;
}

/* The first release kept the name of a grid file, and not its rows. */
static bool add_stored_file(gt_grid *grid, const gt_run *run, GError **error) {
    const json_t *input = json_object_get(run->request, "grid");
    if (!input)
        return true;
    g_autofree char *path = gt_input_find(input, run->home, &(bool){false});
    if (!path)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s, the grid of %s, has moved or is gone; give it again as --grid",
                       gt_member_shown(input, "name"), run->name);
    g_autoptr(gt_table) file = gt_table_read(path, &(gt_read_settings){0}, error);
    if (!file || !gt_grid_add_table(grid, file, error))
        return false;
    mark_stored(grid->fields);
    return true;
}

/* Leaves out the parameters that the caller's rows give. */
static void add_crossed(gt_grid *grid, const gt_grid *from, const gt_grid *given, bool widens) {
    for (size_t i = 0; i < from->crossed->len; i++) {
        gt_grid_entry entry = g_array_index(from->crossed, gt_grid_entry, i);
        entry.item.widens |= widens;
        if (from == given ||
            !g_ptr_array_find_with_equal_func(given->columns, entry.name, g_str_equal, NULL))
            gt_grid_add(grid, entry.name, entry.item);
    }
    for (size_t i = 0; i < from->keys->len; i++)
        gt_grid_mark_key(grid, from->keys->pdata[i]);
}

gt_grid *gt_widened_grid(const gt_run *run, const gt_job *job, bool widens, GError **error) {
    g_autoptr(gt_grid) given = gt_given_grid(job->values, job->options, error);
    if (!given)
        return NULL;
    bool lists = given->rows->len > 0;
    if (job->options->as_given && (lists || given->crossed->len > 0))
        return g_steal_pointer(&given);
    g_autoptr(gt_grid) stored = gt_grid_from_json(run->request);
    if (!stored) {
        gt_set_error(error, GRIDTUNE_BAD_INPUT, "the values in %s/request.json are damaged",
                     run->name);
        return NULL;
    }
    if (!lists && !add_stored_file(stored, run, error))
        return NULL;
    g_autoptr(gt_grid) grid = gt_grid_new();
    add_crossed(grid, stored, given, false);
    add_crossed(grid, given, given, widens && !lists);
    return gt_grid_copy_rows(grid, lists ? given : stored, error) ? g_steal_pointer(&grid) : NULL;
}

gt_grid *gt_candidate_grid(const json_t *candidate, const gt_job *job, GError **error) {
    g_autoptr(gt_grid) given = gt_given_grid(job->values, job->options, error);
    if (!given)
        return NULL;
    g_autoptr(gt_grid) grid = gt_grid_new();
    /* In a chain, a step may have a parameter with the name of one of the model's. */
    const char *last_part = g_strrstr(gt_member_shown(candidate, "model"), GT_PART_SEPARATOR);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(candidate, "params"), name, value) {
        gt_item item = gt_item_from_json(value);
        item.source = GT_FROM_CANDIDATE;
        g_autofree char *whole = last_part && !strchr(name, ':')
                                     ? g_strconcat(last_part + 1, ":", name, NULL)
                                     : g_strdup(name);
        if (item.kind != GT_ITEM_NONE)
            gt_grid_add(grid, whole, item);
    }
    add_crossed(grid, given, given, false);
    return gt_grid_copy_rows(grid, given, error) ? g_steal_pointer(&grid) : NULL;
}
