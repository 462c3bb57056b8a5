/* Restriction, prolongation and Gram-Schmidt, with P as a dense matrix on each site. */
#include "transfer.h"

ref_coords ref_coarse_dims(ref_coords dims, ref_coords block)
{
    for (int axis = 0; axis < 4; axis++)
        dims.at[axis] /= block.at[axis];
    return dims;
}

size_t ref_aggregate(ref_coords dims, ref_coords block, size_t site)
{
    return ref_site(ref_coarse_dims(dims, block), ref_coarse_dims(ref_position(dims, site), block));
}

ref_transfer ref_split_by_chirality(ref_field vectors, int spins, ref_coords block)
{
    int n = vectors.columns;
    ref_field p = ref_zero(vectors.dims, vectors.rows, 2 * n);
    for (size_t site = 0; site < ref_volume(p.dims); site++)
        for (int row = 0; row < p.rows; row++) {
            int chirality = spins == 1 ? ref_parity(p.dims, site) : 2 * row >= p.rows;
            for (int k = 0; k < n; k++)
                *ref_entry(p, site, row, chirality * n + k) = *ref_entry(vectors, site, row, k);
        }
    return (ref_transfer){block, p};
}

ref_field ref_restrict(ref_transfer p, ref_field fine)
{
    ref_coords coarse_dims = ref_coarse_dims(fine.dims, p.block);
    ref_field coarse = ref_zero(coarse_dims, p.columns.columns, fine.columns);
    size_t mark = ref_mark();
    ref_field adjoint = ref_adjoint(p.columns);
    for (size_t site = 0; site < ref_volume(fine.dims); site++)
        ref_add_site_product(coarse, ref_aggregate(fine.dims, p.block, site), adjoint, fine, site);
    ref_release(mark);
    return coarse;
}

/* Every fine site gets the value of its aggregate. */
static ref_field spread(ref_field coarse, ref_coords dims, ref_coords block)
{
    ref_field fine = ref_zero(dims, coarse.rows, coarse.columns);
    for (size_t site = 0; site < ref_volume(dims); site++) {
        const double complex *value = ref_entry(coarse, ref_aggregate(dims, block, site), 0, 0);
        for (int i = 0; i < fine.rows * fine.columns; i++)
            ref_entry(fine, site, 0, 0)[i] = value[i];
    }
    return fine;
}

ref_field ref_prolong(ref_transfer p, ref_field coarse)
{
    return ref_product(p.columns, spread(coarse, p.columns.dims, p.block));
}

/* Restricting a vector with itself gives its squared norm on each aggregate and chirality. */
static ref_field normalised(ref_field vector, int spins, ref_coords block)
{
    ref_transfer halves = ref_split_by_chirality(vector, spins, block);
    ref_field factors = ref_restrict(halves, vector);
    for (size_t i = 0; i < ref_length(factors); i++)
        factors.values[i] = 1 / csqrt(factors.values[i]);
    return ref_prolong(halves, factors);
}

ref_field ref_orthonormalised(ref_field vectors, int spins, ref_coords block)
{
    ref_field done = ref_zero(vectors.dims, vectors.rows, vectors.columns);
    for (int k = 0; k < vectors.columns; k++) {
        size_t mark = ref_mark();
        ref_transfer earlier = ref_split_by_chirality(done, spins, block);
        ref_field vector = ref_submatrix(vectors, 0, k, vectors.rows, 1);
        for (int pass = 0; pass < 2; pass++)
            ref_add(vector, -1, ref_prolong(earlier, ref_restrict(earlier, vector)));
        ref_add_submatrix(done, 0, k, 1, normalised(vector, spins, block));
        ref_release(mark);
    }
    return done;
}
