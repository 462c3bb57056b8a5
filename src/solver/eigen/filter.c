#include "src/solver/eigen/filter.h"

#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "src/solver/eigen/dense.h"

/* The filter is about cosh(2 steepness) at zero. A steeper one would lose the highest of the wanted
 * modes in rounding. */
static const double steepness = 2.7;

/* The lowest cutoff, as a share of the top. It bounds the degree. */
static const double lowest_cutoff = 1e-7;

struct filter filter_between(double cutoff, double top)
{
    cutoff = fmax(cutoff, lowest_cutoff * top);
    if (!(cutoff < top / 2))
        return (struct filter){top, top, 1};
    return (struct filter){cutoff, top, (int)(steepness * sqrt(top / cutoff)) | 1};
}

/* ---- Where the cutoff belongs ----
 *
 * Lanczos's method on a random vector gives a Gauss quadrature of the spectrum. At least the
 * weights of the nodes below any node, as a share of all eigenvalues, lie below it. */

enum { FIRST_STEPS = 32, MOST_STEPS = 2048, NODES_BELOW_CUTOFF = 8 };

struct quadrature {
    struct field v, previous;
    int steps;
    bool is_exact; /* the Krylov space is exhausted */
    double diagonal[MOST_STEPS], beside[MOST_STEPS];
};

static void add_step(struct quadrature *g, const struct linop *q)
{
    const int k = g->steps++;
    const struct field w = linop_apply(q, &g->v);
    if (k > 0)
        ALGEBRA(AXPY, .x = &g->previous, .y = &w, .a.re = -g->beside[k - 1]);
    g->diagonal[k] = ALGEBRA(REAL_DOT, .x = &g->v, .y = &w).of[0].re;
    g->beside[k] = sqrt(ALGEBRA(AXPY_NORM, .x = &g->v, .y = &w, .a.re = -g->diagonal[k]).of[0].re);
    g->is_exact = !(g->beside[k] > 1e-6 * g->diagonal[0]);
    ALGEBRA(SCALE, .x = &w, .a.re = g->is_exact ? 0 : 1 / g->beside[k]);
    field_move(&g->previous, &g->v);
    g->v = w;
}

/* Rounding makes the method find an eigenvalue again and again. On their way there, such copies
 * weigh far less than one mode, and then they lie within this share of the top from it. */
static const double lightest_node = 0.01, nearest_node = 1e-6;

/* The filter for so many of the modes. Returns how many nodes lie below its cutoff. */
static int judge(const struct quadrature *g, double modes, double unknowns, struct filter *filter)
{
    double nodes[MOST_STEPS], beside[MOST_STEPS], roots[MOST_STEPS] = {1};
    memcpy(nodes, g->diagonal, sizeof nodes);
    memcpy(beside, g->beside, sizeof beside);
    tridiagonal_eigen(g->steps, nodes, beside, roots, 1);
    int k = g->steps - 1;
    for (double below = 0; k > 0 && below < modes; k--)
        below += unknowns * roots[k] * roots[k];
    while (k > 0 && (unknowns * roots[k] * roots[k] < lightest_node ||
                     nodes[k] - nodes[k + 1] < nearest_node * nodes[0]))
        k--;
    *filter = filter_between(nodes[k], 1.05 * nodes[0]);
    return g->steps - 1 - k;
}

struct filter filter_for(const struct linop *q, int count, int columns, uint64_t seed,
                         int64_t *applications)
{
    const double modes = 1.25 * count + 8, unknowns = space_unknowns(&q->space);
    struct quadrature g = {.v = space_random_vectors(&q->space, columns, seed)};
    struct filter filter;
    ALGEBRA(SCALE, .x = &g.v, .a.re = 1 / algebra_norm(&g.v));
    for (int steps = FIRST_STEPS;; steps *= 2) {
        while (g.steps < steps && !g.is_exact)
            add_step(&g, q);
        if (judge(&g, modes, unknowns, &filter) >= NODES_BELOW_CUTOFF || g.is_exact ||
            steps == MOST_STEPS)
            break;
    }
    field_release(&g.v);
    field_release(&g.previous);
    *applications += (int64_t)g.steps * columns;
    return filter;
}

/* T_k+1 = 2 z T_k - T_k-1, for the z that is 1 at the cutoff and -1 at the top; or 1 - Q / top. */
struct field filter_apply(struct filter f, const struct linop *q, const struct field *in)
{
    const double middle = (f.top + f.cutoff) / 2,
                 radius = f.degree > 1 ? (f.top - f.cutoff) / 2 : f.top;
    TEMPORARY struct field previous = {0};
    struct field now = field_view(in);
    for (int k = 0; k < f.degree; k++) {
        const double twice = k > 0 ? 2 : 1;
        struct chain chain;
        chain_open(&chain, in);
        TEMPORARY struct field next = linop_apply(q, &now);
        ALGEBRA(AXPBY, .x = &now, .y = &next, .z = &next, .a.re = twice * middle / radius,
                .b.re = -twice / radius);
        if (k > 0)
            ALGEBRA(AXPY, .x = &previous, .y = &next, .a.re = -1);
        chain_close(&chain);
        field_move(&previous, &now);
        field_move(&now, &next);
        runtime_limit_queue(in->rt);
    }
    return now;
}
