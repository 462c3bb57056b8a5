#include "src/solver/hierarchy.h"

#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/transfer.h"
#include "graphs/vector.h"
#include "src/solver/cycle.h"
#include "src/solver/null_vectors.h"

#include <stdio.h>

/* A hop on a tile should outlast the handling of its task many times. */
static const double least_tile_flops = 5e5;

/* Coarse sites are large, so a GPU's room, and not their number, limits a tile. */
enum { LINK_TILES_PER_DEVICE = 16 };

enum precision inner_precision(const starmg_solver_options *options)
{
    static const enum precision precisions[] = {[STARMG_INNER_SINGLE] = SINGLE,
                                                [STARMG_INNER_HALF] = HALF,
                                                [STARMG_INNER_QUARTER] = QUARTER,
                                                [STARMG_INNER_DOUBLE] = DOUBLE};
    return precisions[options->inner_precision];
}

static enum splitting splitting_of(starmg_method method, enum family family, struct point dims)
{
    if (family == STAGGERED_FAMILY && method == STARMG_MULTIGRID)
        return KAHLER_DIRAC;
    return (dims.x[0] | dims.x[1] | dims.x[2] | dims.x[3]) & 1 ? JACOBI : EVEN_ODD;
}

struct transfer planned_transfer(const starmg_solver_options *options, int level,
                                 const struct dirac *op)
{
    const int *block = options->block[level];
    return (struct transfer){.block = {{block[0], block[1], block[2], block[3]}},
                             .vectors = options->vectors[level],
                             .half_rows = level ? options->vectors[level - 1] : op->half_rows,
                             .by_parity = level == 0 && op->family == STAGGERED_FAMILY};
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

struct layout hierarchy_plan_level(struct hierarchy *h, int l, const struct dirac *op)
{
    struct level *level = &h->level[l];
    const struct point dims = dirac_layout(op).dims;
    struct point unit = point_all(1);
    level->splitting = splitting_of(h->options.method, op->family, dims);
    if (!is_last(h, l)) {
        level->p = planned_transfer(&h->options, l, op);
        level->coarsening = (struct coarsening){
            .kind = level->splitting == KAHLER_DIRAC ? STARMG_COARSEN_KD : STARMG_COARSEN_EVEN_ODD,
            .hops = hops_within(op->hops, level->p.block),
            .shift = 2 * op->kappa * h->mu * h->options.mu_factor[l]};
        unit = level->p.block;
    }
    if (level->splitting == EVEN_ODD && unit.x[0] % 2)
        unit.x[0] *= 2;

    const struct runtime *rt = dirac_runtime(op);
    const double flops =
        __builtin_popcount(op->hops) * dirac_hop_flops(op) * (double)volume(dims) / rt->ranks;
    struct tiling tiling = rt->tiling;
    tiling.wanted_tiles = (int)fmax(1, fmin(tiling.wanted_tiles, flops / least_tile_flops));
    const double link_bytes = (double)record_bytes(
        inner_precision(&h->options), (struct shape){2 * AXES, dirac_rows(op), dirac_rows(op)});
    if (op->family == COARSE_FAMILY)
        tiling.max_sites =
            (int64_t)fmax(1, fmin((double)tiling.max_sites,
                                  rt->memory.device_capacity / LINK_TILES_PER_DEVICE / link_bytes));
    return layout_of_blocks(&tiling, dims, unit);
}

static void fit_smoother(struct hierarchy *h, int l)
{
    struct level *level = &h->level[l];
    const struct system s = level_system(level, false);
    TEMPORARY struct field probe = system_vectors(&s, 1);
    vector_randomise(&probe, seed_for(h, l, FOR_SMOOTHER));
    level->smoother = polynomial_fit(&s, &probe, h->options.smoothing[l]);
}

/* The old null vectors of level l in the new basis of that level, by way of level 0. */
static struct field carried_over(const struct hierarchy *h, const struct hierarchy *old, int l)
{
    struct field v = null_vectors_recall(&old->level[l]);
    for (int k = l - 1; k >= 0; k--) {
        struct field finer = transfer_prolonged(&old->level[k].p, &v, ALL_SITES);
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
    const struct system s = level_system(&h->level[l], false);
    if (origin == RANDOM_VECTORS) {
        const struct field v = system_vectors(&s, h->options.vectors[l]);
        vector_randomise(&v, seed_for(h, l, FOR_VECTORS));
        return v;
    }
    TEMPORARY struct field whole = carried_over(h, old, l);
    return system_select(&s, &whole);
}

static void find_vectors(struct hierarchy *h, int l, enum origin origin,
                         const struct hierarchy *old)
{
    const struct system s = level_system(&h->level[l], false);
    const int *iterations =
        origin == RANDOM_VECTORS ? h->options.setup_iterations : h->options.refresh_iterations;
    char what[48];
    snprintf(what, sizeof what, "finding null vectors on level %d", l);
    TEMPORARY struct field v = starting_vectors(h, l, origin, old);
    if (origin == BOOTSTRAPPED_VECTORS && l == 0) {
        struct effort ignored = {0};
        struct field solved =
            cycle_apply(&(struct cycle){.hierarchy = old, .effort = &ignored}, &v);
        field_move(&v, &solved);
    } else {
        null_vectors_filter(&s, iterations[l], what, &v);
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
        level[1].op =
            dirac_copy(&coarse, hierarchy_plan_level(h, l + 1, &coarse), dirac_precision(&coarse));
    dirac_release(&coarse);
}

static void build_once(struct hierarchy *h, const struct dirac *op, enum origin origin,
                       const struct hierarchy *old)
{
    const struct runtime *rt = dirac_runtime(op);
    h->exact = dirac_copy(op, hierarchy_plan_level(h, 0, op), DOUBLE);
    if (runtime_ok(rt))
        system_ready(&h->exact, h->level[0].splitting);
    if (runtime_ok(rt))
        h->level[0].op =
            dirac_copy(&h->exact, dirac_layout(&h->exact), inner_precision(&h->options));
    for (int l = 0; runtime_ok(rt); l++) {
        system_ready(&h->level[l].op, h->level[l].splitting);
        if (runtime_ok(rt) && h->options.method == STARMG_MULTIGRID)
            fit_smoother(h, l);
        if (!runtime_ok(rt) || is_last(h, l))
            return;
        if (origin == KEPT_VECTORS)
            keep_vectors(&h->level[l], &old->level[l]);
        else
            find_vectors(h, l, origin, old);
        if (runtime_ok(rt))
            add_coarser_level(h, l);
    }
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

void hierarchy_release(struct hierarchy *h)
{
    dirac_release(&h->exact);
    for (struct level *level = h->level; level < h->level + STARMG_MAX_LEVELS; level++) {
        dirac_release(&level->op);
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
