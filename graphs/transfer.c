#include "graphs/transfer.h"

#include "graphs/copy.h"

void transfer_set_vectors(struct transfer *p, const struct field *vectors, enum precision precision)
{
    struct runtime *rt = vectors->rt;
    const struct layout layout = layout_of_blocks(&rt->tiling, vectors->layout.dims, p->block);
    struct transfer next = *p;
    next.v = checked_copy_of(vectors, layout, arithmetic_of(precision), "the null vectors");

    struct tally faults = tally_create(&next.v, 1);
    FOR_TILES(t, &next.v)
        insert_orthonormalise(&next, &faults, t);
    struct fault fault;
    if (tally_finish_fault(&faults, &fault))
        error_set(&rt->error, STARMG_ERROR_DATA,
                  "vector %d (counted from 0) is zero, or depends on those before it, in one "
                  "chirality of the aggregate at %s; use other or fewer vectors",
                  fault.detail, fault.site);

    copy_in_place(&next.v, layout, precision);
    if (runtime_ok(rt))
        field_move(&p->v, &next.v);
    field_release(&next.v);
}

struct layout transfer_coarse_layout(const struct transfer *p)
{
    return layout_coarsened(p->v.layout, p->block);
}

void transfer_restrict(const struct transfer *p, const struct field *fine,
                       const struct field *coarse)
{
    FOR_TILES(t, &p->v)
        insert_restrict(p, fine, coarse, t);
}

void transfer_prolong(const struct transfer *p, const struct field *coarse,
                      const struct field *fine)
{
    FOR_TILES(t, &p->v)
        insert_prolong(p, coarse, fine, t);
}
