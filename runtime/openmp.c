#define _GNU_SOURCE // NOLINT: for sets of cores
#include "runtime/openmp.h"

#include <sched.h>
#include <stdbool.h>

/* The library does not link with OpenMP, so these are NULL unless the host does. */
int omp_get_proc_bind(void) __attribute__((weak));
int omp_get_num_places(void) __attribute__((weak));
int omp_get_place_num_procs(int place) __attribute__((weak));
void omp_get_place_proc_ids(int place, int *ids) __attribute__((weak));

static _Thread_local cpu_set_t former;
static _Thread_local bool is_widened;

static void add_place(int place, cpu_set_t *cores)
{
    int ids[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE)
        return;
    omp_get_place_proc_ids(place, ids);
    for (int k = 0; k < count; k++)
        CPU_SET(ids[k], cores);
}

void openmp_widen_binding(void)
{
    if (!omp_get_num_places || !omp_get_proc_bind())
        return;
    const int places = omp_get_num_places();
    if (sched_getaffinity(0, sizeof former, &former) != 0)
        return;
    cpu_set_t cores = former;
    for (int place = 0; place < places; place++)
        add_place(place, &cores);
    is_widened = sched_setaffinity(0, sizeof cores, &cores) == 0;
}

void openmp_restore_binding(void)
{
    if (is_widened)
        sched_setaffinity(0, sizeof former, &former);
    is_widened = false;
}
