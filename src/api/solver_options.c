/* A solver's options: their limits, and the defaults that suit a lattice and an operator. */
#include "src/api/solver.h"
#include "src/io/message.h"

#include <stdio.h>

/* Coarsening goes on while a level has more sites than this. */
enum { LARGEST_LAST_LEVEL = 1024, MAX_RELAXATIONS = 1 << 20 };

struct tuning {
    int vectors, setup_iterations, refresh_iterations, smoothing, krylov;
    double coarse_tolerance;
};

enum role { FIRST_LEVEL, MIDDLE_LEVEL, LAST_LEVEL, ROLES };

static const struct tuning wilson_tunings[ROLES] = {[FIRST_LEVEL] = {24, 96, 16, 6, 16, 0},
                                                    [MIDDLE_LEVEL] = {24, 64, 16, 4, 8, 0.2},
                                                    [LAST_LEVEL] = {0, 0, 0, 8, 32, 0.1}};
static const struct tuning staggered_tunings[ROLES] = {[FIRST_LEVEL] = {48, 192, 32, 12, 32, 0},
                                                       [MIDDLE_LEVEL] = {64, 96, 16, 6, 8, 0.2},
                                                       [LAST_LEVEL] = {0, 0, 0, 8, 32, 0.1}};

/* Puts the level before a failure's message, and is false. */
static bool fail_on_level(struct error *error, int level)
{
    char name[32];
    snprintf(name, sizeof name, "level %d", level);
    return message_name_file(error, name) && false;
}

/* ---- Defaults ---- */

/* The first of `sizes` that leaves an even extent, or else the first that fits, or else zero. */
static int fitting_size(int extent, const int *sizes)
{
    for (int parity = 2; parity >= 1; parity--)
        for (const int *size = sizes; *size; size++)
            if (extent % (parity * *size) == 0)
                return *size;
    return 0;
}

static void choose_block(const struct dirac *op, int level, struct point dims, int block[AXES])
{
    static const int wilson[] = {4, 3, 2, 5, 6, 0}, coarse[] = {2, 3, 0};
    static const int staggered[] = {4, 6, 2, 0}, long_links[] = {4, 6, 0};
    const bool cubes = level == 0 && op->family == STAGGERED_FAMILY;
    const int *sizes = level > 0 || op->family == COARSE_FAMILY ? coarse
                       : !cubes                                 ? wilson
                       : hops_reach(op->hops) > 1               ? long_links
                                                                : staggered;
    for (int mu = 0; mu < AXES; mu++) {
        const int size = fitting_size(dims.x[mu], sizes);
        block[mu] = size ? size : cubes ? dims.x[mu] : 1;
    }
}

static bool has_block(const starmg_solver_options *o, int l)
{
    return o->block[l][0] || o->block[l][1] || o->block[l][2] || o->block[l][3];
}

static int levels_implied(const starmg_solver_options *o)
{
    int levels = 0;
    for (int l = 0; l < STARMG_MAX_LEVELS; l++)
        levels = has_block(o, l) || o->vectors[l] ? l + 2 : levels;
    return levels;
}

static void or_default(int *value, int otherwise)
{
    *value = *value ? *value : otherwise;
}

static void tune_level(starmg_solver_options *o, int l, const struct tuning *tuning)
{
    or_default(&o->smoothing[l], tuning->smoothing);
    or_default(&o->krylov[l], tuning->krylov);
    or_default(&o->setup_iterations[l], tuning->setup_iterations);
    or_default(&o->refresh_iterations[l], tuning->refresh_iterations);
    if (o->coarse_tolerance[l] == 0)
        o->coarse_tolerance[l] = tuning->coarse_tolerance;
}

/* By default the vectors span at most half of an aggregate. */
static int vectors_that_fit(const struct transfer *p, int wanted)
{
    return (int)fmax(1, fmin(wanted, (double)transfer_components(p) / 2));
}

static bool fill_in_levels(struct error *error, const struct dirac *op, starmg_solver_options *o)
{
    const struct tuning *tunings =
        op->family == STAGGERED_FAMILY ? staggered_tunings : wilson_tunings;
    const int wanted = o->levels ? o->levels : levels_implied(o);
    struct point dims = dirac_layout(op).dims;
    int l = 0;
    for (; l < (wanted ? wanted : STARMG_MAX_LEVELS) - 1; l++) {
        const struct tuning *tuning = &tunings[l == 0 ? FIRST_LEVEL : MIDDLE_LEVEL];
        int block[AXES];
        choose_block(op, l, dims, block);
        if (!wanted && l > 0 &&
            (volume(dims) <= LARGEST_LAST_LEVEL || volume(point_from(block)) == 1))
            break;
        if (!has_block(o, l))
            memcpy(o->block[l], block, sizeof block);
        if (!require_blocks(error, dims.x, o->block[l]))
            return fail_on_level(error, l);
        const struct transfer p = planned_transfer(o, l, op);
        or_default(&o->vectors[l], vectors_that_fit(&p, tuning->vectors));
        tune_level(o, l, tuning);
        dims = point_divide(dims, p.block);
    }
    tune_level(o, l, &tunings[LAST_LEVEL]);
    o->levels = l + 1;
    return true;
}

/* ---- Checks ---- */

bool solver_check_precision(struct error *error, const struct dirac *op)
{
    return refuse_if(error, dirac_precision(op) != DOUBLE,
                     "a solver needs an operator in double precision");
}

static bool check_iterations(struct error *error, const starmg_solver_options *o, int l)
{
    const double tolerance = o->coarse_tolerance[l];
    return require_within(error, o->smoothing[l], 0, STARMG_MAX_SMOOTHING, "smoothing") &&
           require_within(error, o->krylov[l], 0, STARMG_MAX_KRYLOV, "krylov") &&
           require_within(error, o->setup_iterations[l], 0, MAX_RELAXATIONS, "setup_iterations") &&
           require_within(error, o->refresh_iterations[l], 0, MAX_RELAXATIONS,
                          "refresh_iterations") &&
           require_finite(error, o->mu_factor[l], "mu_factor") &&
           ((tolerance >= 0 && tolerance < 1) ||
            error_set(error, STARMG_ERROR_ARGUMENT,
                      "coarse_tolerance must be between 0 and 1, not %g", tolerance));
}

bool solver_check_levels(struct error *error, const struct dirac *op,
                         const starmg_solver_options *o)
{
    struct point dims = dirac_layout(op).dims;
    for (int l = 0; l < o->levels - 1; l++) {
        const struct transfer p = planned_transfer(o, l, op);
        if (!require_aggregates(error, dims.x, &p) ||
            (p.by_parity &&
             !require_coarsening(error, op, p.block, STARMG_COARSEN_KD, o->allow_truncation)))
            return fail_on_level(error, l);
        dims = point_divide(dims, p.block);
    }
    return true;
}

static bool plan_multigrid(struct error *error, const struct dirac *op, starmg_solver_options *o)
{
    const int implied = levels_implied(o);
    if (!require_within(error, o->levels ? o->levels : max_int(implied, 2), 2, STARMG_MAX_LEVELS,
                        "the number of levels") ||
        !refuse_if(error, o->levels && implied > o->levels,
                   "blocks or vectors are given for more levels than there are") ||
        !require_within(error, o->bootstrap_iterations, 0, MAX_RELAXATIONS,
                        "bootstrap_iterations") ||
        !fill_in_levels(error, op, o))
        return false;
    for (int l = 0; l < STARMG_MAX_LEVELS; l++)
        if (!check_iterations(error, o, l))
            return fail_on_level(error, l);
    return solver_check_levels(error, op, o);
}

/* Member by member, because a caller's padding may hold anything. */
static bool agree_on_options(const struct object *owner, const starmg_solver_options *o)
{
    starmg_context *context = owner->context;
    bool same = CALL_AGREE_ON(context, "the operator or the solver's options", owner->serial,
                              o->method, o->inner_precision, o->levels, o->allow_truncation != 0,
                              SEED_HALVES(o->seed), o->bootstrap_iterations);
    for (int l = 0; same && l < o->levels; l++)
        same = CALL_AGREE_ON(context, "the options of a level", o->block[l][0], o->block[l][1],
                             o->block[l][2], o->block[l][3], o->vectors[l], o->mu_factor[l],
                             o->setup_iterations[l], o->refresh_iterations[l], o->smoothing[l],
                             o->krylov[l], o->coarse_tolerance[l]);
    return same;
}

bool solver_plan(const struct object *owner, const struct dirac *op,
                 const starmg_solver_options *given, starmg_solver_options *o)
{
    struct error *error = &owner->context->runtime.error;
    if (struct_read(error, o, sizeof *o, given) && solver_check_precision(error, op) &&
        require_within(error, (int)o->method, 0, STARMG_CG, "method") &&
        require_within(error, (int)o->inner_precision, 0, STARMG_INNER_DOUBLE, "inner_precision")) {
        o->inner_precision = o->inner_precision ? o->inner_precision : STARMG_INNER_SINGLE;
        if (o->method == STARMG_MULTIGRID)
            plan_multigrid(error, op, o);
        else
            *o = (starmg_solver_options){
                .method = o->method, .inner_precision = o->inner_precision, .levels = 1};
    }
    return agree_on_options(owner, o);
}
