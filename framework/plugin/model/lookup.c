#include "plugin/model/lookup.h"

#include "base/memory.h"
#include "base/radix_sort.h"
#include "data/frame/repeated_rows.h"
#include "metric/blend.h"

#include <math.h>

/* The model's own prediction counts as this many rows. Part of the file format. */
#define PRIOR_WEIGHT 0.3

gt_lookup_entry *gt_lookup_entries(const gt_frame *frame, gt_subset rows, GError **error) {
    g_autofree uint64_t *hashes = gt_hash_predictors(frame, rows, error);
    gt_lookup_entry *entries = hashes ? GT_NEW(gt_lookup_entry, rows.n_rows, error) : NULL;
    if (!entries)
        return NULL;
    double mean_weight = 0;
    for (size_t i = 0; i < rows.n_rows; i++)
        mean_weight += gt_frame_weight(frame, gt_subset_row(rows, i)) / (double)rows.n_rows;
    for (size_t i = 0; i < rows.n_rows; i++) {
        size_t row = gt_subset_row(rows, i);
        double weight = fmax(gt_frame_weight(frame, row) / mean_weight, DBL_MIN);
        entries[i] = (gt_lookup_entry){hashes[i], frame->y[row], weight};
    }
    return entries;
}

/* The entries arrive by rising hash. */
static void add_entry(gt_lookup *lookup, gt_lookup_entry entry, size_t n_classes) {
    for (size_t i = lookup->count; i-- > 0 && lookup->entries[i].hash == entry.hash;) {
        gt_lookup_entry *same = &lookup->entries[i];
        if (n_classes > 0 && same->y != entry.y)
            continue;
        same->weight += entry.weight;
        same->y += (entry.y - same->y) * (entry.weight / same->weight);
        return;
    }
    lookup->entries[lookup->count++] = entry;
}

gt_lookup *gt_lookup_new(const gt_lookup_entry *entries, size_t count, size_t n_classes,
                         GError **error) {
    g_autofree gt_sort_item *order = GT_NEW(gt_sort_item, 2 * count, error);
    gt_lookup *lookup =
        order ? gt_allocate(1, sizeof *lookup + count * sizeof *entries, error) : NULL;
    if (!lookup)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] = (gt_sort_item){.key = entries[i].hash, .row = (uint32_t)i};
    gt_radix_sort(order, count);
    for (size_t i = 0; i < count; i++)
        add_entry(lookup, entries[order[i].row], n_classes);
    return lookup;
}

/* The first entry whose hash is not less. */
static size_t find_first(const gt_lookup *lookup, uint64_t hash) {
    size_t low = 0;
    for (size_t high = lookup->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lookup->entries[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_response(double y, double share, size_t n_classes, double *prediction) {
    prediction[n_classes ? (size_t)y : 0] += n_classes ? share : share * y;
}

void gt_lookup_adjust(const gt_lookup *lookup, gt_lookup_entry row, size_t n_classes,
                      double *prediction) {
    size_t first = find_first(lookup, row.hash), end = first;
    double total = PRIOR_WEIGHT - row.weight;
    while (end < lookup->count && lookup->entries[end].hash == row.hash)
        total += lookup->entries[end++].weight;
    if (end == first)
        return;
    for (size_t k = 0; k < gt_blend_width(n_classes); k++)
        prediction[k] *= PRIOR_WEIGHT / total;
    for (const gt_lookup_entry *at = lookup->entries + first; at < lookup->entries + end; at++)
        add_response(at->y, at->weight / total, n_classes, prediction);
    add_response(row.y, -row.weight / total, n_classes, prediction);
}

bool gt_lookup_apply(const gt_lookup *lookup, const gt_frame *frame, gt_subset rows,
                     gt_predictions blend, GError **error) {
    g_autofree uint64_t *hashes = gt_hash_predictors(frame, rows, error);
    if (!hashes)
        return false;
    for (size_t i = 0; i < rows.n_rows; i++) {
        gt_lookup_adjust(lookup, (gt_lookup_entry){.hash = hashes[i]}, blend.n_classes,
                         gt_blend_row(blend, i));
        gt_blend_choose_class(blend, i);
    }
    return true;
}

void gt_lookup_write(const gt_lookup *lookup, gt_writer *writer) {
    gt_write_count(writer, lookup->count);
    gt_write_array(writer, lookup->entries, lookup->count, sizeof *lookup->entries);
}

static bool is_valid(gt_lookup_entry entry, size_t n_classes) {
    bool is_class = entry.y >= 0 && entry.y < (double)n_classes && entry.y == floor(entry.y);
    return (n_classes ? is_class : isfinite(entry.y)) && entry.weight > 0 &&
           entry.weight <= UINT32_MAX;
}

gt_lookup *gt_lookup_read(gt_reader *reader, size_t n_classes) {
    size_t count = gt_read_count(reader);
    const gt_lookup_entry *entries = gt_read_array(reader, count, sizeof *entries);
    if (reader->failed)
        return NULL;
    g_autofree gt_lookup *lookup = g_malloc(sizeof *lookup + count * sizeof *entries);
    lookup->count = count;
    memcpy(lookup->entries, entries, count * sizeof *entries);
    for (const gt_lookup_entry *at = lookup->entries; at < lookup->entries + count; at++)
        if (!is_valid(*at, n_classes) || (at > lookup->entries && at->hash < at[-1].hash))
            return NULL;
    return g_steal_pointer(&lookup);
}
