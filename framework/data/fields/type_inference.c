#include "data/fields/type_inference.h"

#include "data/table/amounts.h"
#include "data/table/dates.h"

enum {
    FEW_VALUES = 10,  /* distinct values that may always be levels */
    SOME_LEVELS = 20, /* past this, levels must come twice on average */
    MAX_BANDS = 40,
    MANY_LEVELS = 100,
    WORDS_OF_PROSE = 6,  /* on average in a value */
    ROWS_PER_PHRASE = 10 /* prose that is repeated this often is a factor */
};

/* What a column's distinct values are like. */
typedef struct profile {
    size_t n_fields;
    size_t n_number_fields;
    size_t n_distinct; /* this and the rest count distinct values */
    size_t n_single;   /* that are in one field alone */
    size_t n_numbers;
    size_t n_fractions;
    size_t n_single_words;
    size_t n_lettered;  /* such as "136A" */
    size_t n_units;     /* numbers with a unit */
    size_t n_signs;     /* those of them with a currency or percent sign */
    size_t n_bracketed; /* such as "(12.50)" */
    size_t n_bands;     /* such as "< 1 year", "10+" and "18-24" */
    size_t n_lists;     /* such as "C;R;Python" */
    size_t n_phrases;   /* with a space */
    size_t n_spaces;
    const gt_distinct_value *first_word;
} profile;

static bool is_band(const char *text) {
    const char *digits = strpbrk(text, "0123456789");
    if (!digits)
        return false;
    const char *rest = digits + strspn(digits, "0123456789.,");
    return strpbrk(text, "<>") || strpbrk(rest, "+-") || strstr(text, "\u2013") ||
           strstr(text, " to ");
}

static void profile_text(profile *found, const gt_distinct_value *value) {
    gt_amount amount;
    bool has_unit = gt_amount_parse(value->text, &amount);
    if (has_unit) {
        found->n_units++;
        found->n_signs += amount.kind == GT_UNIT_CURRENCY || amount.kind == GT_UNIT_PERCENT;
    }
    found->n_bracketed += gt_is_bracketed_number(value->text);
    found->n_bands += is_band(value->text);
    const char *letters = value->text + strspn(value->text, "0123456789");
    found->n_lettered +=
        !has_unit && letters > value->text && g_ascii_isupper(*letters) && !letters[1];
    found->n_single_words += value->count == 1;
    found->n_lists += strpbrk(value->text, ";|") != NULL;
    found->n_phrases += strchr(value->text, ' ') != NULL;
    for (const char *at = value->text; *at; at++)
        found->n_spaces += *at == ' ';
}

static profile take_profile(const gt_values *values, const gt_table *table) {
    bool verbatim = gt_values_column(values, table)->verbatim;
    profile found = {.n_distinct = gt_values_n_distinct(values)};
    for (size_t k = 0; k < found.n_distinct; k++) {
        const gt_distinct_value *value = gt_values_distinct(values, k);
        bool is_word = isnan(value->number) || verbatim;
        found.n_fields += value->count;
        found.n_single += value->count == 1;
        if (is_word && !found.first_word)
            found.first_word = value;
        if (is_word && (verbatim || !gt_is_any_number(value->text))) {
            profile_text(&found, value);
            continue;
        }
        found.n_number_fields += value->count;
        found.n_numbers++;
        found.n_fractions += value->number != floor(value->number);
    }
    if (verbatim && found.n_signs == 0)
        found.n_units = 0;
    return found;
}

/* Most rows have a value of their own, from which nothing can be learned about other rows. */
static bool are_unique(const profile *found) {
    if (found->n_distinct >= FEW_VALUES && found->n_distinct == found->n_fields)
        return true;
    return found->n_distinct > SOME_LEVELS && 2 * found->n_distinct > found->n_fields &&
           3 * found->n_single > found->n_fields;
}

/* A scale such as 0, 1, 2, 3+, or labels such as 136 and 136A. A slip does not recur; and among a
 * few much repeated numbers, one word costs a factor nothing but a level. */
static bool are_labels(const profile *found) {
    size_t n_words = found->n_distinct - found->n_numbers;
    if (found->n_fractions > 0 || found->n_signs == n_words ||
        2 * found->n_single >= found->n_distinct)
        return false;
    if (4 * found->n_single_words > found->n_fields - found->n_number_fields)
        return found->n_distinct <= FEW_VALUES && found->n_numbers > 2 &&
               found->n_fields >= FEW_VALUES * found->n_distinct &&
               g_ascii_isalpha(*found->first_word->text);
    return found->n_distinct <= (n_words > 2 ? MAX_BANDS : SOME_LEVELS) ||
           found->n_lettered == n_words;
}

/* A stray word among `classes` would become one, so there only bands pass as labels. */
static bool are_faulty_numbers(const profile *found, bool classes) {
    size_t n_words = found->n_distinct - found->n_numbers;
    bool varied = found->n_distinct > FEW_VALUES;
    bool mostly_numbers = 2 * found->n_number_fields >= found->n_fields ||
                          (varied && 2 * found->n_numbers > found->n_distinct);
    if (!found->first_word)
        return false;
    if (n_words == 0) /* the decimal mark is in doubt */
        return true;
    if (are_labels(found) && (!classes || found->n_bands == n_words || n_words > 2))
        return false;
    if (found->n_bands > 0 && found->n_distinct <= MAX_BANDS && !mostly_numbers)
        return false;
    if (found->n_signs == n_words ||
        (varied && found->n_numbers > 0 && found->n_bracketed == n_words))
        return true;
    if (varied && 2 * found->n_units > n_words &&
        2 * (found->n_units + found->n_numbers) > found->n_distinct)
        return found->n_signs + found->n_phrases > 0 || n_words <= FEW_VALUES;
    /* With more words than these, the numbers are codes too, as in 250.1 and V45. */
    return mostly_numbers && (n_words <= FEW_VALUES || 2 * found->n_bands > n_words);
}

static gt_content judge(const profile *found) {
    if (are_faulty_numbers(found, false))
        return GT_CONTENT_FAULTY_NUMBERS;
    bool is_list = 2 * found->n_lists > found->n_distinct;
    if (are_unique(found))
        return is_list || 2 * found->n_phrases > found->n_distinct ? GT_CONTENT_FREE_TEXT
                                                                   : GT_CONTENT_IDS;
    bool is_prose = found->n_spaces >= (WORDS_OF_PROSE - 1) * found->n_distinct;
    bool seldom_repeated =
        found->n_distinct > MANY_LEVELS && ROWS_PER_PHRASE * found->n_distinct > found->n_fields;
    return (is_list || is_prose) && seldom_repeated ? GT_CONTENT_FREE_TEXT : GT_CONTENT_LEVELS;
}

gt_content gt_infer_content(const gt_values *values, const gt_table *table) {
    profile found = take_profile(values, table);
    return judge(&found);
}

/* The first value that is not a number in the unit of the column's first value; or NULL. */
static const gt_distinct_value *find_misfit(const gt_values *values, gt_amount *first) {
    if (!gt_amount_parse(gt_values_distinct(values, 0)->text, first) || first->kind == GT_UNIT_NONE)
        return NULL;
    for (size_t k = 1; k < gt_values_n_distinct(values); k++) {
        const gt_distinct_value *value = gt_values_distinct(values, k);
        gt_amount amount;
        if (value->number == 0)
            continue;
        if (!gt_amount_parse(value->text, &amount) || !gt_units_match(amount.unit, first->unit))
            return value;
    }
    return NULL;
}

void gt_refuse_faulty_numbers(const gt_values *values, const gt_table *table, GError **error) {
    const char *name = gt_table_name(table, values->column);
    profile found = take_profile(values, table);
    gt_amount first;
    const gt_distinct_value *misfit =
        found.n_units > found.n_numbers ? find_misfit(values, &first) : NULL;
    if (misfit) {
        gt_table_set_error(table, misfit->first_row, error,
                           "column %s: %s is not a number in the unit of %s; write all of its "
                           "values in one unit, or name it in --factors",
                           gt_quote(name).text, gt_quote(misfit->text).text,
                           gt_quote(gt_values_distinct(values, 0)->text).text);
        return;
    }
    g_autoptr(GString) way_out = g_string_new(NULL);
    g_assert(found.first_word); /* a column is refused only for a word in it */
    g_string_printf(way_out, "correct it, name it in %s, or write factor(", gt_spelled("--na"));
    gt_append_name(way_out, name);
    gt_refuse_text(table, found.first_word->first_row, values->column,
                   g_string_append_c(way_out, ')')->str, error);
}

void gt_warn_of_doubtful_factor(const gt_values *values, const gt_table *table, gt_notes *notes) {
    profile found = take_profile(values, table);
    const char *content = found.n_units + found.n_numbers == found.n_distinct ? "numbers with units"
                          : found.n_numbers > 1 ? "both numbers and words"
                                                : NULL;
    if (found.first_word && found.n_distinct > 2 && content)
        gt_warn(notes, "doubtful_factor",
                "column %s holds %s, such as %s, and is taken as a factor of %zu levels; write "
                "plain numbers if it is an amount, or name it in --factors",
                gt_quote(gt_table_name(table, values->column)).text, content,
                gt_quote(found.first_word->text).text, found.n_distinct);
}

bool gt_check_classes(const gt_values *values, const gt_table *table, GError **error) {
    profile found = take_profile(values, table);
    if (!found.first_word)
        return true;
    if (are_faulty_numbers(&found, true)) {
        gt_refuse_faulty_numbers(values, table, error);
        return false;
    }
    const char *example = found.first_word->text;
    bool are_dates = found.n_distinct > FEW_VALUES && (gt_date_parse(example, &(gt_date){0}) ||
                                                       gt_clock_parse(example, &(double){0}));
    bool too_many =
        found.n_distinct > GT_MAX_CLASSES || (found.n_distinct > SOME_LEVELS && are_unique(&found));
    if (!are_dates && !too_many)
        return true;
    return GT_FAIL_AT(table, found.first_word->first_row, error,
                      "column %s looks like %s: %zu different values in %zu rows, such as %s; if "
                      "these are the classes, add --task classification",
                      gt_quote(gt_table_name(table, values->column)).text,
                      are_dates ? "dates or times" : "an ID or free text", found.n_distinct,
                      found.n_fields, gt_quote(example).text);
}

bool gt_looks_like_amounts(const gt_values *values) {
    size_t n_distinct = gt_values_n_distinct(values);
    bool fractional = false;
    for (size_t k = 0; k < n_distinct; k++) {
        double number = gt_values_distinct(values, k)->number;
        if (isnan(number))
            return false;
        fractional |= number != floor(number);
    }
    return (fractional && n_distinct > FEW_VALUES) || n_distinct > MANY_LEVELS ||
           (n_distinct > SOME_LEVELS && 2 * n_distinct > values->n_rows);
}
