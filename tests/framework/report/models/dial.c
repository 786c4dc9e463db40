/* A model whose answers can be worked out by hand. It learns nothing, and predicts
 * slope * x + shift from the first column: the response, or the probability of the second class.
 * With shift=-666 its saved model cannot be loaded: it prints, and ends the process. */
#include <gridtune/plugin.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum {
    SLOPE,
    SHIFT,
    MOOD,
    PAUSE
};

enum {
    CALM,
    GRUMPY,
    UNSURE
};

static const gridtune_parameter parameters[] = {
    {.name = "slope",
     .help = "Multiplies the first column",
     .initial = "1",
     .grid = "1,2,3",
     .aliases = "gain"},
    {.name = "shift", .help = "Is added to it", .initial = "0", .regression = {.grid = "0,1"}},
    {.name = "mood",
     .help = "Whether fits succeed",
     .type = GRIDTUNE_CHOICE,
     .range = "calm,grumpy,unsure",
     .initial = "calm"},
    {.name = "pause",
     .help = "Milliseconds that a fit takes",
     .type = GRIDTUNE_INTEGER,
     .range = "0..999",
     .initial = "0",
     .active = "mood=calm"},
    {0}};

static const gridtune_citation citations[] = {{.role = "method",
                                               .authors = "The Test Suite and The Dial Makers",
                                               .title = "Slopes & Shifts, 100% by Hand",
                                               .journal = "Arithmetic",
                                               .year = "2001",
                                               .volume = "4",
                                               .pages = "5--6",
                                               .doi = "10.0000/dial_1"},
                                              {0}};

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    (void)rows;
    if (call->values[MOOD].number == GRUMPY)
        return call->fail(call, "=not <b>today</b>\033[31m");
    if (call->values[MOOD].number == UNSURE)
        call->not_converged(call);
    if (call->values[PAUSE].number > 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)call->values[PAUSE].number * 1000000}, NULL);
    return (*model = call->allocate(call, GRIDTUNE_MODEL, 1, 1)) != NULL;
}

static bool predict(gridtune_call *call, const void *model, const gridtune_rows *rows,
                    const gridtune_output *output) {
    (void)model;
    size_t n_classes = call->layout->n_classes;
    for (size_t i = 0; i < rows->n_rows; i++) {
        double answer = call->values[SLOPE].number * rows->x[i * call->layout->n_columns] +
                        call->values[SHIFT].number;
        if (n_classes == 0) {
            output->values[i] = answer;
            continue;
        }
        output->probabilities[i * n_classes + 1] = fmin(fmax(answer, 0), 1);
        output->probabilities[i * n_classes] = 1 - output->probabilities[i * n_classes + 1];
    }
    return true;
}

static bool save(gridtune_call *call, const void *model) {
    call->write(call, model, 1);
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    if (call->values[SHIFT].number == -666) {
        puts("loading");
        fflush(stdout);
        raise(SIGKILL);
    }
    *model = (void *)bytes;
    return size == 1 || call->fail(call, "not a dial");
}

static bool describe(gridtune_call *call, const void *model) {
    (void)model;
    call->print(call, "A dial that reads %s\n", call->layout->names[0]);
    return true;
}

static bool importance(gridtune_call *call, const void *model, double *of_columns) {
    (void)model;
    for (size_t i = 0; i < call->layout->n_columns; i++)
        of_columns[i] = (double)i + 1;
    return true;
}

static bool export_model(gridtune_call *call, const void *model) {
    (void)model;
    call->print(call, "slope %g\n", call->values[SLOPE].number);
    return true;
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "dial",
    .version = "3",
    .title = "A straight line, set by hand",
    .citations = citations,
    .flags = GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES | GRIDTUNE_PROBABILITIES | GRIDTUNE_WEIGHTS,
    .parameters = parameters,
    .fit = fit,
    .predict = predict,
    .save = save,
    .load = load,
    .describe = describe,
    .importance = importance,
    .export_model = export_model,
};
