/* Kernels that make a packed clover term: clover from links, hermitian from a host's own term,
 * reweigh from the term for another kappa, and boundary for open and Schroedinger-functional time.
 */
#ifndef CORE_KERNELS_CLOVER_H
#define CORE_KERNELS_CLOVER_H

#include "core/gamma.h"
#include "core/su3.h"

/* Packs the Hermitian part of a block. */
SITE_FN void pack_hermitian(dcomplex *packed, const dcomplex *block)
{
    for (int r = 0; r < CLOVER_BLOCK; r++) {
        ((double *)packed)[r] = block[r * CLOVER_BLOCK + r].re;
        for (int c = 0; c < r; c++)
            packed[packed_lower_index(r, c)] = d_scale(
                0.5, d_add(block[r * CLOVER_BLOCK + c], d_conj(block[c * CLOVER_BLOCK + r])));
    }
}

/* Q_ab - Q_ab^+, with Q the four plaquettes at p that turn from a to b. */
SITE_FN su3 field_strength(const struct padded_links *links, struct point p, int a, int b)
{
    su3 q = plaquette(links, p, a, b);
    q = su3_add(q, 1, plaquette(links, p, b, ~a));
    q = su3_add(q, 1, plaquette(links, p, ~a, ~b));
    q = su3_add(q, 1, plaquette(links, p, ~b, a));
    return su3_add(q, -1, su3_adjoint(q));
}

/* The same for the plane of a and t on the last slice of a Schroedinger functional, where the two
 * later plaquettes close with its boundary values. */
LARGE_FN su3 final_field_strength(const struct clover_args *args, struct point p, int a)
{
    const struct padded_links *links = &args->around;
    su3 beyond = su3_diagonal(0);
    for (int i = 0; i < 3; i++)
        beyond.e[i][i] = args->beyond.diagonal[a][i];
    su3 q = su3_mul(link_from(links, p, a), su3_adjoint(staple(links, p, a, 3, beyond)));
    q = su3_add(q, 1,
                su3_mul(staple(links, p, ~a, 3, su3_adjoint(beyond)),
                        su3_adjoint(link_from(links, p, ~a))));
    q = su3_add(q, 1, plaquette(links, p, ~a, ~3));
    q = su3_add(q, 1, plaquette(links, p, ~3, a));
    return su3_add(q, -1, su3_adjoint(q));
}

/* block -= weight g_a g_b f, within one chirality. */
SITE_FN void subtract_plane(dcomplex *block, int chirality, int a, int b, double weight, su3 f)
{
    const starmg_gamma g = starmg_gamma_product(gamma_matrix(a), gamma_matrix(b));
    for (int spin = 0; spin < 2; spin++) {
        const int column = starmg_gamma_column(g, spin),
                  power = starmg_gamma_power(g, 2 * chirality + spin);
        FOR_COLOURS(i, j) {
            dcomplex *entry = &block[(3 * spin + i) * CLOVER_BLOCK + 3 * column + j];
            *entry = d_sub(*entry, d_scale(weight, d_rotate(f.e[i][j], power)));
        }
    }
}

SHARED_FN int64_t clover_items(const struct clover_args *a)
{
    return volume(a->extent);
}

SITE_FN void clover_item(const struct clover_args *args, int64_t site)
{
    const struct point p = point_at(site, args->extent);
    dcomplex blocks[2][CLOVER_BLOCK * CLOVER_BLOCK];
    for (int k = 0; k < CLOVER_BLOCK * CLOVER_BLOCK; k++)
        blocks[0][k] = blocks[1][k] = d_make(k % (CLOVER_BLOCK + 1) == 0, 0);
    for (int b = 1; b < AXES; b++) {
        for (int a = 0; a < b; a++) {
            const su3 f = b == 3 && args->beyond.exist && p.x[3] == args->last_time
                              ? final_field_strength(args, p, a)
                              : field_strength(&args->around, p, a, b);
            for (int chirality = 0; chirality < 2; chirality++)
                subtract_plane(blocks[chirality], chirality, a, b,
                               b == 3 ? args->time_weight : args->space_weight, f);
        }
    }
    for (int chirality = 0; chirality < 2; chirality++)
        pack_hermitian((dcomplex *)args->out + (2 * site + chirality) * PACKED_BLOCK_ENTRIES,
                       blocks[chirality]);
}

SHARED_FN int64_t hermitian_items(const struct hermitian_args *a)
{
    return 2 * volume(a->box.extent);
}

SITE_FN void hermitian_item(const struct hermitian_args *a, int64_t item)
{
    const dcomplex *block = (const dcomplex *)a->in + item * CLOVER_BLOCK * CLOVER_BLOCK;
    double size = 0, excess = 0;
    for (int r = 0; r < CLOVER_BLOCK; r++) {
        for (int c = 0; c < CLOVER_BLOCK; c++) {
            size += d_norm2(block[r * CLOVER_BLOCK + c]);
            excess +=
                d_norm2(d_sub(block[r * CLOVER_BLOCK + c], d_conj(block[c * CLOVER_BLOCK + r])));
        }
    }
    if (excess > a->tolerance * a->tolerance * size)
        tally_fault(a->faults.word,
                    global_index(&a->box, point_at(item / 2, a->box.extent), a->faults.dims), 0);
    pack_hermitian((dcomplex *)a->out + item * PACKED_BLOCK_ENTRIES, block);
}

SHARED_FN int64_t reweigh_items(const struct reweigh_args *a)
{
    return 2 * a->sites * PACKED_BLOCK_ENTRIES;
}

/* An entry of the unit matrix, counted through any number of packed blocks. */
SITE_FN dcomplex packed_one(int64_t entry)
{
    const double diagonal = entry % PACKED_BLOCK_ENTRIES < CLOVER_BLOCK / 2;
    return d_make(diagonal, diagonal);
}

/* 1 + ratio (C - 1) */
SITE_FN void reweigh_item(const struct reweigh_args *a, int64_t item)
{
    const dcomplex one = packed_one(item), entry = ((const dcomplex *)a->in)[item];
    ((dcomplex *)a->out)[item] = d_add(one, d_scale(a->ratio, d_sub(entry, one)));
}

SHARED_FN int64_t boundary_items(const struct boundary_args *a)
{
    return volume(a->box.extent);
}

SITE_FN void boundary_item(const struct boundary_args *a, int64_t site)
{
    const int t = a->box.origin.x[3] + point_at(site, a->box.extent).x[3];
    const bool resets = a->starts_from_one || t == 0 || t > a->terms.last_time;
    const double term = t == 1 ? a->terms.first : t == a->terms.last_time ? a->terms.last : 0;
    dcomplex *packed = (dcomplex *)a->packed + site * PACKED_SITE_ENTRIES;
    for (int k = 0; k < PACKED_SITE_ENTRIES && (resets || term != 0); k++)
        packed[k] = d_add(resets ? packed_one(k) : packed[k], d_scale(term, packed_one(k)));
}

#endif
