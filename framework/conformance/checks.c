#include "conformance/checks.h"

#include "conformance/probe.h"
#include "conformance/test_case.h"
#include "space/schema/rule.h"

/* What a check needs of the table besides its flags. */
typedef enum functions {
    ANY_FUNCTIONS,
    SAVE_AND_LOAD,
    SOME_REPORT,
    EXPLAIN
} functions;

typedef struct entry {
    gt_check about;
    bool (*try_case)(gt_case *subject, GError **error); /* NULL if the first fit is all of it */
    unsigned rows;                                      /* the kinds of problem; 0 for none */
    bool every_choice; /* on plain rows, it also tries each choice in place of its default */
    bool full_size;    /* it needs the real defaults, since a model cut short may learn little */
    bool classes_only;
    bool models_only;
    bool scores_too; /* it also suits a plugin that returns scores */
    uint32_t flags;  /* it applies if the table has all of these */
    functions needs;
} entry;

static const entry entries[] = {
    {.about = {.name = "schema",
               .claim = "the table and its parameters are well formed",
               .advice = "Mend the table; plugin.h describes each field.",
               .basic = true},
     .rows = 0,
     .scores_too = true},
    {.about = {.name = "fitting",
               .claim = "each declared task fits, and predicts legal values",
               .advice = "fit and predict must work with the defaults. Probabilities lie between 0 "
                         "and 1 and sum to 1, and every number is finite.",
               .basic = true},
     .rows = GT_PLAIN_ROWS | GT_SPARSE_ROWS,
     .scores_too = true,
     .every_choice = true},
    {.about =
         {.name = "repeatability",
          .claim = "the same rows, values and seed give the same bits",
          .advice =
              "Draw random numbers from call->seed alone, keep nothing in globals, read no memory "
              "before writing it, and sum in an order that depends on neither lanes nor memory.",
          .basic = true},
     .try_case = gt_check_repeatability,
     .scores_too = true,
     .rows = GT_PLAIN_ROWS | GT_SPARSE_ROWS,
     .every_choice = true},
    {.about = {.name = "missing",
               .claim = "missing values, a new level and a constant column are borne",
               .advice = "Under GRIDTUNE_MISSING any x may be NaN. A column may be constant, and "
                         "predict may meet a level that fit did not.",
               .basic = true},
     .rows = GT_AWKWARD_ROWS},
    {.about = {.name = "order",
               .claim = "predictions, margins and probabilities follow the classes' numbers",
               .advice = "Class k is column k, whatever the order in which a back end meets the "
                         "classes. A higher margin is more like class 1."},
     .try_case = gt_check_order_of_classes,
     .rows = GT_PLAIN_ROWS,
     .full_size = true,
     .models_only = true,
     .classes_only = true},
    {.about = {.name = "absent-class",
               .claim = "training rows may lack a class",
               .advice = "Keep the numbers of layout->n_classes, even where some of them have no "
                         "training row."},
     .try_case = gt_check_absent_class,
     .rows = GT_PLAIN_ROWS,
     .every_choice = true,
     .classes_only = true},
    {.about = {.name = "weights",
               .claim = "row weights reach the fit",
               .advice = "Use rows->weights, or drop GRIDTUNE_WEIGHTS."},
     .try_case = gt_check_weights,
     .rows = GT_WEIGHTED_ROWS,
     .models_only = true,
     .flags = GRIDTUNE_WEIGHTS},
    {.about = {.name = "class-weights",
               .claim = "class weights reach the fit",
               .advice = "Use call->class_weights, or drop GRIDTUNE_CLASS_WEIGHTS."},
     .try_case = gt_check_class_weights,
     .rows = GT_PLAIN_ROWS,
     .classes_only = true,
     .flags = GRIDTUNE_CLASS_WEIGHTS},
    {.about = {.name = "sparse",
               .claim = "sparse rows give much the same model as dense ones",
               .advice = "Sparse columns count from 0, and what is left out is zero."},
     .try_case = gt_check_sparse,
     .rows = GT_SPARSE_ROWS,
     .flags = GRIDTUNE_SPARSE},
    {.about = {.name = "single-rows",
               .claim = "a row alone is predicted as it is in a batch",
               .advice = "Compute each row's answer from that row and the model alone. BLAS rounds "
                         "differently for blocks of different shapes."},
     .try_case = gt_check_single_rows,
     .rows = GT_ALL_ROWS,
     .every_choice = true},
    {.about = {.name = "sharing",
               .claim = "shared fits give the same bits as separate ones",
               .advice = "A split's memo may depend on no parameter, and a group's only on those "
                         "tagged GRIDTUNE_KEY. Under GRIDTUNE_HIGHEST or GRIDTUNE_LOWEST, predict "
                         "must go by its own call's values."},
     .try_case = gt_check_sharing,
     .scores_too = true,
     .rows = GT_ALL_ROWS,
     .every_choice = true},
    {.about =
         {.name = "memos",
          .claim = "any memo may be dropped",
          .advice =
              "Let each memo say for itself whether it is filled; another may have outlived it."},
     .try_case = gt_check_dropped_memos,
     .scores_too = true,
     .rows = GT_ALL_ROWS},
    {.about = {.name = "reports",
               .claim = "describe, importance and estimate answer",
               .advice = "layout->names is NULL for sparse input, and estimate gets only the "
                         "layout's counts."},
     .try_case = gt_check_reports,
     .rows = GT_ALL_ROWS,
     .every_choice = true,
     .needs = SOME_REPORT},
    {.about = {.name = "saving",
               .claim = "a loaded model predicts the same bits",
               .advice = "Save all that predict needs, at full precision, and no pointers."},
     .try_case = gt_check_saving,
     .rows = GT_ALL_ROWS,
     .every_choice = true,
     .needs = SAVE_AND_LOAD},
    {.about = {.name = "explanations",
               .claim = "Shapley values add up to what predict gives",
               .advice =
                   "Add each column's value to that of its predictor_of, explain the class in "
                   "`label`, and name the right kind of total."},
     .try_case = gt_check_explanations,
     .rows = GT_ALL_ROWS,
     .every_choice = true,
     .needs = EXPLAIN},
    {.about = {.name = "damage",
               .claim = "damaged bytes cause no crash",
               .advice =
                   "load must check every size and index against the bytes that it was given."},
     .try_case = gt_check_damage,
     .rows = GT_ALL_ROWS,
     .needs = SAVE_AND_LOAD},
    {.about = {.name = "allocations",
               .claim = "a failed allocation is passed on",
               .advice = "Return false when allocate, memo or defer fails."},
     .try_case = gt_check_allocations,
     .scores_too = true,
     .rows = GT_PLAIN_ROWS | GT_SPARSE_ROWS},
};

const gt_check *gt_check_at(size_t index) {
    return index < G_N_ELEMENTS(entries) ? &entries[index].about : NULL;
}

/* Mistakes in the table that loading lets pass. */
static bool check_table(const gridtune_plugin *table, GError **error) {
    const struct {
        bool wrong;
        const char *text;
    } mistakes[] = {
        {!table->save != !table->load, "has only one of save and load"},
        {table->flags & GRIDTUNE_STEP && table->predict, "is a step's, but has predict"},
        {table->resample && (table->save || table->width),
         "has resample, which needs no save or width"},
        {table->export_model && !table->load, "has export_model, which needs save and load"},
        {table->explain && !table->load, "has explain, which needs save and load"},
        {!(table->flags & GRIDTUNE_CLASSIFIES) &&
             table->flags & (GRIDTUNE_PROBABILITIES | GRIDTUNE_MARGINS | GRIDTUNE_CLASS_WEIGHTS),
         "has a classifier's flags, but not GRIDTUNE_CLASSIFIES"},
        {table->flags & GRIDTUNE_SCALE_RESPONSE && !(table->flags & GRIDTUNE_SCALE),
         "has GRIDTUNE_SCALE_RESPONSE, which needs GRIDTUNE_SCALE"},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(mistakes); s++)
        if (mistakes[s].wrong)
            return GT_FAIL(error, GRIDTUNE_BAD_PLUGIN, "the table %s", mistakes[s].text);
    return true;
}

static const char *reason_to_skip(const entry *check, const gridtune_plugin *table) {
    if (table->evaluate)
        return check->scores_too ? NULL : "it returns scores, and fits no model";
    if (check->rows && table->flags & GRIDTUNE_ROW_NUMBERS)
        return "it takes row numbers, so it cannot be given the check's data";
    if (check->models_only && table->flags & GRIDTUNE_STEP)
        return "it is a step, and predicts nothing";
    if (check->classes_only && !(table->flags & GRIDTUNE_CLASSIFIES))
        return "it does not classify";
    if ((table->flags & check->flags) != check->flags)
        return "it does not declare this";
    if (check->needs == SAVE_AND_LOAD && !table->save)
        return "it has no save and load";
    if (check->needs == EXPLAIN && (!table->explain || table->flags & GRIDTUNE_STEP))
        return "it has no explain";
    if (check->needs == SOME_REPORT && !table->describe && !table->importance && !table->estimate)
        return "it has no describe, importance or estimate";
    return NULL;
}

/* A plugin may decline three classes, and any value but its defaults. */
static bool try_values(const entry *check, gt_case subject, GError **error) {
    g_auto(gt_fitter) fitter = gt_fitter_for(&subject);
    bool must_fit = subject.changed == GT_NONE && subject.problem->n_classes < 3;
    if (!gt_fitter_fit(&fitter, subject.values, must_fit ? error : NULL))
        return !must_fit;
    if (!gt_fitter_predict(&fitter, subject.values, &subject.expected, error))
        return false;
    gt_fitter_end(&fitter, GRIDTUNE_SPLIT);
    if (!check->try_case)
        return true;
    return check->try_case(&subject, error);
}

/* A classifier with margins takes another path when no probabilities are wanted. */
static bool try_with_and_without_probabilities(const entry *check, gt_case subject,
                                               GError **error) {
    uint32_t both = GRIDTUNE_MARGINS | GRIDTUNE_PROBABILITIES;
    if (subject.problem->n_classes && (subject.plugin->table.flags & both) == both &&
        !try_values(check, subject, error))
        return false;
    subject.probabilities = true;
    return try_values(check, subject, error);
}

static bool try_choices(const entry *check, gt_case subject, GError **error) {
    const gridtune_value *defaults = subject.values;
    const gt_space *space = subject.problem->space;
    for (size_t j = 0; j < space->schema->n_own; j++)
        for (size_t place = 0; place < GT_MAX_CHOICES; place++) {
            gridtune_value word;
            if (!gt_candidate_is_active(space, defaults, j) ||
                !gt_case_word(&subject, j, place, &word) || gt_value_equal(word, defaults[j]))
                continue;
            subject.values = gt_case_change(&subject, defaults, j, word);
            subject.changed = j;
            if (!try_with_and_without_probabilities(check, subject, error))
                return false;
        }
    return true;
}

static bool try_problem(const entry *check, gt_case subject, GError **error) {
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    subject.blocks = blocks;
    subject.values = gt_case_defaults(&subject);
    if (!try_with_and_without_probabilities(check, subject, error))
        return false;
    if (!check->every_choice || subject.problem->kind != GT_PLAIN_ROWS)
        return true;
    return try_choices(check, subject, error);
}

static bool is_wanted(const entry *check, uint32_t flags, unsigned kind, size_t n_classes) {
    return check->rows & kind && (kind != GT_WEIGHTED_ROWS || flags & GRIDTUNE_WEIGHTS) &&
           (n_classes ? flags & GRIDTUNE_CLASSIFIES
                      : flags & GRIDTUNE_REGRESSES && !check->classes_only) &&
           (n_classes < 3 || kind == GT_PLAIN_ROWS);
}

static bool try_problems(const entry *check, gt_case subject, GError **error) {
    static const size_t class_counts[] = {2, 3, 0};
    const gridtune_plugin *table = &subject.plugin->table;
    g_autoptr(gt_schema) schema = gt_schema_new(table, error);
    if (!schema)
        return false;
    for (unsigned kind = 1; kind < GT_ALL_ROWS; kind *= 2)
        for (size_t t = 0; t < G_N_ELEMENTS(class_counts); t++) {
            if (!is_wanted(check, table->flags, kind, class_counts[t]))
                continue;
            g_autoptr(gt_problem) problem =
                gt_problem_new(schema, kind, class_counts[t], subject.request->seed, error);
            subject.problem = problem;
            if (!problem || !try_problem(check, subject, error))
                return false;
        }
    return true;
}

static bool can_evaluate(gt_case subject, GError **error) {
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    subject.blocks = blocks;
    g_auto(gt_fitter) fitter = gt_fitter_for(&subject);
    return gt_fitter_fit(&fitter, gt_case_defaults(&subject), error);
}

/* Such a plugin has its own data, which the check's rows would not match. If it cannot do without
 * rows or values, `*declined` says why. */
static bool try_without_data(const entry *check, gt_case subject, GError **declined,
                             GError **error) {
    g_autoptr(gt_schema) schema = gt_schema_new(&subject.plugin->table, error);
    if (!schema || !check->rows)
        return schema != NULL;
    g_autoptr(gt_problem) problem = gt_problem_without_data(schema, declined);
    subject.problem = problem;
    if (!problem || !can_evaluate(subject, declined))
        return true;
    return try_problem(check, subject, error);
}

static bool try_plugin(const entry *check, gt_case subject, GError **declined, GError **error) {
    if (!check_table(&subject.plugin->table, error))
        return false;
    if (subject.plugin->table.evaluate)
        return try_without_data(check, subject, declined, error);
    if (!(subject.plugin->table.flags & GRIDTUNE_STEP))
        return try_problems(check, subject, error);
    g_autoptr(gt_plugin) chain = gt_probe_chain(subject.plugin, error);
    if (!chain)
        return false;
    subject.plugin = chain;
    return try_problems(check, subject, error);
}

void gt_check_run(const gt_plugin *plugin, gt_transport *transport, gt_reader *message) {
    gt_check_request request = gt_check_request_read(message);
    const entry *check = &entries[request.index];
    const char *skipped = reason_to_skip(check, &plugin->table);
    gt_case subject = {.plugin = plugin,
                       .transport = transport,
                       .request = &request,
                       .changed = GT_NONE,
                       .quick = !check->full_size};
    g_autoptr(GError) failure = NULL;
    g_autoptr(GError) declined = NULL;
    if (skipped) {
        gt_check_reply_send(transport, GT_CHECK_SKIPPED, skipped);
    } else if (!try_plugin(check, subject, &declined, &failure)) {
        gt_check_reply_send(transport, GT_CHECK_FAILED, failure->message);
    } else if (declined) {
        g_prefix_error(&declined, "it declines its defaults with no data: ");
        gt_check_reply_send(transport, GT_CHECK_SKIPPED, declined->message);
    } else {
        gt_check_reply_send(transport, GT_CHECK_PASSED, NULL);
    }
}
