/* Parses R's model formulas, such as `y ~ a * b + log(c)`, into a response, variables and terms. */
#ifndef GT_DATA_FORMULA_FORMULA_H
#define GT_DATA_FORMULA_FORMULA_H

#include "data/formula/expression.h"
#include "data/formula/terms.h"

typedef struct gt_formula {
    gt_expression *response;
    gt_expression *offset; /* the sum of its offset() terms; NULL if it has none */
    GPtrArray *variables;  /* of gt_expression: all that it mentions, in that order */
    gt_writer terms;       /* sorted, and distinct */
    bool has_dot;
} gt_formula;

/* `reserved` has a flag for each column, or is NULL. A "." leaves out the flagged columns, row
 * names and the response's columns. If `is_one_sided`, the text starts with its "~", and the
 * response is a constant. */
bool gt_formula_parse(const char *text, bool is_one_sided, const gt_table *table,
                      const bool *reserved, gt_formula *formula, GError **error);

void gt_formula_clear(gt_formula *formula);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gt_formula, gt_formula_clear)

#endif
