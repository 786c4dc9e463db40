#include "space/unit_transform.h"

#include "base/compare.h"
#include "space/candidate.h"
#include "space/spacing.h"

#include <math.h>

/* An interval is drawn from as often as this many listed values. */
#define INTERVAL_WIDTH 5.0

/* A drawn real is rounded by less than this share of its interval. */
#define RESOLUTION 5e-4

typedef struct piece {
    double position; /* what the pieces are sorted by */
    double start;
    bool is_interval;
    gridtune_value value;
    gt_interval interval;
} piece;

static const gt_axis *axis_of(const gt_space *space, size_t parameter) {
    return &space->dimensions[parameter].axis;
}

bool gt_space_has_interval(const gt_space *space, size_t parameter) {
    return axis_of(space, parameter)->intervals;
}

GArray *gt_space_points(const gt_space *space, size_t parameter, size_t levels) {
    const gt_axis *axis = axis_of(space, parameter);
    if (!axis->intervals || levels <= space->context.levels)
        return g_array_copy(axis->values);
    bool whole = space->schema->parameters[parameter].type == GRIDTUNE_INTEGER;
    gt_axis finer = {.values = g_array_copy(axis->listed)};
    for (size_t i = 0; i < axis->intervals->len; i++) {
        gt_interval interval = g_array_index(axis->intervals, gt_interval, i);
        for (size_t level = 0; level < levels && finer.values->len <= GT_MAX_CANDIDATES; level++) {
            gridtune_value value = {.number = gt_interval_cut(interval, level, levels, whole)};
            g_array_append_val(finer.values, value);
        }
    }
    gt_axis_merge(&finer);
    return finer.values;
}

static void add_interval(gt_unit_transform *transform, gt_interval interval) {
    piece item = {.position = interval.low, .is_interval = true, .interval = interval};
    g_array_append_val(transform->pieces, item);
    transform->n_values += transform->whole ? interval.high - interval.low + 1 : INFINITY;
}

static int compare_pieces(const void *first, const void *second) {
    const piece *a = first;
    const piece *b = second;
    return GT_COMPARE(a->position, b->position);
}

void gt_unit_transform_init(gt_unit_transform *transform, const gt_space *space, size_t parameter) {
    const gridtune_parameter *declared = &space->schema->parameters[parameter];
    const gt_axis *axis = axis_of(space, parameter);
    *transform = (gt_unit_transform){.pieces = g_array_new(FALSE, FALSE, sizeof(piece)),
                                     .ordered = gt_parameter_is_numeric(declared),
                                     .whole = declared->type == GRIDTUNE_INTEGER};
    gt_span span = transform->ordered && !axis->intervals && !gt_space_is_given(space, parameter)
                       ? gt_space_span(space, parameter)
                       : (gt_span){0};
    transform->filled =
        span.count > 1 && !(transform->whole && span.high - span.low < (double)span.count);
    if (transform->filled)
        add_interval(transform, (gt_interval){.low = span.low, .high = span.high, .log = span.log});
    for (size_t i = 0; axis->intervals && i < axis->intervals->len; i++)
        add_interval(transform, g_array_index(axis->intervals, gt_interval, i));

    const GArray *listed = axis->intervals ? axis->listed : axis->values;
    for (size_t i = 0; i < listed->len; i++) {
        piece item = {.value = g_array_index(listed, gridtune_value, i)};
        item.position = item.value.word && transform->ordered
                            ? -INFINITY
                            : gt_value_position(space->schema, parameter, item.value);
        if (transform->filled && item.position >= span.low && item.position <= span.high)
            continue;
        g_array_append_val(transform->pieces, item);
        transform->n_values++;
    }
    g_array_sort(transform->pieces, compare_pieces);
    for (size_t i = 0; i < transform->pieces->len; i++) {
        piece *item = &g_array_index(transform->pieces, piece, i);
        item->start = transform->length;
        transform->length += item->is_interval ? INTERVAL_WIDTH : 1;
    }
}

static const piece *piece_at(const gt_unit_transform *transform, double offset) {
    const piece *pieces = &g_array_index(transform->pieces, piece, 0);
    size_t low = 0;
    for (size_t high = transform->pieces->len; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(pieces[middle].start <= offset ? &low : &high) = middle;
    }
    return &pieces[low];
}

/* Each integer, the ends too, has the numbers that round to it. */
static double read_integer(gt_interval interval, double *share) {
    gt_interval wide = {
        .low = interval.low - 0.5, .high = interval.high + 0.5, .log = interval.log};
    double nearest = round(gt_interval_at(wide, *share));
    double number = CLAMP(nearest, interval.low, interval.high);
    *share = wide.log ? log(number / wide.low) / log(wide.high / wide.low)
                      : (number - wide.low) / (wide.high - wide.low);
    return number;
}

static double read_real(gt_interval interval, double share) {
    double number = gt_interval_at(interval, share);
    double nearby = gt_interval_at(interval, share + (share < 0.5 ? RESOLUTION : -RESOLUTION));
    double rounded = gt_round_within(number, fabs(nearby - number));
    return CLAMP(rounded, interval.low, interval.high);
}

gridtune_value gt_unit_transform_read(const gt_unit_transform *transform, double *place) {
    double offset = *place * transform->length;
    const piece *item = piece_at(transform, offset);
    if (!item->is_interval) {
        *place = (item->start + 0.5) / transform->length;
        return item->value;
    }
    double share = (offset - item->start) / INTERVAL_WIDTH;
    double number =
        transform->whole ? read_integer(item->interval, &share) : read_real(item->interval, share);
    *place = (item->start + share * INTERVAL_WIDTH) / transform->length;
    return (gridtune_value){.number = number + 0.0};
}

void gt_unit_transform_clear(gt_unit_transform *transform) {
    g_clear_pointer(&transform->pieces, g_array_unref);
}
