/* Who sits in the working set. Free variables keep their seats, since they must all settle
 * together, and so the set's matrix is gathered only for newcomers. */
#include "ksvm/scan.h"
#include "ksvm/solver.h"

#include <math.h>
#include <string.h>

/* On each side a round invites this many outsiders, and one for every few free variables. */
#define FEWEST_INVITED 32
#define FREE_PER_INVITED 5

/* An outsider is invited if it is this share of the gap beyond the level. The share is higher when
 * a free variable would have to leave for it. */
#define MARGIN 0.02
#define CROWDED_MARGIN 0.15

/* Lists up to `wanted` outsiders on one side, and bars them from being listed again. */
static size_t invite(solver *dual, const double *shifts, double zero, double one, size_t wanted,
                     uint32_t *invited) {
    const scan_routines *routines = ISA_SELECT(scan);
    routines->rate(dual->residuals, shifts, dual->width, zero, one, dual->ratings);
    size_t count = routines->pick(dual->ratings, dual->width, wanted, invited);
    for (size_t n = 0; n < count; n++) {
        dual->rise[invited[n]] = -BARRED;
        dual->fall[invited[n]] = BARRED;
    }
    return count;
}

/* The residual that free variables share at the optimum, as far as it is known. */
static double find_level(const working_set *set, extremes ends, size_t *n_free) {
    double sum = 0;
    *n_free = 0;
    for (size_t seat = 0; seat < set->count; seat++) {
        bool is_free = set->rise[seat] == set->fall[seat];
        sum += is_free * (set->residuals[seat] + set->rise[seat]);
        *n_free += is_free;
    }
    double level = *n_free ? sum / (double)*n_free : NAN;
    return level > ends.loss && level < ends.gain ? level : (ends.gain + ends.loss) / 2;
}

/* Lists up to `wanted` seats whose members have the least reason to move. Unless `any` is set, only
 * those that rest on a bound with room to spare are listed. */
static size_t find_idle(solver *dual, extremes ends, double level, bool any, size_t wanted) {
    const working_set *set = &dual->seated->set;
    double gap = ends.gain - ends.loss;
    double spare = any ? -gap : 0;
    for (size_t seat = 0; seat < set->count; seat++) {
        double above = level - (set->residuals[seat] + set->rise[seat]);
        double below = set->residuals[seat] + set->fall[seat] - level;
        double slack = (above < below ? above : below) - spare;
        dual->ratings[seat] = (float)(slack / (fabs(slack) + gap));
    }
    size_t width = kernel_padded(set->count);
    memset(dual->ratings + set->count, 0, (width - set->count) * sizeof *dual->ratings);
    return ISA_SELECT(scan)->pick(dual->ratings, width, wanted, dual->seated->seats);
}

static void dismiss(solver *dual, size_t i) {
    dual->rise[i] = variable_rise(&dual->variables[i], dual->epsilon);
    dual->fall[i] = variable_fall(&dual->variables[i], dual->epsilon);
}

static void take_seat(solver *dual, size_t seat, uint32_t i) {
    working_set *set = &dual->seated->set;
    dual->seated->members[seat] = i;
    set->variables[seat] = dual->variables[i];
    set->residuals[seat] = dual->residuals[i];
    set->rise[seat] = variable_rise(&dual->variables[i], dual->epsilon);
    set->fall[seat] = variable_fall(&dual->variables[i], dual->epsilon);
}

static void gather_run(solver *dual, const run *part, size_t n_new) {
    membership *seated = dual->seated;
    seating *among = &seated->of_run;
    size_t count = 0;
    for (size_t seat = 0; seat < seated->set.count; seat++) {
        size_t place = seated->members[seat] - part->first;
        among->seats[count] = (uint32_t)seat;
        among->places[count] = (uint32_t)place;
        count += place < part->panel->width;
    }
    among->count = count;
    for (size_t first = 0; first < n_new; first += KERNEL_BATCH) {
        const void *pieces[KERNEL_BATCH];
        count = smaller(KERNEL_BATCH, n_new - first);
        kernel_cache_fetch(&dual->cache, part->slot, part->panel, seated->rows + first, count,
                           pieces);
        smo_routines_for(part->panel->precision)
            ->gather(&seated->set, seated->seats + first, pieces, count, among);
    }
}

/* Completes the matrix for the first `n_new` of `seats`. */
static void complete_matrix(solver *dual, size_t n_new) {
    membership *seated = dual->seated;
    bool is_new[SMO_CAPACITY];
    memset(is_new, 0, seated->set.count);
    for (size_t n = 0; n < n_new; n++) {
        is_new[seated->seats[n]] = true;
        seated->rows[n] = dual->rows[seated->members[seated->seats[n]]];
    }
    for (size_t r = 0; r < dual->n_runs; r++)
        gather_run(dual, &dual->runs[r], n_new);
    size_t n_old = 0;
    for (size_t seat = 0; seat < seated->set.count; seat++) {
        seated->others[n_old] = (uint32_t)seat;
        n_old += !is_new[seat];
    }
    smo_routines_for(dual->cache.kernel.precision)
        ->mirror(&seated->set, seated->seats, n_new, seated->others, n_old);
}

/* Seats the invited, as far as there is room, and returns how many. */
static size_t seat_invited(solver *dual, const uint32_t *invited, size_t n_invited, size_t n_idle) {
    membership *seated = dual->seated;
    size_t n_new = smaller(n_invited, n_idle + SMO_CAPACITY - seated->set.count);
    for (size_t n = 0; n < n_new; n++) {
        if (n < n_idle) {
            newton_forget(dual->method, seated->seats[n]);
            dismiss(dual, seated->members[seated->seats[n]]);
        } else {
            seated->seats[n] = (uint32_t)seated->set.count++;
        }
        take_seat(dual, seated->seats[n], invited[n]);
    }
    for (size_t n = n_new; n < n_invited; n++)
        dismiss(dual, invited[n]);
    return n_new;
}

size_t solver_reseat(solver *dual, extremes ends, extremes outside) {
    const working_set *set = &dual->seated->set;
    size_t n_free = 0;
    double level = find_level(set, ends, &n_free);
    size_t each = FEWEST_INVITED + n_free / FREE_PER_INVITED;
    double margin =
        (set->count + 2 * each > SMO_CAPACITY ? CROWDED_MARGIN : MARGIN) * (ends.gain - ends.loss);
    uint32_t *invited = dual->seated->others;
    size_t count = 0;
    if (level + margin < outside.gain)
        count += invite(dual, dual->rise, level + margin, outside.gain, each, invited);
    if (level - margin > outside.loss)
        count += invite(dual, dual->fall, level - margin, outside.loss, each, invited + count);

    size_t n_idle = find_idle(dual, ends, level, false, count);
    /* `pick` may fall an eighth short of what it is asked for. */
    if (set->count + count - n_idle > SMO_CAPACITY)
        n_idle =
            find_idle(dual, ends, level, true, (set->count + count - SMO_CAPACITY) * 8 / 7 + 1);
    complete_matrix(dual, seat_invited(dual, invited, count, n_idle));
    return n_free;
}
