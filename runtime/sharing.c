#include "runtime/sharing.h"

#include <stdbool.h>

void sharing_cores(hwloc_topology_t topology, int index, int parts, hwloc_cpuset_t cores)
{
    hwloc_bitmap_singlify_per_core(topology, cores, 0);
    const int total = hwloc_get_nbobjs_inside_cpuset_by_type(topology, cores, HWLOC_OBJ_PU);
    const int first = total * index / parts, end = total * (index + 1) / parts;
    int core = 0;
    for (hwloc_obj_t thread = NULL;
         (thread = hwloc_get_next_obj_inside_cpuset_by_type(topology, cores, HWLOC_OBJ_PU, thread));
         core++)
        if (core != first && (core < first || core >= end))
            hwloc_bitmap_clr(cores, thread->os_index);
}

enum closeness sharing_closeness(hwloc_const_cpuset_t cores, hwloc_const_cpuset_t near)
{
    return hwloc_bitmap_isincluded(cores, near)   ? NEAR
           : hwloc_bitmap_intersects(cores, near) ? PARTLY_NEAR
                                                  : FAR_AWAY;
}

struct deal {
    int gpus, most_ranks;
    int ranks_on[STARMG_MAX_GPUS];
};

/* The emptiest GPU with room that is at least so close, or -1. */
static int choose(const struct deal *deal, const struct gpu_claims *claim, int closeness)
{
    int best = -1;
    for (int gpu = 0; gpu < deal->gpus; gpu++)
        if (claim->closeness[gpu] >= closeness &&
            deal->ranks_on[gpu] < (best < 0 ? deal->most_ranks : deal->ranks_on[best]))
            best = gpu;
    return best;
}

/* Gives each rank one more GPU, while there is room. Returns the bit of the one that `rank` got. */
static unsigned deal_round(struct deal *deal, const struct gpu_claims *claims, int ranks, int rank)
{
    hwloc_bitmap_t served = hwloc_bitmap_alloc();
    unsigned mine = 0;
    for (int closeness = NEAR; closeness >= FAR_AWAY; closeness--) {
        for (int r = 0; r < ranks; r++) {
            const int gpu =
                hwloc_bitmap_isset(served, r) ? -1 : choose(deal, &claims[r], closeness);
            if (gpu < 0)
                continue;
            hwloc_bitmap_set(served, r);
            deal->ranks_on[gpu]++;
            mine |= (unsigned)(r == rank) << gpu;
        }
    }
    hwloc_bitmap_free(served);
    return mine;
}

unsigned sharing_gpus(const struct gpu_claims *claims, int ranks, int gpus, int rank)
{
    struct deal deal = {.gpus = gpus, .most_ranks = gpus ? (ranks + gpus - 1) / gpus : 0};
    unsigned mine = 0;
    for (int dealt = 0; dealt < gpus; dealt += ranks)
        mine |= deal_round(&deal, claims, ranks, rank);
    return mine;
}
