/* What libFuzzer calls, and what its targets here have in common. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "runtime/error.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A parser refuses exactly when it has recorded one line that says why. Returns `accepted`. */
static inline bool verdict(bool accepted, const struct error *error)
{
    assert(accepted == (error->status == STARMG_SUCCESS));
    assert(accepted || (*error->message && !strchr(error->message, '\n')));
    return accepted;
}

#endif
