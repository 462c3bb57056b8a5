/* Lattice geometry and the algebra of matrix fields, by their definitions. */
#include "field.h"

#include <assert.h>
#include <math.h>

ref_coords ref_coords_from(const int values[4])
{
    return XYZT(values[0], values[1], values[2], values[3]);
}

size_t ref_volume(ref_coords dims)
{
    return (size_t)dims.at[0] * dims.at[1] * dims.at[2] * dims.at[3];
}

ref_coords ref_position(ref_coords dims, size_t site)
{
    ref_coords position;
    for (int axis = 0; axis < 4; axis++) {
        position.at[axis] = (int)(site % dims.at[axis]);
        site /= dims.at[axis];
    }
    return position;
}

size_t ref_site(ref_coords dims, ref_coords position)
{
    size_t site = 0;
    for (int axis = 3; axis >= 0; axis--) {
        int extent = dims.at[axis];
        site = site * extent + (position.at[axis] % extent + extent) % extent;
    }
    return site;
}

int ref_parity(ref_coords dims, size_t site)
{
    ref_coords x = ref_position(dims, site);
    return (x.at[0] + x.at[1] + x.at[2] + x.at[3]) % 2;
}

size_t ref_length(ref_field f)
{
    return ref_volume(f.dims) * f.rows * f.columns;
}

ref_field ref_zero(ref_coords dims, int rows, int columns)
{
    ref_field f = {dims, rows, columns, NULL};
    f.values = ref_allocate(ref_length(f) * sizeof *f.values);
    return f;
}

ref_field ref_identity(ref_coords dims, int order)
{
    ref_field one = ref_zero(dims, order, order);
    for (size_t site = 0; site < ref_volume(dims); site++)
        for (int i = 0; i < order; i++)
            *ref_entry(one, site, i, i) = 1;
    return one;
}

/* Knuth's 64-bit linear congruence, with the high bits mixed so that near seeds look unrelated. */
double ref_uniform(uint64_t *state)
{
    const uint64_t multiplier = UINT64_C(6364136223846793005);
    *state = *state * multiplier + UINT64_C(1442695040888963407);
    uint64_t mixed = (*state ^ (*state >> 29)) * multiplier;
    return ldexp((double)(mixed >> 11), -53);
}

ref_field ref_random(ref_coords dims, int rows, int columns, uint64_t seed)
{
    ref_field f = ref_zero(dims, rows, columns);
    for (size_t i = 0; i < ref_length(f); i++) {
        double real = 2 * ref_uniform(&seed) - 1;
        double imaginary = 2 * ref_uniform(&seed) - 1;
        f.values[i] = real + I * imaginary;
    }
    return f;
}

/* y += a x. Nearly all the time goes here, and C's complex product does not vectorise. */
static void add_multiple(double complex *y, double complex a, const double complex *x, size_t count)
{
    double(*to)[2] = (double(*)[2])y;
    for (size_t i = 0; i < count; i++) {
        double real = creal(a) * creal(x[i]) - cimag(a) * cimag(x[i]);
        double imaginary = creal(a) * cimag(x[i]) + cimag(a) * creal(x[i]);
        to[i][0] += real;
        to[i][1] += imaginary;
    }
}

void ref_add(ref_field sum, double complex factor, ref_field term)
{
    assert(sum.columns == term.columns && ref_length(sum) == ref_length(term));
    add_multiple(sum.values, factor, term.values, ref_length(sum));
}

ref_field ref_sum(ref_field a, double complex factor, ref_field b)
{
    ref_field sum = ref_copy(a);
    ref_add(sum, factor, b);
    return sum;
}

ref_field ref_scaled(double complex factor, ref_field f)
{
    ref_field scaled = ref_zero(f.dims, f.rows, f.columns);
    ref_add(scaled, factor, f);
    return scaled;
}

ref_field ref_copy(ref_field f)
{
    return ref_scaled(1, f);
}

static void add_site(ref_field sum, size_t to, double complex factor, ref_field term, size_t from)
{
    add_multiple(ref_entry(sum, to, 0, 0), factor, ref_entry(term, from, 0, 0),
                 (size_t)sum.rows * sum.columns);
}

ref_field ref_weighted(ref_field weight, ref_field f)
{
    ref_field weighted = ref_zero(f.dims, f.rows, f.columns);
    for (size_t site = 0; site < ref_volume(f.dims); site++)
        add_site(weighted, site, weight.values[site], f, site);
    return weighted;
}

ref_field ref_on_parity(int parity, ref_field f)
{
    ref_field mask = ref_zero(f.dims, 1, 1);
    for (size_t site = 0; site < ref_volume(f.dims); site++)
        mask.values[site] = ref_parity(f.dims, site) == parity;
    return ref_weighted(mask, f);
}

ref_field ref_shifted(ref_field f, int axis, int step)
{
    ref_field shifted = ref_zero(f.dims, f.rows, f.columns);
    for (size_t site = 0; site < ref_volume(f.dims); site++) {
        ref_coords neighbour = ref_position(f.dims, site);
        neighbour.at[axis] += step;
        add_site(shifted, site, 1, f, ref_site(f.dims, neighbour));
    }
    return shifted;
}

void ref_add_site_product(ref_field sum, size_t to, ref_field a, ref_field b, size_t from)
{
    assert(a.columns == b.rows && sum.rows == a.rows && sum.columns == b.columns);
    for (int i = 0; i < a.rows; i++)
        for (int k = 0; k < a.columns; k++)
            if (*ref_entry(a, from, i, k) != 0)
                add_multiple(ref_entry(sum, to, i, 0), *ref_entry(a, from, i, k),
                             ref_entry(b, from, k, 0), b.columns);
}

ref_field ref_product(ref_field a, ref_field b)
{
    ref_field product = ref_zero(a.dims, a.rows, b.columns);
    for (size_t site = 0; site < ref_volume(a.dims); site++)
        ref_add_site_product(product, site, a, b, site);
    return product;
}

ref_field ref_adjoint(ref_field f)
{
    ref_field adjoint = ref_zero(f.dims, f.columns, f.rows);
    for (size_t site = 0; site < ref_volume(f.dims); site++)
        for (int i = 0; i < f.rows; i++)
            for (int j = 0; j < f.columns; j++)
                *ref_entry(adjoint, site, j, i) = conj(*ref_entry(f, site, i, j));
    return adjoint;
}

static int pivot_row(ref_field f, size_t site, int column)
{
    int pivot = column;
    for (int row = column + 1; row < f.rows; row++)
        if (cabs(*ref_entry(f, site, row, column)) > cabs(*ref_entry(f, site, pivot, column)))
            pivot = row;
    return pivot;
}

/* One Gauss-Jordan step: row operations turn column k into the k-th unit vector. */
static void eliminate(ref_field f, size_t site, int k)
{
    double complex *row = ref_entry(f, site, k, 0);
    double complex *pivot = ref_entry(f, site, pivot_row(f, site, k), 0);
    double complex reciprocal = 1 / pivot[k];
    for (int j = 0; j < f.columns; j++) {
        double complex normalised = pivot[j] * reciprocal;
        pivot[j] = row[j];
        row[j] = normalised;
    }
    for (int i = 0; i < f.rows; i++)
        if (i != k)
            add_multiple(ref_entry(f, site, i, 0), -*ref_entry(f, site, i, k), row, f.columns);
}

ref_field ref_inverse(ref_field f)
{
    int n = f.rows;
    ref_field augmented = ref_zero(f.dims, n, 2 * n);
    ref_add_submatrix(augmented, 0, 0, 1, f);
    ref_add_submatrix(augmented, 0, n, 1, ref_identity(f.dims, n));
    for (size_t site = 0; site < ref_volume(f.dims); site++)
        for (int k = 0; k < n; k++)
            eliminate(augmented, site, k);
    return ref_submatrix(augmented, 0, n, n, n);
}

ref_field ref_submatrix(ref_field f, int row, int column, int rows, int columns)
{
    assert(row + rows <= f.rows && column + columns <= f.columns);
    ref_field part = ref_zero(f.dims, rows, columns);
    for (size_t site = 0; site < ref_volume(f.dims); site++)
        for (int i = 0; i < rows; i++)
            add_multiple(ref_entry(part, site, i, 0), 1, ref_entry(f, site, row + i, column),
                         columns);
    return part;
}

void ref_add_submatrix(ref_field sum, int row, int column, double complex factor, ref_field term)
{
    assert(row + term.rows <= sum.rows && column + term.columns <= sum.columns);
    for (size_t site = 0; site < ref_volume(sum.dims); site++)
        for (int i = 0; i < term.rows; i++)
            add_multiple(ref_entry(sum, site, row + i, column), factor, ref_entry(term, site, i, 0),
                         term.columns);
}

ref_field ref_layer(ref_field f, int layer)
{
    return ref_submatrix(f, layer * f.columns, 0, f.columns, f.columns);
}

void ref_add_layer(ref_field sum, int layer, double complex factor, ref_field term)
{
    ref_add_submatrix(sum, layer * sum.columns, 0, factor, term);
}

double ref_norm(ref_field f)
{
    long double sum = 0;
    for (size_t i = 0; i < ref_length(f); i++)
        sum += creal(f.values[i] * conj(f.values[i]));
    return sqrt((double)sum);
}
