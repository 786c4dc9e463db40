#include "data/formula/formula.h"

#include "data/formula/words.h"

enum {
    /* Terms that a formula may make and discard on its way, which bounds the time that it takes. */
    MAX_WORK = 8 * GT_MAX_COLUMNS
};

typedef struct parser {
    gt_lexer lexer;
    const gt_table *table;
    const bool *reserved;
    gt_formula *formula;
    GHashTable *indices;       /* from a variable's text to its index */
    GHashTable *split_columns; /* the names of the columns that are in words() */
    size_t work;
} parser;

void gt_formula_clear(gt_formula *formula) {
    gt_expression_free(formula->response);
    gt_expression_free(formula->offset);
    g_clear_pointer(&formula->variables, g_ptr_array_unref);
    gt_writer_clear(&formula->terms);
}

static bool refuse_size(const parser *state) {
    return GT_FAIL_IN(&state->lexer, state->lexer.at,
                      "the formula expands to more than %d terms, which is the limit",
                      GT_MAX_COLUMNS);
}

static bool count_work(parser *state, size_t n_terms) {
    state->work += n_terms;
    if (state->work > MAX_WORK)
        return refuse_size(state);
    return true;
}

/* Takes `variable`. */
static void add_variable(parser *state, gt_expression *variable, gt_writer *terms) {
    GPtrArray *variables = state->formula->variables;
    void *index = GUINT_TO_POINTER(variables->len);
    if (g_hash_table_contains(state->indices, variable->text)) {
        index = g_hash_table_lookup(state->indices, variable->text);
        gt_expression *known = variables->pdata[GPOINTER_TO_UINT(index)];
        known->from_dot &= variable->from_dot;
        gt_expression_free(variable);
    } else {
        g_hash_table_insert(state->indices, variable->text, index);
        g_ptr_array_add(variables, variable);
    }
    gt_terms_add(terms, (gt_term){.degree = 1, .variables = {GPOINTER_TO_UINT(index)}});
}

static bool in_response(const parser *state, const char *name) {
    const gt_expression *response = state->formula->response;
    for (size_t i = 0; i < response->n_ops; i++)
        if (g_strcmp0(response->ops[i].column, name) == 0)
            return true;
    return false;
}

static bool expand_dot(parser *state, gt_writer *terms) {
    state->formula->has_dot = true;
    for (size_t j = 0; j < state->table->columns->len; j++) {
        const gt_column *column = gt_table_column(state->table, j);
        if (column->row_names || (state->reserved && state->reserved[j]) ||
            in_response(state, column->name))
            continue;
        gt_expression *variable = gt_expression_of_column(column->name);
        variable->from_dot = true;
        add_variable(state, variable, terms);
    }
    return count_work(state, state->table->columns->len);
}

/* Adds a variable for each of the commonest words. */
static bool expand_words(parser *state, const gt_expression *words, const char *position,
                         gt_writer *terms) {
    const gt_table *table = state->table;
    const char *name = words->ops->column;
    size_t column = 0;
    if (!gt_table_find(table, name, &column, state->lexer.error))
        return false;
    const char *separator = words->ops->separator;
    if (!separator)
        separator = gt_guess_list_separator(table, column);
    else if (!*separator)
        separator = NULL;
    g_auto(GStrv) vocabulary = gt_commonest_words(table, column, separator, words->count);
    if (!vocabulary[0])
        return GT_FAIL_IN(
            &state->lexer, position,
            "column %s has no word that is in two or more rows, but not in all; leave it out",
            gt_quote(name).text);
    for (char **word = vocabulary; *word; word++)
        add_variable(state, gt_expression_of_word(name, *word, separator), terms);
    g_hash_table_add(state->split_columns, g_strdup(name));
    return count_work(state, g_strv_length(vocabulary));
}

static bool parse_sum(parser *state, gt_writer *terms);

static bool parse_parenthesised(parser *state, gt_writer *terms) {
    if (!gt_lex_descend(&state->lexer))
        return false;
    if (!parse_sum(state, terms))
        return false;
    return gt_lex_close(&state->lexer);
}

static bool parse_atom(parser *state, gt_writer *terms) {
    gt_lexer *lexer = &state->lexer;
    const char *position = lexer->at;
    if (gt_lex_sign(lexer, "("))
        return parse_parenthesised(state, terms);
    if (gt_lex_dot(lexer))
        return expand_dot(state, terms);
    if (gt_lex_constant(lexer, &(double){0}))
        return GT_FAIL_IN(lexer, position,
                          "a number is not a term: each model sees to its own intercept, and a "
                          "name that starts with a digit goes in `backquotes`");
    g_autoptr(gt_expression) variable = gt_expression_read(lexer, state->table);
    if (!variable)
        return false;
    if (variable->kind == GT_EXPRESSION_WORDS)
        return expand_words(state, variable, position, terms);
    add_variable(state, g_steal_pointer(&variable), terms);
    return true;
}

static void append(gt_writer *terms, const gt_writer *more) {
    gt_write_bytes(terms, more->bytes, more->size);
    terms->failed |= more->failed;
}

/* Makes `terms` the products of itself and `right`, after both if `crossed`. */
static bool multiply(parser *state, gt_writer *terms, const gt_writer *right, bool crossed) {
    size_t n_left = gt_terms_count(terms);
    size_t n_right = gt_terms_count(right);
    if (n_left * n_right > 2 * (size_t)GT_MAX_COLUMNS)
        return refuse_size(state);
    if (!count_work(state, n_left * n_right))
        return false;
    g_auto(gt_writer) left = *terms;
    *terms = (gt_writer){.failed = left.failed || right->failed};
    if (crossed) {
        append(terms, &left);
        append(terms, right);
    }
    for (size_t i = 0; i < n_left; i++) {
        for (size_t j = 0; j < n_right; j++) {
            gt_term product;
            if (!gt_term_product(gt_terms_at(&left, i), gt_terms_at(right, j), &product))
                return GT_FAIL_IN(&state->lexer, state->lexer.at,
                                  "an interaction can have at most %d variables", GT_MAX_DEGREE);
            gt_terms_add(terms, product);
        }
    }
    gt_terms_deduplicate(terms);
    return true;
}

/* Adds the interactions of up to `power` of the terms, in R's order. */
static bool raise_terms(parser *state, gt_writer *terms, size_t power) {
    g_auto(gt_writer) base = {0};
    append(&base, terms);
    for (size_t i = 1; i < power; i++) {
        g_auto(gt_writer) lower = *terms;
        *terms = (gt_writer){0};
        append(terms, &base);
        if (!multiply(state, terms, &lower, false))
            return false;
    }
    return true;
}

/* (a + b)^2. R reads x^2 as plain x, which is never what was meant, so that is left as an error. */
static bool parse_power(parser *state, gt_writer *terms) {
    gt_lexer *lexer = &state->lexer;
    if (!parse_atom(state, terms))
        return false;
    if (gt_terms_count(terms) < 2 || !gt_lex_sign(lexer, "^"))
        return true;
    const char *position = lexer->at;
    double power = 0;
    bool is_number = gt_lex_constant(lexer, &power);
    if (!is_number || power < 1 || power != floor(power))
        return GT_FAIL_IN(lexer, position, "expected a whole number from 1, as in (a + b + c)^2");
    /* One more than the limit is enough to find any interaction that is too large. */
    return raise_terms(state, terms, (size_t)fmin(power, GT_MAX_DEGREE + 1));
}

/* a:b */
static bool parse_interaction(parser *state, gt_writer *terms) {
    if (!parse_power(state, terms))
        return false;
    while (gt_lex_sign(&state->lexer, ":")) {
        g_auto(gt_writer) right = {0};
        if (!parse_power(state, &right))
            return false;
        if (!multiply(state, terms, &right, false))
            return false;
    }
    return true;
}

/* a * b */
static bool parse_crossing(parser *state, gt_writer *terms) {
    if (!parse_interaction(state, terms))
        return false;
    while (gt_lex_sign(&state->lexer, "*")) {
        g_auto(gt_writer) right = {0};
        if (!parse_interaction(state, &right))
            return false;
        if (!multiply(state, terms, &right, true))
            return false;
    }
    return true;
}

static bool parse_sum(parser *state, gt_writer *terms) {
    gt_lexer *lexer = &state->lexer;
    do {
        /* A run of removals takes one pass over the terms. */
        g_auto(gt_writer) added = {0};
        g_auto(gt_writer) removed = {0};
        if (*lexer->at != '-' && !parse_crossing(state, &added))
            return false;
        append(terms, &added);
        while (gt_lex_sign(lexer, "-")) {
            g_auto(gt_writer) more = {0};
            if (!parse_crossing(state, &more))
                return false;
            append(&removed, &more);
        }
        if (removed.size > 0 || removed.failed) {
            if (!count_work(state, gt_terms_count(terms)))
                return false;
            gt_terms_remove(terms, &removed);
        }
    } while (gt_lex_sign(lexer, "+"));
    gt_terms_deduplicate(terms);
    if (gt_terms_count(terms) > GT_MAX_COLUMNS)
        return refuse_size(state);
    return true;
}

static bool refuse_rest(const gt_lexer *lexer, const char *expected) {
    char next = *lexer->at;
    if (next == '^' || next == '/' || next == '<' || next == '>' || next == '=' || next == '!')
        return GT_FAIL_IN(lexer, lexer->at,
                          "arithmetic and comparisons go inside I(), as in I(x^2) or I(y >= 7); "
                          "for all pairs, write (a + b)^2");
    return GT_FAIL_IN(lexer, lexer->at, "expected %s", expected);
}

/* Replaces the error if all of the left side names a column, as in `fixed acidity ~ .`. */
static void suggest_backquotes(const gt_table *table, const char *text, GError **error) {
    g_autofree char *left = g_strndup(text, strcspn(text, "~"));
    g_autofree char *name = gt_text_clean(left);
    size_t column = 0;
    if (!gt_table_lookup(table, name, &column))
        return;
    g_clear_error(error);
    gt_set_error(error, GRIDTUNE_BAD_INPUT, "in a formula, the name %s needs backquotes: '`%s` %s'",
                 gt_quote(name).text, name, text + strlen(left));
}

static bool parse_response(parser *state) {
    gt_lexer *lexer = &state->lexer;
    if (*lexer->at == '~')
        return GT_FAIL_IN(lexer, lexer->at, "name the response before the \"~\"");
    gt_expression *response = gt_expression_read(lexer, state->table);
    state->formula->response = response;
    if (response && response->kind != GT_EXPRESSION_PLAIN)
        return GT_FAIL_IN(lexer, lexer->text, "%s belongs on the right of the \"~\"",
                          response->text);
    if (response) {
        if (gt_lex_sign(lexer, "~"))
            return true;
        refuse_rest(lexer, "\"~\" after the one response");
    }
    suggest_backquotes(state->table, lexer->text, lexer->error);
    return false;
}

/* Adds offset(b) to offset(a), which gives offset((a) + (b)). */
static bool add_offset(gt_formula *formula, const gt_expression *offset, GError **error) {
    size_t skipped = strlen("offset");
    g_autoptr(gt_expression) earlier = g_steal_pointer(&formula->offset);
    g_autofree char *text = earlier ? g_strdup_printf("offset(%s + %s)", earlier->text + skipped,
                                                      offset->text + skipped)
                                    : g_strdup(offset->text);
    formula->offset = gt_expression_parse(text, error);
    return formula->offset != NULL;
}

/* Moves the offsets out of the terms. Also drops what "." made of a column that is in words(). */
static bool finish_terms(const parser *state, GError **error) {
    gt_formula *formula = state->formula;
    size_t n_kept = 0;
    for (size_t t = 0; t < gt_terms_count(&formula->terms); t++) {
        gt_term term = *gt_terms_at(&formula->terms, t);
        bool keep = true;
        for (size_t k = 0; k < term.degree; k++) {
            const gt_expression *variable = formula->variables->pdata[term.variables[k]];
            if (variable->from_dot &&
                g_hash_table_contains(state->split_columns, variable->ops->column))
                keep = false;
            if (variable->kind != GT_EXPRESSION_OFFSET)
                continue;
            if (term.degree > 1)
                return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                               "%s cannot be in an interaction; add it as a term of its own",
                               variable->text);
            if (!add_offset(formula, variable, error))
                return false;
            keep = false;
        }
        if (keep)
            *gt_terms_at(&formula->terms, n_kept++) = term;
    }
    formula->terms.size = n_kept * sizeof(gt_term);
    gt_terms_sort(&formula->terms);
    return gt_writer_check(&formula->terms, error);
}

bool gt_formula_parse(const char *text, bool is_one_sided, const gt_table *table,
                      const bool *reserved, gt_formula *formula, GError **error) {
    if (!g_utf8_validate(text, -1, NULL))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT, "the formula is not UTF-8 text");
    if (!strchr(text, '~'))
        return GT_FAIL(error, GRIDTUNE_BAD_INPUT,
                       "the formula %s has no \"~\"; a shell turns a bare ~ into a path, so put "
                       "the formula in quotes, as in 'y ~ .'",
                       gt_quote(text).text);
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) split_columns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    formula->variables = g_ptr_array_new_with_free_func((GDestroyNotify)gt_expression_free);
    parser state = {.lexer = gt_lexer_start(text, error),
                    .table = table,
                    .reserved = reserved,
                    .formula = formula,
                    .indices = indices,
                    .split_columns = split_columns};
    if (is_one_sided && gt_lex_sign(&state.lexer, "~"))
        formula->response = gt_expression_of_zero();
    else if (!parse_response(&state))
        return false;
    if (!parse_sum(&state, &formula->terms))
        return false;
    if (*state.lexer.at)
        return refuse_rest(&state.lexer, "+, -, *, : or the end");
    return finish_terms(&state, error);
}
