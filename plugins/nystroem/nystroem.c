/* The table of the step "nystroem", whose features' dot products approximate the radial kernel. */
#include "nystroem/nystroem.h"

#include "common/memory_limit.h"
#include "common/payload.h"
#include "common/scores.h"

#include <string.h>

enum {
    COMPONENTS,
    GAMMA,
    N_PARAMETERS
};

static const gridtune_parameter parameters[N_PARAMETERS + 1] = {
    [COMPONENTS] = {.name = "components",
                    .help = "how many training rows serve as landmarks; each gives one column",
                    .type = GRIDTUNE_INTEGER,
                    .range = "1..100000",
                    .initial = "100",
                    .grid = "100,300",
                    .aliases = "n_components",
                    .simpler = GRIDTUNE_LOWER,
                    .sharing = GRIDTUNE_HIGHEST},
    [GAMMA] = {.name = "gamma",
               .help = "the radial kernel's multiplier of the squared distance",
               .type = GRIDTUNE_REAL,
               .range = "(0..inf)",
               .initial = "1/p",
               .grid = "0.0625/p,0.25/p,1/p",
               .aliases = "sigma",
               .simpler = GRIDTUNE_LOWER,
               .sharing = GRIDTUNE_KEY}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "Christopher K. I. Williams and Matthias Seeger",
     .title = "Using the Nyström method to speed up kernel machines",
     .journal = "Advances in Neural Information Processing Systems",
     .year = "2001",
     .volume = "13",
     .pages = "682--688"},
    {0}};

static size_t max_landmarks(const gridtune_call *call, size_t n_rows) {
    return smaller((size_t)call->values[COMPONENTS].number, n_rows);
}

/* The factor and its inverse, and the landmarks as they are and packed. */
static double landmark_bytes(const gridtune_call *call, size_t n_rows) {
    double count = (double)max_landmarks(call, n_rows);
    return 2 * count * (count + (double)call->layout->n_columns) * sizeof(double);
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **fitted) {
    if (!check_memory_limit(call, landmark_bytes(call, rows->n_rows), "the landmarks",
                            "lower components"))
        return false;
    nystroem_model *model = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *model);
    if (!model)
        return false;
    model->gamma = call->values[GAMMA].number;
    if (!nystroem_choose_landmarks(call, rows, max_landmarks(call, rows->n_rows), model))
        return false;
    size_t n_asked = (size_t)call->values[COMPONENTS].number;
    if (model->inverse.size < n_asked)
        call->warn(call, "The training rows give only %zu of the %zu components; the rest are 0.",
                   model->inverse.size, n_asked);
    *fitted = model;
    return true;
}

/* The bytes are the landmarks, and then each row of the inverse as far as the diagonal. */
static bool save(gridtune_call *call, const void *model) {
    const nystroem_model *saved = model;
    kernel_rows_save(call, &saved->landmarks, NULL, saved->inverse.size);
    for (size_t i = 0; i < saved->inverse.size; i++)
        payload_array(call, symmetric_row(&saved->inverse, i), i + 1, sizeof(double));
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    nystroem_model *loaded = call->allocate(call, GRIDTUNE_MODEL, 1, sizeof *loaded);
    if (!loaded)
        return false;
    loaded->gamma = call->values[GAMMA].number;
    gt_reader reader = {.next = bytes, .left = size};
    if (!kernel_rows_load(&reader, call->layout->n_columns, &loaded->landmarks))
        return payload_damaged(call);
    size_t count = loaded->landmarks.rows.n_rows;
    if (!loaded->landmarks.dense || loaded->landmarks.rows.starts || count == 0 ||
        (double)count > call->values[COMPONENTS].number)
        return payload_damaged(call);
    size_t n_entries = count * (count + 1) / 2;
    const double *stored = gt_read_array(&reader, n_entries, sizeof *stored);
    if (reader.failed || reader.left || !all_finite(stored, n_entries))
        return payload_damaged(call);
    if (!symmetric_reset(call, GRIDTUNE_MODEL, &loaded->inverse, count))
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(symmetric_row(&loaded->inverse, i), stored + i * (i + 1) / 2,
               (i + 1) * sizeof *stored);
    *model = loaded;
    return true;
}

static bool describe(gridtune_call *call, const void *model) {
    const nystroem_model *fitted = model;
    call->print(call, "Radial kernel with gamma %g, on %zu landmarks\n", fitted->gamma,
                fitted->inverse.size);
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    double count = (double)max_landmarks(call, n_rows);
    return (gridtune_demand){.bytes = landmark_bytes(call, n_rows),
                             .cost = count * ((double)n_entries + (double)n_rows * count / 2)};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "nystroem",
    .version = "1",
    .title = "Features that approximate the radial kernel",
    .about = "Makes a linear model a kernel machine whose time grows in step with the rows. Choose "
             "nystroem+glm where there are too many rows for ksvm. It does not look at the "
             "response.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_UNSUPERVISED | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES |
             GRIDTUNE_WEIGHTS | GRIDTUNE_SCALE,
    .parameters = parameters,
    .width = "components",
    .fit = fit,
    .transform = nystroem_transform,
    .save = save,
    .load = load,
    .describe = describe,
    .estimate = estimate,
};
