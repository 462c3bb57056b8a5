/* The survey kernel, which finds out what has been done to thin links.
 *
 * A link in SU(3) has determinant 1, so a factor exp(i a) on it shows as the phase exp(3 i a) of
 * its determinant, and a sign as -1. The kernel adds up these phases over the groups of links that
 * core/args/gauge.h lists. Each is rounded to an integer, so the sums are exact. */
#ifndef CORE_KERNELS_SURVEY_H
#define CORE_KERNELS_SURVEY_H

#include "core/su3.h"

/* An item is the links along one axis on so many sites. */
enum { SURVEY_RUN = 64 };

SHARED_FN int64_t survey_items(const struct survey_args *a)
{
    return (volume(a->box.extent) + SURVEY_RUN - 1) / SURVEY_RUN * AXES;
}

SITE_FN dcomplex determinant_phase(su3 link)
{
    const dcomplex d = su3_determinant(link);
    const double factor = PHASE_UNIT / sqrt(d_norm2(d));
    return factor > 0 && factor < INFINITY ? d_make(rint(factor * d.re), rint(factor * d.im))
                                           : d_make(0, 0);
}

SITE_FN bool is_diagonal(su3 link)
{
    for (int i = 0; i < 3; i++)
        link.e[i][i] = d_make(0, 0);
    return su3_norm2(link) == 0;
}

SITE_FN void add_phase(struct phase_sum *sum, dcomplex phase)
{
    sum->re += phase.re;
    sum->im += phase.im;
    sum->links++;
}

SITE_FN void survey_link(struct axis_survey *found, su3 link, struct point x, int mu, int extent)
{
    const dcomplex phase = determinant_phase(link);
    add_phase(along(x, mu) == extent - 1 ? &found->crossing : &found->inner, phase);

    const int odd_axes = x.x[0] % 2 | x.x[1] % 2 << 1 | x.x[2] % 2 << 2 | x.x[3] % 2 << 3;
    for (int nu = 0; nu < AXES; nu++)
        if (along(x, mu) < extent - 1 && odd_axes == (nu == mu ? 0 : 1 << nu))
            add_phase(&found->corner[nu], phase);

    found->diagonal[x.x[3] > 0] += is_diagonal(link);
}

SITE_FN void survey_item(const struct survey_args *a, int64_t item)
{
    const int mu = (int)(item % AXES);
    const int64_t first = item / AXES * SURVEY_RUN;
    struct axis_survey found;
    memset(&found, 0, sizeof found);
    for (int64_t site = first; site < first + SURVEY_RUN && site < volume(a->box.extent); site++) {
        const su3 link = ((const su3 *)a->links)[site * AXES + mu];
        if (su3_norm2(link) > 0)
            survey_link(&found, link, point_add(point_at(site, a->box.extent), a->box.origin), mu,
                        along(a->dims, mu));
    }
    double terms[AXIS_SURVEY_SUMS];
    memcpy(terms, &found, sizeof found);
    for (int k = 0; k < AXIS_SURVEY_SUMS; k++)
        sum_add(a->sums + (ptrdiff_t)(mu * AXIS_SURVEY_SUMS + k) * SUM_WORDS, terms[k]);
}

#endif
