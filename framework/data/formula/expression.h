/* Parses one variable of a formula: a column, or a function of arithmetic on columns, such as
 * `log(a + 1)`. data/fields/expression_eval.c computes its values. */
#ifndef GT_DATA_FORMULA_EXPRESSION_H
#define GT_DATA_FORMULA_EXPRESSION_H

#include "data/formula/calendar.h"
#include "data/formula/lexer.h"
#include "data/table/table_internal.h"

enum {
    GT_MAX_POLY_DEGREE = 20,
    GT_MAX_WORDS = 100000 /* from one words() */
};

typedef enum gt_operation {
    GT_PUSH_COLUMN,
    GT_PUSH_NUMBER,
    GT_PUSH_MATCH, /* 1 where the column holds `word`, else 0 */
    GT_PUSH_TIME_PART,
    GT_PUSH_HAS_WORD, /* 1 where `word` is among the field's words or items; never in arithmetic */
    GT_NEGATE,        /* from here on they take one value */
    GT_LOG,
    GT_LOG1P,
    GT_LOG2,
    GT_LOG10,
    GT_EXP,
    GT_ABS,
    GT_SQRT,
    GT_ADD, /* from here on they take two values */
    GT_SUBTRACT,
    GT_MULTIPLY,
    GT_DIVIDE,
    GT_POWER,
    GT_LESS, /* from here on they compare */
    GT_LESS_OR_EQUAL,
    GT_GREATER,
    GT_GREATER_OR_EQUAL,
    GT_EQUAL,
    GT_UNEQUAL
} gt_operation;

typedef struct gt_expression_op {
    gt_operation operation;
    double number;
    char *column; /* NULL unless it reads one */
    char *word;
    char *separator; /* between the items of a list; NULL for the words of prose */
    gt_time_part part;
} gt_expression_op;

/* What the function around a whole variable makes of it. */
typedef enum gt_expression_kind {
    GT_EXPRESSION_PLAIN,
    GT_EXPRESSION_POLY,     /* the columns of an orthogonal polynomial */
    GT_EXPRESSION_RAW_POLY, /* the columns x, x^2 and so on */
    GT_EXPRESSION_OFFSET,
    GT_EXPRESSION_WORDS /* a formula replaces it by a variable for each word */
} gt_expression_kind;

typedef struct gt_expression {
    char *text;  /* spelled as R prints it; it parses to the same expression */
    bool factor; /* in factor(), or a comparison */
    bool logical;
    bool from_dot; /* only a "." brought it in: the formula never names it */
    gt_expression_kind kind;
    size_t
        count; /* the degree of poly(); or the most words that words() gives, 0 for the default */
    size_t n_ops;
    gt_expression_op *ops; /* in postfix order */
} gt_expression;

/* With a `table`, each name becomes that of the column which it finds. */
gt_expression *gt_expression_read(gt_lexer *lexer, const gt_table *table);
/* All of `text`, with names as they stand. */
gt_expression *gt_expression_parse(const char *text, GError **error);
gt_expression *gt_expression_of_column(const char *name);
gt_expression *gt_expression_of_zero(void);
/* has_word(column, word), or with a `separator` has_item(column, word, separator). */
gt_expression *gt_expression_of_word(const char *column, const char *word, const char *separator);

static inline bool gt_expression_is_word(const gt_expression *expression) {
    return expression->ops->operation == GT_PUSH_HAS_WORD;
}

static inline bool gt_expression_is_poly(const gt_expression *expression) {
    return expression->kind == GT_EXPRESSION_POLY || expression->kind == GT_EXPRESSION_RAW_POLY;
}

/* The column, if the expression is one as it stands or in factor(); otherwise NULL. */
static inline const char *gt_expression_column(const gt_expression *expression) {
    const gt_expression_op *first = expression->ops;
    if (expression->kind != GT_EXPRESSION_PLAIN)
        return NULL;
    return expression->n_ops == 1 && first->operation == GT_PUSH_COLUMN ? first->column : NULL;
}

/* The one column that the expression reads; NULL if it reads several. */
const char *gt_expression_sole_column(const gt_expression *expression);

/* For people: a bare column is not in backquotes. */
static inline const char *gt_expression_name(const gt_expression *expression) {
    const char *column = gt_expression_column(expression);
    return column && expression->text[0] == '`' ? column : expression->text;
}

void gt_expression_free(gt_expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gt_expression, gt_expression_free)

#endif
