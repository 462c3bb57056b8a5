#include "src/solver/setup/null_vectors.h"

#include "graphs/algebra.h"
#include "graphs/apply.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/parity.h"
#include "graphs/transfer.h"
#include "src/solver/cholesky.h"
#include "src/solver/precond/polynomial.h"

#include <stdlib.h>

/* The vectors' sum, with powers of i that differ from round to round: the top two bits of a
 * multiplicative hash. */
static struct field blend(const struct field *v, int round)
{
    dcomplex phases[STARMG_MAX_VECTORS];
    for (int j = 0; j < v->shape.columns; j++)
        phases[j] = d_rotate(d_make(1, 0), (int)(2654435761U * (j + 1) * (j + round + 1) >> 30));
    TEMPORARY struct field sum = algebra_mixed(v, phases, 1);
    return copy_or_share(&sum, sum.layout, v->precision);
}

/* Restarted GMRES on S v = 0. Each round finds its polynomial from a blend of the vectors, which
 * holds every mode that any of them has, and so the batch itself needs no global sum. This is one
 * round. It keeps the vectors from underflowing, and returns the factor that it divided them by. */
static double filter_once(const struct linop *s, int done, int degree, struct field *v)
{
    TEMPORARY struct field sample = blend(v, done);
    TEMPORARY struct field probe = linop_apply(s, &sample);
    struct polynomial p = polynomial_fit(s, &probe, degree);
    const double norm = algebra_norm(&sample), size = norm > 0 ? norm : 1;
    for (int k = 0; k <= p.degree; k++)
        p.a[k] /= size;
    struct field filtered = polynomial_apply(&p, s, v);
    field_move(v, &filtered);
    return size;
}

static void rescale(const struct field *v, double factor)
{
    ALGEBRA(SCALE, .x = v, .a.re = factor);
}

/* The same round as v - q(local) S v, where q nearly inverts `local`. It applies S only once, and
 * still leaves a null vector of S as it is. */
static void filter_once_locally(const struct linop *s, const struct linop *local, int done,
                                int degree, struct field *v)
{
    TEMPORARY struct field sample = blend(v, done);
    TEMPORARY struct field probe = linop_apply(s, &sample);
    const struct polynomial p = polynomial_fit(local, &probe, degree);
    const double size = algebra_norm(&sample);
    struct field filtered = polynomial_smooth(&p, s, local, NULL, v);
    field_move(v, &filtered);
    rescale(v, size > 0 ? 1 / size : 1);
}

void null_vectors_filter(const struct linop *s, const struct linop *local, bool are_random,
                         int applications, const char *what, struct field *v)
{
    for (int done = 0; done < applications && runtime_ok(v->rt);) {
        const bool is_within_blocks =
            local && are_random && 2 * (done + FILTER_DEGREE) <= applications;
        const bool is_mixed = local && !is_within_blocks;
        const int degree =
            min_int(is_mixed ? LOCAL_FILTER_DEGREE : FILTER_DEGREE, applications - done);
        v->rt->label.iteration = done;
        if (is_mixed)
            filter_once_locally(s, local, done, degree, v);
        else
            filter_once(is_within_blocks ? local : s, done, degree, v);
        done += degree;
        runtime_report(v->rt, what, done, applications);
    }
}

/* A new field: a batch of the system, on all sites and in the arithmetic. */
static struct field on_all_sites(const struct system *s, const struct field *v)
{
    struct field y = s->splitting->by_parity ? field_share(v)
                                             : copy_of(v, v->layout, arithmetic_of(v->precision));
    struct field whole = system_solution(s, &(struct prepared){0}, &y);
    copy_in_place(&whole, whole.layout, arithmetic_of(v->precision));
    return whole;
}

/* Adds noise, whose norm is this share of v's own. */
static void add_noise(struct field *v, double share, uint64_t seed)
{
    if (share == 0)
        return;
    struct field sum = field_like(v, v->precision);
    algebra_randomise(&sum, seed);
    const double size = algebra_norm(v);
    ALGEBRA(XPAY, .x = v, .y = &sum, .a.re = share * (size > 0 ? size : 1) / algebra_norm(&sum));
    field_move(v, &sum);
}

/* P^+ times the vectors, a parity at a time to save memory. */
static struct field coordinates_of(const struct system *s, const struct transfer *p,
                                   const struct field *v)
{
    const struct layout coarse = transfer_coarse_layout(p);
    const enum parity_set sites = s->linop.space.sites;
    const struct field sum = transfer_restricted(p, v, sites, coarse);
    if (s->splitting->by_parity) {
        TEMPORARY struct field other = s->splitting->other_parity(s, &(struct field){0}, v);
        TEMPORARY struct field rest = transfer_restricted(p, &other, ALL_SITES ^ sites, coarse);
        ALGEBRA(AXPY, .x = &rest, .y = &sum, .a.re = 1);
    }
    return sum;
}

/* Smooth vectors may depend on each other within an aggregate, as on a free field or at an open
 * boundary. Noise then supplies the directions that they lack. */
void null_vectors_adopt(struct level *level, const struct field *v, uint64_t seed)
{
    static const double noise[] = {0, 1e-5, 1e-3, 1e-1};
    struct runtime *rt = v->rt;
    const struct system s = level_system(level, 0);
    struct fault fault = {0};
    for (size_t k = 0; k < sizeof noise / sizeof *noise && runtime_ok(rt); k++) {
        struct field trial = on_all_sites(&s, v);
        add_noise(&trial, noise[k], seed);
        if (transfer_try_vectors(&level->p, &trial, dirac_precision(&level->op), &fault) &&
            runtime_ok(rt)) {
            level->coordinates = coordinates_of(&s, &level->p, v);
            return;
        }
    }
    error_set(&rt->error, STARMG_ERROR_DATA,
              "null vector %d is not finite, or depends on the others, in the aggregate at %s; "
              "check the operator's parameters, or use fewer vectors",
              fault.detail, fault.site);
}

/* ---- For an operator that no solver holds ---- */

/* Of a vector's norm. It is too little to spoil one, and enough to keep them independent. */
static const double parting_noise = 1e-4;

/* The squares of each |M v|, for a batch of the system. */
static void roughness_of(const struct system *s, const struct field *v, double *norms2)
{
    TEMPORARY struct field whole = on_all_sites(s, v);
    TEMPORARY struct field image = applied_form(s->op, 0, &whole);
    algebra_column_norms2(&image, norms2);
}

/* Filters until each |M v| is at most `reduction` times what it was for the whole vector. */
static void filter_down_to(const struct system *s, int applications, double reduction,
                           const double *before, struct field *v)
{
    for (int done = 0, open = 1; open && done < applications && runtime_ok(v->rt);) {
        const int degree = min_int(FILTER_DEGREE, applications - done);
        rescale(v, filter_once(&s->linop, done, degree, v));
        double now[STARMG_MAX_VECTORS];
        roughness_of(s, v, now);
        open = 0;
        for (int j = 0; j < v->shape.columns; j++)
            open += now[j] > reduction * reduction * before[j];
        done += degree;
        runtime_report(v->rt, "relaxing null vectors", done, applications);
    }
}

static struct field relaxed(const struct system *s, int applications, double reduction,
                            const struct field *start)
{
    double before[STARMG_MAX_VECTORS];
    TEMPORARY struct field image = applied_form(s->op, 0, start);
    algebra_column_norms2(&image, before);
    field_release(&image);
    for (int j = 0; j < start->shape.columns; j++)
        if (!isfinite(before[j]))
            error_set(&start->rt->error, STARMG_ERROR_DATA,
                      "vector %d is not finite, or overflows under the operator", j);
    struct field v = system_select(s, start);
    if (reduction > 0)
        filter_down_to(s, applications, reduction, before, &v);
    else
        null_vectors_filter(&s->linop, NULL, false, applications, "relaxing null vectors", &v);
    struct field whole = system_solution(s, &(struct prepared){0}, &v);
    add_noise(&whole, reduction > 0 ? 0 : parting_noise, UINT64_MAX);
    return whole;
}

struct field null_vectors_relaxed(const struct dirac *op, int applications, double reduction,
                                  const struct field *start)
{
    const struct splitting *splitting = splitting_for(op, true);
    const struct layout layout =
        splitting->by_parity ? layout_even_in_x(&op->links[0]) : dirac_layout(op);
    struct dirac own = dirac_copy(op, layout, dirac_precision(op));
    if (runtime_ok(start->rt))
        splitting_ready(splitting, &own);
    struct field v = {0};
    if (runtime_ok(start->rt)) {
        dirac_need_halos(&own);
        struct system s = system_of(splitting, &own, 0);
        s.linop.space.vectors = start->precision;
        TEMPORARY struct field in = copy_or_share(start, dirac_layout(&own), start->precision);
        v = relaxed(&s, applications, reduction, &in);
    }
    dirac_release(&own);
    return v;
}

/* ---- Memory ---- */

struct usage null_vectors_usage(const struct level *level, const struct dirac *coarse)
{
    const int n = level->p.vectors;
    const struct system s = level_system(level, 0), below = system_of(&jacobi_splitting, coarse, 0);
    const struct space *space = &s.linop.space;
    const double whole = system_prepared_bytes(&s, n),
                 coordinates = system_prepared_bytes(&below, n);
    const double v = stored_vectors_bytes(&level->op, n);
    /* A blend and its image are alive meanwhile. S^+ is not applied, so S needs one vector less.
     * Filtering locally holds the image of the batch too. */
    struct usage locally = {0};
    if (has_schwarz_blocks(level)) {
        locally = dirac_within_blocks_usage(&level->op);
        locally.held += space_bytes(space, n);
    }
    const double filtering = locally.held + space_bytes(space, n + 2) +
                             fmax(polynomial_fit_workspace(&s.linop, FILTER_DEGREE),
                                  polynomial_workspace(&s.linop, n) -
                                      (s.splitting->by_cubes ? 0 : space_bytes(space, n)));
    /* Beside the batch and its whole copy there is V or the other parity. Noise would take more. */
    const double beside = is_fixed_point(space->precision) ? v : 0,
                 other = s.splitting->by_parity ? space_bytes(space, n) : 0;
    const double adopting =
        space_bytes(space, n) + whole + fmax(beside, other) + 2 * coordinates +
        dense_workspace_bytes(&level->op, qr_workspace_bytes(n),
                              2.0 * (double)layout_largest_share(&below.linop.space.layout));
    return (struct usage){v + coordinates,
                          fmax(fmax(filtering, adopting), locally.peak + space_bytes(space, n))};
}

/* ---- Refreshing ---- */

/* Overwrites a Gram matrix L L^+ with L, and gives L^-+. The ridge lets a vector that depends on
 * the others stay small, rather than turn its rounding errors into a direction. */
static void orthonormalising_matrix(dcomplex *gram, int n, dcomplex *matrix)
{
    struct cholesky l = {gram, n, 0};
    do
        cholesky_next_row(&l)[l.rows].re *= 1 + 1e-11;
    while (cholesky_add_row(&l, 0) && l.rows < n);
    for (int j = 0; j < n; j++) {
        dcomplex column[STARMG_MAX_VECTORS] = {0};
        column[j].re = 1;
        cholesky_backward(&l, column);
        for (int i = 0; i < n; i++)
            matrix[i * n + j] = column[i];
    }
}

/* Vectors that are filtered again and again would all become the lowest mode. P is orthonormal, so
 * it is enough to orthonormalise their coordinates. */
struct field null_vectors_recall(const struct level *level)
{
    const struct field *coordinates = &level->coordinates;
    const size_t n = coordinates->shape.columns;
    dcomplex *gram = runtime_allocate(coordinates->rt, 2 * n * n, sizeof *gram);
    algebra_gram(coordinates, gram);
    if (gram)
        orthonormalising_matrix(gram, (int)n, gram + n * n);
    TEMPORARY struct field basis =
        gram ? algebra_mixed(coordinates, gram + n * n, (int)n) : field_view(coordinates);
    free(gram);
    return transfer_prolonged(&level->p, &basis, ALL_SITES, basis.precision);
}
