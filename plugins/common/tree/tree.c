#include "common/tree/tree.h"

#include "common/tree/columns.h"

#include <math.h>
#include <stdlib.h>

enum {
    WORD_BITS = 64,
    NODE_BITS = 8 * sizeof(tree_node)
};

static void free_words(void *builder) {
    free(((tree_builder *)builder)->words);
}

tree_builder *tree_builder_new(gridtune_call *call, size_t max_leaves, unsigned keep) {
    scope_arena arena = {call, GRIDTUNE_CALL, false};
    tree_builder *builder = arena_allocate(&arena, 1, sizeof *builder);
    if (!builder)
        return NULL;
    builder->layout = call->layout;
    builder->nodes = arena_allocate(&arena, 2 * max_leaves, sizeof *builder->nodes);
    if (keep & TREE_KEEP_STATS)
        builder->stats = arena_allocate(&arena, 2 * max_leaves, sizeof *builder->stats);
    if (keep & TREE_KEEP_GAINS) {
        builder->gains = arena_allocate(&arena, 2 * max_leaves, sizeof *builder->gains);
        builder->covers = arena_allocate(&arena, 2 * max_leaves, sizeof *builder->covers);
    }
    if (arena.failed)
        return NULL;
    if (!call->defer(call, GRIDTUNE_CALL, free_words, builder))
        return NULL;
    return builder;
}

/* Appends `count` words, or returns NULL and marks the builder as failed. */
static tree_word *add_words(tree_builder *builder, size_t count) {
    size_t needed = builder->n_words + count;
    if (needed > builder->word_capacity) {
        tree_word *words =
            needed < UINT32_MAX / 2 ? realloc(builder->words, 2 * needed * sizeof *words) : NULL;
        if (!words) {
            builder->failed = true;
            return NULL;
        }
        builder->words = words;
        builder->word_capacity = 2 * needed;
    }
    builder->n_words = needed;
    return builder->words + needed - count;
}

tree_value tree_class_value(tree_builder *builder, const tree_word *weights, size_t count) {
    if (count == 1)
        return (tree_value){.first = weights[0].label};
    tree_value value = {.first = (uint32_t)builder->n_words, .count = (uint32_t)count};
    tree_word *words = add_words(builder, count);
    if (words)
        memcpy(words, weights, count * sizeof *words);
    return value;
}

static size_t set_words(size_t n_levels) {
    return n_levels / WORD_BITS + 1;
}

double tree_set_bytes(const gridtune_layout *layout) {
    size_t n_levels = layout->n_levels ? tree_max_levels(layout) : 0;
    return n_levels > 0 ? (double)(set_words(n_levels) * sizeof(tree_word)) : 0;
}

/* Until the tree is finished, a set's offset counts from the first word. */
static uint64_t add_set(tree_builder *builder, const uint8_t *level_right, size_t n_levels) {
    uint64_t bit_offset = builder->n_words * WORD_BITS;
    tree_word *set = add_words(builder, set_words(n_levels));
    if (!set)
        return bit_offset;
    memset(set, 0, set_words(n_levels) * sizeof *set);
    for (size_t key = 0; key <= n_levels; key++)
        set[key / WORD_BITS].bits |= (uint64_t)level_right[key] << (key % WORD_BITS);
    return bit_offset;
}

static uint32_t link_children(tree_builder *builder, uint32_t node, uint32_t flags) {
    uint32_t left = builder->n_nodes;
    builder->n_nodes += 2;
    builder->nodes[node].link = (left - node) * (uint32_t)sizeof(tree_node) | flags;
    return left;
}

uint32_t tree_split_node(tree_builder *builder, uint32_t node, const tree_split *split) {
    tree_node *parent = &builder->nodes[node];
    uint32_t n_levels = builder->layout->n_levels[split->column];
    parent->key_index = split->column + 1;
    if (builder->gains)
        builder->gains[node] = split->gain;
    if (split->level_right) {
        parent->split_key = add_set(builder, split->level_right, n_levels);
        return link_children(builder, node, TREE_BY_LEVEL);
    }
    parent->split_key = n_levels ? (uint64_t)fmin(fmax(ceil(split->threshold), 0), n_levels)
                                 : gt_number_key(split->threshold) - 1;
    return link_children(builder, node, split->missing_right ? TREE_MISSING_RIGHT : 0);
}

static void copy_leaf(tree_builder *builder, uint32_t node, const decision_tree *source,
                      tree_value value) {
    if (builder->layout->n_classes > 2 && value.count > 0)
        value = tree_class_value(builder, tree_words(source) + value.first, value.count);
    builder->nodes[node] = (tree_node){.value = value};
}

static uint64_t copy_set(tree_builder *builder, const tree_node *original) {
    uint64_t bit_offset = builder->n_words * WORD_BITS;
    size_t count = set_words(builder->layout->n_levels[original->key_index - 1]);
    tree_word *set = add_words(builder, count);
    if (set)
        memcpy(set, (const char *)original + original->split_key / 8, count * sizeof *set);
    return bit_offset;
}

/* Copies breadth first, with no queue: until it is copied, a node holds the number of its
 * original in `key_index`. */
void tree_copy(tree_builder *builder, const decision_tree *source, const bool *pruned) {
    tree_begin(builder);
    builder->nodes[0].key_index = 0;
    for (uint32_t node = 0; node < builder->n_nodes; node++) {
        uint32_t from = builder->nodes[node].key_index;
        const tree_node *original = &source->nodes[from];
        if (builder->covers)
            builder->covers[node] = source->covers[from];
        if (!original->link || (pruned && pruned[from])) {
            copy_leaf(builder, node, source, source->stats[from].value);
            continue;
        }
        builder->nodes[node] = *original;
        if (original->link & TREE_BY_LEVEL)
            builder->nodes[node].split_key = copy_set(builder, original);
        uint32_t left = link_children(builder, node, original->link & TREE_FLAGS);
        builder->nodes[left].key_index = tree_left(source, from);
        builder->nodes[left + 1].key_index = tree_left(source, from) + 1;
    }
}

static void *append(char **end, const void *items, size_t bytes) {
    if (bytes == 0)
        return NULL;
    void *start = memcpy(*end, items, bytes);
    *end += bytes;
    return start;
}

/* Makes each set's offset count from its node. Returns whether there is any set. */
static bool make_sets_relative(tree_builder *builder) {
    bool any = false;
    for (size_t node = 0; builder->n_words && node < builder->n_nodes; node++)
        if (builder->nodes[node].link & TREE_BY_LEVEL) {
            builder->nodes[node].split_key += (builder->n_nodes - node) * NODE_BITS;
            any = true;
        }
    return any;
}

bool tree_finish(tree_builder *builder, decision_tree *finished) {
    size_t node_bytes = builder->n_nodes * sizeof *builder->nodes;
    size_t word_bytes = builder->n_words * sizeof *builder->words;
    size_t stats_bytes = builder->stats ? builder->n_nodes * sizeof *builder->stats : 0;
    size_t gain_bytes = builder->gains ? builder->n_nodes * sizeof *builder->gains : 0;
    size_t cover_bytes = builder->covers ? builder->n_nodes * sizeof *builder->covers : 0;
    size_t bytes = node_bytes + word_bytes + stats_bytes + gain_bytes + cover_bytes;
    char *end = builder->failed ? NULL : malloc(bytes);
    if (!end)
        return false;
    finished->by_level = make_sets_relative(builder);
    finished->n_nodes = builder->n_nodes;
    finished->n_words = (uint32_t)builder->n_words;
    finished->nodes = finished->owned_nodes = append(&end, builder->nodes, node_bytes);
    append(&end, builder->words, word_bytes);
    finished->stats = append(&end, builder->stats, stats_bytes);
    finished->gains = append(&end, builder->gains, gain_bytes);
    finished->covers = append(&end, builder->covers, cover_bytes);
    finished->leaf_covers = NULL;
    return true;
}

void tree_free(const decision_tree *tree) {
    free(tree->owned_nodes);
}
