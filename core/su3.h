/* 3 x 3 complex matrices in double precision, and products of links along paths. */
#ifndef CORE_SU3_H
#define CORE_SU3_H

#include "core/args.h"
#include "core/complex.h"

typedef struct {
    dcomplex e[3][3];
} su3;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_COLOURS(i, j)                                                                          \
    UNROLL for (int i = 0; (i) < 3; (i)++) UNROLL for (int j = 0; (j) < 3; (j)++)
// NOLINTEND(bugprone-macro-parentheses)

SITE_FN su3 su3_diagonal(double value)
{
    su3 m;
    FOR_COLOURS(i, j)
        m.e[i][j] = d_make(i == j ? value : 0, 0);
    return m;
}

SITE_FN su3 su3_adjoint(su3 a)
{
    su3 m;
    FOR_COLOURS(i, j)
        m.e[i][j] = d_conj(a.e[j][i]);
    return m;
}

/* sum + w a */
SITE_FN su3 su3_add(su3 sum, double w, su3 a)
{
    FOR_COLOURS(i, j)
        sum.e[i][j] =
            d_make(fma(w, a.e[i][j].re, sum.e[i][j].re), fma(w, a.e[i][j].im, sum.e[i][j].im));
    return sum;
}

SITE_FN su3 su3_scale(dcomplex w, su3 a)
{
    FOR_COLOURS(i, j)
        a.e[i][j] = d_mul(w, a.e[i][j]);
    return a;
}

SITE_FN su3 su3_mul(su3 a, su3 b)
{
    su3 m;
    FOR_COLOURS(i, j)
        m.e[i][j] =
            d_madd(d_madd(d_mul(a.e[i][0], b.e[0][j]), a.e[i][1], b.e[1][j]), a.e[i][2], b.e[2][j]);
    return m;
}

SITE_FN double su3_real_trace(su3 a)
{
    return a.e[0][0].re + a.e[1][1].re + a.e[2][2].re;
}

SITE_FN double su3_norm2(su3 a)
{
    double sum = 0;
    FOR_COLOURS(i, j)
        sum += d_norm2(a.e[i][j]);
    return sum;
}

SITE_FN dcomplex su3_cofactor(su3 a, int i, int j)
{
    const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
    return d_msub(d_mul(a.e[i1][j1], a.e[i2][j2]), a.e[i1][j2], a.e[i2][j1]);
}

SITE_FN dcomplex su3_determinant(su3 a)
{
    dcomplex sum = d_make(0, 0);
    UNROLL
    for (int j = 0; j < 3; j++)
        sum = d_madd(sum, a.e[0][j], su3_cofactor(a, 0, j));
    return sum;
}

SITE_FN void su3_normalise_row(dcomplex row[3])
{
    const double scale = 1 / sqrt(d_norm2(row[0]) + d_norm2(row[1]) + d_norm2(row[2]));
    UNROLL
    for (int j = 0; j < 3; j++)
        row[j] = d_scale(scale, row[j]);
}

/* The SU(3) matrix whose first two rows are a's, made orthonormal. */
SITE_FN su3 su3_reunitarise(su3 a)
{
    su3_normalise_row(a.e[0]);
    dcomplex overlap = d_make(0, 0);
    UNROLL
    for (int j = 0; j < 3; j++)
        overlap = d_madd(overlap, d_conj(a.e[0][j]), a.e[1][j]);
    UNROLL
    for (int j = 0; j < 3; j++)
        a.e[1][j] = d_msub(a.e[1][j], overlap, a.e[0][j]);
    su3_normalise_row(a.e[1]);
    UNROLL
    for (int j = 0; j < 3; j++)
        a.e[2][j] = d_conj(su3_cofactor(a, 2, j));
    return a;
}

/* A step is along axis mu, forward for step = mu and backward for step = ~mu. */
SITE_FN struct point stepped(struct point p, int step)
{
    return step >= 0 ? moved(p, step, 1) : moved(p, ~step, -1);
}

/* The link that leads one step from p, which is relative to the tile and may lie outside it. */
SITE_FN su3 link_from(const struct padded_links *links, struct point p, int step)
{
    if (step < 0)
        p = stepped(p, step);
    p = point_add(p, links->padding);
    for (int mu = 0; mu < AXES; mu++) {
        while (p.x[mu] < 0)
            p.x[mu] += links->extent.x[mu];
        while (p.x[mu] >= links->extent.x[mu])
            p.x[mu] -= links->extent.x[mu];
    }
    const su3 *site = (const su3 *)links->links + AXES * index_of(p, links->extent);
    return step < 0 ? su3_adjoint(site[~step]) : site[step];
}

/* Carries `middle`, which leads from p + side one step along mu, back to the link at p. */
SITE_FN su3 staple(const struct padded_links *links, struct point p, int mu, int side, su3 middle)
{
    return su3_mul(su3_mul(link_from(links, p, side), middle),
                   su3_adjoint(link_from(links, stepped(p, mu), side)));
}

/* The plaquette from p that steps along a, then b. */
LARGE_FN su3 plaquette(const struct padded_links *links, struct point p, int a, int b)
{
    const su3 around = staple(links, p, b, a, link_from(links, stepped(p, a), b));
    return su3_mul(around, su3_adjoint(link_from(links, p, b)));
}

#endif
