/* The directions z_k and their images w_k = S z_k are never orthogonalised. The Cholesky factor of
 * the images' Gram matrix stands in for that, which saves half of the passes over memory. */
#include "src/solver/gcr.h"

#include "graphs/copy.h"
#include "src/solver/algebra.h"
#include "src/solver/cholesky.h"

#include <stdlib.h>

/* An image is of use if this share of its square is new, and a cycle if it leaves no more than this
 * share of the residual. */
static const double least_novelty = 1e-12, stagnation = 0.999;

struct space {
    struct field z[STARMG_MAX_KRYLOV], w[STARMG_MAX_KRYLOV + 1];
    dcomplex factor[STARMG_MAX_KRYLOV * STARMG_MAX_KRYLOV];
    struct cholesky gram;
    dcomplex total[STARMG_MAX_KRYLOV]; /* the correction so far, in terms of z */
};

/* Takes in the latest image, and finds the combination `step` of all that is nearest to r. Returns
 * the norm of r less that, or NaN if the image is of no use. */
static double minimise(struct space *space, const struct field *r, dcomplex *step)
{
    const int k = space->gram.rows;
    dcomplex dots[STARMG_MAX_KRYLOV + 1][2], *row = cholesky_next_row(&space->gram);
    space->w[k + 1] = field_view(r);
    algebra_dots(STARMG_BLOCK_DOT, (struct field_list){space->w, k + 2},
                 (struct field_list){&space->w[k], 2}, dots[0]);
    for (int i = 0; i <= k; i++) {
        row[i] = d_conj(dots[i][0]);
        step[i] = dots[i][1];
    }
    if (!cholesky_add_row(&space->gram, least_novelty))
        return NAN;
    cholesky_forward(&space->gram, step);
    const double before = dots[k + 1][1].re;
    double left = before;
    space->total[k] = d_make(0, 0);
    for (int i = 0; i <= k; i++)
        left -= d_norm2(step[i]);
    cholesky_backward(&space->gram, step);
    for (int i = 0; i <= k; i++)
        space->total[i] = d_add(space->total[i], step[i]);
    /* The difference says nothing below the rounding of its terms. */
    return sqrt(fmax(left, 1e-15 * before));
}

static void add_direction(struct space *space, const struct system *s,
                          struct preconditioner preconditioner, const struct field *r)
{
    const int k = space->gram.rows;
    space->z[k] = preconditioner.apply(preconditioner.context, r);
    TEMPORARY struct field z = copy_or_view(&space->z[k], r->layout, r->precision);
    space->w[k] = system_apply(s, &z);
}

static void empty_into(struct space *space, const struct field *y)
{
    algebra_add_all((struct field_list){space->z, space->gram.rows}, 1, space->total, y);
    for (int k = 0; k < STARMG_MAX_KRYLOV; k++) {
        field_release(&space->z[k]);
        field_release(&space->w[k]);
    }
}

struct field gcr(const struct system *s, struct preconditioner preconditioner, int restart,
                 const struct field *source, double norm, struct progress *progress)
{
    const struct field y = algebra_zeros(source, source->precision);
    TEMPORARY struct field r = copy_of(source, source->layout, source->precision);
    struct space *space = runtime_allocate(source->rt, 1, sizeof *space);
    bool goes_on = space && progress_wants_more(progress, norm);
    while (goes_on) {
        const double at_start = norm;
        space->gram = (struct cholesky){space->factor, STARMG_MAX_KRYLOV, 0};
        while (goes_on && space->gram.rows < restart) {
            dcomplex step[STARMG_MAX_KRYLOV];
            add_direction(space, s, preconditioner, &r);
            const double left = minimise(space, &r, step);
            if (isnan(left))
                break;
            norm = left;
            goes_on = progress_step(progress, norm);
            if (goes_on)
                algebra_add_all((struct field_list){space->w, space->gram.rows}, -1, step, &r);
        }
        empty_into(space, &y);
        goes_on &= norm < stagnation * at_start;
    }
    free(space);
    return y;
}
