#include "src/cli/sources.h"

#include "src/cli/inputs.h"
#include "src/cli/values.h"

#include <stdlib.h>

bool check_source_site(struct job *job, const struct options *options, const int dims[4])
{
    const int *site = options->source_at;
    for (int mu = 0; mu < 4; mu++)
        if (site[mu] >= dims[mu])
            return job_fail(job, "--source-at has %c = %d, which is outside the %s lattice",
                            "xyzt"[mu], site[mu], extents_text(dims).text);
    if (has_time_boundaries(options) &&
        (site[3] == 0 || (options->boundary_t == TIME_OPEN && site[3] == dims[3] - 1)))
        return job_fail(job,
                        "with --boundary-t %s quark fields vanish at t = %d; move --source-at "
                        "off the boundary",
                        boundary_name(options->boundary_t), site[3]);
    const bool odd = (site[0] + site[1] + site[2] + site[3]) % 2;
    if (given(options, OPT(SCHUR)) && odd != (options->schur == SCHUR_ODD))
        return job_fail(job,
                        "the site %d,%d,%d,%d is %s, so --source point is empty for this --schur; "
                        "give another with --source-at",
                        site[0], site[1], site[2], site[3], odd ? "odd" : "even");
    return true;
}

/* The site's position in the host's copy, or -1 if it is another rank's. */
static int64_t local_index(const struct host_copy *host, const int site[4])
{
    int64_t index = 0;
    for (int mu = 3; mu >= 0; mu--) {
        const int x = site[mu] - host->origin[mu];
        if (x < 0 || x >= host->extent[mu])
            return -1;
        index = index * host->extent[mu] + x;
    }
    return index;
}

bool make_point_sources(struct job *job, const struct options *options, const starmg_operator *op,
                        starmg_field **sources)
{
    starmg_field_spec spec;
    struct host_copy host = {0};
    if (!spinor_spec(job, op, 1, &spec) || !check_source_site(job, options, spec.dims))
        return false;
    const int n = spec.vectors = spec.spins * spec.colours;
    if (!job_call(job, starmg_field_create(job->context, &spec, sources)) ||
        !make_host_copy(job, *sources, &host))
        return false;
    /* The site's components of the sources form a unit matrix. */
    const int64_t index = local_index(&host, options->source_at);
    for (int k = 0; index >= 0 && k < n; k++)
        host.values[(index * n + k) * n + k].re = 1;
    const bool made = job_call(job, starmg_field_import(*sources, host.values, STARMG_DOUBLE));
    free(host.values);
    return made;
}
