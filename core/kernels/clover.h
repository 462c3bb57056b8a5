/* Kernels that make a packed clover term: clover from links, hermitian from a host's own term, and
 * reweigh from the term for another kappa. */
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
            const su3 f = field_strength(&args->around, p, a, b);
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

/* 1 + ratio (C - 1) */
SITE_FN void reweigh_item(const struct reweigh_args *a, int64_t item)
{
    const double diagonal = item % PACKED_BLOCK_ENTRIES < CLOVER_BLOCK / 2;
    const dcomplex one = d_make(diagonal, diagonal), entry = ((const dcomplex *)a->in)[item];
    ((dcomplex *)a->out)[item] = d_add(one, d_scale(a->ratio, d_sub(entry, one)));
}

#endif
