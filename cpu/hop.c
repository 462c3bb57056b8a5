/* The hop kernel on a CPU. */
#include "cpu/hop.h"

#include "cpu/coarse_hop.h"
#include "cpu/staggered_hop.h"
#include "cpu/wilson_hop.h"

#if STORAGE == 1 || STORAGE == 2
#include "cpu/stencil_hop.h"
#endif

SITE_FN void hop_all(enum family family, const struct hop_args *a)
{
    for (int64_t i = 0, items = hop_items(a); i < items; i++)
        hop_item(family, a->columns, false, a, i);
}

void VARIANT(hop)(const void *shared, void *stream)
{
    (void)stream;
    const struct hop_args args = *(const struct hop_args *)shared;
#if STORAGE == 1 || STORAGE == 2
    if (args.on_stencil) {
        stencil_hop(&args);
        return;
    }
#endif
    if (args.columns == 1 && args.op.family == WILSON_FAMILY)
        wilson_hop_one(&args);
    else if (args.columns == 1 && args.op.family == STAGGERED_FAMILY &&
             !is_fixed_point(STORED_PRECISION))
        staggered_hop_one(&args);
    else if (args.columns == 1 && args.op.family == COARSE_FAMILY)
        coarse_hop_one(&args);
    else
        FOR_FAMILY(args.op.family, hop_all, &args);
}
