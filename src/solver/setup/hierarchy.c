#include "src/solver/setup/hierarchy.h"

#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/transfer.h"
#include "src/solver/eigen/lanczos.h"
#include "src/solver/precond/kcycle.h"
#include "src/solver/setup/null_vectors.h"
#include "src/solver/systems/normal.h"

#include <stdio.h>

/* A hop on a tile should outlast the handling of its task many times. */
static const double least_tile_flops = 5e5;

/* One thread submits the tasks of all workers. So a worker gets several tiles only if each has this
 * many flops for every worker. */
static const double flops_to_submit = 2e5;

/* Coarse sites are large, so a GPU's room, and not their number, limits a tile. */
enum { LINK_TILES_PER_DEVICE = 16 };

struct transfer planned_transfer(const starmg_solver_options *options, int level,
                                 const struct dirac *op)
{
    return (struct transfer){.block = point_from(options->block[level]),
                             .vectors = options->vectors[level],
                             .half_rows = level ? options->vectors[level - 1] : op->half_rows,
                             .by_parity = level == 0 && dirac_traits(op)->chirality_by_parity};
}

static bool is_last(const struct hierarchy *h, int l)
{
    return l == h->options.levels - 1;
}

enum purpose { FOR_SMOOTHER, FOR_VECTORS, FOR_NOISE, PURPOSES };

static uint64_t seed_for(const struct hierarchy *h, int l, enum purpose purpose)
{
    return h->options.seed + UINT64_C(0x9E3779B97F4A7C15) * (1 + l * PURPOSES + purpose);
}

/* Sets what follows from the operator of level l, and returns the layout that this is to have. */
static struct layout plan_level(struct hierarchy *h, int l, const struct dirac *op)
{
    struct level *level = &h->level[l];
    const struct point dims = dirac_layout(op).dims;
    struct point unit = point_all(1);
    level->splitting = splitting_for(op, h->options.method == STARMG_MULTIGRID);
    if (h->options.method == STARMG_MULTIGRID)
        level->smoother =
            (struct smoother){smoother_method(h->options.smoother[l]), h->options.smoothing[l],
                              point_from(h->options.schwarz_block[l]), NULL};
    if (!is_last(h, l)) {
        level->p = planned_transfer(&h->options, l, op);
        level->coarsening = (struct coarsening){
            .kind = level->splitting->by_cubes ? STARMG_COARSEN_KD : STARMG_COARSEN_EVEN_ODD,
            .hops = hops_within(op->hops, level->p.block),
            .shift = 2 * op->kappa * h->mu * h->options.mu_factor[l]};
        unit = level->p.block;
    }
    if ((level->splitting->by_parity || level->splitting->is_bare) && unit.x[0] % 2)
        unit.x[0] *= 2;

    const struct runtime *rt = dirac_runtime(op);
    const double whole = __builtin_popcount(op->hops) * dirac_hop_flops(op) * (double)volume(dims);
    /* A level whose whole hop takes less than an exchange is held by every rank, and needs none. */
    struct tiling tiling =
        l > 0 && whole <= rt->replicated_flops ? tiling_replicated(rt->tiling) : rt->tiling;
    const double flops = whole / (double)volume(tiling.ranks);
    const double fed = fmax(tiling.workers, flops / (flops_to_submit * tiling.workers));
    tiling.wanted_tiles =
        (int)fmax(1, fmin(tiling.wanted_tiles, fmin(fed, flops / least_tile_flops)));
    const double link_bytes = (double)record_bytes(
        inner_precision(&h->options), (struct shape){2 * AXES, dirac_rows(op), dirac_rows(op)});
    if (dirac_traits(op)->has_dense_links)
        tiling.max_sites =
            (int64_t)fmax(1, fmin((double)tiling.max_sites,
                                  rt->memory.device_capacity / LINK_TILES_PER_DEVICE / link_bytes));
    /* Cores gain from sharing even a level of a few sites, and GPUs do not. */
    return l > 0 && !runtime_has_gpus(rt) ? layout_of_any_blocks(&tiling, dims, unit)
                                          : layout_of_blocks(&tiling, dims, unit);
}

static void set_up_smoother(struct hierarchy *h, int l)
{
    struct smoother *smoother = &h->level[l].smoother;
    const struct system s = level_system(&h->level[l], 0);
    if (smoother->method && smoother->method->set_up)
        smoother->method->set_up(smoother, &s, seed_for(h, l, FOR_SMOOTHER));
}

/* The old null vectors of level l in the new basis of that level, by way of level 0. */
static struct field carried_over(const struct hierarchy *h, const struct hierarchy *old, int l)
{
    struct field v = null_vectors_recall(&old->level[l]);
    for (int k = l - 1; k >= 0; k--) {
        struct field finer = transfer_prolonged(&old->level[k].p, &v, ALL_SITES, v.precision);
        field_move(&v, &finer);
    }
    for (int k = 0; k < l; k++) {
        struct field coarser =
            transfer_restricted(&h->level[k].p, &v, ALL_SITES, dirac_layout(&h->level[k + 1].op));
        field_move(&v, &coarser);
    }
    return v;
}

static struct field starting_vectors(const struct hierarchy *h, int l, enum origin origin,
                                     const struct hierarchy *old)
{
    const struct system s = level_system(&h->level[l], 0);
    if (origin == RANDOM_VECTORS)
        return space_random_vectors(&s.linop.space, h->options.vectors[l],
                                    seed_for(h, l, FOR_VECTORS));
    TEMPORARY struct field whole = carried_over(h, old, l);
    return system_select(&s, &whole);
}

/* Where the level has Schwarz blocks, most of the work stays within them. */
static void filter_vectors(const struct level *level, bool are_random, int applications,
                           const char *what, struct field *v)
{
    const struct system s = level_system(level, 0);
    if (!has_schwarz_blocks(level)) {
        null_vectors_filter(&s.linop, NULL, are_random, applications, what, v);
        return;
    }
    struct dirac within = dirac_within_blocks(&level->op, level->smoother.block);
    if (runtime_ok(v->rt))
        splitting_ready(level->splitting, &within);
    const struct system local = system_with(&s, &within);
    null_vectors_filter(&s.linop, &local.linop, are_random, applications, what, v);
    dirac_release(&within);
}

static void find_vectors(struct hierarchy *h, int l, enum origin origin,
                         const struct hierarchy *old)
{
    const int *iterations =
        origin == RANDOM_VECTORS ? h->options.setup_iterations : h->options.refresh_iterations;
    char what[48];
    snprintf(what, sizeof what, "finding null vectors on level %d", l);
    TEMPORARY struct field v = starting_vectors(h, l, origin, old);
    if (origin == BOOTSTRAPPED_VECTORS && l == 0) {
        struct effort ignored = {0};
        const struct system before = level_system(&old->level[0], 0);
        const struct kcycle cycle = kcycle_of(old, 0, &before, &ignored);
        struct field solved = linop_apply(&cycle.linop, &v);
        field_move(&v, &solved);
    } else {
        filter_vectors(&h->level[l], origin == RANDOM_VECTORS, iterations[l], what, &v);
    }
    null_vectors_adopt(&h->level[l], &v, seed_for(h, l, FOR_NOISE));
}

static void keep_vectors(struct level *level, const struct level *old)
{
    const enum precision precision = dirac_precision(&level->op);
    level->p.v = copy_or_share(&old->p.v, dirac_layout(&level->op), precision);
    level->coordinates = copy_or_share(&old->coordinates, transfer_coarse_layout(&level->p),
                                       arithmetic_of(precision));
}

static void add_coarser_level(struct hierarchy *h, int l)
{
    struct level *level = &h->level[l];
    struct dirac coarse = dirac_coarsened(&level->op, &level->p, level->coarsening);
    if (runtime_ok(dirac_runtime(&level->op)))
        level[1].op = dirac_copy(&coarse, plan_level(h, l + 1, &coarse), dirac_precision(&coarse));
    dirac_release(&coarse);
}

static int deflating_modes(const struct hierarchy *h, const struct linop *q)
{
    return min_int(h->options.deflation, most_modes(&q->space));
}

/* Rough modes deflate well enough, so a miss is no failure. */
static void find_last_modes(struct hierarchy *h)
{
    const int l = h->options.levels - 1;
    const struct system s = level_system(&h->level[l], 0);
    const struct normal_system q = normal_system_of(&s);
    struct mode_search search = {.count = deflating_modes(h, &q.linop),
                                 .tolerance = 1e-5,
                                 .max_restarts = 20,
                                 .seed = seed_for(h, l, FOR_VECTORS)};
    if (search.count > 0)
        h->level[l].modes = lanczos(&q.linop, &search);
}

/* Those of a staggered type do not depend on its mass. */
static bool keeps_cg_modes(const struct hierarchy *h, const struct dirac *op,
                           const struct hierarchy *old)
{
    const bool has_same_modes =
        op == &old->exact ||
        (dirac_traits(op)->mass == BARE_MASS && h->exact.links[0].tile == old->exact.links[0].tile);
    return has_same_modes && h->options.method == STARMG_CG && cg_modes(old)->count > 0;
}

static void build_once(struct hierarchy *h, const struct dirac *op, enum origin origin,
                       const struct hierarchy *old)
{
    const struct runtime *rt = dirac_runtime(op);
    h->exact = dirac_copy(op, plan_level(h, 0, op), DOUBLE);
    if (runtime_ok(rt))
        h->level[0].op =
            dirac_copy(&h->exact, dirac_layout(&h->exact), inner_precision(&h->options));
    for (int l = 0; runtime_ok(rt); l++) {
        splitting_ready(h->level[l].splitting, &h->level[l].op);
        /* K M may have no use for a stencil, but CG does, for a shift or after a stall. */
        if (h->level[l].splitting->by_cubes)
            dirac_need_stencil(&h->level[l].op, false);
        if (runtime_ok(rt))
            set_up_smoother(h, l);
        if (!runtime_ok(rt) || is_last(h, l) || origin == KEPT_LEVELS)
            break;
        if (origin == KEPT_VECTORS)
            keep_vectors(&h->level[l], &old->level[l]);
        else
            find_vectors(h, l, origin, old);
        if (runtime_ok(rt))
            add_coarser_level(h, l);
    }
    if (runtime_ok(rt) && h->options.deflation > 0 && origin != KEPT_LEVELS)
        find_last_modes(h);
    if (runtime_ok(rt) && keeps_cg_modes(h, op, old))
        h->level[0].modes = modes_in_layout(cg_modes(old), cg_modes(old)->vector->layout);
    /* Only solves need this, so it comes after the peak of memory. */
    if (runtime_ok(rt))
        splitting_ready(h->level[0].splitting, &h->exact);
}

void hierarchy_build(struct hierarchy *h, const struct dirac *op, enum origin origin,
                     const struct hierarchy *old)
{
    const struct runtime *rt = dirac_runtime(op);
    const int rounds = origin == RANDOM_VECTORS ? h->options.bootstrap_iterations : 0;
    build_once(h, op, origin, old);
    for (int round = 0; round < rounds && runtime_ok(rt); round++) {
        struct hierarchy next = {.options = h->options, .mu = h->mu};
        build_once(&next, &h->exact, BOOTSTRAPPED_VECTORS, h);
        hierarchy_release(h);
        *h = next;
        runtime_report(rt, "bootstrapping null vectors", round + 1, rounds);
    }
}

void hierarchy_take_coarse_levels(struct hierarchy *h, struct hierarchy *old)
{
    h->level[0].coarsening = old->level[0].coarsening;
    field_move(&h->level[0].p.v, &old->level[0].p.v);
    field_move(&h->level[0].coordinates, &old->level[0].coordinates);
    for (int l = 1; l < h->options.levels; l++) {
        h->level[l] = old->level[l];
        old->level[l] = (struct level){0};
    }
}

/* ---- The same steps without fields, for the memory query ---- */

/* The next level's operator as coarsening leaves it, in the tiles of this level. */
static struct dirac planned_coarse(const struct level *level)
{
    struct runtime *rt = dirac_runtime(&level->op);
    const struct dirac model = {.family = dirac_traits(&level->op)->coarse_family,
                                .half_rows = level->p.vectors,
                                .hops = ALL_AXES,
                                .links = {{.rt = rt}},
                                .site.rt = rt};
    return dirac_without_fields(&model, layout_coarsened(dirac_layout(&level->op), level->p.block),
                                dirac_precision(&level->op));
}

void hierarchy_plan(struct hierarchy *h, const struct dirac *op)
{
    const enum precision precision = inner_precision(&h->options);
    h->exact = dirac_without_fields(op, plan_level(h, 0, op), DOUBLE);
    h->level[0].op = dirac_without_fields(op, dirac_layout(&h->exact), precision);
    for (int l = 1; l < h->options.levels; l++) {
        const struct dirac coarse = planned_coarse(&h->level[l - 1]);
        h->level[l].op = dirac_without_fields(&coarse, plan_level(h, l, &coarse), precision);
    }
}

/* The bytes that dirac_copy makes. Between ranks, as many again may be on their way in each
 * direction. */
static struct usage copy_usage(const struct dirac *from, const struct dirac *to)
{
    const bool moves = !layout_equal(&from->links[0].layout, &to->links[0].layout);
    const double bytes =
        moves || dirac_precision(from) != dirac_precision(to) ? dirac_bytes(to) : 0;
    return (struct usage){bytes, moves && from->links[0].layout.divided ? 3 * bytes : bytes};
}

/* Old vectors of any level come by way of level 0, and those of level 0 may go through a cycle. */
static double old_vectors_workspace(const struct hierarchy *h, int l, bool by_cycle)
{
    const int n = h->options.vectors[l];
    const struct system s = level_system(&h->level[0], 0);
    const struct system below = level_system(&h->level[1], 0);
    const struct kcycle cycle = kcycle_of(h, 0, &s, NULL);
    const double carried = system_prepared_bytes(&s, n) + 2 * system_prepared_bytes(&below, n);
    return l == 0 && by_cycle
               ? fmax(carried, space_bytes(&s.linop.space, n) + linop_workspace(&cycle.linop, n))
               : carried;
}

static struct usage build_usage(const struct hierarchy *h, const struct dirac *op,
                                enum origin origin)
{
    struct usage sum = copy_usage(op, &h->exact);
    usage_add(&sum, copy_usage(&h->exact, &h->level[0].op));
    for (int l = 0;; l++) {
        const struct level *level = &h->level[l];
        const struct smoother *smoother = &level->smoother;
        const struct system s = level_system(level, 0);
        usage_add(&sum, dirac_ready_usage(&level->op, level->splitting->by_cubes));
        if (smoother->method && smoother->method->set_up)
            usage_add(&sum, smoother->method->setup_usage(smoother, &s));
        if (is_last(h, l))
            break;

        const struct dirac coarse = planned_coarse(level);
        if (origin == REFRESHED_VECTORS || origin == BOOTSTRAPPED_VECTORS)
            usage_add(&sum, (struct usage){
                                0, old_vectors_workspace(h, l, origin == BOOTSTRAPPED_VECTORS)});
        if (origin != KEPT_VECTORS)
            usage_add(&sum, null_vectors_usage(level, &coarse));
        usage_add(&sum, coarsening_usage(&level->op, &level->p, &coarse));
        usage_add(&sum, copy_usage(&coarse, &level[1].op));
        if (copy_usage(&coarse, &level[1].op).held > 0)
            sum.held -= dirac_bytes(&coarse);
    }
    const struct system last = level_system(&h->level[h->options.levels - 1], 0);
    const struct normal_system q = normal_system_of(&last);
    const int modes = deflating_modes(h, &q.linop);
    if (modes > 0)
        usage_add(&sum, (struct usage){modes * space_bytes(&q.linop.space, 1),
                                       lanczos_workspace(&q.linop, modes)});
    usage_add(&sum, dirac_ready_usage(&h->exact, h->level[0].splitting->by_cubes));
    return sum;
}

/* Each round of bootstrapping builds a hierarchy beside the last, and then releases that. */
struct usage hierarchy_usage(const struct hierarchy *h, const struct dirac *op, enum origin origin)
{
    struct usage sum = build_usage(h, op, origin);
    if (origin != KEPT_VECTORS && h->options.bootstrap_iterations > 0)
        usage_add(&sum, (struct usage){0, build_usage(h, &h->exact, BOOTSTRAPPED_VECTORS).peak});
    return sum;
}

/* ---- A finished hierarchy ---- */

/* Leaves an operator its layout, and its links and site term if asked. */
static void strip_operator(struct dirac *op, bool keeps_fields)
{
    const struct dirac bare = (keeps_fields ? dirac_copy : dirac_without_fields)(
        op, dirac_layout(op), dirac_precision(op));
    dirac_release(op);
    *op = bare;
}

void hierarchy_strip(struct hierarchy *h, bool keeps_coarse_operators)
{
    strip_operator(&h->exact, true);
    for (int l = 0; l < h->options.levels; l++) {
        smoother_release(&h->level[l].smoother);
        if (l > 0)
            modes_release(&h->level[l].modes);
        strip_operator(&h->level[l].op, l > 0 && keeps_coarse_operators);
    }
}

void hierarchy_release(struct hierarchy *h)
{
    dirac_release(&h->exact);
    for (struct level *level = h->level; level < h->level + STARMG_MAX_LEVELS; level++) {
        dirac_release(&level->op);
        smoother_release(&level->smoother);
        modes_release(&level->modes);
        field_release(&level->p.v);
        field_release(&level->coordinates);
    }
}

double hierarchy_galerkin_error(struct hierarchy *h, uint64_t seed)
{
    double largest = 0;
    for (struct level *level = h->level; level < h->level + h->options.levels - 1; level++) {
        struct dirac coarse = dirac_copy(&level[1].op, transfer_coarse_layout(&level->p),
                                         dirac_precision(&level[1].op));
        largest = larger_size(
            largest, galerkin_error(&level->op, &level->p, &coarse, level->coarsening, seed));
        dirac_release(&coarse);
    }
    return largest;
}
