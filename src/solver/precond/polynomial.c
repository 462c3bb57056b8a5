#include "src/solver/precond/polynomial.h"

#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "src/solver/cholesky.h"
#include "src/solver/precond/smoother.h"

enum { MAX_TERMS = STARMG_MAX_SMOOTHING + 1 };

/* Keeps the coefficients small enough for sums in single precision. */
static const double ridge = 1e-9;

static void gram_of_powers(const struct linop *s, const struct field *probe, int terms,
                           dcomplex *gram)
{
    struct field powers[MAX_TERMS] = {field_view(probe)};
    struct chain chain;
    chain_open(&chain, probe);
    for (int k = 1; k < terms; k++)
        powers[k] = linop_step(s, 1, &powers[k - 1], NO_TERM, NO_TERM);
    chain_close(&chain);
    const struct field_list list = {powers, terms};
    algebra_dots(STARMG_BLOCK_HERMITIAN_DOT, list, list, gram);
    for (int k = 1; k < terms; k++)
        field_release(&powers[k]);
}

/* a is G^-1 (1, ..., 1), scaled, for the real part G of the powers' Gram matrix. */
struct polynomial polynomial_fit(const struct linop *s, const struct field *probe, int degree)
{
    dcomplex gram[MAX_TERMS * MAX_TERMS], a[MAX_TERMS];
    struct cholesky l = {gram, degree + 1, 0};
    gram_of_powers(s, probe, degree + 1, gram);
    const double first = gram[0].re;
    do {
        dcomplex *row = cholesky_next_row(&l);
        for (int k = 0; k <= l.rows; k++)
            row[k].im = 0;
        row[l.rows].re += ridge * (row[l.rows].re + first);
        a[l.rows] = d_make(1, 0);
    } while (cholesky_add_row(&l, 0) && l.rows <= degree);
    if (l.rows < 2)
        return (struct polynomial){1, {0, 1}};

    cholesky_forward(&l, a);
    cholesky_backward(&l, a);
    struct polynomial p = {.degree = l.rows - 1};
    double sum = 0;
    for (int k = 0; k <= p.degree; k++)
        sum += a[k].re;
    for (int k = 0; k <= p.degree; k++)
        p.a[k] = a[k].re / sum;
    return p;
}

double polynomial_fit_workspace(const struct linop *s, int degree)
{
    return (degree - 1) * space_bytes(&s->space, 1) + linop_workspace(s, 1);
}

/* sum_k a_k T^k in + extra, by Horner's rule. */
static struct field evaluate(const struct polynomial *p, const struct linop *s,
                             const struct field *in, const struct field *extra)
{
    struct field sum = p->degree == 0 ? field_like(in, in->precision) : field_view(in);
    if (p->degree == 0)
        ALGEBRA(AXPBY, .x = in, .y = extra ? extra : in, .z = &sum, .a.re = p->a[0],
                .b.re = extra != NULL);
    for (int k = p->degree - 1; k >= 0; k--) {
        struct field next =
            linop_step(s, k == p->degree - 1 ? p->a[k + 1] : 1, &sum, (struct term){p->a[k], in},
                       (struct term){1, k == 0 ? extra : NULL});
        field_move(&sum, &next);
    }
    return sum;
}

struct field polynomial_apply(const struct polynomial *p, const struct linop *s,
                              const struct field *in)
{
    struct chain chain;
    chain_open(&chain, in);
    const struct field y = evaluate(p, s, in, NULL);
    chain_close(&chain);
    return y;
}

double polynomial_workspace(const struct linop *s, int columns)
{
    return space_bytes(&s->space, columns) + linop_workspace(s, columns);
}

/* ---- As a smoother, which multiplies the error of a guess by p(S) ---- */

struct polynomial polynomial_for_smoothing(const struct linop *s, int degree, uint64_t seed)
{
    TEMPORARY struct field probe = space_random_vectors(&s->space, 1, seed);
    return polynomial_fit(s, &probe, degree);
}

double polynomial_for_smoothing_workspace(const struct linop *s, int degree)
{
    return space_bytes(&s->space, 1) + polynomial_fit_workspace(s, degree);
}

struct field polynomial_smooth(const struct polynomial *p, const struct linop *s,
                               const struct linop *inner, const struct field *r,
                               const struct field *guess)
{
    struct polynomial q = {.degree = p->degree - 1};
    for (int k = 0; k <= q.degree; k++)
        q.a[k] = (k == 0 ? 1 : q.a[k - 1]) - p->a[k];
    struct chain chain;
    chain_open(&chain, r ? r : guess);
    TEMPORARY struct field residual = guess ? linop_residual(s, r, guess) : field_view(r);
    const struct field y = evaluate(&q, inner, &residual, guess);
    chain_close(&chain);
    return y;
}

static void set_up(struct smoother *self, const struct system *s, uint64_t seed)
{
    const struct polynomial p = polynomial_for_smoothing(&s->linop, self->applications, seed);
    self->state = runtime_allocate(s->linop.space.rt, 1, sizeof p);
    if (self->state)
        memcpy(self->state, &p, sizeof p);
}

static struct usage setup_usage(const struct smoother *self, const struct system *s)
{
    return (struct usage){0, polynomial_for_smoothing_workspace(&s->linop, self->applications)};
}

static struct field smooth(const struct smoother *self, const struct system *s,
                           const struct field *r, const struct field *guess)
{
    return polynomial_smooth(self->state, &s->linop, &s->linop, r, guess);
}

/* The vectors are the residual and the sum so far. */
const struct smoother_method polynomial_smoother = {"polynomial", smooth, .work_vectors = 2,
                                                    .set_up = set_up, .setup_usage = setup_usage};
