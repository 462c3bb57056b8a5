/* The sharing of cores and GPUs, on synthetic topologies. */
#include "runtime/sharing.h"
#include "support/suite.h"

#include <string.h>

enum { MAX_RANKS = 8 };

/* Two sockets of four cores, each with two hardware threads. As Linux numbers them, the second
 * thread of core c is c + 8; on the second machine, cores also alternate between the sockets. */
static const char *const machines[] = {
    "pack:2 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)",
    "pack:2 core:4 pu:2(indexes=0,8,2,10,4,12,6,14,1,9,3,11,5,13,7,15)"};

static const struct node {
    const char *what;
    int machine, ranks;
    const char *given[MAX_RANKS]; /* each rank's cores; if only the first is listed, all share it */
    const char *sockets;          /* of each GPU */
    const char *cores[MAX_RANKS], *gpus[MAX_RANKS];
} nodes[] = {
    {"one rank takes all", 0, 1, {"0-15"}, "0011", {"0-7"}, {"0-3"}},
    {"a rank per GPU", 0, 4, {"0-15"}, "0011", {"0-1", "2-3", "4-5", "6-7"}, {"0", "1", "2", "3"}},
    {"GPUs against the order of the sockets",
     0,
     4,
     {"0-15"},
     "1010",
     {"0-1", "2-3", "4-5", "6-7"},
     {"1", "3", "0", "2"}},
    {"a rank per socket", 0, 2, {"0-15"}, "1100", {"0-3", "4-7"}, {"2-3", "0-1"}},
    {"cores that alternate", 1, 2, {"0-15"}, "10", {"0,2,4,6", "1,3,5,7"}, {"1", "0"}},
    {"ranks bound in turn to the sockets",
     0,
     4,
     {"0,8", "4,12", "1,9", "5,13"},
     "0011",
     {"0", "4", "1", "5"},
     {"0", "2", "1", "3"}},
    {"a rank on both sockets leaves the others theirs",
     0,
     3,
     {"3-4", "0", "7"},
     "011",
     {"3-4", "0", "7"},
     {"2", "0", "1"}},
    {"all GPUs on one socket",
     0,
     4,
     {"0-15"},
     "1111",
     {"0-1", "2-3", "4-5", "6-7"},
     {"2", "3", "0", "1"}},
    {"more ranks than GPUs", 0, 3, {"0", "4", "5"}, "01", {"0", "4", "5"}, {"0", "1", "1"}},
    {"more ranks than cores", 0, 3, {"2-3"}, "0", {"2", "2", "3"}, {"0", "0", "0"}},
    {"GPUs that do not divide", 0, 2, {"0-15"}, "011", {"0-3", "4-7"}, {"0", "1-2"}},
    {"no GPU", 0, 2, {"8-11"}, "", {"8-9", "10-11"}, {"", ""}}};

static const char *listed(hwloc_const_bitmap_t set)
{
    char text[64];
    hwloc_bitmap_list_snprintf(text, sizeof text, set);
    return test_format("%s", text);
}

START_TEST(shares)
{
    const struct node *node = &nodes[_i];
    test_label("%s", node->what);
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    ck_assert_int_eq(hwloc_topology_set_synthetic(topology, machines[node->machine]), 0);
    hwloc_topology_load(topology);
    const int gpus = (int)strlen(node->sockets), sharers = node->given[1] ? 1 : node->ranks;
    struct gpu_claims claims[MAX_RANKS];
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    for (int rank = 0; rank < node->ranks; rank++) {
        hwloc_bitmap_list_sscanf(set, node->given[rank / sharers]);
        sharing_cores(topology, rank % sharers, sharers, set);
        ck_assert_str_eq(listed(set), node->cores[rank]);
        for (int gpu = 0; gpu < gpus; gpu++)
            claims[rank].closeness[gpu] = sharing_closeness(
                set, hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, node->sockets[gpu] - '0')
                         ->cpuset);
    }
    for (int rank = 0; rank < node->ranks; rank++) {
        hwloc_bitmap_from_ulong(set, sharing_gpus(claims, node->ranks, gpus, rank));
        ck_assert_str_eq(listed(set), node->gpus[rank]);
    }
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {TEST_ONE_RANK(shares, COUNT(nodes))};
    return test_main(argc, argv, tests, COUNT(tests));
}
