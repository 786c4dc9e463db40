/* A model that misbehaves on request. It otherwise predicts `x` for a regression, and for a
 * classification gives class 1 the probability `x`.
 *
 * Built with NO_SAVE it cannot save, and takes weights; with ABI or VERSION it claims that version.
 * With SAVES_CANDIDATES it has that flag.
 */
#include "common/payload.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION "1"
#endif
#ifdef NO_SAVE
#define EXTRA_FLAGS GRIDTUNE_WEIGHTS
#elif defined(SAVES_CANDIDATES)
#define EXTRA_FLAGS GRIDTUNE_SAVES_CANDIDATES
#else
#define EXTRA_FLAGS 0
#endif

enum {
    X,
    SIZE,
    KEY,
    FAULT,
    AT,
    SLEEP,
    MEGABYTES
};

enum {
    NONE,
    FAIL,
    SEGFAULT,
    ABORT,
    EXIT,
    HANG,
    FLOOD,
    EXHAUST,
    NOT_A_NUMBER,
    KILLED,
    KILLED_ONCE,
    SLOW,
    RANDOM,
    SPOIL,
    ORPHAN,
    GREEDY,
    FAIL_FINAL,
    HANG_FINAL
};

/* As after writing past a block: the fit ends well, and the process's next one crashes. */
static bool spoiled;

static const gridtune_parameter parameters[] = {
    [X] = {.name = "x", .help = "what to predict", .initial = "0"},
    [SIZE] = {.name = "size",
              .help = "an axis that one fit covers",
              .type = GRIDTUNE_INTEGER,
              .initial = "0",
              .sharing = GRIDTUNE_HIGHEST},
    [KEY] = {.name = "key", .help = "starts a group", .initial = "0", .sharing = GRIDTUNE_KEY},
    [FAULT] = {.name = "fault",
               .help = "what goes wrong",
               .type = GRIDTUNE_CHOICE,
               .range = "none,fail,segfault,abort,exit,hang,flood,exhaust,nan,killed,killed-once,"
                        "slow,random,spoil,orphan,greedy,fail-final,hang-final",
               .initial = "none"},
    [AT] = {.name = "at", .help = "the x + size at which it goes wrong", .initial = "0"},
    [SLEEP] = {.name = "sleep", .help = "seconds for each fit", .initial = "0"},
    [MEGABYTES] = {.name = "megabytes", .help = "what it says it needs", .initial = "0"},
    {0}};

/* Appends a line to the file that FAULTY_LOG names. */
static void record(const char *event, const gridtune_call *call) {
    const char *path = getenv("FAULTY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    fprintf(log, "%s x=%g size=%g seed=%llu pid=%d\n", event, call->values[X].number,
            call->values[SIZE].number, (unsigned long long)call->seed, (int)getpid());
    fclose(log);
}

static void nap(double seconds) {
    struct timespec time = {.tv_sec = (time_t)seconds, .tv_nsec = (long)(fmod(seconds, 1) * 1e9)};
    if (seconds > 0)
        nanosleep(&time, NULL);
}

static bool hang(gridtune_call *call) {
    while (!call->cancelled(call))
        nap(0.01);
    return false;
}

static bool misbehave(gridtune_call *call, double *answer) {
    switch ((int)call->values[FAULT].number) {
    case FAIL:
        return call->fail(call, "asked to fail");
    case SEGFAULT:
        signal(SIGSEGV, SIG_DFL);
        return raise(SIGSEGV);
    case ABORT:
        abort();
    case EXIT:
        _exit(3);
    case FAIL_FINAL:
        return !call->kept || call->fail(call, "asked to fail");
    case HANG:
        return hang(call);
    case HANG_FINAL:
        return !call->kept || hang(call);
    case FLOOD:
        for (int i = 0; i < 100000; i++)
            fprintf(i % 100 ? stdout : stderr, "a line that nobody asked for\n");
        return true;
    case EXHAUST:
        return call->allocate(call, GRIDTUNE_CALL, SIZE_MAX / 4, 1) != NULL;
    case NOT_A_NUMBER:
        *answer = NAN;
        return true;
    case KILLED:
        return raise(SIGKILL);
    case KILLED_ONCE:
        return open("killed", O_CREAT | O_EXCL, 0600) < 0 || raise(SIGKILL);
    case SLOW:
        call->not_converged(call);
        return true;
    case RANDOM:
        *answer = rand() / (double)RAND_MAX;
        return true;
    case ORPHAN:
        if (fork() == 0)
            nap(60);
        _exit(3);
    case GREEDY:
        while (call->cores(call) < call->lanes)
            nap(0.01);
        return true;
    case SPOIL:
        spoiled = true;
        return true;
    default:
        return true;
    }
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    if (spoiled)
        abort();
    const gridtune_value *values = call->values;
    double *answer = *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *answer);
    if (!answer)
        return false;
    *answer = values[X].number;
    record(call->kept ? "final" : "fit", call);
    const char *for_each_row = getenv("FAULTY_ROW_SECONDS");
    nap(values[SLEEP].number +
        (for_each_row ? strtod(for_each_row, NULL) * (double)rows->n_rows : 0));
    record("end", call);
    return values[X].number + values[SIZE].number != values[AT].number || misbehave(call, answer);
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    double answer = *(const double *)model;
    size_t n_classes = call->layout->n_classes;
    for (size_t i = 0; i < rows->n_rows; i++) {
        if (n_classes) {
            output->probabilities[i * n_classes] = 1 - answer;
            output->probabilities[i * n_classes + 1] = answer;
        } else {
            output->values[i] = answer + call->values[SIZE].number;
        }
    }
    return true;
}

#ifndef NO_SAVE
static bool save(gridtune_call *call, const void *model) {
    payload_number(call, *(const double *)model);
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    *model = (void *)bytes;
    return size == sizeof(double) || payload_damaged(call);
}
#endif

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)n_rows, (void)n_entries;
    return (gridtune_demand){.bytes = call->values[MEGABYTES].number * 1e6};
}

const gridtune_plugin gridtune_plugin_table = {
#ifdef ABI
    .abi_version = ABI,
#else
    GRIDTUNE_PLUGIN_HEAD,
#endif
    .name = NAME,
    .version = VERSION,
    .title = "Misbehaves on request",
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | EXTRA_FLAGS,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
#ifndef NO_SAVE
    .save = save,
    .load = load,
#endif
    .estimate = estimate};
