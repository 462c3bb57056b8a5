/* The hop kernel on a CPU. */
#include "cpu/hop.h"

#include "core/kernels/hop.h"

SITE_FN void hop_all(enum family family, const struct hop_args *a)
{
    for (int64_t i = 0, items = hop_items(a); i < items; i++)
        hop_item(family, a->columns, a, i);
}

void VARIANT(hop)(const void *shared, void *stream)
{
    (void)stream;
    const struct hop_args args = *(const struct hop_args *)shared;
    FOR_FAMILY(args.op.family, hop_all, &args);
}
