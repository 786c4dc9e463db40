/* Checks that some plugins can form a chain, and makes its table. */
#include "plugin/chain.h"

#include <string.h>

/* A chain has these flags if all of its parts do. */
#define FLAGS_OF_ALL                                                                               \
    (GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_WEIGHTS | GRIDTUNE_MISSING |              \
     GRIDTUNE_FACTORS | GRIDTUNE_CONTRASTS | GRIDTUNE_ANY_ISA)
/* It has these if its model does. */
#define FLAGS_OF_MODEL                                                                             \
    (GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS | GRIDTUNE_FREE_PROBABILITIES | GRIDTUNE_OFFSETS)

static const gridtune_plugin *table_of(const gt_chain *chain, size_t part) {
    return &chain->parts[part].plugin->table;
}

/* ---- Checking ---- */

static bool check_part(const gt_chain *chain, size_t part, GError **error) {
    const gridtune_plugin *table = table_of(chain, part);
    bool is_step = table->flags & GRIDTUNE_STEP;
    if (part < chain->n_steps && !is_step)
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "%s is a model, so it must come last; write the steps first, as in STEP+%s, or "
            "put a comma between models to compare them",
            table->name, table->name);
    if (part == chain->n_steps && is_step)
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "%s is a step, so a model must follow it, as in %s+MODEL", table->name,
                       table->name);
    if (table->evaluate || table->flags & (GRIDTUNE_OPEN | GRIDTUNE_ROW_NUMBERS))
        return GT_FAIL(
            error, GRIDTUNE_BAD_INPUT,
            "%s cannot be part of a chain, which needs plugins that declare their parameters "
            "and take prepared columns",
            table->name);
    for (size_t earlier = 0; earlier < part; earlier++)
        if (strcmp(table_of(chain, earlier)->name, table->name) == 0)
            return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "%s is in the chain twice", table->name);
    /* A fault in a part's own schema is reported under the part's name. */
    g_autoptr(gt_schema) schema = gt_schema_new(table, error);
    return schema != NULL;
}

/* ---- Parameters ---- */

static const char *keep_text(gt_chain *chain, char *text) {
    const char *kept = g_string_chunk_insert(chain->texts, text);
    g_free(text);
    return kept;
}

/* Puts the step's name before each name in a list or a condition. `text` may be NULL. */
static const char *qualify(gt_chain *chain, const char *step, const char *text,
                           const char *separator) {
    if (!text)
        return NULL;
    g_auto(GStrv) items = g_strsplit(text, separator, -1);
    GString *qualified = g_string_new(NULL);
    for (char **item = items; *item; item++) {
        if (!*g_strstrip(*item))
            continue;
        g_string_append(qualified, qualified->len ? separator : "");
        if (!g_str_has_prefix(*item, "task="))
            g_string_append_printf(qualified, "%s:", step);
        g_string_append(qualified, *item);
    }
    return keep_text(chain, g_string_free(qualified, FALSE));
}

/* Each value gives the model other rows. The chain itself sees what a step can share between them.
 */
static gridtune_parameter step_parameter(gt_chain *chain, const char *step,
                                         gridtune_parameter own) {
    own.name = qualify(chain, step, own.name, ",");
    own.aliases = qualify(chain, step, own.aliases, ",");
    own.active = qualify(chain, step, own.active, " ");
    own.sharing = GRIDTUNE_KEY;
    own.shared_when = NULL;
    return own;
}

static bool some_step_has(const gt_chain *chain, const char *name) {
    for (size_t s = 0; s < chain->n_steps; s++)
        for (size_t j = 0; j < chain->parts[s].n_values; j++)
            if (strcmp(table_of(chain, s)->parameters[j].name, name) == 0)
                return true;
    return false;
}

/* It keeps its bare name unless a step has that name too. Then the bare name is still an alias, by
 * which the model's conditions find it. */
static gridtune_parameter model_parameter(gt_chain *chain, gridtune_parameter own) {
    if (strcmp(own.name, gt_scale_parameter.name) == 0 || !some_step_has(chain, own.name))
        return own;
    own.aliases = keep_text(chain, g_strjoin(",", own.name, own.aliases, NULL));
    own.name = qualify(chain, table_of(chain, chain->n_steps)->name, own.name, ",");
    return own;
}

static void add_parameters(gt_chain *chain, size_t index, GArray *all) {
    gt_chain_part *part = &chain->parts[index];
    const gridtune_plugin *table = &part->plugin->table;
    bool is_model = index == chain->n_steps;
    bool scales = table->flags & GRIDTUNE_SCALE;
    part->scale = GT_NONE;
    if (scales && is_model) {
        part->scale = all->len;
        g_array_append_val(all, gt_scale_parameter);
    }
    part->first_value = all->len;
    for (const gridtune_parameter *own = table->parameters; own->name; own++, part->n_values++) {
        gridtune_parameter joined =
            is_model ? model_parameter(chain, *own) : step_parameter(chain, table->name, *own);
        g_array_append_val(all, joined);
    }
    if (scales && !is_model) {
        part->scale = all->len;
        gridtune_parameter scale = step_parameter(chain, table->name, gt_scale_parameter);
        g_array_append_val(all, scale);
    }
}

/* ---- The table ---- */

static uint32_t join_flags(const gt_chain *chain) {
    uint32_t of_model = table_of(chain, chain->n_steps)->flags;
    uint32_t of_all = of_model & FLAGS_OF_ALL;
    for (size_t s = 0; s < chain->n_steps; s++)
        of_all &= table_of(chain, s)->flags;
    uint32_t flags = of_all | (of_model & FLAGS_OF_MODEL);
    /* Class weights are for the model alone, so they must not be folded into the steps' rows. */
    if (flags & GRIDTUNE_CLASSIFIES && of_model & (GRIDTUNE_WEIGHTS | GRIDTUNE_CLASS_WEIGHTS))
        flags |= GRIDTUNE_CLASS_WEIGHTS;
    /* A step's output is dense, and scaling would fill the zeros. */
    const gridtune_plugin *first = table_of(chain, 0);
    if (first->transform && !(first->flags & GRIDTUNE_SCALE))
        flags |= first->flags & GRIDTUNE_SPARSE;
    if (first->flags & GRIDTUNE_ALL_LEVELS && first->width && !first->source_column)
        flags |= GRIDTUNE_FACTORS | GRIDTUNE_ALL_LEVELS;
    return flags;
}

static void append_part(GString *text, const char *separator, const char *part) {
    g_string_append_printf(text, "%s%s", text->len ? separator : "", part);
}

static void join_texts(gt_chain *chain, gridtune_plugin *joined) {
    GString *name = g_string_new(NULL);
    GString *version = g_string_new(NULL);
    GString *title = g_string_new(NULL);
    GString *width = g_string_new(NULL);
    for (size_t s = 0; s <= chain->n_steps; s++) {
        const gridtune_plugin *table = table_of(chain, s);
        append_part(name, GT_PART_SEPARATOR, table->name);
        append_part(version, GT_PART_SEPARATOR, table->version);
        append_part(title, " " GT_PART_SEPARATOR " ", table->title ? table->title : table->name);
        if (s < chain->n_steps)
            append_part(width, GT_PART_SEPARATOR,
                        table->transform && table->width ? table->width : "p");
    }
    joined->name = keep_text(chain, g_string_free(name, FALSE));
    joined->version = keep_text(chain, g_string_free(version, FALSE));
    joined->title = keep_text(chain, g_string_free(title, FALSE));
    joined->width = keep_text(chain, g_string_free(width, FALSE));
}

static void join_functions(const gt_chain *chain, gridtune_plugin *joined) {
    bool can_save = true;
    bool keeps_columns = true;
    for (size_t s = 0; s <= chain->n_steps; s++) {
        const gridtune_plugin *table = table_of(chain, s);
        can_save &= table->resample || (table->save && table->load);
        keeps_columns &= !table->transform || !table->width || table->source_column;
        if (table->unavailable && table->unavailable())
            joined->unavailable = table->unavailable;
    }
    joined->fit = gt_chain_fit;
    joined->predict = gt_chain_predict;
    joined->describe = gt_chain_describe;
    joined->estimate = gt_chain_estimate;
    joined->save = can_save ? gt_chain_save : NULL;
    joined->load = can_save ? gt_chain_load : NULL;
    const gridtune_plugin *model = table_of(chain, chain->n_steps);
    joined->importance = keeps_columns && model->importance ? gt_chain_importance : NULL;
    joined->explain = keeps_columns && model->explain ? gt_chain_explain : NULL;
}

static void join_lists(gt_chain *chain, gt_plugin *joined) {
    GArray *parameters = g_array_new(TRUE, TRUE, sizeof(gridtune_parameter));
    GArray *citations = g_array_new(TRUE, TRUE, sizeof(gridtune_citation));
    for (size_t s = 0; s <= chain->n_steps; s++) {
        add_parameters(chain, s, parameters);
        for (const gridtune_citation *work = table_of(chain, s)->citations; work->title; work++)
            g_array_append_vals(citations, work, 1);
    }
    joined->table.parameters = joined->parameters = (void *)g_array_free(parameters, FALSE);
    joined->table.citations = joined->citations = (void *)g_array_free(citations, FALSE);
}

gt_plugin *gt_chain_join(GPtrArray *plugins, GError **error) {
    g_autoptr(gt_plugin) joined = g_new0(gt_plugin, 1);
    gt_chain *chain = joined->chain = g_new0(gt_chain, 1);
    chain->n_steps = plugins->len - 1;
    chain->parts = g_new0(gt_chain_part, plugins->len);
    chain->texts = g_string_chunk_new(256);
    for (size_t s = 0; s <= chain->n_steps; s++)
        chain->parts[s].plugin = g_ptr_array_steal_index(plugins, 0);
    for (size_t s = 0; s <= chain->n_steps; s++)
        if (!check_part(chain, s, error))
            return NULL;
    const gridtune_plugin *model = table_of(chain, chain->n_steps);
    joined->table = (gridtune_plugin){GRIDTUNE_PLUGIN_HEAD, .flags = join_flags(chain),
                                      .probabilities_when = model->probabilities_when,
                                      .default_metrics = model->default_metrics};
    join_functions(chain, &joined->table);
    join_texts(chain, &joined->table); /* after the parts' `unavailable`, which may set versions */
    join_lists(chain, joined);
    if (!(joined->table.flags & (GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES))) {
        gt_set_error(
            error, GRIDTUNE_BAD_INPUT,
            "%s can do no task: one part is for classification, and another for regression",
            joined->table.name);
        return NULL;
    }
    chain->schema = gt_schema_new(&joined->table, error);
    return chain->schema ? g_steal_pointer(&joined) : NULL;
}

void gt_chain_free(gt_chain *chain) {
    if (!chain)
        return;
    gt_schema_free(chain->schema);
    for (size_t s = 0; s <= chain->n_steps; s++)
        gt_plugin_free(chain->parts[s].plugin);
    g_string_chunk_free(chain->texts);
    g_free(chain->parts);
    g_free(chain);
}
