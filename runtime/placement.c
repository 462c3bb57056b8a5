#include "runtime/placement.h"

#include "config.h"

#include <hwloc.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

/* With fewer cores, a core of its own for StarPU's MPI thread costs more than it gains. */
enum { CORES_TO_SPARE_ONE = 4 };

struct share {
    int first, count;
};

/* This rank's part of `total` things, among the ranks of `node` that give them the same `name`.
 * Where there are fewer things than ranks, several ranks get the same one. */
static struct share share_out(MPI_Comm node, const void *name, size_t name_bytes, int total)
{
    MPI_Comm sharers;
    int rank, ranks;
    MPI_Comm_split(node, (int)(crc32_z(0, name, name_bytes) & INT_MAX), 0, &sharers);
    MPI_Comm_rank(sharers, &rank);
    MPI_Comm_size(sharers, &ranks);
    MPI_Comm_free(&sharers);
    const int first = total * rank / ranks, end = total * (rank + 1) / ranks;
    return (struct share){first, end > first ? end - first : total > 0};
}

/* Lists one hardware thread of each core that this thread may run on, by logical index. */
static int list_cores(unsigned threads[STARPU_NMAXWORKERS])
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_load(topology);
    hwloc_cpuset_t given = hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(topology));
    hwloc_get_cpubind(topology, given, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_singlify_per_core(topology, given, 0);
    int cores = 0;
    hwloc_obj_t thread = NULL;
    while (cores < STARPU_NMAXWORKERS && (thread = hwloc_get_next_obj_inside_cpuset_by_type(
                                              topology, given, HWLOC_OBJ_PU, thread)))
        threads[cores++] = thread->logical_index;
    hwloc_bitmap_free(given);
    hwloc_topology_destroy(topology);
    return cores;
}

static int place_on_cores(MPI_Comm node, struct starpu_conf *conf)
{
    unsigned threads[STARPU_NMAXWORKERS] = {0};
    const int cores = list_cores(threads);
    const struct share mine = share_out(node, threads, sizeof threads, cores > 0 ? cores : 1);
    conf->use_explicit_workers_bindid = 1;
    for (int i = 0; i < STARPU_NMAXWORKERS; i++)
        conf->workers_bindid[i] = threads[mine.first + i % mine.count];
    return mine.count;
}

#ifdef HAVE_CUDA
static int place_on_gpus(MPI_Comm node, struct starpu_conf *conf)
{
    char addresses[STARPU_MAXCUDADEVS][16] = {""};
    int gpus = 0;
    if (conf->ncuda == 0 || cudaGetDeviceCount(&gpus) != cudaSuccess)
        gpus = 0;
    gpus = STARPU_MIN(gpus, STARPU_MAXCUDADEVS);
    for (int i = 0; i < gpus; i++)
        cudaDeviceGetPCIBusId(addresses[i], sizeof addresses[i], i);
    const struct share mine = share_out(node, addresses, sizeof addresses, gpus);
    conf->use_explicit_workers_cuda_gpuid = gpus > 0;
    for (int i = 0; i < STARPU_NMAXWORKERS && gpus > 0; i++)
        conf->workers_cuda_gpuid[i] = (mine.first + i) % gpus;
    return mine.count;
}
#endif

void placement_configure(MPI_Comm comm, struct starpu_conf *conf)
{
    MPI_Comm node;
    int ranks, gpus = 0;
    MPI_Comm_size(comm, &ranks);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    const int cores = place_on_cores(node, conf);
#ifdef HAVE_CUDA
    gpus = place_on_gpus(node, conf);
#endif
    MPI_Comm_free(&node);

    if (conf->ncuda < 0 || gpus == 0)
        conf->ncuda = gpus;
    if (conf->ncpus < 0)
        conf->ncpus = gpus > 0 ? 0 : cores - (ranks > 1 && cores >= CORES_TO_SPARE_ONE);
}
