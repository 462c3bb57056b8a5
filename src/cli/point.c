#include "src/cli/point.h"

#include "src/cli/inputs.h"

#include <stdlib.h>

static double sum_of_squares(const starmg_complex_d *values, size_t count)
{
    long double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += values[k].re * values[k].re + values[k].im * values[k].im;
    return (double)sum;
}

bool pion_correlator(struct job *job, const starmg_field *solutions, double *pion)
{
    struct host_copy host = {0};
    const bool exported = make_host_copy(job, solutions, &host) &&
                          job_call(job, starmg_field_export(solutions, host.values, STARMG_DOUBLE));
    if (exported) {
        for (int t = 0; t < host.spec.dims[3]; t++) {
            const int slice = t - host.origin[3];
            const size_t count =
                slice >= 0 && slice < host.extent[3] ? host.entries / host.extent[3] : 0;
            pion[t] = count ? sum_of_squares(host.values + slice * count, count) : 0;
        }
        MPI_Allreduce(MPI_IN_PLACE, pion, host.spec.dims[3], MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    free(host.values);
    return exported;
}
