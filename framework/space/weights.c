#include "space/weights.h"

#include "base/number.h"

#include <string.h>

#define BAD(error, ...) GT_FAIL(error, GRIDTUNE_BAD_INPUT, __VA_ARGS__)

/* Cuts "CLASS:WEIGHT" from the front of `*rest`. A class's name may hold ":" and "/" itself. */
static const char *next_pair(char **rest, double *weight) {
    char *name = *rest;
    for (char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t length = strcspn(colon + 1, "/:");
        char *end = colon + 1 + length;
        g_autofree char *number = g_strndup(colon + 1, length);
        if (*end != ':' && gt_number_parse(g_strstrip(number), weight)) {
            *rest = *end ? end + 1 : NULL;
            *colon = '\0';
            return g_strstrip(name);
        }
    }
    return NULL;
}

static bool same_class(const char *a, const char *b) {
    double x = 0;
    double y = 0;
    return g_ascii_strcasecmp(a, b) == 0 ||
           (gt_number_parse(a, &x) && gt_number_parse(b, &y) && x == y);
}

/* The class of exactly that name, or else the only one that it can mean. */
static bool find_class(const gt_design *design, const char *typed, size_t *class, GError **error) {
    g_autofree char *name = g_utf8_normalize(typed, -1, G_NORMALIZE_NFC);
    size_t n_alike = 0;
    for (size_t i = 0; name && i < design->n_classes; i++) {
        if (!same_class(name, design->classes[i]))
            continue;
        *class = i;
        if (strcmp(name, design->classes[i]) == 0)
            return true;
        n_alike++;
    }
    if (n_alike == 1)
        return true;
    g_autofree char *hint =
        gt_suggest(typed, (const char *const *)design->classes, design->n_classes);
    return BAD(error, "\"%s\" is not a class%s", typed, hint);
}

/* Leaves 0 for a class that is not named. With no design it only checks the form. */
static bool read_pairs(const gt_design *design, const char *item, double *weights, GError **error) {
    g_autofree char *copy = g_strdup(item);
    for (char *rest = copy; rest;) {
        double weight = 0;
        size_t class = 0;
        const char *name = next_pair(&rest, &weight);
        if (!name)
            return BAD(error, "\"%s\" is not like yes:3/no:1", item);
        if (weight <= 0)
            return BAD(error, "\"%s\": the weight of \"%s\" must be above 0", item, name);
        if (!design)
            continue;
        if (!find_class(design, name, &class, error))
            return false;
        if (weights[class] > 0)
            return BAD(error, "\"%s\" names \"%s\" twice; give it one weight", item, name);
        weights[class] = weight;
    }
    return true;
}

bool gt_weights_read(const gt_reading *reading, const char *item, gridtune_value *value,
                     GError **error) {
    const gt_design *design = reading->design;
    size_t n_classes = design ? design->n_classes : 0;
    g_autofree double *weights = g_new0(double, n_classes);
    if (!read_pairs(n_classes ? design : NULL, item, weights, error))
        return false;
    g_autoptr(GString) word = g_string_new(n_classes ? "" : item);
    for (size_t i = 0; i < n_classes; i++) {
        weights[i] = weights[i] > 0 ? weights[i] : 1;
        g_string_append_printf(word, "%s%s:%s", i ? "/" : "", design->classes[i],
                               gt_number_format(weights[i]).text);
    }
    char *kept = g_string_chunk_insert_const(reading->words, word->str);
    if (reading->weights)
        g_hash_table_insert(reading->weights, kept, g_steal_pointer(&weights));
    *value = (gridtune_value){.number = GT_GIVEN_WEIGHTS, .word = kept};
    return true;
}
