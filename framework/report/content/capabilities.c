#include "report/content/capabilities.h"

const gt_capability gt_capabilities[] = {
    {GRIDTUNE_CLASSIFIES, 0, "classification", "classification"},
    {GRIDTUNE_REGRESSES, 0, "regression", "regression"},
    {GRIDTUNE_PROBABILITIES, 0, "probabilities", "probabilities"},
    {GRIDTUNE_WEIGHTS, 0, "weights", "row weights"},
    {GRIDTUNE_WEIGHTS | GRIDTUNE_CLASS_WEIGHTS, GRIDTUNE_CLASSIFIES, "class_weights",
     "class weights"},
    {GRIDTUNE_SPARSE, 0, "sparse", "sparse rows"},
    {GRIDTUNE_MISSING, 0, "missing", "missing values"},
    {GRIDTUNE_FACTORS, 0, "factors", "uncoded factors"},
    {GRIDTUNE_OPEN, 0, "open", "parameters of any name"},
    {GRIDTUNE_OFFSETS, 0, "offsets", "offset()"},
    {GRIDTUNE_STEP, 0, "step", "use as a step before a model"},
    {GRIDTUNE_ROW_NUMBERS, 0, "row_numbers", "row numbers in place of columns"},
    {0},
};

bool gt_has_capability(const gridtune_plugin *table, const gt_capability *capability) {
    return (table->flags & capability->flags) &&
           (table->flags & capability->needs) == capability->needs;
}

const char *const gt_parameter_type_names[] = {"number", "integer", "boolean",
                                               "choice", "text",    "template"};
