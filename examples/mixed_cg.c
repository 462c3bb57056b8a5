/* Conjugate gradients in mixed precision on the even-odd Wilson system, S^+ S x = b.
 *
 * The iterations run in single precision and add straight into a double-precision x. Their
 * coefficients stay on the workers, so the host waits only now and then, for a true residual. */
#include "example.h"

#include <math.h>

enum { STEPS_PER_RESTART = 20, MAX_RESTARTS = 50 };

static starmg_context *context;

static starmg_field *even_spinor(starmg_precision precision)
{
    const starmg_field_spec spec = {.size = sizeof spec,
                                    .precision = precision,
                                    .dims = {4, 4, 4, 8},
                                    .spins = 4,
                                    .colours = 3,
                                    .sites = STARMG_EVEN_SITES};
    starmg_field *field;
    must(context, starmg_field_create(context, &spec, &field));
    return field;
}

/* S^+ S in one precision, with room for its intermediate and its result. */
struct system {
    starmg_operator *op;
    starmg_field *between, *out;
};

static struct system system_on(const starmg_field *gauge, starmg_precision precision)
{
    const starmg_operator_options wilson = {
        .size = sizeof wilson, .precision = precision, .gauge = gauge, .kappa = 0.2};
    struct system system = {NULL, even_spinor(precision), even_spinor(precision)};
    must(context, starmg_operator_create(context, &wilson, &system.op));
    return system;
}

static starmg_field *times(struct system system, const starmg_field *in)
{
    const unsigned form = STARMG_FORM_SCHUR_EVEN;
    must(context, starmg_operator_apply(system.op, form, in, system.between));
    must(context,
         starmg_operator_apply(system.op, form | STARMG_FORM_DAGGER, system.between, system.out));
    return system.out;
}

static void submit(starmg_vector_op op, const starmg_operands *operands, starmg_scalars *results)
{
    must(context, starmg_vector_submit(context, op, operands, results));
}

/* Adds to x what a few steps make of the residual r. */
static void iterate(struct system sloppy, starmg_field *x, starmg_field *r, starmg_field *p,
                    starmg_scalars *scalars[3])
{
    starmg_scalars *curvature = scalars[2];
    must(context, starmg_context_begin(context));
    must(context, starmg_field_copy(r, p));
    submit(STARMG_NORM2, STARMG_OPERANDS(.x = r), scalars[0]);
    for (int step = 0; step < STEPS_PER_RESTART; step++) {
        starmg_scalars *before = scalars[step % 2], *after = scalars[1 - step % 2];
        const starmg_coefficient alpha = {1, .times = before, .over = curvature};
        const starmg_coefficient minus_alpha = {-1, .times = before, .over = curvature};
        const starmg_coefficient beta = {1, .times = after, .over = before};
        starmg_field *q = times(sloppy, p);
        submit(STARMG_REAL_DOT, STARMG_OPERANDS(.x = p, .y = q), curvature);
        submit(STARMG_AXPY_NORM, STARMG_OPERANDS(.x = q, .y = r, .a = minus_alpha), after);
        submit(STARMG_CG_DIRECTION, STARMG_OPERANDS(.x = p, .y = x, .z = r, .a = alpha, .b = beta),
               NULL);
    }
    must(context, starmg_context_end(context));
}

int main(int argc, char **argv)
{
    context = start(&argc, &argv);
    const starmg_field_spec links = {
        .size = sizeof links, .kind = STARMG_FIELD_LINKS, .dims = {4, 4, 4, 8}};
    starmg_field *gauge;
    must(context, starmg_field_create(context, &links, &gauge));
    must(context, starmg_field_randomise(gauge, 1));
    const struct system exact = system_on(gauge, STARMG_DOUBLE),
                        sloppy = system_on(gauge, STARMG_SINGLE);

    starmg_field *b = even_spinor(STARMG_DOUBLE), *x = even_spinor(STARMG_DOUBLE);
    starmg_field *r = even_spinor(STARMG_SINGLE), *p = even_spinor(STARMG_SINGLE);
    starmg_scalars *scalars[3];
    for (int k = 0; k < 3; k++)
        must(context, starmg_scalars_create(context, &scalars[k]));
    must(context, starmg_field_randomise(b, 2));
    starmg_complex_d b2, r2;
    must(context, starmg_vector_compute(context, STARMG_NORM2, STARMG_OPERANDS(.x = b), &b2));

    for (int restart = 0; restart < MAX_RESTARTS; restart++) {
        starmg_field *residual = times(exact, x);
        must(context, starmg_vector_compute(context, STARMG_AXPBY_NORM,
                                            STARMG_OPERANDS(.x = b, .y = residual, .z = residual,
                                                            .a.re = 1, .b.re = -1),
                                            &r2));
        if (is_first_rank())
            printf("%4d steps, true residual %.3e\n", restart * STEPS_PER_RESTART,
                   sqrt(r2.re / b2.re));
        if (r2.re < 1e-24 * b2.re)
            return finish(context);
        must(context, starmg_field_copy(residual, r));
        iterate(sloppy, x, r, p, scalars);
    }
    finish(context);
    return EXIT_FAILURE;
}
