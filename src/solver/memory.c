#include "src/solver/memory.h"

#include "core/vector_args.h"
#include "graphs/dirac_memory.h"
#include "runtime/pool.h"
#include "runtime/spares.h"
#include "src/solver/setup/hierarchy.h"
#include "src/solver/setup/null_vectors.h"
#include "src/solver/solve.h"

/* On a GPU, StarPU keeps small buffers in blocks of 32 MiB, and up to four empty blocks. */
static const double block_overhead = 256 << 20;

/* The pool holds the buffers of so many exchanges or sums of one size. */
enum { POOL_ROUNDS = 3 };

static double whole_batch(const struct dirac *op, int columns)
{
    const struct system s = system_of(&jacobi_splitting, op, 0);
    return space_bytes(&s.linop.space, columns);
}

/* A transport that runs in tasks reuses a buffer at once. */
static int face_rounds(const struct dirac *op)
{
    return dirac_runtime(op)->gpu_transport ? 1 : POOL_ROUNDS;
}

/* The buffers for hops on so many spinors, which may have one parity. */
static double hop_faces(const struct dirac *op, bool by_parity, int columns)
{
    const double kept = (dirac_traits(op)->projected_hop_flops ? 0.5 : 1) * (by_parity ? 0.5 : 1);
    return face_rounds(op) * dirac_face_share(op) * kept * whole_batch(op, columns);
}

/* The faces that the pool holds after exchanges of spinors on every level. */
static double solve_faces(const struct hierarchy *h, int sources)
{
    double bytes = hop_faces(&h->exact, false, sources) + hop_faces(&h->exact, true, sources);
    for (int l = 0; l < h->options.levels; l++)
        bytes += hop_faces(&h->level[l].op, h->level[l].splitting->by_parity, sources);
    return bytes;
}

/* The same after a setup. It also exchanges the null vectors, and on one side links, V and W. */
static double setup_faces(const struct hierarchy *h)
{
    double bytes = dirac_face_share(&h->exact) / 2 * dirac_bytes(&h->exact) + solve_faces(h, 1);
    for (int l = 0; l < h->options.levels; l++) {
        const struct dirac *op = &h->level[l].op;
        const int n = h->options.vectors[l];
        const int batches =
            dirac_traits(op)->has_wide_left_vectors ? 3 : min_int(face_rounds(op), 2);
        bytes +=
            hop_faces(op, h->level[l].splitting->by_parity, n) +
            dirac_face_share(op) / 2 * (dirac_bytes(op) + batches * stored_vectors_bytes(op, n));
    }
    return bytes;
}

/* The pool's buffers for exact sums of so many sizes, with so many results among them. Each sum has
 * a part for each tile. */
static double sum_bytes(const struct hierarchy *h, int sizes, double results)
{
    const struct layout layout = dirac_layout(&h->exact);
    const double parts =
        fmin((double)volume(layout.tiles), TOTAL_PARTS + 1) + (layout.divided != 0);
    return (double)sizes * POOL_RESTING_BYTES +
           POOL_ROUNDS * parts * results * RESULT_WORDS * sizeof(tally_word);
}

/* Iteration k of GCR takes 2 (k + 2) dot products. */
static double solve_sums(const struct hierarchy *h)
{
    int krylov = 0;
    for (int l = 0; l < h->options.levels; l++)
        krylov = max_int(krylov, h->options.krylov[l]);
    return sum_bytes(h, krylov + MAX_RESULTS, (krylov + 2.0) * (krylov + 2));
}

/* Fitting a polynomial takes the Gram matrix of its terms. */
static double setup_sums(const struct hierarchy *h)
{
    int terms = 0;
    for (int l = 0; l < h->options.levels; l++)
        terms = max_int(terms, 1 + max_int(h->options.smoothing[l],
                                           min_int(FILTER_DEGREE, h->options.setup_iterations[l])));
    return sum_bytes(h, 2 * h->options.levels, terms * terms) +
           (h->options.bootstrap_iterations ? solve_sums(h) : 0);
}

double solve_memory(const struct hierarchy *h, int sources)
{
    return solve_workspace(h, sources) + solve_faces(h, sources) + solve_sums(h);
}

static uint64_t whole_bytes(double bytes)
{
    return bytes < (double)UINT64_MAX ? (uint64_t)ceil(bytes) : UINT64_MAX;
}

static void describe_levels(const struct hierarchy *h, starmg_memory_info *info)
{
    info->levels = h->options.levels;
    for (int l = 0; l < info->levels; l++) {
        const struct dirac *op = &h->level[l].op;
        const struct point dims = dirac_layout(op).dims;
        memcpy(info->dims[l], dims.x, sizeof dims.x);
        info->link_elements[l] = (uint64_t)volume(dims) * dirac_link_elements(op);
    }
}

/* Adds the making of an operator. Smearing frees its memory at the end, so its peak is a phase of
 * its own, which this returns. */
static double add_creation(struct usage *sum, const struct dirac *op)
{
    usage_add(sum, dirac_creation_usage(op));
    const double peak = sum->peak;
    if (hops_reach(op->hops) > 1)
        sum->peak = sum->held;
    return peak;
}

starmg_memory_info solver_memory(const struct dirac *op, const starmg_solver_options *options,
                                 int sources)
{
    struct hierarchy h = {.options = *options};
    hierarchy_plan(&h, op);
    const struct layout given = dirac_layout(op), own = dirac_layout(&h.exact);
    const double spinors = 2 * whole_batch(op, sources);

    struct usage setup = {.held = spinors};
    const double first_creation = add_creation(&setup, op);
    usage_add(&setup, hierarchy_usage(&h, op, RANDOM_VECTORS));
    struct usage update = {.held = setup.held};
    const double creation = add_creation(&update, op) + solve_faces(&h, sources);
    update.held -= hierarchy_usage(&h, &h.exact, KEPT_VECTORS).held; /* see hierarchy_strip */
    usage_add(&update, hierarchy_usage(&h, op, REFRESHED_VECTORS));
    /* The source and the guess are copied if the solver has other tiles than they. */
    const double solve = setup.held + (layout_equal(&given, &own) ? 0 : spinors) +
                         solve_workspace(&h, sources) + solve_faces(&h, sources);

    const double fixed = runtime_has_gpus(dirac_runtime(op)) ? block_overhead : 0;
    const double besides = setup_sums(&h) + fixed;
    starmg_memory_info info = {
        .resident_bytes = whole_bytes(setup.held + fixed),
        .setup_bytes = whole_bytes(
            SPARE_MARGIN * fmax(first_creation, setup.peak + setup_faces(&h)) + besides),
        .solve_bytes = whole_bytes(SPARE_MARGIN * solve + solve_sums(&h) + fixed),
        .update_bytes =
            whole_bytes(SPARE_MARGIN * fmax(creation, update.peak + setup_faces(&h)) + besides)};
    describe_levels(&h, &info);
    return info;
}
