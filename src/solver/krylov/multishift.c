#include "src/solver/krylov/multishift.h"

#include "graphs/algebra.h"

/* A follower whose residual is this share of CG's has nothing left to gain, and its direction would
 * soon underflow. */
static const double least_zeta[] = {[DOUBLE] = 1e-32, [SINGLE] = 1e-12};

/* Nor has one at this share of its target, which leaves room for rounding. */
static const double ample_share = 0.3;

/* Rounding keeps a follower's true residual above about this share of the source. */
static const double least_target[] = {[DOUBLE] = 1e-15, [SINGLE] = 1e-6};

static void begin_stretch(struct followers *f)
{
    for (int k = 0; k < LONGEST_STRETCH; k++)
        field_release(&f->r[k]);
    f->length = 0;
    for (int s = 0; s < f->count; s++) {
        f->of[s].direction = (struct combination){.p = 1};
        f->of[s].change = (struct combination){0};
    }
}

void followers_start(struct followers *f, const struct follower *wanted, int count,
                     const struct field *source, enum precision sloppy)
{
    *f = (struct followers){.count = count, .last_alpha = 1, .last_norm = INFINITY};
    for (int s = 0; s < count; s++) {
        f->of[s] = (struct follower){wanted[s].shift, fmax(wanted[s].target, least_target[sloppy]),
                                     .zeta = 1, .ratio = 1};
        f->y[s] = algebra_zeros(source, source->precision);
        f->p[s] = algebra_zeros(source, sloppy);
    }
    begin_stretch(f);
}

/* ---- The vectors ---- */

/* To the directions, or else to the y. */
static void add_residuals(const struct followers *f, bool to_directions)
{
    dcomplex matrix[LONGEST_STRETCH * STARMG_MAX_SHIFTS];
    for (int k = 0; k < f->length * f->count; k++) {
        const struct follower *one = &f->of[k % f->count];
        matrix[k] = d_make((to_directions ? one->direction : one->change).r[k / f->count], 0);
    }
    algebra_add_products((struct field_list){f->r, f->length}, 1, matrix,
                         (struct field_list){to_directions ? f->p : f->y, f->count});
}

static void update_solutions(const struct followers *f)
{
    for (int s = 0; s < f->count; s++)
        ALGEBRA(AXPY, .x = &f->p[s], .y = &f->y[s], .a.re = f->of[s].change.p);
    add_residuals(f, false);
}

static bool is_done(const struct followers *f, int s)
{
    return f->of[s].zeta < least_zeta[f->p[s].precision] ||
           f->of[s].zeta * f->last_norm < ample_share * f->of[s].target;
}

void followers_expect(struct followers *f, int length)
{
    if (f->length + length <= LONGEST_STRETCH)
        return;
    update_solutions(f);
    while (f->count > 0 && is_done(f, f->count - 1))
        f->count--;
    for (int s = 0; s < f->count; s++)
        ALGEBRA(SCALE, .x = &f->p[s], .a.re = f->of[s].direction.p);
    add_residuals(f, true);
    begin_stretch(f);
}

void followers_note(struct followers *f, int k, const struct field *r)
{
    f->r[f->length + k] = field_share(r);
}

void followers_stop(struct followers *f)
{
    update_solutions(f);
    f->count = 0;
    begin_stretch(f);
    for (int s = 0; s < STARMG_MAX_SHIFTS; s++)
        field_release(&f->p[s]);
}

/* ---- Their coefficients ---- */

double followers_target(const struct followers *f)
{
    double target = INFINITY;
    for (int s = 0; s < f->count; s++)
        target = fmin(target, f->of[s].target / f->of[s].zeta);
    return target;
}

/* Iteration k of the stretch. */
static void follow(struct follower *f, int k, double last_alpha, struct cg_step step)
{
    const double beta = step.beta * f->ratio * f->ratio;
    f->ratio =
        1 / (1 + f->shift * step.alpha + step.alpha * step.beta / last_alpha * (1 - f->ratio));
    for (int j = 0; j <= k; j++) {
        f->direction.r[j] = j < k ? beta * f->direction.r[j] : f->zeta;
        f->change.r[j] += step.alpha * f->ratio * f->direction.r[j];
    }
    f->direction.p *= beta;
    f->change.p += step.alpha * f->ratio * f->direction.p;
    f->zeta *= f->ratio;
}

void followers_follow(struct followers *f, const struct cg_step *steps, int length, double norm)
{
    for (int k = 0; k < length && f->count > 0; k++) {
        /* A step of zero or NaN ends CG. */
        if (!(steps[k].alpha > 0 && isfinite(steps[k].alpha + steps[k].beta))) {
            followers_stop(f);
            return;
        }
        for (int s = 0; s < f->count; s++)
            follow(&f->of[s], f->length, f->last_alpha, steps[k]);
        f->last_alpha = steps[k].alpha;
        f->length++;
    }
    f->last_norm = norm;
}
