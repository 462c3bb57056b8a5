/* The pool is a linked list of allocations, newest first. */
#include "pool.h"

#include <stdio.h>
#include <stdlib.h>

struct allocation {
    struct allocation *older;
    max_align_t bytes[];
};

static struct allocation *newest;
static size_t allocations;

void *ref_allocate(size_t bytes)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + bytes);
    if (!allocation) {
        perror("reference");
        abort();
    }
    allocation->older = newest;
    newest = allocation;
    allocations++;
    return allocation->bytes;
}

size_t ref_mark(void)
{
    return allocations;
}

void ref_release(size_t mark)
{
    for (; allocations > mark; allocations--) {
        struct allocation *older = newest->older;
        free(newest);
        newest = older;
    }
}
