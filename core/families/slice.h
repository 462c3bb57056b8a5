/* What the kernels of a family of operators work on.
 *
 * A family supplies, for the rows of one `group` of a site and one strip of columns:
 *
 *   family_apply    the operator on spinors;
 *   family_av       A^-1 on spinors;
 *   family_uv       one hop's link times the neighbour's right vectors of one chirality;
 *   family_project  what that product adds to the two panels;
 *   family_site     what the site term adds to them.
 *
 * A panel is the rows of a group in one chirality: panel 0 in that of the right vectors, panel 1 in
 * the other. Contracting the panels with the left vectors is the same for every family. */
#ifndef CORE_FAMILIES_SLICE_H
#define CORE_FAMILIES_SLICE_H

#include "core/args.h"
#include "core/gamma.h"
#include "core/matrix.h"

enum { MAX_PANEL_ROWS = 6, MAX_UV_ROWS = 2 * COARSE_PANEL };

typedef strip panel[MAX_PANEL_ROWS];

struct slice {
    struct point p; /* within the tile */
    int64_t site;
    int group;
    int column;    /* the strip's first */
    int columns;   /* of the spinors, or N */
    int left;      /* columns - column */
    int chirality; /* of the right vectors, when coarsening */
};

SITE_FN void slice_move_to(struct slice *s, int column)
{
    s->column = column;
    s->left = s->columns - column;
}

/* The slice's columns of a spinor record. */
SITE_FN struct matrix spinor_in(const void *record, const struct slice *s)
{
    return plain_matrix((const cplx *)record + s->column, s->columns);
}

SITE_FN struct matrix spinor_at(const void *tile, int64_t site, int rows, const struct slice *s)
{
    return spinor_in((const cplx *)tile + site * rows * s->columns, s);
}

SITE_FN struct matrix spinor_beside(const struct hop_args *a, int rows, const struct slice *s,
                                    int mu, int steps)
{
    const size_t bytes = sizeof(cplx) * (size_t)(rows * s->columns);
    return spinor_in(neighbour(&a->in, a->op.box.extent, s->p, mu, steps, bytes), s);
}

/* Link `part` of the site that lies `steps` (zero or negative) along the hop's axis. */
SITE_FN struct matrix link_of(const struct dirac_tile *op, const struct slice *s, int hop,
                              int steps, int parts, int part, int rows)
{
    const struct neighbourhood *links = &op->links[hop / AXES];
    if (steps == 0)
        return stored_matrix(links->tile, s->site * parts + part, rows, rows);
    const size_t bytes = (size_t)parts * stored_bytes(rows * rows);
    return stored_matrix(neighbour(links, op->box.extent, s->p, hop % AXES, steps, bytes), part,
                         rows, rows);
}

/* The slice's columns of the right vectors, `steps` along mu. */
SITE_FN struct matrix right_vectors(const struct contract_args *a, const struct slice *s, int rows,
                                    bool wide, int mu, int steps)
{
    const int width = wide ? 2 * s->columns : s->columns;
    const struct matrix m = steps == 0
                                ? stored_matrix(a->right.tile, s->site, rows, width)
                                : stored_matrix(neighbour(&a->right, a->op.box.extent, s->p, mu,
                                                          steps, stored_bytes(rows * width)),
                                                0, rows, width);
    return submatrix(m, 0, s->column + (wide ? s->chirality * s->columns : 0));
}

/* sum += w v */
SITE_FN void strips_add(strip *sum, int count, real w, const strip *v)
{
    UNROLL
    for (int r = 0; r < count; r++)
        sum[r] = strip_fma(sum[r], w, v[r]);
}

#endif
