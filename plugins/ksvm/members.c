/* Who sits in the working set. Free variables keep their seats, since they must all settle
 * together, and so the set's matrix is gathered only for newcomers. */
#include "ksvm/scan.h"
#include "ksvm/solver.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* On each side a round invites this many outsiders, and one for every few free variables. */
#define FEWEST_INVITED 24
#define FREE_PER_INVITED 5

/* A full set invites one for every few seats, so that members stay long enough to meet many others.
 */
#define SEATS_PER_INVITED 10

/* An outsider is invited if it is this share of the gap beyond the level. The share is higher when
 * a free variable would have to leave for it. */
#define MARGIN 0.1
#define CROWDED_MARGIN 0.2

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

/* How far a member is from wanting to move. It is about 0 for a free one. */
static double slack_of(const working_set *set, size_t seat, double level) {
    double above = level - (set->residuals[seat] + set->rise[seat]);
    double below = set->residuals[seat] + set->fall[seat] - level;
    return above < below ? above : below;
}

/* Lists up to `wanted` seats with the highest positive ratings. */
static size_t pick_seats(solver *dual, size_t wanted) {
    size_t count = dual->seated->set.count;
    size_t width = kernel_padded(count);
    memset(dual->ratings + count, 0, (width - count) * sizeof *dual->ratings);
    return ISA_SELECT(scan)->pick(dual->ratings, width, wanted, dual->seated->seats);
}

/* Lists up to `wanted` seats whose members rest on a bound with the most room to spare. */
static size_t find_idle(solver *dual, double gap, double level, size_t wanted) {
    const working_set *set = &dual->seated->set;
    for (size_t seat = 0; seat < set->count; seat++) {
        double slack = slack_of(set, seat, level);
        dual->ratings[seat] = (float)(slack / (fabs(slack) + gap));
    }
    return pick_seats(dual, wanted);
}

/* Lists up to `wanted` seats of any kind. Members that have sat long and moved little go first, and
 * those on a bound before the free. */
static size_t find_quiet(solver *dual, double level, size_t wanted) {
    const membership *seated = dual->seated;
    const working_set *set = &seated->set;
    double usual = DBL_MIN;
    for (size_t seat = 0; seat < set->count; seat++)
        usual += seated->unrest[seat];
    usual /= (double)set->count;
    for (size_t seat = 0; seat < set->count; seat++) {
        double quiet = seated->ages[seat] / (seated->ages[seat] + seated->unrest[seat] / usual);
        bool rests = set->rise[seat] != set->fall[seat] && slack_of(set, seat, level) > 0;
        dual->ratings[seat] = (float)(rests + quiet) / 2;
    }
    return pick_seats(dual, wanted);
}

static void dismiss(solver *dual, size_t i) {
    dual->present[i / 32] &= ~(1U << i % 32);
    dual->rise[i] = variable_rise(&dual->variables[i], dual->epsilon);
    dual->fall[i] = variable_fall(&dual->variables[i], dual->epsilon);
}

static void take_seat(solver *dual, size_t seat, uint32_t i) {
    working_set *set = &dual->seated->set;
    dual->seated->members[seat] = i;
    dual->seated->ages[seat] = dual->seated->unrest[seat] = 0;
    dual->present[i / 32] |= 1U << i % 32;
    dual->seat_of[i] = (uint16_t)seat;
    set->variables[seat] = dual->variables[i];
    set->residuals[seat] = dual->residuals[i];
    set->rise[seat] = variable_rise(&dual->variables[i], dual->epsilon);
    set->fall[seat] = variable_fall(&dual->variables[i], dual->epsilon);
}

/* Lists a run's members by rising place, the order in which memory gives their entries quickest. */
static void list_members(const solver *dual, const run *part, seating *among) {
    size_t count = 0;
    for (uint32_t first = 0; first < part->panel->width; first += 32)
        for (uint32_t bits = dual->present[(part->first + first) / 32]; bits; bits &= bits - 1) {
            uint32_t place = first + (uint32_t)__builtin_ctz(bits);
            among->seats[count] = dual->seat_of[part->first + place];
            among->places[count++] = place;
        }
    among->count = count;
}

/* Newcomers' rows of the kernel, on their way into the set's matrix. */
typedef struct gathering {
    membership *seated;
    const smo_routines *routines;
    const uint32_t *seats;
    const void *const *pieces;
    size_t count;
    size_t n_parts;
} gathering;

static void gather_part(void *data, size_t part, size_t lane) {
    (void)lane;
    const gathering *work = data;
    size_t first = work->count * part / work->n_parts;
    size_t end = work->count * (part + 1) / work->n_parts;
    work->routines->gather(&work->seated->set, work->seats + first, work->pieces + first,
                           end - first, &work->seated->of_run);
}

static void gather_run(solver *dual, const run *part, size_t n_new) {
    membership *seated = dual->seated;
    list_members(dual, part, &seated->of_run);
    const void *pieces[SMO_CAPACITY];
    gathering work = {
        .seated = seated, .routines = smo_routines_for(part->panel->precision), .pieces = pieces};
    for (size_t first = 0; first < n_new; first += work.count) {
        work.count = kernel_cache_fetch(&dual->cache, part->slot, part->panel, seated->rows + first,
                                        n_new - first, pieces);
        work.seats = seated->seats + first;
        work.n_parts = kernel_cache_lanes(&dual->cache, part->panel, work.count);
        work_for(dual->cache.call, work.n_parts, work.n_parts, gather_part, &work);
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
static size_t seat_invited(solver *dual, const uint32_t *invited, size_t n_invited, size_t n_idle,
                           size_t room) {
    membership *seated = dual->seated;
    size_t n_new = smaller(n_invited, n_idle + room - seated->set.count);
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

size_t solver_reseat(solver *dual, size_t room, extremes ends, extremes outside) {
    const working_set *set = &dual->seated->set;
    size_t n_free = 0;
    double level = find_level(set, ends, &n_free);
    size_t each = FEWEST_INVITED + n_free / FREE_PER_INVITED;
    bool crowded = set->count + 2 * each > room;
    each = crowded ? FEWEST_INVITED + room / SEATS_PER_INVITED : each;
    double gap = ends.gain - ends.loss;
    double margin = (crowded ? CROWDED_MARGIN : MARGIN) * gap;
    uint32_t *invited = dual->seated->others;
    size_t count = 0;
    if (level + margin < outside.gain)
        count += invite(dual, dual->rise, level + margin, outside.gain, each, invited);
    if (level - margin > outside.loss)
        count += invite(dual, dual->fall, level - margin, outside.loss, each, invited + count);

    size_t n_idle = find_idle(dual, gap, level, count);
    /* `pick` may fall an eighth short of what it is asked for. */
    if (set->count + count - n_idle > room)
        n_idle = find_quiet(dual, level, (set->count + count - room) * 8 / 7 + 1);
    complete_matrix(dual, seat_invited(dual, invited, count, n_idle, room));
    return n_free;
}
