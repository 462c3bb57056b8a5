/* How kernels find, read and write the spinors of a tile.
 *
 * Only this file knows where a site's record lies and how it is stored. A kernel names a format, a
 * slot and some rows, so another way to store spinors is another format and no new kernel. Formats
 * exist only inside inlined code, where the compiler folds their constant members away. */
#ifndef CORE_SPINORS_H
#define CORE_SPINORS_H

#include "core/args.h"
#include "core/gamma.h"
#include "core/matrix.h"

enum { WILSON_HALF = 6, WILSON_ROWS = 12 };

struct spinor_format {
    int rows, columns; /* components of a site, and vectors in the batch */
    bool one_parity;   /* there is a record for every two sites */
    /* In the stored precision, which may be fixed point, and not in that of the arithmetic. Such a
     * record can only be read. */
    bool is_stored;
    /* Of four spins, only the two that a hop's projector leaves: see codelets/pack.c. */
    bool is_projected;
};

/* The record of one site. */
struct spinor {
    const void *record;
    struct spinor_format format;
};

SHARED_FN struct spinor_format plain_format(int rows, int columns, bool one_parity)
{
    const struct spinor_format format = {rows, columns, one_parity, false, false};
    return format;
}

SHARED_FN struct spinor_format stored_format(int rows, int columns)
{
    const struct spinor_format format = {rows, columns, false, true, false};
    return format;
}

SHARED_FN int spinor_entries(struct spinor_format format)
{
    return (format.is_projected ? format.rows / 2 : format.rows) * format.columns;
}

SHARED_FN size_t spinor_bytes(struct spinor_format format)
{
    return format.is_stored ? stored_bytes(spinor_entries(format))
                            : sizeof(cplx) * (size_t)spinor_entries(format);
}

/* ---- Finding a site ---- */

SITE_FN struct spinor spinor_at(const void *tile, struct spinor_format format, int64_t slot)
{
    const struct spinor psi = {(const char *)tile + (size_t)slot * spinor_bytes(format), format};
    return psi;
}

/* The spinor `steps` along mu from p, in a tile of that extent or in one of its faces.
 * `projected_faces` has a bit for each face that holds projected sites. */
SITE_FN struct spinor spinor_beside(const struct neighbourhood *around, unsigned projected_faces,
                                    struct spinor_format format, struct point extent,
                                    struct point p, int mu, int steps)
{
    const struct location at = location_beside(around, extent, p, mu, steps);
    format.is_projected =
        at.is_in_face && projected_faces >> face_number(steps > 0 ? FORWARD : BACKWARD, mu) & 1;
    return spinor_at(at.box, format, (uint32_t)at.site >> (int)format.one_parity);
}

/* For a record whose address is a multiple of 16, as that of any Wilson spinor is. */
SITE_FN struct spinor spinor_aligned(struct spinor psi)
{
    psi.record = WIDE(psi.record);
    return psi;
}

/* ---- Reading and writing it ---- */

/* The part of a spinor below and right of an entry. */
SITE_FN struct matrix spinor_matrix(struct spinor psi, int row, int column)
{
    const struct spinor_format f = psi.format;
    return submatrix(
        f.is_stored ? stored_matrix(psi.record, 0, f.is_projected ? f.rows / 2 : f.rows, f.columns)
                    : plain_matrix((const cplx *)psi.record, f.columns),
        row, column);
}

/* The address of an entry, which must be in the precision of the arithmetic. */
SITE_FN cplx *spinor_entry(struct spinor psi, int row, int column)
{
    return (cplx *)psi.record + (ptrdiff_t)row * psi.format.columns + column;
}

/* `count` rows of the strip that starts at `column`. */
SITE_FN void spinor_load(strip *v, struct spinor psi, int row, int count, int column)
{
    strips_load(v, count, spinor_matrix(psi, row, column), psi.format.columns - column);
}

/* Writes the first `valid` of such rows. */
SITE_FN void spinor_store(struct spinor psi, int row, int count, int valid, int column,
                          const strip *v)
{
    strips_store(spinor_entry(psi, row, column), psi.format.columns, v, count, valid,
                 psi.format.columns - column);
}

/* The upper two spins of (1 + sign g_mu) psi. A site that is projected already holds them, and
 * passes through the same arithmetic with lower spins of zero, which needs no branch. */
SITE_FN void spinor_load_projected(strip *half, struct spinor psi, int mu, real sign, int column)
{
    strip v[WILSON_ROWS];
    spinor_load(v, psi, 0, WILSON_HALF, column);
    strips_load(v + WILSON_HALF, WILSON_HALF, spinor_matrix(psi, WILSON_HALF, column),
                psi.format.is_projected ? 0 : psi.format.columns - column);
    strip_project(half, gamma_matrix(mu), sign, v);
}

/* On a CPU, prefetches a part of the Wilson spinor two slots ahead. The strips of this site
 * together cover all of it, in the order of memory. */
SITE_FN void spinor_prefetch(struct spinor psi, int column)
{
    prefetch((const char *)psi.record + 2 * spinor_bytes(psi.format) +
                 (size_t)column * WILSON_ROWS * sizeof(cplx),
             WILSON_ROWS * sizeof(strip));
}

#endif
