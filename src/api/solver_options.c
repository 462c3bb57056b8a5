/* A solver's options: their limits, and the defaults that suit a lattice and an operator. */
#include "src/api/solver.h"
#include "src/api/solver_option_table.h"
#include "src/io/message.h"
#include <stdio.h>

/* Coarsening goes on while a level has more sites than this. */
enum { LARGEST_LAST_LEVEL = 1024 };

enum { USUAL_SCHWARZ_BLOCK = 8 };

/* Of 2 kappa mu, for a mu of about 0.002. */
static const double largest_light_twist = 6e-4;

/* Puts the level before a failure's message, and is false. */
static bool fail_on_level(struct error *error, int level)
{
    char name[32];
    snprintf(name, sizeof name, "level %d", level);
    return message_name_file(error, name) && false;
}

/* ---- Defaults ---- */

/* The first of `sizes` that is at least `reach` and leaves an even extent, or else the first such
 * that fits, or else zero. */
static int fitting_size(int extent, const int *sizes, int reach)
{
    for (int parity = 2; parity >= 1; parity--)
        for (const int *size = sizes; *size; size++)
            if (*size >= reach && extent % (parity * *size) == 0)
                return *size;
    return 0;
}

static void choose_block(const struct dirac *op, int level, struct point dims, int block[AXES])
{
    const struct family_traits *traits =
        level == 0 ? dirac_traits(op) : family_traits(dirac_traits(op)->coarse_family);
    const int reach = level == 0 ? hops_reach(op->hops) : 1;
    for (int mu = 0; mu < AXES; mu++) {
        const int size = fitting_size(dims.x[mu], traits->aggregate_extents, reach);
        block[mu] = size ? size : traits->has_kahler_dirac ? dims.x[mu] : 1;
    }
}

/* A cycle needs few digits, and a GPU is bound by the bytes that it moves. */
static starmg_inner_precision usual_precision(const struct dirac *op, starmg_method method)
{
    const struct family_traits *traits = dirac_traits(op);
    const bool is_fine = traits->stencil_spinors == HALF || traits->has_kahler_dirac;
    return method == STARMG_MULTIGRID && is_fine && runtime_has_gpus(dirac_runtime(op))
               ? STARMG_INNER_HALF
               : STARMG_INNER_SINGLE;
}

static bool is_given(const int extents[AXES])
{
    return extents[0] || extents[1] || extents[2] || extents[3];
}

static int levels_implied(const starmg_solver_options *o)
{
    int levels = 0;
    for (int l = 0; l < STARMG_MAX_LEVELS; l++)
        levels = is_given(o->block[l]) || o->vectors[l] ? l + 2 : levels;
    return levels;
}

/* Whether any option is given that only multigrid has. A seed alone asks for nothing. */
static bool asks_for_multigrid(const starmg_solver_options *o)
{
    bool any = o->levels != 0;
    FOR_SOLVER_OPTIONS(row) {
        for (int l = 0; l < STARMG_MAX_LEVELS && row->type != SEED_OPTION; l++) {
            double numbers[MAX_OPTION_NUMBERS];
            option_numbers(row, o, l, numbers);
            any |= numbers[0] != 0;
        }
    }
    return any;
}

static starmg_method usual_method(const struct dirac *op, const starmg_solver_options *o)
{
    const struct point dims = dirac_layout(op).dims;
    int block[AXES];
    bool spans = false;
    choose_block(op, 0, dims, block);
    for (int mu = 0; mu < AXES; mu++)
        spans |= block[mu] == dims.x[mu];
    return spans && dirac_traits(op)->schur_is_hermitian && !asks_for_multigrid(o)
               ? STARMG_CG
               : STARMG_MULTIGRID;
}

/* Light twisted quarks have so many low modes that the last of three levels takes much of a solve.
 * Better vectors and more smoothing visit it less often, and deflation shortens each visit. A
 * caller who sets the work of the setup keeps the usual defaults. */
static enum default_set defaults_for(const struct dirac *op, const starmg_solver_options *o)
{
    if (dirac_traits(op)->has_kahler_dirac)
        return KAHLER_DIRAC_DEFAULTS;
    const bool is_light =
        op->twist != 0 && fabs(op->twist) <= largest_light_twist && !op->is_doublet;
    return is_light && o->levels > 2 && !o->setup_iterations[0] ? LIGHT_TWIST_DEFAULTS
                                                                : USUAL_DEFAULTS;
}

static void fill_in_defaults(enum default_set set, starmg_solver_options *o, int l)
{
    const enum level_role role = l == o->levels - 1 ? LAST_LEVEL
                                 : l == 0           ? FIRST_LEVEL
                                                    : MIDDLE_LEVEL;
    FOR_SOLVER_OPTIONS(row) {
        const double value = row->defaults[set][role];
        void *entry = option_entry(row, o, l);
        if (row->type == INT_OPTION && *(int *)entry == 0)
            *(int *)entry = (int)value;
        if (row->type == REAL_OPTION && *(double *)entry == 0)
            *(double *)entry = value;
    }
}

/* Only a Schwarz smoother needs blocks. */
static void fill_in_schwarz_block(starmg_solver_options *o, int l, struct point dims)
{
    int *block = o->schwarz_block[l];
    if (o->smoother[l] != STARMG_SCHWARZ || is_given(block))
        return;
    for (int mu = 0; mu < AXES; mu++)
        for (block[mu] = USUAL_SCHWARZ_BLOCK; dims.x[mu] % block[mu] != 0;)
            block[mu]--;
}

/* By default the vectors span at most half of an aggregate. */
static int vectors_that_fit(const struct transfer *p, int wanted)
{
    return (int)fmax(1, fmin(wanted, (double)transfer_components(p) / 2));
}

static bool choose_levels(struct error *error, const struct dirac *op, starmg_solver_options *o)
{
    const int wanted = o->levels ? o->levels : levels_implied(o);
    struct point dims = dirac_layout(op).dims;
    int l = 0;
    for (; l < (wanted ? wanted : STARMG_MAX_LEVELS) - 1; l++) {
        int block[AXES];
        choose_block(op, l, dims, block);
        if (!wanted && l > 0 &&
            (volume(dims) <= LARGEST_LAST_LEVEL || volume(point_from(block)) == 1))
            break;
        if (!is_given(o->block[l]))
            memcpy(o->block[l], block, sizeof block);
        if (!require_blocks(error, dims.x, o->block[l]))
            return fail_on_level(error, l);
        dims = point_divide(dims, point_from(o->block[l]));
    }
    o->levels = l + 1;
    return true;
}

static void fill_in_levels(const struct dirac *op, starmg_solver_options *o)
{
    const enum default_set set = defaults_for(op, o);
    struct point dims = dirac_layout(op).dims;
    for (int l = 0; l < o->levels; l++) {
        const bool chooses_vectors = o->vectors[l] == 0;
        fill_in_defaults(set, o, l);
        fill_in_schwarz_block(o, l, dims);
        if (l == o->levels - 1)
            break;
        const struct transfer p = planned_transfer(o, l, op);
        if (chooses_vectors)
            o->vectors[l] = vectors_that_fit(&p, o->vectors[l]);
        dims = point_divide(dims, p.block);
    }
}

/* ---- Checks ---- */

bool solver_check_precision(struct error *error, const struct dirac *op)
{
    return refuse_if(error, dirac_precision(op) != DOUBLE,
                     "a solver needs an operator in double precision");
}

static bool check_option(struct error *error, const struct solver_option *row,
                         const starmg_solver_options *o, int l)
{
    double value[MAX_OPTION_NUMBERS];
    option_numbers(row, o, l, value);
    if (row->type == INT_OPTION)
        return require_within(error, (int)*value, (int)row->least, (int)row->most, row->name);
    if (row->type == CHOICE_OPTION && !row->choice((int)*value))
        return error_set(error, STARMG_ERROR_ARGUMENT, "there is no %s %g", row->name, *value);
    return row->type != REAL_OPTION ||
           (require_finite(error, *value, row->name) &&
            ((*value >= row->least && *value < row->most) ||
             error_set(error, STARMG_ERROR_ARGUMENT, "%s must be between %g and %g, not %g",
                       row->name, row->least, row->most, *value)));
}

static bool check_options(struct error *error, const starmg_solver_options *o)
{
    FOR_SOLVER_OPTIONS(row)
        for (int l = 0; l < (row->scope == ONCE ? 1 : STARMG_MAX_LEVELS); l++)
            if (!check_option(error, row, o, l))
                return row->scope != ONCE && fail_on_level(error, l);
    return true;
}

static bool check_schwarz_block(struct error *error, const starmg_solver_options *o, int l,
                                struct point dims)
{
    const int *block = o->schwarz_block[l];
    for (int mu = 0; mu < AXES && (o->smoother[l] == STARMG_SCHWARZ || is_given(block)); mu++)
        if (block[mu] < 1 || dims.x[mu] % block[mu] != 0)
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "the Schwarz block %s does not divide the lattice %s",
                             message_extents(block).text, message_extents(dims.x).text);
    return true;
}

bool solver_check_levels(struct error *error, const struct dirac *op,
                         const starmg_solver_options *o)
{
    struct point dims = dirac_layout(op).dims;
    for (int l = 0; l < o->levels - 1; l++) {
        const struct transfer p = planned_transfer(o, l, op);
        if (!refuse_if(error, op->is_doublet && o->mu_factor[l] != 0,
                       "a doublet takes no mu_factor; leave it zero") ||
            !refuse_if(error, l == 0 && op->is_doublet && 2 * p.vectors > STARMG_MAX_VECTORS,
                       "a doublet takes at most 256 vectors") ||
            !check_schwarz_block(error, o, l, dims) || !require_aggregates(error, dims.x, &p) ||
            (p.by_parity &&
             !require_coarsening(error, op, p.block, STARMG_COARSEN_KD, o->allow_truncation)))
            return fail_on_level(error, l);
        dims = point_divide(dims, p.block);
    }
    return check_schwarz_block(error, o, o->levels - 1, dims) ||
           fail_on_level(error, o->levels - 1);
}

static bool plan_multigrid(struct error *error, const struct dirac *op, starmg_solver_options *o)
{
    const int implied = levels_implied(o);
    const bool is_valid = require_within(error, o->levels ? o->levels : max_int(implied, 2), 2,
                                         STARMG_MAX_LEVELS, "the number of levels") &&
                          refuse_if(error, o->levels && implied > o->levels,
                                    "blocks or vectors are given for more levels than there are") &&
                          check_options(error, o) && choose_levels(error, op, o);
    if (is_valid)
        fill_in_levels(op, o);
    return is_valid && solver_check_levels(error, op, o);
}

/* Member by member, because a caller's padding may hold anything. */
static bool agree_on_options(const struct object *owner, const starmg_solver_options *o)
{
    starmg_context *context = owner->context;
    bool same = CALL_AGREE_ON(context, "the operator or the solver's options", owner->serial,
                              o->method, o->inner_precision, o->levels);
    for (int l = 0; same && l < o->levels; l++) {
        /* No option gives more numbers than it has bytes. */
        double numbers[sizeof *o];
        int count = 0;
        FOR_SOLVER_OPTIONS(row)
            count += option_numbers(row, o, l, &numbers[count]);
        same = call_agree_on(context, numbers, count * sizeof *numbers, "the solver's options");
    }
    return same;
}

bool solver_plan(const struct object *owner, const struct dirac *op,
                 const starmg_solver_options *given, starmg_solver_options *o)
{
    struct error *error = &owner->context->runtime.error;
    if (struct_read(error, o, sizeof *o, given) && solver_check_precision(error, op) &&
        require_within(error, (int)o->method, 0, STARMG_AUTOMATIC, "method") &&
        require_within(error, (int)o->inner_precision, 0, STARMG_INNER_DOUBLE, "inner_precision")) {
        o->method = o->method == STARMG_AUTOMATIC ? usual_method(op, o) : o->method;
        o->inner_precision =
            o->inner_precision ? o->inner_precision : usual_precision(op, o->method);
        if (o->method == STARMG_MULTIGRID)
            plan_multigrid(error, op, o);
        else
            *o = (starmg_solver_options){
                .method = o->method, .inner_precision = o->inner_precision, .levels = 1};
    }
    return agree_on_options(owner, o);
}
