/* Memory for the reference: a stack of allocations that is unwound as a whole, so that formulas can
 * be written as nested calls with nothing to free. */
#ifndef TESTS_REFERENCE_POOL_H
#define TESTS_REFERENCE_POOL_H

#include <stddef.h>

/* Zeroed bytes. Aborts when memory runs out. */
void *ref_allocate(size_t bytes);

/* ref_release frees all that was allocated since ref_mark gave `mark`; zero frees everything. */
size_t ref_mark(void);
void ref_release(size_t mark);

#endif
