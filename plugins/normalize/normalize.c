/* The step "normalize": makes each numeric column more like a normal one. Indicators and constant
 * columns stay as they are. */
#include "common/arena.h"
#include "common/payload.h"
#include "common/row.h"
#include "common/scores.h"
#include "normalize/method.h"

/* Rows are transformed in blocks of this many, which stay in the cache from column to column. */
#define BLOCK_ROWS 256
/* Less work than this is done before threads could start. */
#define PARALLEL_ENTRIES 20000
/* A longer list of columns is cut. */
#define MAX_LISTED 50

/* In the order of the choices. */
static const normalize_method *const methods[] = {&yeo_johnson_method, &quantile_method};

static const gridtune_parameter parameters[] = {
    {.name = "method",
     .help = "a power transformation, or the normal quantile of each value's rank",
     .type = GRIDTUNE_CHOICE,
     .range = "yeo-johnson|yeojohnson|yeo_johnson|power,quantile|quantiles|rank",
     .initial = "yeo-johnson",
     .grid = "yeo-johnson,quantile"},
    {0}};

static const gridtune_citation citations[] = {
    {.role = "method",
     .authors = "In-Kwon Yeo and Richard A. Johnson",
     .title = "A new family of power transformations to improve normality or symmetry",
     .journal = "Biometrika",
     .year = "2000",
     .volume = "87",
     .pages = "954--959",
     .doi = "10.1093/biomet/87.4.954"},
    {0}};

/* What one column learned. The model is an array of these. */
typedef struct column_map {
    size_t n_numbers; /* 0 if it stays as it is */
    const double *numbers;
} column_map;

static const normalize_method *method_of(const gridtune_call *call) {
    return methods[(size_t)call->values[0].number];
}

static size_t lanes_for(const gridtune_call *call, const gridtune_rows *rows) {
    return rows->n_rows * call->layout->n_columns < PARALLEL_ENTRIES ? 1 : call->lanes;
}

/* Copies some rows of one column, and fills the last pack with the first of them. */
static void gather(const double *first, size_t stride, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = first[i * stride];
    for (size_t i = count; i < round_up(count, VALUES_PACK); i++)
        values[i] = *first;
}

typedef struct fit_job {
    const gridtune_layout *layout;
    const gridtune_rows *rows;
    const normalize_method *method;
    training_column *columns; /* one for each lane */
    double *numbers;
    column_map *maps;
} fit_job;

static void learn_column(void *data, size_t j, size_t lane) {
    const fit_job *job = data;
    const training_column *column = &job->columns[lane];
    if (job->layout->is_categorical && job->layout->is_categorical[j])
        return;
    gather(job->rows->x + j, job->layout->n_columns, column->count, column->values);
    size_t n_equal = 1;
    while (n_equal < column->count && column->values[n_equal] == column->values[0])
        n_equal++;
    if (n_equal == column->count)
        return;
    double *numbers = job->numbers + j * job->method->max_numbers(column->count);
    job->maps[j] = (column_map){job->method->learn(column, numbers), numbers};
}

static void share_weights(const gridtune_rows *rows, double *shares) {
    double total = 0;
    for (size_t i = 0; i < rows->n_rows; i++)
        total += row_weight(rows, i);
    for (size_t i = 0; i < rows->n_rows; i++)
        shares[i] = row_weight(rows, i) / total;
}

static bool fit(gridtune_call *call, const gridtune_rows *rows, void **model) {
    size_t n_columns = call->layout->n_columns;
    size_t packed = round_up(rows->n_rows, VALUES_PACK);
    size_t lanes = lanes_for(call, rows);
    fit_job job = {.layout = call->layout, .rows = rows, .method = method_of(call)};
    scope_arena arena = {.call = call, .scope = GRIDTUNE_MODEL};
    job.maps = arena_allocate(&arena, n_columns, sizeof *job.maps);
    job.numbers =
        arena_allocate(&arena, n_columns, job.method->max_numbers(rows->n_rows) * sizeof(double));
    arena.scope = GRIDTUNE_CALL;
    job.columns = arena_allocate(&arena, lanes, sizeof *job.columns);
    double *shares = arena_allocate(&arena, packed, sizeof *shares);
    for (size_t lane = 0; !arena.failed && lane < lanes; lane++) {
        job.columns[lane] = (training_column){.count = rows->n_rows, .weights = shares};
        job.columns[lane].values = arena_allocate(&arena, packed, sizeof(double));
        job.columns[lane].scratch =
            arena_allocate(&arena, 1, job.method->scratch_bytes(rows->n_rows));
    }
    if (arena.failed)
        return false;
    share_weights(rows, shares);
    work_for(call, lanes, n_columns, learn_column, &job);
    *model = job.maps;
    return true;
}

typedef struct transform_job {
    const gridtune_rows *rows;
    const normalize_method *method;
    const column_map *maps;
    size_t width;
    double *output;
} transform_job;

static void transform_block(void *data, size_t block, size_t lane) {
    (void)lane;
    const transform_job *job = data;
    size_t count = smaller(BLOCK_ROWS, job->rows->n_rows - block * BLOCK_ROWS);
    double values[BLOCK_ROWS];
    for (size_t j = 0, at = block * BLOCK_ROWS * job->width; j < job->width; j++, at++) {
        gather(job->rows->x + at, job->width, count, values);
        if (job->maps[j].n_numbers)
            job->method->apply(job->maps[j].numbers, job->maps[j].n_numbers, values, count);
        for (size_t i = 0; i < count; i++)
            job->output[at + i * job->width] = values[i];
    }
}

static bool transform(gridtune_call *call, const void *model, const gridtune_rows *rows,
                      size_t width, double *output) {
    transform_job job = {.rows = rows, .method = method_of(call), .maps = model, .width = width};
    job.output = output;
    work_for(call, lanes_for(call, rows), (rows->n_rows + BLOCK_ROWS - 1) / BLOCK_ROWS,
             transform_block, &job);
    return true;
}

/* The bytes are, for each column, a count and so many numbers. */
static bool save(gridtune_call *call, const void *model) {
    const column_map *maps = model;
    for (size_t j = 0; j < call->layout->n_columns; j++) {
        payload_count(call, maps[j].n_numbers);
        if (maps[j].n_numbers)
            payload_array(call, maps[j].numbers, maps[j].n_numbers, sizeof(double));
    }
    return true;
}

static bool load(gridtune_call *call, const void *bytes, size_t size, void **model) {
    column_map *maps = call->allocate(call, GRIDTUNE_MODEL, call->layout->n_columns, sizeof *maps);
    if (!maps)
        return false;
    gt_reader reader = {.next = bytes, .left = size};
    for (size_t j = 0; j < call->layout->n_columns; j++) {
        size_t count = gt_read_count(&reader);
        const double *numbers = gt_read_array(&reader, count, sizeof(double));
        if (reader.failed || !all_finite(numbers, count))
            return payload_damaged(call);
        if (count && !method_of(call)->is_valid(numbers, count))
            return payload_damaged(call);
        maps[j] = (column_map){count, numbers};
    }
    if (reader.left)
        return payload_damaged(call);
    *model = maps;
    return true;
}

static bool describe(gridtune_call *call, const void *model) {
    const column_map *maps = model;
    const gridtune_layout *layout = call->layout;
    bool has_powers = method_of(call) == &yeo_johnson_method;
    if (has_powers)
        call->print(call, "%10s  column\n", "lambda");
    size_t n_changed = 0;
    for (size_t j = 0; j < layout->n_columns; j++) {
        if (!maps[j].n_numbers)
            continue;
        n_changed++;
        if (has_powers && layout->names && n_changed <= MAX_LISTED)
            call->print(call, "%10.5f  %s\n", maps[j].numbers[0], layout->names[j]);
    }
    call->print(call, "Transformed %zu of %zu columns, by the %s method\n", n_changed,
                layout->n_columns, call->values[0].word);
    return true;
}

static gridtune_demand estimate(gridtune_call *call, size_t n_rows, size_t n_entries) {
    (void)n_entries;
    size_t n_numbers = call->layout->n_columns * method_of(call)->max_numbers(n_rows);
    return (gridtune_demand){.bytes = (double)n_numbers * sizeof(double)};
}

const gridtune_plugin gridtune_plugin_table = {
    GRIDTUNE_PLUGIN_HEAD,
    .name = "normalize",
    .version = "1",
    .title = "Each numeric column, made more like a normal one",
    .about = "Takes the skew and the long tails out of each numeric column. Choose it for amounts "
             "and counts, before a model that measures distances or fits lines. Trees gain nothing "
             "from it.",
    .citations = citations,
    .flags = GRIDTUNE_STEP | GRIDTUNE_UNSUPERVISED | GRIDTUNE_CLASSIFIES | GRIDTUNE_REGRESSES |
             GRIDTUNE_WEIGHTS | GRIDTUNE_CONTRASTS,
    .parameters = parameters,
    .fit = fit,
    .transform = transform,
    .save = save,
    .load = load,
    .describe = describe,
    .estimate = estimate,
};
