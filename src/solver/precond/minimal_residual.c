/* The minimal-residual smoother. Each step adds the multiple of the residual that leaves the least:
 *
 *     alpha = (S r, r) / |S r|^2     y += alpha r     r -= alpha S r
 *
 * It needs no setup and adapts to each residual, but every step takes a global sum. */
#include "graphs/algebra.h"
#include "graphs/copy.h"
#include "src/solver/precond/smoother.h"

static struct field smooth(const struct smoother *self, const struct system *system,
                           const struct field *source, const struct field *guess)
{
    const struct linop *s = &system->linop;
    const struct field y = guess ? copy_of(guess, guess->layout, guess->precision)
                                 : algebra_zeros(source, source->precision);
    TEMPORARY struct field r = guess ? linop_residual(s, source, guess)
                                     : copy_of(source, source->layout, source->precision);
    /* The residual of a guess took one application. */
    const int steps = max_int(self->applications - (guess != NULL), 1);
    for (int step = 0; step < steps; step++) {
        TEMPORARY struct field image = linop_apply(s, &r);
        const struct outcome sums = ALGEBRA(DOT_NORM, .x = &image, .y = &r);
        if (!(sums.of[1].re > 0))
            break;
        const dcomplex alpha = d_scale(1 / sums.of[1].re, sums.of[0]);
        ALGEBRA(AXPY, .x = &r, .y = &y, .a = alpha);
        ALGEBRA(AXPY, .x = &image, .y = &r, .a = d_scale(-1, alpha));
    }
    return y;
}

/* The vectors are y and r. */
const struct smoother_method minimal_residual_smoother = {"mr", smooth, .work_vectors = 2};
