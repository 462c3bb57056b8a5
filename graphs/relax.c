/* Conjugate gradients on M^+ M v = 0 in the least-squares form, which tracks r = M v. All vectors
 * go through each step together, so that links are read once; each has its own coefficients. */
#include "graphs/relax.h"

#include "graphs/algebra.h"
#include "graphs/apply.h"

struct column_norms {
    double of[STARMG_MAX_VECTORS];
};

static struct column_norms norms2_of(const struct field *field)
{
    struct column_norms norms2;
    algebra_column_norms2(field, norms2.of);
    for (int j = 0; j < field->shape.columns; j++)
        if (!isfinite(norms2.of[j]))
            error_set(&field->rt->error, STARMG_ERROR_DATA,
                      "vector %d is not finite, or overflows under the operator", j);
    return norms2;
}

static double ratio(double a, double b)
{
    return b > 0 ? a / b : 0;
}

void relax(const struct dirac *op, int iterations, double reduction, const struct field *v)
{
    const int n = v->shape.columns;
    TEMPORARY struct field r = field_like(v, v->precision);
    TEMPORARY struct field p = field_like(v, v->precision);
    TEMPORARY struct field work = field_like(v, v->precision);
    struct axpby step[STARMG_MAX_VECTORS];

    apply_form(op, 0, v, &r);
    apply_form(op, STARMG_FORM_DAGGER, &r, &p);
    const struct column_norms start = norms2_of(&r);
    struct column_norms residual = start, gradient = norms2_of(&p);

    for (int iteration = 0; iteration < iterations && runtime_ok(v->rt); iteration++) {
        v->rt->label.iteration = iteration;
        apply_form(op, 0, &p, &work);
        const struct column_norms curvature = norms2_of(&work);
        bool any_moves = false;
        for (int j = 0; j < n; j++) {
            const bool moves = residual.of[j] > reduction * reduction * start.of[j];
            step[j] = (struct axpby){moves ? -ratio(gradient.of[j], curvature.of[j]) : 0, 1};
            any_moves |= moves;
        }
        if (!any_moves)
            break;
        algebra_column_axpby(step, &p, v);
        algebra_column_axpby(step, &work, &r);

        apply_form(op, STARMG_FORM_DAGGER, &r, &work);
        const struct column_norms before = gradient;
        residual = norms2_of(&r);
        gradient = norms2_of(&work);
        for (int j = 0; j < n; j++)
            step[j] =
                (struct axpby){1, step[j].alpha != 0 ? ratio(gradient.of[j], before.of[j]) : 0};
        algebra_column_axpby(step, &work, &p);
        runtime_report(v->rt, "relaxing null vectors", iteration + 1, iterations);
    }
}
