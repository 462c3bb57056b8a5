/* Kernels that measure links or derive new ones: plaquette, smear, unitarise and phases. */
#ifndef CORE_KERNELS_LINKS_H
#define CORE_KERNELS_LINKS_H

#include "core/su3.h"
#include "core/window.h"

enum { PLAQUETTE_RUN = 16 };

SHARED_FN int64_t plaquette_items(const struct plaquette_args *a)
{
    return (volume(a->box.extent) + PLAQUETTE_RUN - 1) / PLAQUETTE_RUN;
}

SITE_FN void add_gauge_term(const struct plaquette_args *a, struct window *sums, ptrdiff_t k,
                            double term)
{
    window_add(&sums[k], a->sums + k * SUM_WORDS, term);
}

SITE_FN void plaquette_item(const struct plaquette_args *a, int64_t run)
{
    struct window sums[GAUGE_SUMS] = {window_empty(), window_empty()};
    const int64_t first = run * PLAQUETTE_RUN;
    for (int64_t site = first; site < first + PLAQUETTE_RUN && site < volume(a->box.extent);
         site++) {
        const struct point p = point_at(site, a->box.extent);
        for (int mu = 0; mu < AXES; mu++) {
            add_gauge_term(a, sums, TRACE_SUM, su3_real_trace(link_from(&a->around, p, mu)));
            for (int nu = 0; nu < mu; nu++)
                add_gauge_term(a, sums, PLAQUETTE_SUM,
                               su3_real_trace(plaquette(&a->around, p, mu, nu)));
        }
    }
    for (ptrdiff_t k = 0; k < GAUGE_SUMS; k++)
        window_flush(sums[k], a->sums + k * SUM_WORDS);
}

/* The paths of a fat link nest: a 7-staple is a staple on a staple on a staple, each on a new axis.
 * Each function below sums, for the link from p along mu, every path that may follow the sideways
 * steps already taken; `used` has a bit for each axis among them, and for mu. */

SITE_FN unsigned axis_bit(int step)
{
    return 1U << (step < 0 ? ~step : step);
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_NEW_SIDES(side, used)                                                                  \
    for (int side = ~(AXES - 1); (side) < AXES; (side)++)                                          \
        if (!((used)&axis_bit(side)))
// NOLINTEND(bugprone-macro-parentheses)

SITE_FN su3 weighted_link(const struct smear_args *a, struct point p, int mu, double weight)
{
    return su3_add(su3_diagonal(0), weight, link_from(&a->around, p, mu));
}

LARGE_FN su3 add_staple(su3 sum, const struct smear_args *a, struct point p, int mu, int side,
                        su3 middle)
{
    return su3_add(sum, 1, staple(&a->around, p, mu, side, middle));
}

SITE_FN su3 paths_after_two(const struct smear_args *a, struct point p, int mu, unsigned used)
{
    su3 sum = weighted_link(a, p, mu, a->weights.five_staple);
    FOR_NEW_SIDES(side, used)
        sum = add_staple(sum, a, p, mu, side,
                         weighted_link(a, stepped(p, side), mu, a->weights.seven_staple));
    return sum;
}

SITE_FN su3 paths_after_one(const struct smear_args *a, struct point p, int mu, int first)
{
    const unsigned used = axis_bit(mu) | axis_bit(first);
    su3 sum = weighted_link(a, p, mu, a->weights.three_staple);
    FOR_NEW_SIDES(side, used)
        sum = add_staple(sum, a, p, mu, side,
                         paths_after_two(a, stepped(p, side), mu, used | axis_bit(side)));
    return add_staple(sum, a, p, mu, first,
                      weighted_link(a, stepped(p, first), mu, a->weights.lepage));
}

SHARED_FN int64_t smear_items(const struct smear_args *a)
{
    return volume(a->extent) * AXES;
}

SITE_FN void smear_item(const struct smear_args *a, int64_t link)
{
    const struct point p = point_at(link / AXES, a->extent);
    const int mu = (int)(link % AXES);
    su3 sum = weighted_link(a, p, mu, a->weights.one_link);
    FOR_NEW_SIDES(side, axis_bit(mu))
        sum = add_staple(sum, a, p, mu, side, paths_after_one(a, stepped(p, side), mu, side));
    ((su3 *)a->fat)[link] = sum;

    if (a->naik) {
        su3 line = weighted_link(a, p, mu, a->weights.naik);
        for (int k = 1; k < LONG_REACH; k++)
            line = su3_mul(line, link_from(&a->around, moved(p, mu, k), mu));
        ((su3 *)a->naik)[link] = line;
    }
}

SHARED_FN int64_t unitarise_items(const struct unitarise_args *a)
{
    return volume(a->box.extent) * AXES;
}

/* W = V (V^+ V)^(-1/2) is the limit of Newton's iteration W <- (W + W^-+) / 2, which is quick from
 * any start if both terms are first scaled to one norm. A zero link, as on an open boundary, stays.
 */
SITE_FN void unitarise_item(const struct unitarise_args *a, int64_t link)
{
    su3 w = ((su3 *)a->links)[link];
    double change = su3_norm2(w) > 0 ? 1 : 0;
    while (change > 1e-18) {
        w = su3_scale(d_make(sqrt(3 / su3_norm2(w)), 0), w);
        const dcomplex determinant = su3_determinant(w);
        if (!(d_norm2(determinant) > 1e-28)) {
            const struct point p = point_at(link / AXES, a->box.extent);
            tally_fault(a->faults.word, global_index(&a->box, p, a->faults.dims),
                        (int)(link % AXES));
            return;
        }
        su3 dual;
        FOR_COLOURS(i, j)
            dual.e[i][j] = d_conj(d_mul(d_inverse(determinant), su3_cofactor(w, i, j)));
        dual = su3_scale(d_make(sqrt(3 / su3_norm2(dual)), 0), dual);
        const su3 difference = su3_add(dual, -1, w);
        w = su3_add(w, 0.5, difference);
        change = su3_norm2(difference);
    }
    ((su3 *)a->links)[link] = w;
}

SHARED_FN int64_t phases_items(const struct phases_args *a)
{
    return volume(a->box.extent) * AXES;
}

SITE_FN void phases_item(const struct phases_args *a, int64_t link)
{
    const struct point x = point_add(point_at(link / AXES, a->box.extent), a->box.origin);
    const int mu = (int)(link % AXES);
    double weight = a->factors.weight[mu];
    /* eta_t = 1, and eta_mu counts t and the spatial axes before mu. */
    const int flips = mu == 3 ? 0 : x.x[3] + (mu > 0 ? x.x[0] : 0) + (mu > 1 ? x.x[1] : 0);
    if (a->factors.staggered && flips % 2)
        weight = -weight;
    if (a->factors.last_time && (x.x[3] == 0 || x.x[3] + (mu == 3) > a->factors.last_time))
        weight = 0;
    const int crossings = (along(x, mu) + a->reach) / along(a->dims, mu);
    const double turns = a->factors.spread ? (double)a->reach / along(a->dims, mu) : crossings;
    const double angle = turns * a->factors.boundary[mu];
    ((su3 *)a->out)[link] =
        su3_scale(d_scale(weight, d_make(cos(angle), sin(angle))), ((const su3 *)a->in)[link]);
}

#endif
