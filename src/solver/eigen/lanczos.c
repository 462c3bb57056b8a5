/* Each new block is the filter of the last, made orthogonal to the whole basis. The overlaps that
 * this removes are the filter's matrix in the basis. Once that is full, it is cut down to the best
 * Ritz vectors and grows again (Wu and Simon, SIAM J. Matrix Anal. Appl. 22, 602). */
#include "src/solver/eigen/lanczos.h"

#include "graphs/algebra.h"
#include "src/solver/eigen/dense.h"
#include "src/solver/eigen/filter.h"

#include <stdlib.h>

/* A wanted mode on which the filter is below this may lie above the cutoff. */
static const double least_gain = 1.2;

/* Restarts that fail to halve the worst residual, before the search gives up. */
enum { MAX_IDLE_RESTARTS = 8 };

struct sizes {
    int block, kept, full;
};

struct run {
    const struct linop *q;
    struct mode_search *search;
    struct sizes sizes;
    struct filter filter;
    uint64_t seed;

    struct modes basis; /* `done` vectors whose columns of the matrix are known, and then a block */
    int done;
    int locked;         /* the first so many have converged, and stay as they are */
    dcomplex *matrix;   /* of the others, with full - locked rows and columns */
    dcomplex *products; /* room for full x full */
    double *gains;      /* the filter on each Ritz vector */
    double *work;
    struct field *rotated;
};

int most_modes(const struct space *space)
{
    return (int)fmin(STARMG_MAX_MODES, space_unknowns(space) / 4);
}

static struct sizes sizes_for(const struct space *space, int count)
{
    const int unknowns = (int)fmin(space_unknowns(space), 1 << 20);
    const int block = max_int(1, min_int(BLOCK_SIDE, unknowns / 12));
    const int kept = (count + count / 8 + 2 * block - 1) / block * block;
    const int full = min_int(2 * count + 10 * block, unknowns - block) / block * block;
    return (struct sizes){block, kept, full};
}

double lanczos_workspace(const struct linop *q, int count)
{
    const struct sizes s = sizes_for(&q->space, count);
    return (s.full + s.block) * space_bytes(&q->space, 1) +
           fmax(s.kept * space_bytes(&q->space, 1),
                3 * space_bytes(&q->space, s.block) + linop_workspace(q, s.block));
}

/* ---- Growing ---- */

/* Removes the vectors from `first` up to `end` from the `count` that follow them. The overlaps stay
 * in `products`. */
static void project_out(struct run *run, int first, int end, int count)
{
    const struct field_list known = {&run->basis.vector[first], end - first},
                            new = {&run->basis.vector[end], count};
    if (known.count == 0)
        return;
    algebra_dots(STARMG_BLOCK_DOT, known, new, run->products);
    algebra_add_products(known, -1, run->products, new);
}

/* The earlier vectors have just been removed from the block, which took `lost2` from the square of
 * each norm. A vector that loses most of its norm, there or here, is left with rounding errors
 * along them. One that loses all gives way to noise. */
static void orthonormalise_block(struct run *run, const double *lost2)
{
    for (int j = run->done; j < run->done + run->sizes.block; j++) {
        struct field *v = &run->basis.vector[j];
        double norm = algebra_norm(v), before;
        int first = norm * norm < lost2[j - run->done] ? 0 : run->done;
        do {
            if (norm < 1e-20) {
                field_release(v);
                *v = space_random_vectors(&run->q->space, 1, ++run->seed);
                norm = algebra_norm(v);
                first = 0;
            }
            before = norm;
            project_out(run, first, j, 1);
            norm = algebra_norm(v);
            first = 0;
        } while (norm < before / 2);
        ALGEBRA(SCALE, .x = v, .a.re = 1 / norm);
    }
}

static void start_with_noise(struct run *run)
{
    for (int j = run->done; j < run->done + run->sizes.block; j++) {
        field_release(&run->basis.vector[j]);
        run->basis.vector[j] = space_vectors(&run->q->space, 1);
        algebra_zero(&run->basis.vector[j]);
    }
    orthonormalise_block(run, (double[BLOCK_SIDE]){0});
}

/* Makes the block the filter of the vectors from `first` on, less its part along the earlier ones.
 * The overlaps stay in `products`. */
static void filter_into_block(struct run *run, int first)
{
    const int block = run->sizes.block;
    TEMPORARY struct field batch = modes_gathered(&run->basis.vector[first], block);
    TEMPORARY struct field image = filter_apply(run->filter, run->q, &batch);
    run->search->applications += (int64_t)block * run->filter.degree;
    for (int j = run->done; j < run->done + block; j++)
        field_release(&run->basis.vector[j]);
    modes_scatter(&image, &run->basis.vector[run->done]);
    project_out(run, 0, run->done, block);
}

static void finish_block(struct run *run)
{
    const int block = run->sizes.block;
    double lost2[BLOCK_SIDE] = {0};
    project_out(run, 0, run->done, block);
    for (int k = 0; k < run->done * block; k++)
        lost2[k % block] += d_norm2(run->products[k]);
    orthonormalise_block(run, lost2);
}

static void add_block(struct run *run)
{
    const int block = run->sizes.block, first = run->done - run->locked;
    const ptrdiff_t order = run->sizes.full - run->locked;
    run->done += block;
    filter_into_block(run, run->done - block);
    for (int k = 0; k < (first + block) * block; k++) {
        const dcomplex overlap = run->products[run->locked * block + k];
        run->matrix[k / block * order + first + k % block] = overlap;
        run->matrix[(first + k % block) * order + k / block] = d_conj(overlap);
    }
    finish_block(run);
}

/* ---- Restarting ---- */

/* Keeps the first vectors alone. They are Ritz vectors, so their matrix is diagonal. */
static void keep_ritz_vectors(struct run *run, int locked, int count)
{
    const ptrdiff_t order = run->sizes.full - locked;
    memset(run->matrix, 0, order * order * sizeof *run->matrix);
    for (int k = locked; k < count; k++)
        run->matrix[(k - locked) * (order + 1)].re = run->gains[k];
    for (int k = count; k < run->basis.count; k++)
        field_release(&run->basis.vector[k]);
    run->locked = locked;
    run->done = count;
}

/* How many locked vectors are still wanted, now that the others have these gains. A mere copy
 * displaces none. */
static int locked_that_stay(const struct run *run, const double *gains)
{
    const double lead = 1 + run->search->tolerance;
    int locked = run->locked;
    while (locked > 0 && gains[run->search->count - locked] > lead * run->gains[locked - 1])
        locked--;
    return locked;
}

static void restart(struct run *run)
{
    const struct sizes s = run->sizes;
    const int order = s.full - run->locked, found = min_int(s.kept, order);
    struct field *v = run->basis.vector;
    double *gains = &run->gains[run->locked];
    hermitian_eigen(order, run->matrix, gains, found, run->products, run->work);
    /* The others may be too few to replace all that should go, until the next restart. */
    const int locked = max_int(locked_that_stay(run, gains), s.kept - found),
              others = s.kept - locked;
    for (int k = 0; k < order * others; k++)
        run->products[k] = run->products[k / others * found + k % others];
    for (int k = 0; k < others; k++)
        run->rotated[k] = algebra_zeros(v, v->precision);
    algebra_add_products((struct field_list){&v[run->locked], order}, 1, run->products,
                         (struct field_list){run->rotated, others});
    for (int k = 0; k < s.block; k++)
        field_move(&run->rotated[others + k], &v[s.full + k]);
    memmove(&run->gains[locked], gains, others * sizeof *gains);
    keep_ritz_vectors(run, locked, s.kept);
    for (int k = 0; k < others + s.block; k++)
        field_move(&v[locked + k], &run->rotated[k]);
}

/* Finds the Rayleigh quotients and residuals of the wanted vectors. Returns the worst, over the
 * top. */
static double measure(struct run *run)
{
    struct modes *m = &run->basis;
    double worst = 0;
    for (int first = 0; first < run->search->count; first += run->sizes.block) {
        struct field images[BLOCK_SIDE];
        TEMPORARY struct field batch = modes_gathered(&m->vector[first], run->sizes.block);
        TEMPORARY struct field image = linop_apply(run->q, &batch);
        modes_scatter(&image, images);
        run->search->applications += run->sizes.block;
        for (int k = first; k < first + run->sizes.block; k++) {
            TEMPORARY struct field w = images[k - first];
            const struct outcome sums = ALGEBRA(DOT_NORM, .x = &m->vector[k], .y = &w);
            m->value[k] = sums.of[0].re / sums.of[1].re;
            m->residual[k] = sqrt(
                ALGEBRA(AXPY_NORM, .x = &m->vector[k], .y = &w, .a.re = -m->value[k]).of[0].re);
            worst = k < run->search->count ? larger_size(worst, m->residual[k]) : worst;
        }
    }
    return worst / run->filter.top;
}

/* A block finds only as many modes of one eigenvalue as it has vectors. So if there are that many,
 * more may exist, as on a free field. */
static bool may_lack_copies(const struct run *run)
{
    const double *value = run->basis.value, alike = 2 * run->search->tolerance * run->filter.top;
    for (int k = run->sizes.block - 1; k < run->search->count; k++)
        if (value[k] - value[k + 1 - run->sizes.block] <= alike &&
            value[run->search->count - 1] - value[k] > alike)
            return true;
    return false;
}

static double sum_of_values(const struct run *run)
{
    double sum = 0;
    for (int k = 0; k < run->search->count; k++)
        sum += run->basis.value[k];
    return sum;
}

static void swap_with_previous(double *number)
{
    const double own = number[0];
    number[0] = number[-1];
    number[-1] = own;
}

/* The filter's order is that of the eigenvalues, but for rounding and for the locked vectors. */
static void sort_wanted(struct run *run)
{
    struct modes *m = &run->basis;
    for (int k = 1; k < run->search->count; k++) {
        for (int j = k; j > 0 && m->value[j - 1] > m->value[j]; j--) {
            const struct field vector = m->vector[j];
            m->vector[j] = m->vector[j - 1];
            m->vector[j - 1] = vector;
            swap_with_previous(&m->value[j]);
            swap_with_previous(&m->residual[j]);
            swap_with_previous(&run->gains[j]);
        }
    }
}

/* Locks the first so many vectors, and goes on from new noise. Their residuals are then outside
 * the basis, so rotating them further would only spoil them. */
static void start_again(struct run *run, int count)
{
    keep_ritz_vectors(run, count, count);
    start_with_noise(run);
}

/* Where an eigenvalue has more copies than are wanted, rounding keeps bringing in new ones. Their
 * gains tie with those of the converged ones, so each restart mixes them. This filters the wanted
 * vectors themselves instead, for as long as that helps. The basis must then start again. */
static void polish(struct run *run)
{
    struct mode_search *s = run->search;
    for (double before = INFINITY; s->reached > s->tolerance && s->reached < 0.9 * before;) {
        before = s->reached;
        sort_wanted(run);
        for (run->done = 0; run->done < s->count; run->done += run->sizes.block) {
            filter_into_block(run, run->done);
            finish_block(run);
        }
        s->reached = measure(run);
    }
}

static void iterate(struct run *run)
{
    struct mode_search *s = run->search;
    const struct runtime *rt = run->q->space.rt;
    double best = INFINITY, last_sum = INFINITY;
    start_again(run, 0);
    for (int round = 0, idle = 0; runtime_ok(rt); round++) {
        while (run->done < run->sizes.full && runtime_ok(rt)) {
            add_block(run);
            runtime_report(rt, "finding eigenvectors", run->done, run->sizes.full);
        }
        if (!runtime_ok(rt))
            return;
        restart(run);
        s->reached = measure(run);
        const bool is_below_cutoff =
            run->filter.degree == 1 || run->gains[s->count - 1] > least_gain;
        idle = s->reached < best / 2 ? 0 : idle + 1;
        best = idle ? best : s->reached;
        if (idle == MAX_IDLE_RESTARTS && is_below_cutoff)
            polish(run);
        const bool is_found = is_below_cutoff && s->reached <= s->tolerance;
        if (is_found)
            sort_wanted(run);
        s->has_converged =
            is_found && (!may_lack_copies(run) ||
                         last_sum - sum_of_values(run) <= s->tolerance * run->filter.top);
        s->has_stalled = !is_found && (idle == MAX_IDLE_RESTARTS || !isfinite(s->reached));
        if (s->has_converged || s->has_stalled || round == s->max_restarts)
            return;
        if (is_found) {
            last_sum = sum_of_values(run);
            best = INFINITY;
            start_again(run, s->count / run->sizes.block * run->sizes.block);
        } else if (!is_below_cutoff && idle > 1) {
            run->filter = filter_between(2 * run->filter.cutoff, run->filter.top);
            best = INFINITY;
            start_again(run, 0);
        }
    }
}

static struct modes wanted_modes(struct run *run)
{
    struct modes *from = &run->basis, to = modes_allocate(run->q->space.rt, run->search->count);
    sort_wanted(run);
    for (int k = 0; k < to.count; k++) {
        field_move(&to.vector[k], &from->vector[k]);
        to.value[k] = from->value[k];
        to.residual[k] = from->residual[k];
    }
    return to;
}

struct modes lanczos(const struct linop *q, struct mode_search *search)
{
    struct runtime *rt = q->space.rt;
    struct run run = {q, search, sizes_for(&q->space, search->count), .seed = search->seed};
    const size_t full = run.sizes.full;
    run.matrix = runtime_allocate(rt, full * full, sizeof *run.matrix);
    run.products = runtime_allocate(rt, full * full, sizeof *run.products);
    run.gains = runtime_allocate(rt, full, sizeof *run.gains);
    run.work = runtime_allocate(rt, full * (full + 5), sizeof *run.work);
    run.rotated = runtime_allocate(rt, full, sizeof *run.rotated);
    run.basis = modes_allocate(rt, run.sizes.full + run.sizes.block);
    struct modes found = {0};
    if (run.basis.count > 0 && fields_have_room(rt, lanczos_workspace(q, search->count))) {
        run.filter = filter_for(q, search->count, run.sizes.block, run.seed, &search->applications);
        iterate(&run);
        found = wanted_modes(&run);
    }
    modes_release(&run.basis);
    free(run.matrix);
    free(run.products);
    free(run.gains);
    free(run.work);
    free(run.rotated);
    return found;
}
