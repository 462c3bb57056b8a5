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

/* A true residual this many times the expected one shows that the cheaper system will not do. */
static const double drift = 2;

/* GCR is slow if so many iterations leave more than this share of the residual. */
enum { WINDOW = 16 };
static const double slow = 0.5;

struct space {
    struct field z[STARMG_MAX_KRYLOV], w[STARMG_MAX_KRYLOV + 1];
    dcomplex factor[STARMG_MAX_KRYLOV * STARMG_MAX_KRYLOV];
    struct cholesky gram;
    dcomplex total[STARMG_MAX_KRYLOV]; /* the correction so far, in terms of z */
};

struct run {
    const struct system *exact, *images; /* the second is the first, or a cheaper copy */
    struct preconditioner preconditioner;
    const struct field *source;
    struct space *space;
    struct field y, r;
    double norm, replaced_norm; /* of r: now, and when it was last found from y */
    int steps;
    double window_norm; /* of r, when the latest window of iterations began */
};

static void watch_rate(struct run *run, struct progress *progress)
{
    if (++run->steps % WINDOW != 0 || !progress->patience)
        return;
    const double fall = run->norm / run->window_norm;
    run->window_norm = run->norm;
    progress->rate = pow(fall, 1.0 / WINDOW);
    progress->stalled =
        fall > slow && run->norm > progress->target && run->steps >= progress->patience;
}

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

static void add_correction(struct space *space, const struct field *y)
{
    algebra_add_all((struct field_list){space->z, space->gram.rows}, 1, space->total, y);
    memset(space->total, 0, sizeof space->total);
}

static void empty_into(struct space *space, const struct field *y)
{
    add_correction(space, y);
    space->gram.rows = 0;
    for (int k = 0; k < STARMG_MAX_KRYLOV; k++) {
        field_release(&space->z[k]);
        field_release(&space->w[k]);
    }
}

/* How far the residual may fall before the rounding of a cheaper system shows in it. */
static double trusted_fall(const struct system *s)
{
    static const double falls[PRECISIONS] = {[SINGLE] = 1e-4, [HALF] = 1e-2, [QUARTER] = 1};
    return falls[dirac_precision(s->op)];
}

/* Moves the correction so far to y, and finds its true residual. The directions stay. */
static void replace_residual(struct run *run)
{
    add_correction(run->space, &run->y);
    TEMPORARY struct field r = system_combine(run->exact, 1, &run->y, (struct term){-1, &run->y},
                                              (struct term){1, run->source});
    struct field rounded =
        copy_or_share(&r, r.layout, arithmetic_of(dirac_precision(run->images->op)));
    field_move(&run->r, &rounded);
    run->norm = run->replaced_norm = algebra_norm(&r);
}

/* Iterates until a restart is due. False if the cheaper system has drifted from the exact one. */
static bool fill_space(struct run *run, int restart, struct progress *progress)
{
    struct space *space = run->space;
    while (space->gram.rows < restart) {
        dcomplex step[STARMG_MAX_KRYLOV];
        add_direction(space, run->images, run->preconditioner, &run->r);
        const double left = minimise(space, &run->r, step);
        if (isnan(left))
            break;
        run->norm = left;
        watch_rate(run, progress);
        if (!progress_step(progress, left))
            break;
        if (run->images == run->exact || left > trusted_fall(run->images) * run->replaced_norm) {
            algebra_add_all((struct field_list){space->w, space->gram.rows}, -1, step, &run->r);
            continue;
        }
        replace_residual(run);
        if (run->norm > drift * left)
            return false;
    }
    return true;
}

struct field gcr(const struct system *exact, const struct system *cheap,
                 struct preconditioner preconditioner, int restart, const struct field *source,
                 double norm, struct progress *progress)
{
    const bool serves =
        dirac_precision(cheap->op) != dirac_precision(exact->op) && trusted_fall(cheap) < 1;
    struct space *space = runtime_allocate(source->rt, 1, sizeof *space);
    struct run run = {.exact = exact,
                      .images = serves ? cheap : exact,
                      .preconditioner = preconditioner,
                      .source = source,
                      .space = space,
                      .y = algebra_zeros(source, source->precision),
                      .r = copy_of(source, source->layout, serves ? SINGLE : source->precision),
                      .norm = norm,
                      .replaced_norm = norm,
                      .window_norm = norm};
    while (space && progress_wants_more(progress, run.norm)) {
        const double at_start = run.norm;
        space->gram = (struct cholesky){space->factor, STARMG_MAX_KRYLOV, 0};
        const bool gains = fill_space(&run, restart, progress) && run.norm < stagnation * at_start;
        empty_into(space, &run.y);
        if (gains)
            continue;
        if (run.images == exact) {
            progress->stalled = progress_wants_more(progress, run.norm) || progress->stalled;
            progress->rate = 1;
            break;
        }
        /* Images in double precision take twice the memory, so the space gets fewer. */
        restart = max_int(2 * restart / 3, 1);
        run.images = exact;
        replace_residual(&run);
    }
    field_release(&run.r);
    free(space);
    return run.y;
}
