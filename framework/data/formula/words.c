#include "data/formula/words.h"

#include <string.h>

enum {
    MAX_WORD_BYTES = 200,
    SAMPLED_ROWS = 2000,
    /* By default there are as many words as keep their columns within about 160 MB. */
    DEFAULT_FIELDS = 20000000,
    MIN_DEFAULT_WORDS = 100,
    MAX_DEFAULT_WORDS = 500,
    RIGHT_SINGLE_QUOTE = 0x2019
};

/* A list has its separator in at least this share of the fields that are not empty. */
#define MIN_SEPARATED_SHARE 0.05
/* At least this share of a list's items recur in other rows. The clauses of prose seldom do. */
#define MIN_RECURRING_SHARE 0.6

/* Goes through the words or items of one field after another. */
typedef struct tokenizer {
    const gt_table *table;
    size_t column;
    const gt_notation *notation;
    const char *separator; /* NULL for prose */
    GString *field;
    const char *next;
    GString *token; /* the latest item as it is written; not set for prose */
    GString *key;   /* the latest word or item, in a form that ignores case */
} tokenizer;

static tokenizer tokenizer_new(const gt_table *table, size_t column, const gt_notation *notation,
                               const char *separator) {
    return (tokenizer){.table = table,
                       .column = column,
                       .notation = notation,
                       .separator = separator,
                       .field = g_string_new(NULL),
                       .token = g_string_new(NULL),
                       .key = g_string_new(NULL)};
}

static void tokenizer_clear(tokenizer *self) {
    g_string_free(self->field, TRUE);
    g_string_free(self->token, TRUE);
    g_string_free(self->key, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tokenizer, tokenizer_clear)

static void fold_case(GString *text) {
    if (g_str_is_ascii(text->str)) {
        g_string_ascii_down(text);
        return;
    }
    g_autofree char *folded = gt_text_fold(text->str);
    g_string_assign(text, folded);
}

static bool is_missing(const tokenizer *self, size_t row) {
    if (gt_table_column(self->table, self->column)->type != GT_COLUMN_FIELDS)
        return false;
    if (gt_table_is_quoted(self->table, row, self->column))
        return false;
    return gt_table_field(self->table, self->notation, row, self->column).kind == GT_FIELD_MISSING;
}

static void start_field(tokenizer *self, size_t row) {
    g_string_truncate(self->field, 0);
    if (!is_missing(self, row))
        gt_table_append_field(self->table, row, self->column, self->field);
    if (!self->separator)
        fold_case(self->field);
    self->next = self->field->str;
}

static bool is_word_letter(const char *at) {
    if ((unsigned char)*at < 0x80)
        return g_ascii_isalnum(*at);
    gunichar letter = g_utf8_get_char(at);
    return g_unichar_isalnum(letter) || g_unichar_ismark(letter);
}

/* Chinese and Japanese are written without spaces, so each of their characters counts as a word. */
static bool is_word_by_itself(const char *at) {
    if ((unsigned char)*at < 0x80)
        return false;
    GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(at));
    return script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA;
}

static bool continues_word(const char *at) {
    return is_word_letter(at) && !is_word_by_itself(at);
}

static bool is_inner_apostrophe(const char *at) {
    bool is_apostrophe = *at == '\'' || g_utf8_get_char(at) == RIGHT_SINGLE_QUOTE;
    return is_apostrophe && continues_word(g_utf8_next_char(at));
}

/* A word is a run of letters and digits, which may have apostrophes inside. */
static void read_word(tokenizer *self) {
    const char *at = self->next;
    while (*at && !is_word_letter(at))
        at = g_utf8_next_char(at);
    g_string_truncate(self->key, 0);
    if (is_word_by_itself(at)) {
        self->next = g_utf8_next_char(at);
        g_string_append_len(self->key, at, self->next - at);
        return;
    }
    for (;;) {
        const char *start = at;
        while (continues_word(at))
            at = g_utf8_next_char(at);
        g_string_append_len(self->key, start, at - start);
        if (!is_inner_apostrophe(at))
            break;
        g_string_append_c(self->key, '\'');
        at = g_utf8_next_char(at);
    }
    self->next = at;
}

/* Brackets and quotes around an item are not part of it, so that ['C', 'R'] is a list too. */
static void read_item(tokenizer *self) {
    static const char trimmed[] = " \t\r\n\"'[]{}";
    const char *start = self->next;
    const char *separator = strstr(start, self->separator);
    const char *end = separator ? separator : start + strlen(start);
    self->next = separator ? separator + strlen(self->separator) : end;
    while (start < end && strchr(trimmed, *start))
        start++;
    while (start < end && strchr(trimmed, end[-1]))
        end--;
    g_string_append_len(g_string_truncate(self->token, 0), start, end - start);
    if (!g_str_is_ascii(self->token->str) || strpbrk(self->token->str, "\t\n\v\f\r")) {
        g_autofree char *clean = gt_text_clean(self->token->str);
        g_string_assign(self->token, clean);
    }
    fold_case(g_string_assign(self->key, self->token->str));
}

/* False at the end of the field. */
static bool next_token(tokenizer *self) {
    while (*self->next) {
        if (self->separator)
            read_item(self);
        else
            read_word(self);
        if (self->key->len > 0)
            return true;
    }
    return false;
}

/* ---- Choosing the vocabulary ---- */

typedef struct word_count {
    size_t n_rows;
    size_t last_row;
    char spelling[]; /* the first that was seen */
} word_count;

/* From a key to its word_count. */
static GHashTable *word_counts_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Counts the words of the field that was started. */
static void count_words(tokenizer *self, size_t row, GHashTable *counts) {
    while (next_token(self)) {
        if (self->key->len > MAX_WORD_BYTES)
            continue;
        word_count *count = g_hash_table_lookup(counts, self->key->str);
        if (!count) {
            const GString *spelling = self->separator ? self->token : self->key;
            count = g_malloc0(sizeof *count + spelling->len + 1);
            memcpy(count->spelling, spelling->str, spelling->len);
            g_hash_table_insert(counts, g_strdup(self->key->str), count);
        }
        count->n_rows += count->n_rows == 0 || count->last_row != row;
        count->last_row = row;
    }
}

static gt_notation notation_of(const gt_table *table) {
    gt_notation notation = {0};
    if (table->na)
        gt_notation_set_missing(&notation, table->na);
    return notation;
}

static double recurring_share(GHashTable *counts) {
    size_t n_items = 0;
    size_t n_recurring = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, counts);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const word_count *count = value;
        n_items += count->n_rows;
        n_recurring += count->n_rows > 1 ? count->n_rows : 0;
    }
    return n_items > 0 ? (double)n_recurring / (double)n_items : 0;
}

static bool holds_lists(const gt_table *table, size_t column, const char *separator) {
    g_auto(gt_notation) notation = notation_of(table);
    g_auto(tokenizer) items = tokenizer_new(table, column, &notation, separator);
    g_autoptr(GHashTable) counts = word_counts_new();
    size_t n_filled = 0;
    size_t n_separated = 0;
    for (size_t row = 0; row < table->n_rows; row += table->n_rows / SAMPLED_ROWS + 1) {
        start_field(&items, row);
        n_filled += items.field->len > 0;
        if (!strstr(items.field->str, separator))
            continue;
        n_separated++;
        count_words(&items, row, counts);
    }
    if ((double)n_separated < MIN_SEPARATED_SHARE * (double)n_filled)
        return false;
    /* Prose has commas, and now and then a semicolon, but not in most of its fields. */
    bool is_unlike_prose = *separator != ',' && 2 * n_separated > n_filled;
    return recurring_share(counts) >= MIN_RECURRING_SHARE / (is_unlike_prose ? 2 : 1);
}

const char *gt_guess_list_separator(const gt_table *table, size_t column) {
    /* Commas come last, since the items of other lists may have them inside. */
    static const char *const separators[] = {";", "|", ","};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (holds_lists(table, column, separators[i]))
            return separators[i];
    return NULL;
}

static int compare_counts(const void *first, const void *second) {
    const word_count *a = *(word_count *const *)first;
    const word_count *b = *(word_count *const *)second;
    if (a->n_rows != b->n_rows)
        return a->n_rows > b->n_rows ? -1 : 1;
    return strcmp(a->spelling, b->spelling);
}

GStrv gt_commonest_words(const gt_table *table, size_t column, const char *separator,
                         size_t max_words) {
    g_auto(gt_notation) notation = notation_of(table);
    g_auto(tokenizer) words = tokenizer_new(table, column, &notation, separator);
    g_autoptr(GHashTable) counts = word_counts_new();
    for (size_t row = 0; row < table->n_rows; row++) {
        start_field(&words, row);
        count_words(&words, row, counts);
    }
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, counts);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        word_count *count = value;
        if (count->n_rows > 1 && count->n_rows < table->n_rows)
            g_ptr_array_add(ranked, count);
    }
    g_ptr_array_sort(ranked, compare_counts);
    if (max_words == 0)
        max_words =
            CLAMP(DEFAULT_FIELDS / (table->n_rows + 1), MIN_DEFAULT_WORDS, MAX_DEFAULT_WORDS);
    size_t n_words = MIN(ranked->len, max_words);
    GStrv vocabulary = g_new0(char *, n_words + 1);
    for (size_t i = 0; i < n_words; i++) {
        const word_count *count = ranked->pdata[i];
        vocabulary[i] = g_strdup(count->spelling);
    }
    return vocabulary;
}

/* ---- Finding the words ---- */

bool gt_look_for_words_alike(const gt_expression *first, const gt_expression *second) {
    if (!gt_expression_is_word(first) || !gt_expression_is_word(second))
        return false;
    return strcmp(first->ops->column, second->ops->column) == 0 &&
           g_strcmp0(first->ops->separator, second->ops->separator) == 0;
}

static void free_list(void *list) {
    g_slist_free(list);
}

/* From a key to a list of the variables that look for it: "R" and "r" have the same key. */
static GHashTable *index_variables(const gt_expression *const *variables, size_t count) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_list);
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t v = 0; v < count; v++) {
        fold_case(g_string_assign(key, variables[v]->ops->word));
        GSList *others = g_slist_copy(g_hash_table_lookup(index, key->str));
        g_hash_table_insert(index, g_strdup(key->str),
                            g_slist_prepend(others, GSIZE_TO_POINTER(v)));
    }
    return index;
}

bool gt_find_words(const gt_table *table, const gt_notation *notation, gt_subset rows,
                   const gt_expression *const *variables, size_t count, double *values,
                   GError **error) {
    const gt_expression_op *first = variables[0]->ops;
    size_t column = 0;
    if (!gt_table_find(table, first->column, &column, error))
        return false;
    g_auto(tokenizer) words = tokenizer_new(table, column, notation, first->separator);
    g_autoptr(GHashTable) index = index_variables(variables, count);
    memset(values, 0, count * rows.n_rows * sizeof *values);
    for (size_t i = 0; i < rows.n_rows; i++) {
        start_field(&words, gt_subset_row(rows, i));
        while (next_token(&words))
            for (GSList *found = g_hash_table_lookup(index, words.key->str); found;
                 found = found->next)
                values[GPOINTER_TO_SIZE(found->data) * rows.n_rows + i] = 1;
    }
    return true;
}
