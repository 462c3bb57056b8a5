#include "src/solver/footprint.h"

#include "codelets/gauge.h"
#include "codelets/pass.h"
#include "core/vector_args.h"
#include "graphs/gauge.h"
#include "runtime/pool.h"
#include "runtime/spares.h"
#include "src/solver/hierarchy.h"
#include "src/solver/null_vectors.h"

/* The pool holds the buffers of so many exchanges of one size. */
enum { GENERATIONS = 3 };

/* On a GPU, StarPU keeps small buffers in blocks of 32 MiB, and up to four empty blocks. */
static const double block_overhead = 256 << 20;

/* One level. Bytes are those of the fullest rank. */
struct plan {
    struct dirac op;
    bool has_site_term;
    enum splitting splitting;
    enum precision precision;
    double sites;
    bool is_retiled; /* from the layout that its operator is made in */
    double faces;    /* the buffers of one exchange, as a share of the field */
};

struct dirac dirac_sketch(struct runtime *rt, enum family family, int half_rows, unsigned hops,
                          struct layout layout)
{
    return (struct dirac){.family = family,
                          .half_rows = half_rows,
                          .hops = hops,
                          .links = {{.rt = rt, .layout = layout}}};
}

/* ---- The parts ---- */

static double face_share(const struct runtime *rt, const struct layout *layout, int depth)
{
    double share = 0;
    for (int mu = 0; mu < AXES; mu++) {
        const int tile = max_int(layout_least_extent(layout, mu, layout->tiles.x[mu]), 1);
        if (tile < depth || (layout->tiles.x[mu] > 1 && !rt->shared_memory))
            share += 2.0 * depth / tile;
        if (layout->ranks.x[mu] > 1)
            share += 4.0 * depth / max_int(layout_least_extent(layout, mu, 1), 1);
    }
    return share;
}

static double padded_share(const struct layout *layout, int depth)
{
    double share = 1;
    for (int mu = 0; mu < AXES; mu++)
        if (layout->ranks.x[mu] * layout->tiles.x[mu] > 1)
            share *=
                1 + 2.0 * depth / max_int(layout_least_extent(layout, mu, layout->tiles.x[mu]), 1);
    return share;
}

static double matrices(const struct plan *p, enum precision precision, int count, int columns)
{
    return p->sites *
           (double)record_bytes(precision, (struct shape){count, dirac_rows(&p->op), columns});
}

static double batch(const struct plan *p, int columns)
{
    return matrices(p, arithmetic_of(p->precision), 1, columns);
}

static double link_bytes(const struct plan *p)
{
    return p->op.family == COARSE_FAMILY
               ? matrices(p, p->precision, 2 * AXES, dirac_rows(&p->op))
               : p->sites * (double)record_bytes(p->precision, LINKS_SHAPE) *
                     (hops_reach(p->op.hops) > 1 ? REACHES : 1);
}

static double operator_bytes(const struct plan *p)
{
    const double site = p->op.family == COARSE_FAMILY
                            ? matrices(p, p->precision, 1, dirac_rows(&p->op))
                            : batch(p, CLOVER_BLOCK / 2);
    return link_bytes(p) + (p->has_site_term ? site : 0);
}

/* A^-1 or K, Yhat, and the halos of links. */
static double derived_bytes(const struct plan *p)
{
    const double inverse = p->splitting == KAHLER_DIRAC ? batch(p, CUBE_ROWS)
                           : p->op.family == COARSE_FAMILY
                               ? batch(p, dirac_rows(&p->op)) + link_bytes(p)
                           : p->has_site_term ? batch(p, CLOVER_BLOCK)
                                              : 0;
    return inverse + p->faces * link_bytes(p);
}

static double workspace_bytes(const struct plan *p, size_t bytes, double problems)
{
    const double most = MAX_THREAD_BLOCKS * (double)volume(dirac_layout(&p->op).tiles);
    return bytes > MAX_SHARED_WORKSPACE ? (double)(bytes + 16) * fmin(problems, most) : 0;
}

/* What the system's vectors are of a whole field. */
static double system_share(const struct plan *p)
{
    return p->splitting == EVEN_ODD ? 0.5 : 1;
}

/* ---- The phases ---- */

struct outlook {
    const starmg_solver_options *options;
    struct plan given, exact, level[STARMG_MAX_LEVELS];
    double inputs, creation; /* the caller's operator: at rest, and while it is made */
};

/* Fields that have come to stay, the most that were alive at once, and buffers in the pool. */
struct account {
    double held, peak, pooled;
};

static void hold(struct account *sum, double stays, double passes)
{
    sum->peak = fmax(sum->peak, sum->held + fmax(stays, passes));
    sum->held += stays;
}

static void ready_level(struct account *sum, const struct plan *p, bool is_smoothed)
{
    const int rows = dirac_rows(&p->op);
    const bool coarse = p->op.family == COARSE_FAMILY;
    hold(sum, derived_bytes(p), derived_bytes(p) + (coarse ? (2 * AXES + 1) * batch(p, rows) : 0));
    hold(sum, 0, is_smoothed ? (STARMG_MAX_SMOOTHING + 4) * system_share(p) * batch(p, 1) : 0);
    sum->pooled += p->faces * (operator_bytes(p) + GENERATIONS * batch(p, 1)) +
                   (coarse ? workspace_bytes(p, invert_workspace_bytes(rows), p->sites) : 0);
}

/* Finding N vectors, and then coarsening with them. */
static void step_down(struct account *sum, const struct plan *p, int n)
{
    const struct plan *next = p + 1;
    const double whole = batch(p, n), v = matrices(p, p->precision, 1, n);
    const double rounded = is_fixed_point(p->precision) ? v : 0;
    hold(sum, v + batch(next, n), (3 + system_share(p)) * whole + rounded + 2 * batch(next, n));

    const double width = p->op.family == WILSON_FAMILY ? 1 : 2;
    const double w = width * (whole + rounded) + (rounded > 0 ? whole : 0);
    const double coarse = operator_bytes(next);
    hold(sum, coarse,
         w + (2 * AXES + 1 + 2 * MAX_SITE_PARTS) * batch(next, 2 * n) +
             ((rounded > 0) + next->is_retiled) * coarse);
    sum->pooled += p->faces * (GENERATIONS * system_share(p) * whole + (1 + width) * v / 2) +
                   workspace_bytes(p, qr_workspace_bytes(n), 2 * next->sites);
}

static struct account build(const struct outlook *o, double held)
{
    struct account sum = {.held = held};
    hold(&sum, o->exact.is_retiled * operator_bytes(&o->exact), 0);
    ready_level(&sum, &o->exact, false);
    hold(&sum, o->level[0].precision == DOUBLE ? 0 : operator_bytes(&o->level[0]), 0);
    for (int l = 0; l < o->options->levels; l++) {
        ready_level(&sum, &o->level[l], o->options->method == STARMG_MULTIGRID);
        if (l < o->options->levels - 1)
            step_down(&sum, &o->level[l], o->options->vectors[l]);
    }
    return sum;
}

/* Whole fields around a level's iteration, and its vectors besides those of the Krylov space. */
enum { OUTER_FIELDS = 12, INNER_FIELDS = 7, WORK_VECTORS = 10 };

static double cycle_bytes(const struct outlook *o, int columns)
{
    double bytes = 0;
    for (int l = 0; l < o->options->levels; l++) {
        const struct plan *p = &o->level[l];
        const int krylov = l > 0 ? o->options->krylov[l] : 0;
        bytes += batch(p, columns) * ((l > 0) * INNER_FIELDS + GENERATIONS * p->faces +
                                      system_share(p) * (2 * krylov + WORK_VECTORS));
    }
    return bytes;
}

static double solve_bytes(const struct outlook *o, int sources)
{
    const struct plan *p = &o->exact;
    const double outer = batch(p, sources), inner = batch(&o->level[0], sources);
    const int krylov = o->options->method == STARMG_MULTIGRID ? o->options->krylov[0] : 0;
    return outer * (OUTER_FIELDS + 2 * GENERATIONS * p->faces) +
           system_share(p) * (krylov * (outer + inner) + 4 * outer) + cycle_bytes(o, sources);
}

/* A build beside an old hierarchy, whose vectors of any level come by way of level 0. */
static struct account rebuild(const struct outlook *o, double held)
{
    double carried = 0;
    for (int l = 1; l < o->options->levels - 1; l++)
        carried = fmax(carried, batch(&o->level[0], o->options->vectors[l]));
    struct account sum = build(o, held);
    sum.peak = fmax(sum.peak, sum.held + carried);
    return sum;
}

/* Bootstrapping runs the cycle of a finished hierarchy on its vectors, and then builds another. */
static double peak_with_bootstrap(const struct outlook *o, struct account done)
{
    if (o->options->bootstrap_iterations == 0)
        return done.peak;
    const struct plan *p = &o->level[0];
    const double readied = operator_bytes(p) + derived_bytes(p) + derived_bytes(&o->exact);
    return fmax(rebuild(o, done.held).peak,
                done.held + readied + cycle_bytes(o, o->options->vectors[0]));
}

/* Exact sums, of every size that a Krylov space or a polynomial asks for. */
static double sum_bytes(const struct outlook *o)
{
    const struct runtime *rt = dirac_runtime(&o->exact.op);
    const double buffers =
        GENERATIONS * (2 + log2(rt->ranks) + (double)volume(dirac_layout(&o->exact.op).tiles));
    int krylov = 0, terms = FILTER_DEGREE + 1;
    for (int l = 0; l < o->options->levels; l++) {
        krylov = max_int(krylov, o->options->krylov[l]);
        terms = max_int(terms, o->options->smoothing[l] + 1);
    }
    const int sizes = krylov + o->options->levels + MAX_RESULTS;
    const double results = (krylov + 2) * (krylov + 2) + 2 * terms * terms;
    return 2.0 * sizes * POOL_RESTING_BYTES + buffers * results * RESULT_WORDS * sizeof(tally_word);
}

/* ---- The whole ---- */

static struct plan plan_of(const struct dirac *op, bool has_site_term, struct layout layout,
                           enum precision precision, enum splitting splitting)
{
    struct runtime *rt = dirac_runtime(op);
    const struct layout made_in = dirac_layout(op);
    const bool is_retiled = !layout_equal(&layout, &made_in);
    return (struct plan){dirac_sketch(rt, op->family, op->half_rows, op->hops, layout),
                         has_site_term,
                         splitting,
                         precision,
                         (double)layout_largest_share(&layout),
                         is_retiled,
                         face_share(rt, &layout, hops_reach(op->hops)) +
                             2 * (is_retiled && rt->ranks > 1)};
}

static void plan_levels(struct outlook *o, struct dirac op, bool has_site_term)
{
    struct hierarchy h = {.options = *o->options};
    o->given = plan_of(&op, has_site_term, dirac_layout(&op), DOUBLE, JACOBI);
    for (int l = 0; l < h.options.levels; l++) {
        const struct layout layout = hierarchy_plan_level(&h, l, &op);
        o->level[l] = plan_of(&op, has_site_term || l > 0, layout, inner_precision(&h.options),
                              h.level[l].splitting);
        if (l < h.options.levels - 1)
            op = dirac_sketch(dirac_runtime(&op), COARSE_FAMILY, h.options.vectors[l], ALL_AXES,
                              layout_coarsened(layout, h.level[l].p.block));
    }
    o->exact = o->level[0];
    o->exact.precision = DOUBLE;
}

/* Smearing has the most alive: six fields of links, and one with margins and its messages. */
static void plan_inputs(struct outlook *o)
{
    const struct plan *p = &o->given;
    const struct layout layout = dirac_layout(&p->op);
    const double own = operator_bytes(p);
    const double thin =
        p->op.family == COARSE_FAMILY ? own : p->sites * (double)record_bytes(DOUBLE, LINKS_SHAPE);
    const double padded =
        p->op.family == COARSE_FAMILY
            ? 0
            : padded_share(&layout, hops_reach(p->op.hops) > 1 ? SMEARING_REACH : PLAQUETTE_REACH);
    o->inputs = thin + own;
    o->creation = o->inputs + thin * (3 + padded * (volume(layout.ranks) > 1 ? 5 : 1));
}

static uint64_t whole_bytes(double bytes)
{
    return bytes < (double)UINT64_MAX ? (uint64_t)ceil(bytes) : UINT64_MAX;
}

starmg_memory_info footprint_of(const struct dirac *op, bool has_site_term,
                                const starmg_solver_options *options, int sources)
{
    struct outlook o = {.options = options};
    plan_levels(&o, *op, has_site_term);
    plan_inputs(&o);
    const double spinors = 2 * batch(&o.exact, sources);
    const struct account first = build(&o, o.inputs + spinors);
    const struct account second = rebuild(&o, first.held + o.inputs);
    const double setup = fmax(peak_with_bootstrap(&o, first), o.creation + spinors);
    const double update = fmax(peak_with_bootstrap(&o, second), first.held + o.creation);
    const double fixed = isfinite(dirac_runtime(op)->memory.device_capacity) ? block_overhead : 0;

    starmg_memory_info info = {
        .resident_bytes = whole_bytes(first.held + fixed),
        .setup_bytes = whole_bytes(SPARE_MARGIN * (setup + first.pooled) + sum_bytes(&o) + fixed),
        .solve_bytes = whole_bytes(SPARE_MARGIN * (first.held + solve_bytes(&o, sources)) +
                                   sum_bytes(&o) + fixed),
        .update_bytes =
            whole_bytes(SPARE_MARGIN * (update + second.pooled) + sum_bytes(&o) + fixed),
        .levels = options->levels};
    for (int l = 0; l < info.levels; l++) {
        const struct dirac *level = &o.level[l].op;
        const struct point dims = dirac_layout(level).dims;
        const uint64_t rows = level->family == COARSE_FAMILY ? dirac_rows(level) : 3;
        const int links =
            __builtin_popcount(level->hops) * (level->family == COARSE_FAMILY ? 2 : 1);
        memcpy(info.dims[l], dims.x, sizeof dims.x);
        info.link_elements[l] = (uint64_t)volume(dims) * links * rows * rows;
    }
    return info;
}
