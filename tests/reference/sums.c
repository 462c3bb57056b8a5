#include "sums.h"

#include <math.h>

/* By halves, since a million terms in a row would lose more digits than long double adds. */
static ref_total dot_of_sites(ref_field x, ref_field y, size_t first, size_t end)
{
    if (end - first > 1) {
        const size_t middle = (first + end) / 2;
        const ref_total a = dot_of_sites(x, y, first, middle), b = dot_of_sites(x, y, middle, end);
        return (ref_total){a.value + b.value, a.size + b.size};
    }
    const size_t entries = (size_t)x.rows * x.columns;
    ref_total total = {0};
    for (size_t i = first * entries; i < end * entries; i++) {
        const long double complex term = conjl(x.values[i]) * (long double complex)y.values[i];
        total.value += term;
        total.size += fabsl(creall(term)) + fabsl(cimagl(term));
    }
    return total;
}

ref_total ref_dot(ref_field x, ref_field y)
{
    return dot_of_sites(x, y, 0, ref_volume(x.dims));
}

ref_total ref_real_dot(ref_field x, ref_field y)
{
    const ref_total total = ref_dot(x, y);
    return (ref_total){creall(total.value), total.size};
}

ref_total ref_norm1(ref_field x)
{
    long double sum = 0;
    for (size_t i = 0; i < ref_length(x); i++)
        sum += fabsl(creal(x.values[i])) + fabsl(cimag(x.values[i]));
    return (ref_total){sum, sum};
}

ref_total ref_mean_ratio(ref_field x, ref_field r, int parity)
{
    long double sum = 0, sites = 0;
    for (size_t site = 0; site < ref_volume(x.dims); site++) {
        if (ref_parity(x.dims, site) == 1 - parity)
            continue;
        const long double x2 = creall(dot_of_sites(x, x, site, site + 1).value);
        sum += x2 > 0 ? creall(dot_of_sites(r, r, site, site + 1).value) / x2 : 1;
        sites++;
    }
    return (ref_total){sum / sites, sum / sites};
}
