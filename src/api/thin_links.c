#include "src/api/thin_links.h"

#include "graphs/survey.h"
#include "src/api/call.h"

static bool check_angle(struct error *error, const starmg_operator_options *o,
                        const struct link_survey *survey, int mu)
{
    const bool sign = survey->holds_sign[mu];
    if (o->boundary[mu] == 0 || !(sign || survey_finds_angle(survey, mu, o->boundary[mu])))
        return true;
    return error_set(
        error, STARMG_ERROR_ARGUMENT,
        "the links already hold the %s along %c, and boundary[%d] = %g would go on top "
        "of it; leave that zero, or set links_as_given to have both",
        sign ? "antiperiodic sign" : "boundary phase", "xyzt"[mu], mu, o -> boundary[mu]);
}

static bool check_time_boundary(struct error *error, const starmg_operator_options *o,
                                const struct link_survey *survey)
{
    const bool periodic = o->time_boundary == STARMG_TIME_PERIODIC;
    const bool ends_in_sf = !periodic && o->time_boundary != STARMG_TIME_OPEN;
    const bool *spread = survey->holds_spread_phase;
    return refuse_if(error, survey->is_open && o->time_boundary != STARMG_TIME_OPEN,
                     "the links are open: the time links of the last slice are zero. For openQCD's "
                     "operator set time_boundary to STARMG_TIME_OPEN and give cf; for zero links "
                     "and no boundary terms, set links_as_given") &&
           refuse_if(error, survey->has_fixed_first_slice && periodic,
                     "the links have the boundary values of a Schroedinger functional at time 0. "
                     "For openQCD's operator set time_boundary to STARMG_TIME_SF and give cf and "
                     "phi_prime; for no boundary terms, set links_as_given") &&
           refuse_if(error,
                     ends_in_sf && (o->csw != 0 || o->csw_time != 0) &&
                         (spread[0] || spread[1] || spread[2]),
                     "the spatial links hold a phase that the boundary values at time T would "
                     "lack; import them after openQCD's unset_ud_phase(), and give theta as "
                     "boundary with spread_boundary");
}

void check_thin_links(const starmg_operator_options *options, const struct field *thin,
                      bool has_open_boundaries)
{
    if (options->links_as_given)
        return;
    struct error *error = &thin->rt->error;
    const struct link_survey survey = survey_links(thin);
    refuse_if(error, survey.holds_staggered_phases,
              "the thin links hold staggered phases, which make every plaquette negative; take "
              "them out first, as MILC's rephase(OFF) does");
    for (int mu = 0; mu < AXES; mu++)
        check_angle(error, options, &survey, mu);
    if (has_open_boundaries)
        check_time_boundary(error, options, &survey);
}
