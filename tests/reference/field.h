/* Fields of complex matrices on a whole periodic lattice, and their site-by-site algebra.
 *
 * Sites are in C order [t][z][y][x] and matrices are row-major, as in the public interface. So a
 * spinor is n x 1, N vectors are n x N, links are 12 x 3, a clover term is 12 x 6 and Y is 8n x n.
 * A function that returns a field takes it from the pool and changes none of its arguments. */
#ifndef TESTS_REFERENCE_FIELD_H
#define TESTS_REFERENCE_FIELD_H

#include "pool.h"

#include <complex.h>
#include <stdint.h>

/* Extents or coordinates, along x, y, z and t. */
typedef struct {
    int at[4];
} ref_coords;

#define XYZT(x, y, z, t) ((ref_coords){{x, y, z, t}})

typedef struct {
    ref_coords dims;
    int rows;
    int columns;
    double complex *values;
} ref_field;

ref_coords ref_coords_from(const int values[4]);
size_t ref_volume(ref_coords dims);
ref_coords ref_position(ref_coords dims, size_t site);

/* Positions outside the lattice wrap around. */
size_t ref_site(ref_coords dims, ref_coords position);
int ref_parity(ref_coords dims, size_t site);

static inline double complex *ref_entry(ref_field f, size_t site, int row, int column)
{
    return &f.values[(site * f.rows + row) * f.columns + column];
}

/* The complex numbers in the whole field. */
size_t ref_length(ref_field f);

ref_field ref_zero(ref_coords dims, int rows, int columns);
ref_field ref_identity(ref_coords dims, int order);

/* Steps a generator, and returns a number uniform in [0, 1). */
double ref_uniform(uint64_t *state);

/* Real and imaginary parts uniform in (-1, 1). */
ref_field ref_random(ref_coords dims, int rows, int columns, uint64_t seed);

/* sum += factor * term */
void ref_add(ref_field sum, double complex factor, ref_field term);

/* a + factor * b */
ref_field ref_sum(ref_field a, double complex factor, ref_field b);
ref_field ref_scaled(double complex factor, ref_field f);
ref_field ref_copy(ref_field f);

/* weight(x) f(x), for a 1 x 1 field of weights. */
ref_field ref_weighted(ref_field weight, ref_field f);

/* f on the sites of one parity, and zero on the others. */
ref_field ref_on_parity(int parity, ref_field f);

/* f(x + step * axis) */
ref_field ref_shifted(ref_field f, int axis, int step);

/* sum(to) += a(from) b(from) */
void ref_add_site_product(ref_field sum, size_t to, ref_field a, ref_field b, size_t from);
ref_field ref_product(ref_field a, ref_field b);
ref_field ref_adjoint(ref_field f);
ref_field ref_inverse(ref_field f);

/* The submatrix with its corner at (row, column). */
ref_field ref_submatrix(ref_field f, int row, int column, int rows, int columns);
void ref_add_submatrix(ref_field sum, int row, int column, double complex factor, ref_field term);

/* One of the square matrices stacked in f: a direction of links, a chirality of a clover term. */
ref_field ref_layer(ref_field f, int layer);
void ref_add_layer(ref_field sum, int layer, double complex factor, ref_field term);

/* The Frobenius norm over the whole lattice. */
double ref_norm(ref_field f);

#endif
