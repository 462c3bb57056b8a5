/* Maxima and faults (see core/tally.h) on the host: a tally for each tile, then combined over tiles
 * and ranks. Sums are in graphs/sums.h.
 *
 * Each of the ways to finish a tally is collective, waits for its tasks, and frees it. */
#ifndef RUNTIME_TALLY_H
#define RUNTIME_TALLY_H

#include "core/tally.h"
#include "runtime/field.h"

struct tally {
    struct runtime *rt;
    struct point dims;
    enum parity_set parity; /* as in the field */
    int tiles, words;
    tally_word *values;
    starpu_data_handle_t *tile;
};

/* `words` zeros for each tile of a field. */
struct tally tally_create(const struct field *field, int words);

/* NULL if there is no tally. */
static inline starpu_data_handle_t tally_tile(const struct tally *tally, int t)
{
    return tally && tally->tile ? tally->tile[t] : NULL;
}

tally_word tally_finish_maximum(struct tally *tally);

/* For words that are each the maximum of the bits of doubles, none negative. Zeros after a failure.
 */
void tally_finish_peaks(struct tally *tally, double *peaks);

struct fault {
    char site[64]; /* "(x, y, z, t) = (1, 2, 3, 0)" */
    int detail;
};

/* True if a kernel reported a fault; `fault` is then the first on the lattice. */
bool tally_finish_fault(struct tally *tally, struct fault *fault);

#endif
