/* The step "balance": evens out the classes of the training rows. A class's size is the sum of its
 * rows' weights. The rows that stay keep their order, and any new ones follow them. */
#include "balance/neighbours.h"
#include "base/random.h"
#include "common/row.h"
#include "common/work.h"

#include <math.h>

enum {
    METHOD,
    RATIO,
    SMOTE_K
};

/* The choices of `method`. */
enum {
    DOWN,
    UP,
    SMOTE
};

static const gridtune_parameter parameters[] = {
    [METHOD] = {.name = "method",
                .help = "drop rows of the large classes, copy rows of the small ones, or make new "
                        "rows between neighbours",
                .type = GRIDTUNE_CHOICE,
                .range = "down|downsample|under|undersample,up|upsample|over|oversample,smote",
                .initial = "up",
                .grid = "down,up,smote"},
    [RATIO] = {.name = "ratio",
               .help = "the size that the smallest class is to have, as a share of the largest's",
               .type = GRIDTUNE_REAL,
               .range = "(0..1]",
               .initial = "1",
               .simpler = GRIDTUNE_LOWER},
    [SMOTE_K] = {.name = "smote.k",
                 .help = "how many of a row's nearest neighbours a new row may lie toward",
                 .type = GRIDTUNE_INTEGER,
                 .range = "1..1000",
                 .initial = "5",
                 .aliases = "k_neighbors",
                 .active = "method=smote"},
    {0}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors =
         "Nitesh V. Chawla and Kevin W. Bowyer and Lawrence O. Hall and W. Philip Kegelmeyer",
     .title = "SMOTE: synthetic minority over-sampling technique",
     .journal = "Journal of Artificial Intelligence Research",
     .year = "2002",
     .volume = "16",
     .pages = "321--357",
     .doi = "10.1613/jair.953"},
    {0}};

typedef struct class_rows {
    size_t count;
    size_t wanted;
    double size;
    uint32_t *members; /* in random order */
    gt_random random;
} class_rows;

static class_rows *group_rows(gridtune_call *call, const gridtune_rows *rows) {
    size_t n_classes = call->layout->n_classes;
    class_rows *classes = call->allocate(call, GRIDTUNE_CALL, n_classes, sizeof *classes);
    uint32_t *members = call->allocate(call, GRIDTUNE_CALL, rows->n_rows, sizeof *members);
    if (!classes || !members)
        return NULL;
    for (size_t i = 0; i < rows->n_rows; i++)
        classes[(size_t)rows->y[i]].count++;
    for (size_t k = 0; k < n_classes; k++) {
        size_t count = classes[k].count;
        classes[k] = (class_rows){.members = members, .random = {gt_random_derive(call->seed, k)}};
        members += count;
    }
    for (size_t i = 0; i < rows->n_rows; i++) {
        class_rows *own = &classes[(size_t)rows->y[i]];
        own->members[own->count++] = (uint32_t)i;
        own->size += row_weight(rows, i);
    }
    for (size_t k = 0; k < n_classes; k++)
        gt_random_shuffle(&classes[k].random, classes[k].members, classes[k].count,
                          classes[k].count);
    return classes;
}

/* Sets how many rows each class is to have, and returns their sum. However light its rows are, a
 * class grows to no more rows than the training rows number. */
static size_t choose_counts(const gridtune_call *call, size_t n_rows, class_rows *classes) {
    double smallest = INFINITY;
    double largest = 0;
    for (size_t k = 0; k < call->layout->n_classes; k++) {
        smallest = classes[k].count ? fmin(smallest, classes[k].size) : smallest;
        largest = fmax(largest, classes[k].size);
    }
    double ratio = call->values[RATIO].number;
    size_t total = 0;
    for (size_t k = 0; k < call->layout->n_classes; k++) {
        class_rows *own = &classes[k];
        if (!own->count)
            continue;
        double size = call->values[METHOD].number == DOWN ? fmin(own->size, smallest / ratio)
                                                          : fmax(own->size, largest * ratio);
        double wanted = round((double)own->count * size / own->size);
        own->wanted = (size_t)fmin(fmax(wanted, 1), (double)n_rows);
        total += own->wanted;
    }
    return total;
}

/* The members take turns, so that each is the start of as many new rows as any other, or one more.
 */
static bool add_rows(gridtune_call *call, const gridtune_rows *rows, class_rows *own,
                     gridtune_draw *draws) {
    size_t n_new = own->wanted - own->count;
    for (size_t i = 0; i < n_new; i++)
        draws[i].row = draws[i].other = own->members[i % own->count];
    size_t k = smaller((size_t)call->values[SMOTE_K].number, own->count - 1);
    if (call->values[METHOD].number != SMOTE || k == 0)
        return true;
    const neighbour *nearest =
        find_neighbours(call, rows, own->members, own->count, smaller(n_new, own->count), k);
    if (!nearest)
        return false;
    for (size_t i = 0; i < n_new; i++) {
        draws[i].other = nearest[i % own->count * k + gt_random_below(&own->random, k)].row;
        draws[i].share = gt_random_unit(&own->random);
    }
    return true;
}

static bool resample(gridtune_call *call, const gridtune_rows *rows, const gridtune_draw **result,
                     size_t *n_draws) {
    size_t n_classes = call->layout->n_classes;
    class_rows *classes = group_rows(call, rows);
    if (!classes)
        return false;
    *n_draws = choose_counts(call, rows->n_rows, classes);
    gridtune_draw *next = call->allocate(call, GRIDTUNE_MODEL, *n_draws, sizeof *next);
    bool *is_dropped = call->allocate(call, GRIDTUNE_CALL, rows->n_rows, sizeof *is_dropped);
    if (!next || !is_dropped)
        return false;
    *result = next;
    for (size_t k = 0; k < n_classes; k++)
        for (size_t i = classes[k].wanted; i < classes[k].count; i++)
            is_dropped[classes[k].members[i]] = true;
    for (size_t i = 0; i < rows->n_rows; i++)
        if (!is_dropped[i])
            *next++ = (gridtune_draw){.row = i, .other = i};
    for (size_t k = 0; k < n_classes; k++) {
        if (classes[k].wanted <= classes[k].count)
            continue;
        if (!add_rows(call, rows, &classes[k], next))
            return false;
        next += classes[k].wanted - classes[k].count;
    }
    return true;
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "balance",
    .version = "1",
    .title = "Training rows with classes of more equal size",
    .about =
        "Down-samples, up-samples or applies SMOTE to the training rows, and never to the rows "
        "that are scored. Choose it when a rare class matters, with a metric such as "
        "balanced_accuracy. The model's probabilities are then those of the balanced classes.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_CLASSIFIES | GRIDTUNE_WEIGHTS | GRIDTUNE_MISSING |
             GRIDTUNE_FACTORS | GRIDTUNE_CONTRASTS,
    .parameters = parameters,
    .resample = resample,
};
