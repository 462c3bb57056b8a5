#include "graphs/survey.h"

#include "codelets/gauge.h"
#include "graphs/sums.h"

/* Phases count as equal within this distance, which leaves room for links in quarter precision. */
static const double same_phase = 1e-2;

/* In fewer links than these, random phases could look alike by chance. */
enum { FEWEST_LINKS = 8, FEWEST_SCATTERED_LINKS = 27 };

static dcomplex mean_of(struct phase_sum sum)
{
    return d_scale(1 / (PHASE_UNIT * fmax(sum.links, 1)), d_make(sum.re, sum.im));
}

static dcomplex phase_at(double angle)
{
    return d_make(cos(angle), sin(angle));
}

static double angle_of(struct phase_sum sum)
{
    return atan2(sum.im, sum.re);
}

static double distance(dcomplex a, dcomplex b)
{
    return sqrt(d_norm2(d_sub(a, b)));
}

static bool are_alike(struct phase_sum sum)
{
    return d_norm2(mean_of(sum)) > 0.998;
}

static dcomplex winding_of(const struct axis_survey *axis, int extent)
{
    if (axis->inner.links + axis->crossing.links < FEWEST_LINKS || !are_alike(axis->crossing) ||
        (extent > 1 && !are_alike(axis->inner)))
        return d_make(0, 0);
    return phase_at((extent - 1) * angle_of(axis->inner) + angle_of(axis->crossing));
}

/* Smeared links in U(3) have determinants that scatter around 1, but a sign still shows. */
static bool flips_at_boundary(const struct axis_survey *axis)
{
    return axis->crossing.links >= FEWEST_SCATTERED_LINKS &&
           d_mul(mean_of(axis->crossing), d_conj(mean_of(axis->inner))).re < -0.8;
}

/* Staggered phases differ from one program to the next, but all multiply every plaquette by -1. */
static bool negates_every_plaquette(const struct axis_survey axes[AXES])
{
    for (int mu = 0; mu < AXES; mu++) {
        for (int nu = 0; nu < mu; nu++) {
            const dcomplex one_way =
                d_mul(mean_of(axes[mu].corner[mu]), mean_of(axes[nu].corner[mu]));
            const dcomplex other_way =
                d_mul(mean_of(axes[nu].corner[nu]), mean_of(axes[mu].corner[nu]));
            if (!(d_mul(one_way, d_conj(other_way)).re < -0.99))
                return false;
        }
    }
    return true;
}

static bool fixes_first_slice(const struct axis_survey axes[AXES], struct point dims)
{
    const int64_t slice = volume(dims) / dims.x[3];
    for (int mu = 0; mu < 3; mu++)
        if (axes[mu].diagonal[0] != (double)slice || axes[mu].diagonal[1] != 0)
            return false;
    return dims.x[3] > 1;
}

struct link_survey survey_links(const struct field *links)
{
    struct sums total = real_sums_over(links, AXES * AXIS_SURVEY_SUMS);
    FOR_TILES(t, links)
        insert_survey(links, sums_next_zeros(&total), t);
    double sums[AXES * AXIS_SURVEY_SUMS];
    sums_read_reals(&total, sums);
    struct axis_survey axes[AXES];
    memcpy(axes, sums, sizeof axes);

    struct link_survey survey = {.holds_staggered_phases = negates_every_plaquette(axes),
                                 .is_open = axes[3].crossing.links == 0 && axes[3].inner.links > 0,
                                 .has_fixed_first_slice =
                                     fixes_first_slice(axes, links->layout.dims)};
    for (int mu = 0; mu < AXES; mu++) {
        const struct axis_survey *axis = &axes[mu];
        survey.winding[mu] = winding_of(axis, links->layout.dims.x[mu]);
        survey.holds_sign[mu] =
            distance(survey.winding[mu], d_make(-1, 0)) < same_phase || flips_at_boundary(axis);
        survey.holds_spread_phase[mu] =
            are_alike(axis->inner) && fabs(angle_of(axis->inner)) > same_phase / 10;
    }
    return survey;
}

bool survey_finds_angle(const struct link_survey *survey, int mu, double theta)
{
    const dcomplex expected = phase_at(3 * theta);
    return distance(expected, d_make(1, 0)) > 2 * same_phase &&
           distance(expected, survey->winding[mu]) < same_phase;
}
