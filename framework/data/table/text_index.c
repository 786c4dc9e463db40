/* A hash table with linear probing. */
#include "data/table/text_index.h"

#include "base/memory.h"

#include <string.h>

enum {
    MIN_CAPACITY = 32,
    /* Each collision is a mispredicted branch, so a table is kept nearly empty while it is small.
     */
    SMALL_CAPACITY = 4096,
    SLOTS_PER_TEXT_IF_SMALL = 8,
    SLOTS_PER_TEXT = 2
};

typedef struct gt_text_slot {
    const void *text; /* NULL if the slot is free */
    size_t size;
    uint32_t hash;
    uint32_t code;
} slot;

static uint64_t four_bytes(const unsigned char *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t mix(uint64_t hash, uint64_t bits) {
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Four words cover any 4 to 16 bytes, since they may overlap. */
static uint64_t mix_words(uint64_t hash, const unsigned char *bytes, size_t size) {
    const unsigned char *last = bytes + size - 4;
    size_t step = MIN(size / 8, 1) * 4;
    hash = mix(hash, four_bytes(bytes) << 32 | four_bytes(bytes + step));
    return mix(hash, four_bytes(last - step) << 32 | four_bytes(last));
}

/* Lengths come at random, so all those from 4 to 32 take the same branches. */
static inline uint32_t hash_of(const unsigned char *bytes, size_t size) {
    uint64_t hash = mix(0, size);
    if (size < 4) {
        int bits = size > 0 ? bytes[0] << 16 | bytes[size / 2] << 8 | bytes[size - 1] : 0;
        return (uint32_t)mix(mix(hash, (uint64_t)bits), 0);
    }
    for (; size > 32; bytes += 16, size -= 16)
        hash = mix_words(hash, bytes, 16);
    size_t part = MIN(size, 16);
    return (uint32_t)mix(mix_words(hash, bytes, part), mix_words(0, bytes + size - part, part)
                                                           << 1);
}

uint32_t gt_text_index_find(const gt_text_index *index, const void *text, size_t size) {
    if (index->count == 0)
        return GT_NO_CODE;
    uint32_t hash = hash_of(text, size);
    for (size_t place = hash;; place++) {
        const slot *found = &index->slots[place & (index->capacity - 1)];
        if (!found->text)
            return GT_NO_CODE;
        if (found->hash == hash && found->size == size && memcmp(found->text, text, size) == 0)
            return found->code;
    }
}

static void put(slot *slots, size_t capacity, slot entry) {
    size_t place = entry.hash;
    while (slots[place & (capacity - 1)].text)
        place++;
    slots[place & (capacity - 1)] = entry;
}

static bool grow(gt_text_index *index, GError **error) {
    size_t capacity = MAX(2 * index->capacity, MIN_CAPACITY);
    slot *slots = GT_NEW(slot, capacity, error);
    if (!slots)
        return false;
    for (size_t place = 0; place < index->capacity; place++)
        if (index->slots[place].text)
            put(slots, capacity, index->slots[place]);
    g_free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
    return true;
}

bool gt_text_index_add(gt_text_index *index, const void *text, size_t size, GError **error) {
    size_t room = index->capacity < SMALL_CAPACITY ? SLOTS_PER_TEXT_IF_SMALL : SLOTS_PER_TEXT;
    if (index->count * room >= index->capacity && !grow(index, error))
        return false;
    put(index->slots, index->capacity,
        (slot){text, size, hash_of(text, size), (uint32_t)index->count++});
    return true;
}

void gt_text_index_clear(gt_text_index *index) {
    g_free(index->slots);
    *index = (gt_text_index){0};
}
