#include "runtime/tally.h"

#include "runtime/handle.h"

#include <stdio.h>
#include <stdlib.h>

struct tally tally_create(const struct field *field, int words)
{
    struct runtime *rt = field->rt;
    struct tally tally = {
        .rt = rt, .dims = field->layout.dims, .parity = field->parity, .words = words};
    /* The first row is for the combined words. */
    tally.values = runtime_allocate(rt, (size_t)(field->tiles + 1) * words, sizeof(tally_word));
    if (tally.values)
        tally.tile = runtime_allocate(rt, field->tiles, sizeof(starpu_data_handle_t));
    tally.tiles = tally.tile ? field->tiles : 0;
    FOR_TILES(t, &tally)
        tally.tile[t] = handle_wrap(rt, STARPU_MAIN_RAM, &tally.values[(size_t)(t + 1) * words],
                                    words * sizeof(tally_word));
    return tally;
}

/* Leaves the maximum over all tiles and ranks in the first row. False after any failure. */
static bool combine(struct tally *tally)
{
    tally_word *total = tally->values;
    runtime_submit_held_back(tally->rt);
    FOR_TILES(t, tally) {
        starpu_data_unregister(tally->tile[t]);
        const tally_word *row = &tally->values[(size_t)(t + 1) * tally->words];
        for (int k = 0; k < tally->words; k++)
            total[k] = STARPU_MAX(total[k], row[k]);
    }
    free(tally->tile);
    if (!runtime_agree(tally->rt))
        return false;
    MPI_Allreduce(MPI_IN_PLACE, total, tally->words, MPI_LONG_LONG, MPI_MAX, tally->rt->comm);
    return true;
}

tally_word tally_finish_maximum(struct tally *tally)
{
    const tally_word maximum = combine(tally) ? tally->values[0] : 0;
    free(tally->values);
    return maximum;
}

void tally_finish_peaks(struct tally *tally, double *peaks)
{
    if (combine(tally))
        memcpy(peaks, tally->values, tally->words * sizeof *peaks);
    else
        memset(peaks, 0, tally->words * sizeof *peaks);
    free(tally->values);
}

bool tally_finish_fault(struct tally *tally, struct fault *fault)
{
    const tally_word word = tally_finish_maximum(tally);
    if (word == 0)
        return false;
    int64_t site = (INT64_MAX - word) / FAULT_DETAILS;
    struct point p;
    for (int mu = 0; mu < AXES; mu++) {
        p.x[mu] = (int)(site % tally->dims.x[mu]);
        site /= tally->dims.x[mu];
    }
    if (tally->parity)
        p.x[0] = 2 * p.x[0] + (p.x[1] + p.x[2] + p.x[3] + (tally->parity == ODD_SITES)) % 2;
    snprintf(fault->site, sizeof fault->site, "(x, y, z, t) = (%d, %d, %d, %d)", p.x[0], p.x[1],
             p.x[2], p.x[3]);
    fault->detail = (int)((INT64_MAX - word) % FAULT_DETAILS);
    return true;
}
