#include "data/formula/expression.h"

#include "base/number.h"
#include "data/table/limits.h"

/* R's order of precedence. */
typedef enum precedence {
    COMPARISON,
    SUM,
    PRODUCT,
    SIGN,
    POWER
} precedence;

typedef struct infix {
    const char *sign;
    const char *printed;
    gt_operation operation;
    precedence precedence;
} infix;

static const infix infixes[] = {{"<=", " <= ", GT_LESS_OR_EQUAL, COMPARISON},
                                {">=", " >= ", GT_GREATER_OR_EQUAL, COMPARISON},
                                {"==", " == ", GT_EQUAL, COMPARISON},
                                {"!=", " != ", GT_UNEQUAL, COMPARISON},
                                {"<", " < ", GT_LESS, COMPARISON},
                                {">", " > ", GT_GREATER, COMPARISON},
                                {"+", " + ", GT_ADD, SUM},
                                {"-", " - ", GT_SUBTRACT, SUM},
                                {"*", " * ", GT_MULTIPLY, PRODUCT},
                                {"/", "/", GT_DIVIDE, PRODUCT},
                                {"^", "^", GT_POWER, POWER}};

typedef struct parser {
    gt_lexer *lexer;
    const gt_table *table;
    GString *text;
    gt_expression *expression;
} parser;

void gt_expression_free(gt_expression *expression) {
    if (!expression)
        return;
    for (size_t i = 0; i < expression->n_ops; i++) {
        g_free(expression->ops[i].column);
        g_free(expression->ops[i].word);
        g_free(expression->ops[i].separator);
    }
    g_free(expression->ops);
    g_free(expression->text);
    g_free(expression);
}

static void append_op(gt_expression *expression, gt_expression_op op) {
    expression->ops = g_renew(gt_expression_op, expression->ops, expression->n_ops + 1);
    expression->ops[expression->n_ops++] = op;
}

static gt_expression_op *last_op(const parser *state) {
    return &state->expression->ops[state->expression->n_ops - 1];
}

static bool emit(parser *state, gt_expression_op op) {
    append_op(state->expression, op);
    if (state->expression->n_ops > GT_MAX_EXPRESSION_OPS)
        return GT_FAIL_IN(state->lexer, state->lexer->at,
                          "an expression can have at most %d names, numbers and operators",
                          GT_MAX_EXPRESSION_OPS);
    return true;
}

static bool emit_column(parser *state, const char *name, const char *position) {
    size_t column = 0;
    g_autoptr(GError) missing = NULL;
    if (state->table && !gt_table_find(state->table, name, &column, &missing))
        return GT_FAIL_IN(state->lexer, position, "%s", missing->message);
    if (state->table)
        name = gt_table_name(state->table, column);
    gt_append_name(state->text, name);
    return emit(state, (gt_expression_op){.operation = GT_PUSH_COLUMN, .column = g_strdup(name)});
}

static bool parse_arithmetic(parser *state, precedence lowest);

static bool parse_parenthesised(parser *state) {
    g_string_append_c(state->text, '(');
    if (!gt_lex_descend(state->lexer))
        return false;
    if (!parse_arithmetic(state, COMPARISON))
        return false;
    g_string_append_c(state->text, ')');
    return gt_lex_close(state->lexer);
}

/* ---- Functions. Each parser starts after the "(" and takes the ")". ---- */

static bool close_call(parser *state) {
    g_string_append_c(state->text, ')');
    return gt_lex_close(state->lexer);
}

static bool take_comma(parser *state) {
    if (!gt_lex_sign(state->lexer, ","))
        return false;
    g_string_append(state->text, ", ");
    return true;
}

/* Takes `name =` if it comes next. */
static bool take_argument_name(parser *state, const char *name) {
    gt_lexer ahead = *state->lexer;
    if (!gt_lex_sign(&ahead, name))
        return false;
    if (!gt_lex_sign(&ahead, "="))
        return false;
    *state->lexer = ahead;
    g_string_append_printf(state->text, "%s = ", name);
    return true;
}

static bool parse_count(parser *state, const char *what, size_t max) {
    const char *position = state->lexer->at;
    double number = 0;
    bool is_number = gt_lex_constant(state->lexer, &number);
    if (!is_number || number < 1 || number > (double)max || number != floor(number))
        return GT_FAIL_IN(state->lexer, position, "expected %s: a whole number from 1 to %zu", what,
                          max);
    state->expression->count = (size_t)number;
    g_string_append_printf(state->text, "%zu", state->expression->count);
    return true;
}

static char *parse_quoted(parser *state) {
    gt_lexer *lexer = state->lexer;
    if (*lexer->at != '"' && *lexer->at != '\'') {
        gt_lexer_set_error(lexer, lexer->at, "expected text in quotes");
        return NULL;
    }
    char *text = gt_lex_quoted(lexer);
    if (text)
        gt_append_quoted(state->text, text, '"');
    return text;
}

static bool parse_column_argument(parser *state, gt_operation operation) {
    const char *position = state->lexer->at;
    g_autofree char *name = gt_lex_name(state->lexer);
    if (!name)
        return false;
    if (!emit_column(state, name, position))
        return false;
    last_op(state)->operation = operation;
    return true;
}

static bool parse_raw(parser *state) {
    static const char *const spellings[] = {"TRUE", "FALSE", "T",    "F",
                                            "true", "false", "True", "False"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        gt_lexer ahead = *state->lexer;
        if (!gt_lex_sign(&ahead, spellings[i]) || g_ascii_isalpha(*ahead.at))
            continue;
        *state->lexer = ahead;
        g_string_append(state->text, spellings[i]);
        state->expression->kind = i % 2 == 0 ? GT_EXPRESSION_RAW_POLY : GT_EXPRESSION_POLY;
        return true;
    }
    return GT_FAIL_IN(state->lexer, state->lexer->at, "expected TRUE or FALSE");
}

/* poly(x, 2), poly(x, degree = 2, raw = TRUE) */
static bool parse_poly(parser *state) {
    state->expression->kind = GT_EXPRESSION_POLY;
    if (!parse_arithmetic(state, COMPARISON))
        return false;
    while (take_comma(state)) {
        if (take_argument_name(state, "raw")) {
            if (!parse_raw(state))
                return false;
            continue;
        }
        if (state->expression->count > 0)
            return GT_FAIL_IN(state->lexer, state->lexer->at, "expected raw = TRUE");
        take_argument_name(state, "degree");
        if (!parse_count(state, "the degree of a polynomial in one variable", GT_MAX_POLY_DEGREE))
            return false;
    }
    state->expression->count = MAX(state->expression->count, 1);
    return close_call(state);
}

static bool parse_offset(parser *state) {
    state->expression->kind = GT_EXPRESSION_OFFSET;
    if (!parse_arithmetic(state, COMPARISON))
        return false;
    return close_call(state);
}

static bool parse_factor(parser *state) {
    state->expression->factor = true;
    if (!parse_arithmetic(state, COMPARISON))
        return false;
    return close_call(state);
}

/* words(x), words(x, 50, sep = ";") */
static bool parse_words(parser *state) {
    state->expression->kind = GT_EXPRESSION_WORDS;
    if (!parse_column_argument(state, GT_PUSH_COLUMN))
        return false;
    gt_expression_op *column = last_op(state);
    while (take_comma(state)) {
        if (take_argument_name(state, "sep")) {
            g_free(column->separator);
            column->separator = parse_quoted(state);
            if (!column->separator)
                return false;
            continue;
        }
        take_argument_name(state, "n");
        if (!parse_count(state, "sep = \";\", or the number of words", GT_MAX_WORDS))
            return false;
    }
    return close_call(state);
}

/* A comma, and text in quotes that is not empty. */
static char *parse_text_argument(parser *state, const char *what) {
    if (!take_comma(state)) {
        gt_lexer_set_error(state->lexer, state->lexer->at, "expected a comma and %s", what);
        return NULL;
    }
    const char *position = state->lexer->at;
    g_autofree char *text = parse_quoted(state);
    if (text && !*text) {
        gt_lexer_set_error(state->lexer, position, "%s cannot be empty", what);
        return NULL;
    }
    return g_steal_pointer(&text);
}

static bool parse_column_and_word(parser *state, const char *what) {
    if (!parse_column_argument(state, GT_PUSH_HAS_WORD))
        return false;
    last_op(state)->word = parse_text_argument(state, what);
    return last_op(state)->word != NULL;
}

/* has_word(x, "good") */
static bool parse_has_word(parser *state) {
    if (!parse_column_and_word(state, "the word"))
        return false;
    return close_call(state);
}

/* has_item(x, "R", ";") */
static bool parse_has_item(parser *state) {
    if (!parse_column_and_word(state, "the item"))
        return false;
    last_op(state)->separator = parse_text_argument(state, "the separator");
    if (!last_op(state)->separator)
        return false;
    return close_call(state);
}

/* These stand around a whole variable, and never inside arithmetic. */
static const struct {
    const char *name;
    bool (*parse)(parser *state);
} outer_functions[] = {{"factor", parse_factor},    {"as.factor", parse_factor},
                       {"poly", parse_poly},        {"offset", parse_offset},
                       {"words", parse_words},      {"has_word", parse_has_word},
                       {"has_item", parse_has_item}};

static const struct {
    const char *name;
    gt_operation operation;
} math_functions[] = {{"log", GT_LOG}, {"log1p", GT_LOG1P}, {"log2", GT_LOG2}, {"log10", GT_LOG10},
                      {"exp", GT_EXP}, {"abs", GT_ABS},     {"sqrt", GT_SQRT}};

static bool parse_math(parser *state, gt_operation operation) {
    if (!parse_parenthesised(state))
        return false;
    return emit(state, (gt_expression_op){.operation = operation});
}

static bool open_call(parser *state) {
    g_string_append_c(state->text, '(');
    return gt_lex_descend(state->lexer);
}

static bool parse_time_part(parser *state, gt_time_part part) {
    if (!open_call(state))
        return false;
    if (!parse_column_argument(state, GT_PUSH_TIME_PART))
        return false;
    last_op(state)->part = part;
    return close_call(state);
}

static bool parse_call(parser *state, const char *name, const char *position) {
    bool is_outermost = state->text->len == 0;
    g_string_append(state->text, name);
    if (strcmp(name, "I") == 0)
        return parse_parenthesised(state);
    for (size_t i = 0; i < G_N_ELEMENTS(math_functions); i++)
        if (strcmp(name, math_functions[i].name) == 0)
            return parse_math(state, math_functions[i].operation);
    for (gt_time_part part = 0; part < GT_N_TIME_PARTS; part++)
        if (strcmp(name, gt_time_part_names[part]) == 0)
            return parse_time_part(state, part);
    for (size_t i = 0; i < G_N_ELEMENTS(outer_functions); i++) {
        if (strcmp(name, outer_functions[i].name) != 0)
            continue;
        if (!is_outermost)
            return GT_FAIL_IN(state->lexer, position, "%s() cannot be inside another function",
                              name);
        if (!open_call(state))
            return false;
        return outer_functions[i].parse(state);
    }
    return GT_FAIL_IN(
        state->lexer, position,
        "there is no function %s; choose from factor, I, log, log1p, log2, log10, "
        "exp, sqrt, abs, poly, offset, words, and the parts of a date: year, quarter, "
        "month, week, yday, day, weekday, wday, hour, minute and second",
        gt_quote(name).text);
}

/* ---- Arithmetic ---- */

static bool parse_column_or_call(parser *state) {
    const char *position = state->lexer->at;
    g_autofree char *name = gt_lex_name(state->lexer);
    if (!name)
        return false;
    if (*position != '`' && gt_lex_sign(state->lexer, "("))
        return parse_call(state, name, position);
    return emit_column(state, name, position);
}

static bool parse_nested(parser *state, precedence lowest) {
    if (!gt_lex_descend(state->lexer))
        return false;
    bool parsed = parse_arithmetic(state, lowest);
    state->lexer->depth--;
    return parsed;
}

static bool parse_operand(parser *state) {
    double number = 0;
    if (gt_lex_sign(state->lexer, "-")) {
        g_string_append_c(state->text, '-');
        if (!parse_nested(state, SIGN))
            return false;
        return emit(state, (gt_expression_op){.operation = GT_NEGATE});
    }
    if (gt_lex_sign(state->lexer, "("))
        return parse_parenthesised(state);
    if (!gt_lex_constant(state->lexer, &number))
        return parse_column_or_call(state);
    g_string_append(state->text, gt_number_format(number).text);
    return emit(state, (gt_expression_op){.operation = GT_PUSH_NUMBER, .number = number});
}

/* column == "word" is a match compared with 1. */
static bool parse_word(parser *state, const infix *sign) {
    gt_expression_op *column = last_op(state);
    if (sign->operation < GT_EQUAL || column->operation != GT_PUSH_COLUMN)
        return GT_FAIL_IN(state->lexer, state->lexer->at,
                          "text in quotes can only follow a column and == or !=");
    column->word = gt_lex_quoted(state->lexer);
    if (!column->word)
        return false;
    column->operation = GT_PUSH_MATCH;
    gt_append_quoted(state->text, column->word, '"');
    return emit(state, (gt_expression_op){.operation = GT_PUSH_NUMBER, .number = 1});
}

static const infix *take_infix(gt_lexer *lexer, precedence lowest) {
    for (size_t i = 0; i < G_N_ELEMENTS(infixes); i++)
        if (infixes[i].precedence >= lowest && gt_lex_sign(lexer, infixes[i].sign))
            return &infixes[i];
    return NULL;
}

static bool parse_arithmetic(parser *state, precedence lowest) {
    if (!parse_operand(state))
        return false;
    for (const infix *sign = NULL; (sign = take_infix(state->lexer, lowest));) {
        g_string_append(state->text, sign->printed);
        char next = *state->lexer->at;
        bool parsed = next == '"' || next == '\'' ? parse_word(state, sign)
                      : sign->precedence == POWER ? parse_nested(state, POWER)
                                                  : parse_arithmetic(state, sign->precedence + 1);
        if (!parsed)
            return false;
        if (!emit(state, (gt_expression_op){.operation = sign->operation}))
            return false;
        /* As in R, a < b < c is an error. */
        if (sign->precedence == COMPARISON)
            lowest = SUM;
    }
    return true;
}

gt_expression *gt_expression_read(gt_lexer *lexer, const gt_table *table) {
    g_autoptr(gt_expression) expression = g_new0(gt_expression, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    parser state = {.lexer = lexer, .table = table, .text = text, .expression = expression};
    const char *start = lexer->at;
    if (!parse_column_or_call(&state))
        return NULL;
    bool has_column = false;
    for (size_t i = 0; i < expression->n_ops; i++)
        has_column |= expression->ops[i].column != NULL;
    if (!has_column) {
        gt_lexer_set_error(lexer, start, "this uses no column");
        return NULL;
    }
    expression->text = g_strdup(text->str);
    expression->logical =
        expression->kind == GT_EXPRESSION_PLAIN && last_op(&state)->operation >= GT_LESS;
    expression->factor |= expression->logical;
    return g_steal_pointer(&expression);
}

gt_expression *gt_expression_parse(const char *text, GError **error) {
    gt_lexer lexer = gt_lexer_start(text, error);
    g_autoptr(gt_expression) expression = gt_expression_read(&lexer, NULL);
    if (expression && *lexer.at) {
        gt_lexer_set_error(&lexer, lexer.at, "expected the end");
        return NULL;
    }
    return g_steal_pointer(&expression);
}

gt_expression *gt_expression_of_column(const char *name) {
    gt_expression *expression = g_new0(gt_expression, 1);
    expression->text = gt_spell_name(name);
    append_op(expression,
              (gt_expression_op){.operation = GT_PUSH_COLUMN, .column = g_strdup(name)});
    return expression;
}

gt_expression *gt_expression_of_zero(void) {
    gt_expression *expression = g_new0(gt_expression, 1);
    expression->text = g_strdup("0");
    append_op(expression, (gt_expression_op){.operation = GT_PUSH_NUMBER});
    return expression;
}

gt_expression *gt_expression_of_word(const char *column, const char *word, const char *separator) {
    GString *text = g_string_new(separator ? "has_item(" : "has_word(");
    gt_append_name(text, column);
    gt_append_quoted(g_string_append(text, ", "), word, '"');
    if (separator)
        gt_append_quoted(g_string_append(text, ", "), separator, '"');
    g_string_append_c(text, ')');
    gt_expression *expression = g_new0(gt_expression, 1);
    expression->text = g_string_free(text, FALSE);
    append_op(expression, (gt_expression_op){.operation = GT_PUSH_HAS_WORD,
                                             .column = g_strdup(column),
                                             .word = g_strdup(word),
                                             .separator = g_strdup(separator)});
    return expression;
}

const char *gt_expression_sole_column(const gt_expression *expression) {
    const char *sole = NULL;
    for (size_t s = 0; s < expression->n_ops; s++) {
        const char *column = expression->ops[s].column;
        if (column && sole && strcmp(column, sole) != 0)
            return NULL;
        sole = column ? column : sole;
    }
    return sole;
}
