/* Lends a const object to code that takes no const. */
#ifndef GT_BASE_BORROWED_H
#define GT_BASE_BORROWED_H

/* For a container or a library call that neither changes nor frees what it is given, but has no
 * const form: the items of a GPtrArray, the keys of a GHashTable, an iovec. */
static inline void *gt_borrowed(const void *item) {
    union {
        const void *given;
        void *taken;
    } pointer = {.given = item};
    return pointer.taken;
}

#endif
