/* Kernels that generate quenched fields for the Wilson action: start and heatbath.
 *
 * A link is updated in its three SU(2) subgroups in turn (Cabibbo and Marinari). */
#ifndef CORE_KERNELS_HEATBATH_H
#define CORE_KERNELS_HEATBATH_H

#include "core/random.h"
#include "core/su3.h"

#define TWO_PI 6.283185307179586

/* Purposes of random streams; 0 is for spinors. */
enum { START_PURPOSE = 1, HEATBATH_PURPOSE = START_PURPOSE + AXES };

/* The matrix (a, b; -conj b, conj a). */
struct su2 {
    dcomplex a, b;
};

SITE_FN struct su2 su2_mul(struct su2 l, struct su2 r)
{
    struct su2 m = {d_msub(d_mul(l.a, r.a), l.b, d_conj(r.b)),
                    d_madd(d_mul(l.a, r.b), l.b, d_conj(r.a))};
    return m;
}

/* Multiplies rows i and j of m from the left by g. */
SITE_FN void su2_rotate_rows(struct su2 g, su3 *m, int i, int j)
{
    UNROLL
    for (int k = 0; k < 3; k++) {
        const dcomplex upper = m->e[i][k], lower = m->e[j][k];
        m->e[i][k] = d_madd(d_mul(g.a, upper), g.b, lower);
        m->e[j][k] = d_msub(d_mul(d_conj(g.a), lower), d_conj(g.b), upper);
    }
}

/* A number c in [-1, 1] with density sqrt(1 - c^2) exp(alpha c). Kennedy and Pendleton's method
 * accepts most trials when alpha is large, and Creutz's when it is small. */
SITE_FN double draw_half_trace(struct stream *stream, double alpha)
{
    for (;;) {
        const struct uniform_pair u = stream_draw(stream);
        if (alpha > 2) {
            const struct uniform_pair v = stream_draw(stream);
            const double angle = cos(TWO_PI * v.a);
            const double deficit = -(log(u.a) + angle * angle * log(v.b)) / alpha;
            if (u.b * u.b <= 1 - deficit / 2)
                return 1 - deficit;
        } else {
            const double c =
                alpha > 1e-100 ? 1 + log1p(u.a * expm1(-2 * alpha)) / alpha : 1 - 2 * u.a;
            if (u.b * u.b <= 1 - c * c)
                return c;
        }
    }
}

/* An element with density exp(alpha tr / 2). */
LARGE_FN struct su2 draw_su2(struct stream *stream, double alpha)
{
    const double c = draw_half_trace(stream, alpha);
    const struct uniform_pair u = stream_draw(stream);
    const double radius = sqrt(1 - c * c), z = 2 * u.a - 1, across = radius * sqrt(1 - z * z);
    struct su2 g = {d_make(c, radius * z),
                    d_make(across * cos(TWO_PI * u.b), across * sin(TWO_PI * u.b))};
    return g;
}

SHARED_FN int64_t start_items(const struct start_args *a)
{
    return volume(a->box.extent) * AXES;
}

SITE_FN void start_item(const struct start_args *a, int64_t link)
{
    su3 u = su3_diagonal(1);
    if (a->hot) {
        const int64_t site = global_index(&a->box, point_at(link / AXES, a->box.extent), a->dims);
        struct stream stream = {a->seed, (uint64_t)site, START_PURPOSE + (uint32_t)(link % AXES),
                                0};
        /* Orthonormalised Gaussian rows are distributed by the Haar measure. */
        for (int k = 0; k < 6; k++) {
            const struct uniform_pair r = stream_draw(&stream);
            u.e[k / 3][k % 3] =
                d_scale(sqrt(-log(r.a)), d_make(cos(TWO_PI * r.b), sin(TWO_PI * r.b)));
        }
        u = su3_reunitarise(u);
    }
    ((su3 *)a->out)[link] = u;
}

/* Neighbouring sites differ in colour. An odd extent closes its ring with a third one. */
SITE_FN int site_colour(const struct heatbath_args *a, struct point p)
{
    int sum = 0;
    p = point_add(p, a->box.origin);
    for (int mu = 0; mu < AXES; mu++)
        sum += a->dims.x[mu] % 2 && p.x[mu] == a->dims.x[mu] - 1 ? 2 : p.x[mu] % 2;
    return sum % a->colours;
}

SHARED_FN int64_t heatbath_items(const struct heatbath_args *a)
{
    return volume(a->box.extent);
}

SITE_FN void heatbath_item(const struct heatbath_args *a, int64_t site)
{
    const struct point p = point_at(site, a->box.extent);
    if (site_colour(a, p) != a->colour)
        return;
    su3 staples = su3_diagonal(0);
    for (int side = ~(AXES - 1); side < AXES; side++)
        if (side != a->mu && side != ~a->mu)
            staples = su3_add(
                staples, 1,
                staple(&a->around, p, a->mu, side, link_from(&a->around, stepped(p, side), a->mu)));

    su3 *link = (su3 *)a->links + site * AXES + a->mu;
    su3 u = *link;
    su3 loops = su3_mul(u, su3_adjoint(staples));
    struct stream stream = {a->seed, (uint64_t)global_index(&a->box, p, a->dims),
                            HEATBATH_PURPOSE + a->sweep * AXES + (uint32_t)a->mu, 0};
    UNROLL
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        /* Re tr(g loops) = strength Re tr(g best^+) / 2 + constant, for g in this subgroup. */
        struct su2 best = {d_add(d_conj(loops.e[i][i]), loops.e[j][j]),
                           d_sub(d_conj(loops.e[j][i]), loops.e[i][j])};
        const double strength = sqrt(d_norm2(best.a) + d_norm2(best.b));
        if (!(strength > 0))
            continue;
        best.a = d_scale(1 / strength, best.a);
        best.b = d_scale(1 / strength, best.b);
        const struct su2 g =
            su2_mul(a->overrelax ? best : draw_su2(&stream, a->beta / 3 * strength), best);
        su2_rotate_rows(g, &u, i, j);
        su2_rotate_rows(g, &loops, i, j);
    }
    *link = su3_reunitarise(u);
}

#endif
