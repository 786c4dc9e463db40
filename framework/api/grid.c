#include "api/entry.h"

struct gridtune_grid {
    GString *text;
    char *last_name;
};

gridtune_grid *gridtune_grid_new(void) {
    gridtune_grid *grid = g_new0(gridtune_grid, 1);
    grid->text = g_string_new(NULL);
    return grid;
}

/* A name that comes back later is merged when the text is read, which also reports any mistake. */
void gridtune_grid_add_word(gridtune_grid *grid, const char *name, const char *value) {
    if (name && g_strcmp0(name, grid->last_name) == 0) {
        g_string_append_c(grid->text, ',');
    } else {
        g_string_append_printf(grid->text, "%s%s=", grid->text->len ? " " : "", name ? name : "");
        g_free(grid->last_name);
        grid->last_name = g_strdup(name);
    }
    g_string_append(grid->text, value ? value : "");
}

void gridtune_grid_add_number(gridtune_grid *grid, const char *name, double value) {
    gridtune_grid_add_word(grid, name, gt_number_format(value).text);
}

const char *gridtune_grid_text(const gridtune_grid *grid) {
    return grid->text->str;
}

void gridtune_grid_free(gridtune_grid *grid) {
    if (!grid)
        return;
    g_string_free(grid->text, TRUE);
    g_free(grid->last_name);
    g_free(grid);
}
