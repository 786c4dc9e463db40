#include "space/schema/axis.h"

#include "base/number.h"
#include "space/grid/open_values.h"
#include "space/schema/class_weights.h"
#include "space/schema/parts.h"
#include "space/schema/values.h"
#include "space/syntax/list.h"
#include "space/syntax/r_vectors.h"

#include <math.h>
#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

enum {
    SOME_P = 100,      /* stands in for an unknown p, to check an item's form */
    SCALED_DIGITS = 14 /* few enough to lose the rounding of a product */
};

typedef struct axis_parser {
    gt_axis *axis;
    const gt_axis_context *context;
    size_t parameter;
    size_t p;
    const gridtune_parameter *declared;
    const gt_rule *rule;
    gt_bounds bounds;
    bool own;     /* the text is the plugin's */
    int exponent; /* its numbers are multiplied by ten to this power */
} axis_parser;

static bool read_list(axis_parser self, const char *text, GError **error);

static size_t room_left(const axis_parser *self) {
    return GT_MAX_CANDIDATES - MIN(self->axis->values->len, GT_MAX_CANDIDATES);
}

static void add_listed(gt_axis *axis, gridtune_value value) {
    g_array_append_val(axis->values, value);
    if (axis->listed)
        g_array_append_val(axis->listed, value);
}

/* Makes a number legal if it came from p or from the plugin, and refuses any other. */
static bool make_legal(const axis_parser *self, bool in_p, double *number, GError **error) {
    bool whole = self->declared->type == GRIDTUNE_INTEGER;
    if (self->exponent != 0)
        *number = gt_round_digits(*number * pow(10, self->exponent), SCALED_DIGITS);
    if (whole && in_p)
        *number = gt_round_down(*number);
    *number += 0.0; /* -0 becomes 0 */
    if (whole && *number != floor(*number))
        return BAD(error, "%s is not a whole number", gt_number_format(*number).text);
    if ((whole && in_p) || (self->own && self->p > 0))
        *number = CLAMP(*number, self->bounds.low, self->bounds.high);
    if (gt_bounds_hold(self->bounds, *number))
        return true;
    g_autofree char *legal = gt_bounds_describe(self->bounds);
    return BAD(error, "%s is out of range; it must be %s", gt_number_format(*number).text, legal);
}

static bool add_number(const axis_parser *self, double number, bool in_p, GError **error) {
    gridtune_value value = {.number = number + 0.0};
    bool is_unlimited = !in_p && value.number == self->rule->unlimited;
    if (!is_unlimited && !make_legal(self, in_p, &value.number, error))
        return false;
    add_listed(self->axis, value);
    return true;
}

static bool add_text(const axis_parser *self, const char *text) {
    add_listed(self->axis,
               (gridtune_value){.word = g_string_chunk_insert_const(self->context->words, text)});
    return true;
}

static bool takes_any_text(const axis_parser *self) {
    return gt_parameter_is_text(self->declared) ||
           (gt_parameter_is_open(self->declared) && gt_parameter_is_numeric(self->declared));
}

static bool read_numbers(const axis_parser *self, const char *item, GError **error) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    if (!gt_vector_numbers(item, self->p, room_left(self), numbers, error))
        return false;
    bool in_p = gt_syntax_uses_p(item);
    for (size_t i = 0; i < numbers->len; i++)
        if (!add_number(self, g_array_index(numbers, double, i), in_p, error))
            return false;
    return true;
}

static bool read_interval(const axis_parser *self, const char *item, GError **error) {
    gt_axis *axis = self->axis;
    gt_interval interval;
    bool in_p = gt_syntax_uses_p(item);
    if (!gt_syntax_interval(item, self->p, &interval, error))
        return false;
    if (!make_legal(self, in_p, &interval.low, error))
        return false;
    if (!make_legal(self, in_p, &interval.high, error))
        return false;
    interval.log &= interval.low > 0; /* an end in p may have been rounded down to 0 */
    size_t levels = MAX(self->context->levels, 1);
    if (levels > room_left(self))
        return BAD(error, "\"%s\" goes past the limit of %zu values; lower --levels", item,
                   GT_MAX_CANDIDATES);
    if (!axis->intervals) {
        axis->intervals = g_array_new(FALSE, FALSE, sizeof(gt_interval));
        axis->listed = g_array_copy(axis->values);
    }
    g_array_append_val(axis->intervals, interval);
    bool whole = self->declared->type == GRIDTUNE_INTEGER;
    for (size_t level = 0; level < levels; level++) {
        gridtune_value value = {.number = gt_interval_cut(interval, level, levels, whole)};
        g_array_append_val(axis->values, value);
    }
    return true;
}

/* Without data an item in p cannot be worked out, so it is kept as a word. */
static bool read_in_unknown_p(const axis_parser *self, const char *item, GError **error) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    gt_interval interval;
    if (gt_syntax_is_interval(item)
            ? !gt_syntax_interval(item, SOME_P, &interval, error)
            : !gt_vector_numbers(item, SOME_P, room_left(self), numbers, error))
        return false;
    return add_text(self, item);
}

static bool read_numeric(const axis_parser *self, const char *item, GError **error) {
    double number = 0;
    bool is_interval = gt_syntax_is_interval(item);
    self->axis->several |= is_interval || strpbrk(item, ":,");
    if (self->rule->words->len > 0 && g_ascii_isalpha(*item) && !is_interval &&
        !strpbrk(item, ":(") && !gt_syntax_amount(item, SOME_P, &number)) {
        g_autofree char *hint = gt_rule_suggest(self->rule, UINT64_MAX, item);
        return BAD(error, "\"%s\" is neither a number nor one of its words%s", item, hint);
    }
    if (self->p == 0 && gt_syntax_uses_p(item))
        return read_in_unknown_p(self, item, error);
    return is_interval ? read_interval(self, item, error) : read_numbers(self, item, error);
}

static bool read_word(const axis_parser *self, size_t place, GError **error) {
    gt_task task = self->context->task;
    const char *word = gt_rule_word(self->rule, place);
    if (!(self->rule->choices[task] & gt_choice_bit(place))) {
        g_autofree char *hint = gt_rule_suggest(self->rule, self->rule->choices[task], "");
        return BAD(error, "\"%s\" is not for %s%s", word, gt_task_word(task), hint);
    }
    add_listed(self->axis,
               (gridtune_value){
                   .number = gt_parameter_is_numeric(self->declared) ? 0 : (double)place,
                   .word = self->declared->type == GRIDTUNE_BOOLEAN ? NULL : word,
               });
    return true;
}

static bool read_default_grid(axis_parser self, GError **error) {
    gridtune_override texts = self.rule->texts[self.context->task];
    self.own = true;
    self.axis->several = true;
    if (texts.grid && self.declared->grid_unit == GRIDTUNE_RESPONSE_UNITS)
        self.exponent = self.context->units.response_exponent;
    if (texts.grid && self.declared->grid_unit == GRIDTUNE_PER_WEIGHT)
        self.exponent = -self.context->units.weight_exponent;
    return read_list(self, texts.grid ? texts.grid : texts.initial, error);
}

static bool takes_weights(const axis_parser *self) {
    return self->parameter == self->context->schema->class_weights;
}

static bool is_default(const axis_parser *self, const char *item) {
    return !self->own && g_ascii_strcasecmp(item, "default") == 0;
}

static bool read_weights(const axis_parser *self, const char *item, GError **error) {
    gridtune_value value;
    if (!strchr(item, ':'))
        return BAD(error, "\"%s\" is not a choice; write none, inverse, or weights as yes:3/no:1",
                   item);
    if (!gt_weights_read(self->context, item, &value, error))
        return false;
    add_listed(self->axis, value);
    return true;
}

static bool refuse_choice(const axis_parser *self, const char *item, GError **error) {
    g_autofree char *hint =
        gt_rule_suggest(self->rule, self->rule->choices[self->context->task], item);
    return BAD(error, "\"%s\" is not a choice%s", item, hint);
}

/* Reads `value` as one value, and never as a list, a range or "default". */
static bool read_single(const axis_parser *self, const char *value, GError **error) {
    if (takes_any_text(self))
        return add_text(self, value);
    size_t place = gt_rule_find(self->rule, value);
    if (place != GT_NONE)
        return read_word(self, place, error);
    if (takes_weights(self))
        return read_weights(self, value, error);
    if (!gt_parameter_is_numeric(self->declared))
        return refuse_choice(self, value, error);
    if (!gt_syntax_amount(value, SOME_P, &(double){0}))
        return BAD(error, "\"%s\" is not a choice or one number%s", value,
                   strpbrk(value, G_CSET_DIGITS ",") ? "; add each value by itself" : "");
    return read_numeric(self, value, error);
}

static bool read_open_numbers(const axis_parser *self, const char *item, GError **error) {
    bool whole = gt_syntax_is_interval(item) && g_str_has_suffix(item, GT_WHOLE_SUFFIX);
    if (whole && self->declared->type != GRIDTUNE_INTEGER)
        return BAD(error, "\"%s\" asks for whole numbers, but other values are not whole", item);
    g_autofree char *numbers =
        g_strndup(item, strlen(item) - (whole ? strlen(GT_WHOLE_SUFFIX) : 0));
    g_autoptr(GError) cause = NULL;
    if (read_numeric(self, numbers, &cause))
        return true;
    return BAD(error, "%s; if it is text, put it in backquotes", cause->message);
}

/* An item of a parameter that takes any text. */
static bool read_text_item(const axis_parser *self, const char *item, GError **error) {
    g_autofree char *word = gt_open_unquote(item);
    if (word)
        return add_text(self, word);
    g_autofree char *inside = gt_list_unwrap(item);
    if (inside)
        return read_list(*self, inside, error);
    if (gt_parameter_is_numeric(self->declared) && gt_open_is_numeric(item))
        return read_open_numbers(self, item, error);
    return add_text(self, item);
}

static bool read_item(const axis_parser *self, const char *item, GError **error) {
    if (!*item)
        return BAD(error, "a value is missing; remove any spare comma, or give one");
    if (takes_any_text(self))
        return read_text_item(self, item, error);
    g_autofree char *single = gt_list_unquote(item);
    if (single)
        return read_single(self, single, error);
    size_t place = gt_rule_find(self->rule, item);
    if (place != GT_NONE)
        return read_word(self, place, error);
    if (is_default(self, item))
        return read_default_grid(*self, error);
    g_autofree char *inside = gt_list_unwrap(item);
    if (inside)
        return read_list(*self, inside, error);
    if (gt_parameter_is_numeric(self->declared))
        return read_numeric(self, item, error);
    if (takes_weights(self))
        return read_weights(self, item, error);
    return refuse_choice(self, item, error);
}

/* Whether the comma after this much of `class.weights` can only be part of a class's name. */
static bool ends_within_class(const axis_parser *self, const char *item) {
    g_autofree char *inside = gt_list_unwrap(item);
    return *item && *item != '`' && !inside && gt_rule_find(self->rule, item) == GT_NONE &&
           !is_default(self, item) && !gt_ends_with_weight(item);
}

static char *next_item(const axis_parser *self, const char **rest) {
    const char *start = *rest;
    g_autofree char *piece = gt_list_next(rest);
    if (!takes_weights(self) || !ends_within_class(self, piece))
        return g_steal_pointer(&piece);
    while (*rest && !gt_ends_with_weight(piece)) {
        g_free(piece);
        piece = gt_list_next(rest);
    }
    return g_strstrip(*rest ? g_strndup(start, (size_t)(*rest - 1 - start)) : g_strdup(start));
}

static bool read_list(axis_parser self, const char *text, GError **error) {
    /* Any value that a result shows can be given back, and so can an empty default. */
    if (!*text && takes_any_text(&self) && g_strcmp0(self.declared->initial, "") == 0)
        return add_text(&self, text);
    for (const char *rest = text; rest;) {
        g_autofree char *item = next_item(&self, &rest);
        if (!read_item(&self, item, error))
            return false;
    }
    self.axis->several |= self.axis->values->len > 1;
    return true;
}

size_t gt_axis_p(const gt_axis_context *context, size_t parameter) {
    return context->p ? gt_schema_p_of(context->schema, parameter, context->p, context->widths) : 0;
}

static axis_parser parser_for(gt_axis *axis, const gt_axis_context *context, size_t parameter,
                              bool own) {
    if (!axis->values)
        axis->values = g_array_new(FALSE, FALSE, sizeof(gridtune_value));
    axis_parser self = {.axis = axis,
                        .context = context,
                        .parameter = parameter,
                        .p = gt_axis_p(context, parameter),
                        .declared = &context->schema->parameters[parameter],
                        .rule = gt_schema_rule(context->schema, parameter),
                        .own = own};
    if (gt_parameter_is_numeric(self.declared))
        self.bounds = gt_schema_bounds(context->schema, parameter, context->task, self.p);
    return self;
}

static bool add_item(const axis_parser *self, gt_item item, GError **error) {
    switch (item.kind) {
    case GT_ITEM_SYNTAX:
        return read_list(*self, item.text, error);
    case GT_ITEM_FIELD:
        return takes_any_text(self) ? add_text(self, item.text)
                                    : read_list(*self, item.text, error);
    case GT_ITEM_WORD:
        return read_single(self, item.text, error);
    case GT_ITEM_BOOLEAN:
        return read_single(self, item.number != 0 ? "true" : "false", error);
    default:
        if (gt_parameter_is_numeric(self->declared) && isfinite(item.number))
            return add_number(self, item.number, false, error);
        return read_single(self, gt_number_format(item.number).text, error);
    }
}

bool gt_axis_add(gt_axis *axis, const gt_axis_context *context, size_t parameter, gt_item item,
                 GError **error) {
    axis_parser self = parser_for(axis, context, parameter, false);
    if (!add_item(&self, item, error))
        return false;
    axis->several |= axis->values->len > 1;
    return true;
}

bool gt_axis_read_own(gt_axis *axis, const gt_axis_context *context, size_t parameter,
                      const char *text, GError **error) {
    axis_parser self = parser_for(axis, context, parameter, true);
    if (!text) {
        add_listed(axis, (gridtune_value){.number = GRIDTUNE_NOT_SET});
        return true;
    }
    bool is_default = text == self.rule->texts[context->task].initial;
    if (is_default && gt_parameter_is_text(self.declared))
        return add_text(&self, text);
    return read_list(self, text, error);
}

bool gt_axis_read_grid(gt_axis *axis, const gt_axis_context *context, size_t parameter,
                       GError **error) {
    return read_default_grid(parser_for(axis, context, parameter, true), error);
}

/* ---- Merging ---- */

static void merge_array(GArray *values) {
    if (values && values->len > 1)
        g_array_set_size(values, (guint)gt_values_merge(&g_array_index(values, gridtune_value, 0),
                                                        values->len, 1));
}

void gt_axis_merge(gt_axis *axis) {
    merge_array(axis->values);
    merge_array(axis->listed);
}

void gt_axis_clear(gt_axis *axis) {
    g_clear_pointer(&axis->values, g_array_unref);
    g_clear_pointer(&axis->listed, g_array_unref);
    g_clear_pointer(&axis->intervals, g_array_unref);
    axis->several = false;
}
