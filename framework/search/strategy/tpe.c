/* The tree-structured Parzen estimator (Bergstra and others, 2011), with kernels over all
 * parameters at once. The draws so far are divided into the good and the rest; of several new ones
 * from near the good, it takes the one where the good are densest relative to the rest. */
#include "base/compare.h"
#include "search/strategy/sampler.h"

#include <math.h>
#include <stdlib.h>

enum {
    N_STARTUP = 12, /* random draws, before any density is estimated */
    DEFAULT_BATCH = 4,
    N_SAMPLES = 24, /* from near the good, for each draw */
    MAX_GOOD = 25,
    MAX_REMEMBERED = 500 /* beside the good, only the latest draws count, to bound the time */
};

#define GOOD_SHARE 0.25

/* Of a kernel, as a share of the unit transform, before it narrows with the number of draws. */
#define WIDTH 0.2

/* How often a kernel gives up its choice for a random one. */
#define OTHER_CHOICE 0.25

typedef struct kernel {
    const gt_draw *draw;
    double weight;
} kernel;

typedef struct mixture {
    const gt_sampler *sampler;
    const kernel *kernels;
    size_t count;
    double total; /* of the weights, with the uniform density's 1 */
    double width;
} mixture;

/* ---- Densities ---- */

/* A kernel always reaches the values next to its own. */
static double width_on(const mixture *self, size_t parameter) {
    return fmax(self->width, 0.5 / self->sampler->transforms[parameter].n_values);
}

/* A normal density folded back at both ends of the unit transform, so that none of it is lost. */
static double folded_normal(double coordinate, double centre, double width) {
    double mirror = coordinate + centre < 1 ? -centre : 2 - centre;
    double near = (coordinate - centre) / width;
    double far = (coordinate - mirror) / width;
    return (exp(-near * near / 2) + exp(-far * far / 2)) / (width * sqrt(2 * G_PI));
}

/* Relative to the uniform density. A kernel is uniform over a parameter that its draw lacks. */
static double kernel_density(const mixture *self, const gt_draw *centre, const gt_draw *draw) {
    double density = 1;
    for (size_t i = 0; i < draw->n_parameters; i++) {
        if (isnan(draw->coordinates[i]) || isnan(centre->coordinates[i]))
            continue;
        const gt_unit_transform *transform = &self->sampler->transforms[i];
        bool same = draw->coordinates[i] == centre->coordinates[i];
        density *=
            transform->ordered
                ? folded_normal(draw->coordinates[i], centre->coordinates[i], width_on(self, i))
                : OTHER_CHOICE + (same ? (1 - OTHER_CHOICE) * transform->n_values : 0);
    }
    return density;
}

static double density_at(const mixture *self, const gt_draw *draw) {
    double density = 1;
    for (size_t i = 0; i < self->count; i++)
        density += self->kernels[i].weight * kernel_density(self, self->kernels[i].draw, draw);
    return density / self->total;
}

static mixture mixture_of(const gt_sampler *sampler, const kernel *kernels, size_t count,
                          double width) {
    mixture self = {
        .sampler = sampler, .kernels = kernels, .count = count, .total = 1, .width = width};
    for (size_t i = 0; i < count; i++)
        self.total += kernels[i].weight;
    return self;
}

/* ---- Sampling ---- */

typedef struct source {
    const mixture *good;
    const gt_draw *centre; /* NULL for anywhere */
} source;

static const gt_draw *pick_centre(const mixture *self, gt_random *random) {
    double left = gt_random_unit(random) * self->total;
    for (size_t i = 0; i < self->count; i++) {
        left -= self->kernels[i].weight;
        if (left < 0)
            return self->kernels[i].draw;
    }
    return NULL;
}

static double random_normal(gt_random *random) {
    double radius = sqrt(-2 * log(1 - gt_random_unit(random)));
    return radius * cos(2 * G_PI * gt_random_unit(random));
}

static double pick_near(gt_sampler *sampler, size_t parameter, const void *user) {
    const source *from = user;
    gt_random *random = &sampler->random;
    double centre = from->centre ? from->centre->coordinates[parameter] : NAN;
    if (isnan(centre))
        return gt_random_unit(random);
    if (!sampler->transforms[parameter].ordered)
        return gt_random_unit(random) < OTHER_CHOICE ? gt_random_unit(random) : centre;
    return fabs(remainder(centre + width_on(from->good, parameter) * random_normal(random), 2));
}

/* Leaves the most promising of several samples in `*best`; false if all had been proposed before.
 */
static bool choose(gt_sampler *sampler, const mixture *good, const mixture *rest, gt_draw **best) {
    g_autofree gt_draw *sample = gt_draw_new(sampler);
    double best_ratio = 0;
    for (size_t i = 0; i < N_SAMPLES; i++) {
        source from = {.good = good, .centre = pick_centre(good, &sampler->random)};
        if (!gt_sampler_draw(sampler, pick_near, &from, sample))
            continue;
        double ratio = density_at(good, sample) / density_at(rest, sample);
        if (ratio > best_ratio) {
            best_ratio = ratio;
            gt_draw *beaten = *best;
            *best = sample;
            sample = beaten;
        }
    }
    return best_ratio > 0;
}

/* ---- The good and the rest ---- */

static int compare_ages(const void *first, const void *second) {
    size_t a = ((const kernel *)first)->draw->first;
    size_t b = ((const kernel *)second)->draw->first;
    return GT_COMPARE(b, a);
}

static int compare_losses(const void *first, const void *second) {
    double a = ((const kernel *)first)->draw->loss;
    double b = ((const kernel *)second)->draw->loss;
    return a != b ? (a < b ? -1 : 1) : compare_ages(first, second);
}

/* Draws that wait in this batch count as bad, which spreads the batch out. */
static void fill_kernels(const gt_sampler *sampler, kernel *kernels) {
    for (size_t i = 0; i < sampler->draws->len; i++)
        kernels[i] = (kernel){.draw = sampler->draws->pdata[i], .weight = 1};
    qsort(kernels, sampler->draws->len, sizeof *kernels, compare_losses);
}

/* Counts the good, and weighs them by rank. */
static size_t weigh_good(kernel *kernels, size_t n_scored) {
    size_t count = MIN((size_t)ceil(GOOD_SHARE * (double)n_scored), MAX_GOOD);
    while (count > 0 && isinf(kernels[count - 1].draw->loss))
        count--;
    for (size_t i = 0; i < count; i++)
        kernels[i].weight = 2 * (double)(count - i) / (double)(count + 1);
    return count;
}

static bool next_draw(gt_sampler *sampler, gt_draw **draw) {
    if (sampler->n_scored == 0)
        return gt_sampler_draw_uniform(sampler, *draw);
    size_t count = sampler->draws->len;
    g_autofree kernel *kernels = g_new(kernel, count);
    fill_kernels(sampler, kernels);
    size_t n_good = weigh_good(kernels, sampler->n_scored);
    if (count - n_good > MAX_REMEMBERED)
        qsort(kernels + n_good, count - n_good, sizeof *kernels, compare_ages);
    double width = WIDTH * sqrt((double)N_STARTUP / (double)MAX(count, N_STARTUP));
    mixture good = mixture_of(sampler, kernels, n_good, width);
    /* Narrow kernels make a spot that has been tried often unattractive, so the search moves on. */
    mixture rest =
        mixture_of(sampler, kernels + n_good, MIN(count - n_good, MAX_REMEMBERED), width / 2);
    return choose(sampler, &good, &rest, draw) || gt_sampler_draw_uniform(sampler, *draw);
}

/* The first round is random, and is never smaller than the later ones. */
static bool ask(void *state, GError **error) {
    gt_sampler *sampler = state;
    const gt_options *options = sampler->study->options;
    size_t batch = options->batch ? options->batch : DEFAULT_BATCH;
    return gt_sampler_propose(sampler, sampler->draws->len ? batch : MAX(batch, N_STARTUP),
                              next_draw, error);
}

const gt_strategy_impl gt_tpe_strategy = {GT_SAMPLER_CALLS, .ask = ask};
