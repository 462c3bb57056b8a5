#include "runtime/placement.h"

#include "runtime/gpu.h"
#include "runtime/pinned_copy.h"
#include "runtime/sharing.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

/* With fewer cores, a core of its own for StarPU's MPI thread costs more than it gains. */
enum { CORES_TO_SPARE_ONE = 4 };

struct sharers {
    MPI_Comm comm;
    int rank, ranks;
};

/* The ranks of `node` that were given things of the same `name`. */
static struct sharers sharers_of(MPI_Comm node, const void *name, size_t name_bytes)
{
    struct sharers sharers;
    MPI_Comm_split(node, (int)(crc32_z(0, name, name_bytes) & INT_MAX), 0, &sharers.comm);
    MPI_Comm_rank(sharers.comm, &sharers.rank);
    MPI_Comm_size(sharers.comm, &sharers.ranks);
    return sharers;
}

static void find_cores(MPI_Comm node, hwloc_topology_t topology, hwloc_cpuset_t cores)
{
    char name[1024] = "";
    hwloc_bitmap_copy(cores, hwloc_topology_get_allowed_cpuset(topology));
    hwloc_get_cpubind(topology, cores, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_list_snprintf(name, sizeof name, cores);
    struct sharers sharers = sharers_of(node, name, sizeof name);
    sharing_cores(topology, sharers.rank, sharers.ranks, cores);
    MPI_Comm_free(&sharers.comm);
}

static unsigned find_gpus(MPI_Comm node, hwloc_topology_t topology, hwloc_const_cpuset_t cores,
                          int gpus)
{
    char addresses[STARMG_MAX_GPUS][GPU_ADDRESS_BYTES] = {""};
    struct gpu_claims claim = {0};
    hwloc_cpuset_t near = hwloc_bitmap_alloc();
    for (int gpu = 0; gpu < gpus; gpu++) {
        gpu_address(gpu, addresses[gpu]);
        gpu_near_cores(gpu, topology, near);
        claim.closeness[gpu] = sharing_closeness(cores, near);
    }
    hwloc_bitmap_free(near);

    struct sharers sharers = sharers_of(node, addresses, sizeof addresses);
    struct gpu_claims *claims;
    MPI_Alloc_mem((MPI_Aint)(sharers.ranks * sizeof claim), MPI_INFO_NULL, &claims);
    MPI_Allgather(&claim, sizeof claim, MPI_BYTE, claims, sizeof claim, MPI_BYTE, sharers.comm);
    const unsigned mine = sharing_gpus(claims, sharers.ranks, gpus, sharers.rank);
    MPI_Free_mem(claims);
    MPI_Comm_free(&sharers.comm);
    return mine;
}

/* StarPU takes logical indices. Of these cores it gives each GPU's driver the nearest. */
static int bind_to(hwloc_topology_t topology, hwloc_const_cpuset_t cores, struct starpu_conf *conf)
{
    const int count = hwloc_get_nbobjs_inside_cpuset_by_type(topology, cores, HWLOC_OBJ_PU);
    conf->use_explicit_workers_bindid = count > 0;
    for (int i = 0; i < STARPU_NMAXWORKERS && count > 0; i++)
        conf->workers_bindid[i] =
            hwloc_get_obj_inside_cpuset_by_type(topology, cores, HWLOC_OBJ_PU, i % count)
                ->logical_index;
    return STARPU_MAX(1, STARPU_MIN(count, STARPU_MAXCPUS));
}

/* The others follow this rank's, in case STARPU_NCUDA asks for more. */
static void list_gpus(unsigned mine, int gpus, struct starpu_conf *conf)
{
    int listed = 0;
    for (int others = 0; others <= 1; others++)
        for (int gpu = 0; gpu < gpus; gpu++)
            if ((int)(mine >> gpu & 1) != others)
                conf->workers_cuda_gpuid[listed++] = gpu;
    conf->use_explicit_workers_cuda_gpuid = gpus > 0;
    for (int i = gpus; i < STARPU_NMAXWORKERS && gpus > 0; i++)
        conf->workers_cuda_gpuid[i] = conf->workers_cuda_gpuid[i % gpus];
}

void placement_configure(MPI_Comm node, unsigned gpus, bool messages, struct starpu_conf *conf)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_load(topology);
    hwloc_cpuset_t mine = hwloc_bitmap_alloc();
    find_cores(node, topology, mine);
    pinned_copy_use_cores(topology, mine);
    const int cores = bind_to(topology, mine, conf);
    const int seen = conf->ncuda == 0 ? 0 : STARPU_MIN(gpu_count(), STARMG_MAX_GPUS);
    const unsigned share = find_gpus(node, topology, mine, seen);
    hwloc_bitmap_free(mine);
    hwloc_topology_destroy(topology);

    gpus = gpus ? gpus : share;
    list_gpus(gpus, seen, conf);
    if (conf->ncuda < 0 || seen == 0)
        conf->ncuda = seen ? STARPU_MIN(__builtin_popcount(gpus), STARPU_MAXCUDADEVS) : 0;
    if (conf->ncpus < 0)
        conf->ncpus = conf->ncuda > 0 ? 0 : cores - (messages && cores >= CORES_TO_SPARE_ONE);
}
