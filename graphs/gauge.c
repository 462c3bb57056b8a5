#include "graphs/gauge.h"

#include "codelets/gauge.h"
#include "graphs/copy.h"
#include "graphs/margins.h"
#include "graphs/sums.h"
#include "graphs/survey.h"

enum { OVERRELAXATIONS = 3 };

void gauge_randomise(const struct field *links, uint64_t seed)
{
    FOR_TILES(t, links)
        insert_start(links, true, seed, t);
}

/* Links along one axis on sites of one colour share no plaquette, so they are updated together. */
static void update_every_link(const struct field *links, struct heatbath_args update)
{
    for (update.mu = 0; update.mu < AXES; update.mu++) {
        for (update.colour = 0; update.colour < update.colours; update.colour++) {
            TEMPORARY struct field padded = with_margins(links, PLAQUETTE_REACH);
            FOR_TILES(t, links)
                insert_heatbath(update, &padded, links, t);
        }
    }
}

struct field gauge_generate(struct runtime *rt, struct point dims, double beta, uint64_t seed,
                            int sweeps)
{
    struct field links =
        field_create(rt, layout_with_few_cuts(&rt->tiling, dims), DOUBLE, LINKS_SHAPE);
    FOR_TILES(t, &links)
        insert_start(&links, false, seed, t);

    const bool all_even = !((dims.x[0] | dims.x[1] | dims.x[2] | dims.x[3]) & 1);
    struct heatbath_args update = {.colours = all_even ? 2 : 3, .beta = beta, .seed = seed};
    for (int sweep = 0; sweep < sweeps && runtime_ok(rt); sweep++) {
        update.sweep = sweep;
        for (int pass = 0; pass <= OVERRELAXATIONS; pass++) {
            update.overrelax = pass > 0;
            update_every_link(&links, update);
        }
        runtime_await(rt);
        runtime_report(rt, "heatbath sweeps", sweep + 1, sweeps);
    }
    copy_in_place(&links, layout_default(&rt->tiling, dims), DOUBLE);
    return links;
}

starmg_gauge_info gauge_measure(const struct field *links)
{
    TEMPORARY struct field in_double = copy_or_view(links, links->layout, DOUBLE);
    TEMPORARY struct field padded = with_margins(&in_double, PLAQUETTE_REACH);
    struct sums total = real_sums_over(&padded, GAUGE_SUMS);
    FOR_TILES(t, &padded)
        insert_plaquette(&padded, sums_next_zeros(&total), t);
    double sums[GAUGE_SUMS];
    sums_read_reals(&total, sums);

    const double sites = (double)volume(links->layout.dims);
    const struct link_survey survey = survey_links(&in_double);
    starmg_gauge_info info = {.size = sizeof(starmg_gauge_info),
                              .plaquette = sums[PLAQUETTE_SUM] / (3 * 6 * sites),
                              .link_trace = sums[TRACE_SUM] / (3 * AXES * sites),
                              .sign_folded = survey.holds_sign[3],
                              .open = survey.is_open,
                              .schroedinger = survey.has_fixed_first_slice,
                              .staggered_phases = survey.holds_staggered_phases};
    for (int mu = 0; mu < AXES; mu++)
        info.folded_boundary[mu] = survey.holds_sign[mu] ? M_PI : 0;
    return info;
}
