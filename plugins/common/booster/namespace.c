#include "common/booster/namespace.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Keys to thread-specific data that the namespace may have. OpenMP takes one. */
#define N_KEYS 4

/* It is loaded first, so its symbols override all others. It brings in the C library. */
#define ROOT_FILE "$ORIGIN/../gomp_shim.so"

/* From the namespace's own C library. */
static struct {
    int (*key_create)(pthread_key_t *key, void (*destructor)(void *));
    int (*key_delete)(pthread_key_t key);
    locale_t (*uselocale)(locale_t locale);
    FILE *(*fopencookie)(void *cookie, const char *mode, cookie_io_functions_t functions);
    FILE **out;
    FILE **err;
    char ***environment;
} inner;

static const namespace_symbol inner_symbols[] = {
    {"pthread_key_create", &inner.key_create},
    {"pthread_key_delete", &inner.key_delete},
    {"uselocale", &inner.uselocale},
    {"fopencookie", &inner.fopencookie},
    {"stdout", &inner.out},
    {"stderr", &inner.err},
    {"environ", &inner.environment},
    {0},
};

static pthread_key_t keys[N_KEYS];
static char unavailable_reason[512];

/* Returns the first name that is missing, or NULL. */
static const char *namespace_find(void *library, const namespace_symbol *symbols) {
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address)
            return symbols->name;
        memcpy(symbols->pointer, &address, sizeof address);
    }
    return NULL;
}

/* The two C libraries would hand out the same keys, and store under them in the same place. So a
 * few are set aside in the outer one, and all the others are used up in the inner one. */
static bool reserve_thread_keys(void) {
    for (size_t i = 0; i < N_KEYS; i++)
        if (pthread_key_create(&keys[i], NULL) != 0)
            return false;
    pthread_key_t unused_key = 0;
    while (inner.key_create(&unused_key, NULL) == 0)
        continue;
    for (size_t i = 0; i < N_KEYS; i++)
        inner.key_delete(keys[i]);
    return true;
}

static void refuse(const namespace_library *library, const char *reason) {
    snprintf(unavailable_reason, sizeof unavailable_reason, "%s; it needs %s", reason,
             library->needs);
}

/* If no file opens, the reason given is that of the first. */
static void *open_any_file(const namespace_library *library, Lmid_t space) {
    for (const char *const *file = library->files; *file; file++) {
        void *handle = dlmopen(space, *file, RTLD_NOW);
        if (handle) {
            unavailable_reason[0] = '\0';
            return handle;
        }
        if (file == library->files)
            refuse(library, dlerror());
    }
    return NULL;
}

static void open_library(const namespace_library *library) {
    void *root = dlmopen(LM_ID_NEWLM, ROOT_FILE, RTLD_NOW);
    Lmid_t space = 0;
    if (!root || dlinfo(root, RTLD_DI_LMID, &space) != 0 || namespace_find(root, inner_symbols) ||
        namespace_find(root, (namespace_symbol[]){{"gomp_shim", library->shim}, {0}})) {
        refuse(library, dlerror());
        return;
    }
    /* A stream with no functions discards what it is given. */
    FILE *null_stream = inner.fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (!null_stream || !reserve_thread_keys()) {
        refuse(library, "the process has no memory or thread keys to spare");
        return;
    }
    *inner.out = *inner.err = null_stream;
    void *handle = open_any_file(library, space);
    /* It points at the outer library's list, which setenv may free. LLVM's OpenMP, which conda may
     * install as libgomp, reads the list later, and cannot take NULL for an empty one. */
    static char *no_variables[] = {NULL};
    *inner.environment = no_variables;
    if (!handle)
        return;
    if (namespace_find(handle, library->symbols)) {
        refuse(library, dlerror());
        return;
    }
    const struct link_map *file = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&file) != 0) {
        refuse(library, dlerror());
        return;
    }
    library->on_load(file->l_name);
    /* A build without GNU OpenMP lacks this symbol, and never calls the shim. */
    namespace_find(handle,
                   (namespace_symbol[]){{"GOMP_parallel", &(*library->shim)->real_parallel}, {0}});
}

static void prepare_thread(void) {
    static _Thread_local bool entered;
    if (entered)
        return;
    entered = true;
    /* A C library sets up its character tables only for the threads that it started itself. */
    inner.uselocale(LC_GLOBAL_LOCALE);
    /* Room for a high key is allocated at its first use, and the outer library will free it. */
    for (size_t i = 0; i < N_KEYS; i++)
        if (!pthread_getspecific(keys[i]) && pthread_setspecific(keys[i], keys) == 0)
            pthread_setspecific(keys[i], NULL);
}

const char *namespace_enter(const namespace_library *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool tried;
    pthread_mutex_lock(&lock);
    if (!tried)
        open_library(library);
    tried = true;
    pthread_mutex_unlock(&lock);
    if (unavailable_reason[0])
        return unavailable_reason;
    prepare_thread();
    return NULL;
}
