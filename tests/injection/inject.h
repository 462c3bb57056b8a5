/* Makes the library's allocations and writes fail. The program must be linked with the library's
 * objects, and with --wrap for malloc and calloc. */
#ifndef TESTS_INJECTION_INJECT_H
#define TESTS_INJECTION_INJECT_H

#include <stdbool.h>

enum fault {
    ONE_ALLOCATION,
    ALL_LATER_ALLOCATIONS,
    ONE_WRITE /* or a step that goes with it: reserving space, flushing or renaming */
};

/* Starts a series, in which every fault strikes a new place: for an allocation, a call stack. */
void fault_series(enum fault fault);

/* The fault strikes between these two, if it finds a new place. The second tells whether it did. */
void fault_arm(void);
bool fault_disarm(void);

#endif
