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

/* The faces that the pool holds after exchanges of spinors on every level. */
static double solve_faces(const struct hierarchy *h, int sources)
{
    double bytes = 2 * dirac_face_share(&h->exact) * whole_batch(&h->exact, sources);
    for (int l = 0; l < h->options.levels; l++)
        bytes += dirac_face_share(&h->level[l].op) * whole_batch(&h->level[l].op, sources);
    return POOL_ROUNDS * bytes;
}

/* The same after a setup, which exchanges links, null vectors and W too. */
static double setup_faces(const struct hierarchy *h)
{
    double bytes = dirac_face_share(&h->exact) * dirac_bytes(&h->exact) + solve_faces(h, 1);
    for (int l = 0; l < h->options.levels; l++) {
        const struct dirac *op = &h->level[l].op;
        bytes += dirac_face_share(op) *
                 (dirac_bytes(op) + (POOL_ROUNDS + 1.5) * whole_batch(op, h->options.vectors[l]));
    }
    return bytes;
}

/* Exact sums, of every size that a Krylov basis or a polynomial asks for. */
static double sum_bytes(const struct hierarchy *h)
{
    const double buffers = POOL_ROUNDS * (2 + log2(dirac_runtime(&h->exact)->ranks) +
                                          (double)volume(dirac_layout(&h->exact).tiles));
    int krylov = 0, terms = FILTER_DEGREE + 1;
    for (int l = 0; l < h->options.levels; l++) {
        krylov = max_int(krylov, h->options.krylov[l]);
        terms = max_int(terms, h->options.smoothing[l] + 1);
    }
    const int sizes = krylov + h->options.levels + MAX_RESULTS;
    const double results = (krylov + 2) * (krylov + 2) + 2 * terms * terms;
    return 2.0 * sizes * POOL_RESTING_BYTES + buffers * results * RESULT_WORDS * sizeof(tally_word);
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

starmg_memory_info solver_memory(const struct dirac *op, const starmg_solver_options *options,
                                 int sources)
{
    struct hierarchy h = {.options = *options};
    hierarchy_plan(&h, op);
    const struct layout given = dirac_layout(op), own = dirac_layout(&h.exact);
    const double spinors = 2 * whole_batch(op, sources);

    struct usage setup = {.held = spinors};
    usage_add(&setup, dirac_creation_usage(op));
    usage_add(&setup, hierarchy_usage(&h, op, false));
    struct usage update = {.held = setup.held};
    usage_add(&update, dirac_creation_usage(op));
    usage_add(&update, hierarchy_usage(&h, op, true));
    /* The source and the guess are copied if the solver has other tiles than they. */
    const double solve = setup.held + (layout_equal(&given, &own) ? 0 : spinors) +
                         solve_workspace(&h, sources) + solve_faces(&h, sources);

    const double fixed = isfinite(dirac_runtime(op)->memory.device_capacity) ? block_overhead : 0;
    const double besides = sum_bytes(&h) + fixed;
    starmg_memory_info info = {
        .resident_bytes = whole_bytes(setup.held + fixed),
        .setup_bytes = whole_bytes(SPARE_MARGIN * (setup.peak + setup_faces(&h)) + besides),
        .solve_bytes = whole_bytes(SPARE_MARGIN * solve + besides),
        .update_bytes = whole_bytes(SPARE_MARGIN * (update.peak + setup_faces(&h)) + besides)};
    describe_levels(&h, &info);
    return info;
}
