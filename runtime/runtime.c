#include "runtime/runtime.h"

#include "config.h"
#include "runtime/pool.h"

#include <starpu_mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TILES_PER_CORE = 4,
    /* Keeps a tile of V below a few gigabytes, and its sites within 32 bits. */
    MAX_TILE_SITES = 1 << 20,
    /* A device is to hold a few tasks' worth of the largest fine-level fields. */
    DEVICE_BYTES_PER_SITE = 32 << 10
};

static void read_tile_setting(struct runtime *rt)
{
    const char *text = getenv("STARMG_TILE"), *rest = text;
    for (int mu = 0; mu < AXES && text && *text; mu++) {
        char *end;
        const long extent = strtol(rest, &end, 10);
        const bool ends_well = mu == AXES - 1 ? *end == '\0' : *end && strchr("xX,", *end);
        if (extent < 1 || extent > STARMG_MAX_EXTENT || !ends_well) {
            error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                      "STARMG_TILE=%s must be four extents from 1 to %d, such as 8x8x8x8", text,
                      STARMG_MAX_EXTENT);
            return;
        }
        rt->tiling.tile.x[mu] = (int)extent;
        rest = end + 1;
    }
}

static void read_isa_setting(struct runtime *rt)
{
    const char *isa = getenv("STARMG_ISA");
    rt->cpu = cpu_kernels_select(isa && *isa ? isa : NULL);
    if (!rt->cpu)
        error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                  "STARMG_ISA=%s must be one of baseline, avx2 and avx512 that this processor has",
                  isa);
}

static double smallest_of(const struct runtime *rt, double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, rt->comm);
    return value;
}

static int largest_of(const struct runtime *rt, int value)
{
    return (int)-smallest_of(rt, -value);
}

/* What does not fit on a device is evicted to the host, so the two memories add up. */
static void measure_memory(struct runtime *rt)
{
    MPI_Comm node;
    int sharers;
    MPI_Comm_split_type(rt->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &sharers);
    MPI_Comm_free(&node);
    double total = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / sharers;
    double smallest = INFINITY;
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++) {
        if (starpu_worker_get_type((int)worker) != STARPU_CUDA_WORKER)
            continue;
        const double bytes = (double)starpu_memory_get_total(starpu_worker_get_memory_node(worker));
        smallest = fmin(smallest, bytes);
        total += bytes;
    }
    rt->capacity = smallest_of(rt, total);
    rt->device_capacity = smallest_of(rt, smallest);
}

static void agree_on_tiling(struct runtime *rt)
{
    struct tiling *tiling = &rt->tiling;
    const int cores = (int)starpu_cpu_worker_get_count(),
              gpus = (int)starpu_cuda_worker_get_count();
    tiling->workers = largest_of(rt, cores + gpus);
    tiling->wanted_tiles = largest_of(rt, cores + gpus == 1 ? 1 : TILES_PER_CORE * cores + gpus);
    tiling->max_sites =
        (int64_t)fmax(1, fmin(MAX_TILE_SITES, rt->device_capacity / DEVICE_BYTES_PER_SITE));
    for (int mu = 0; mu < AXES; mu++)
        tiling->tile.x[mu] = largest_of(rt, tiling->tile.x[mu]);
    rt->shared_memory =
        gpus == 0 || (cores + gpus == 1 && starpu_getenv_number("STARPU_LIMIT_CUDA_MEM") < 0);
}

bool runtime_open(struct runtime *rt, MPI_Comm comm)
{
    MPI_Comm_dup(comm, &rt->comm);
    MPI_Comm_rank(comm, &rt->rank);
    MPI_Comm_size(comm, &rt->ranks);
    read_tile_setting(rt);
    read_isa_setting(rt);
    rt->peers = runtime_allocate(rt, rt->ranks, sizeof *rt->peers);
    rt->started = error_agree(&rt->error, rt->comm) && workers_start(rt->comm, &rt->error);
    if (!rt->started ||
        (rt->ranks > 1 && !workers_open_channel(rt->comm, &rt->channel, &rt->error)))
        return false;
    measure_memory(rt);
    agree_on_tiling(rt);
    return true;
}

void runtime_close(struct runtime *rt)
{
    if (rt->started) {
        workers_wake();
        pool_empty(rt);
        workers_drain();
        workers_rest();
        workers_stop();
    }
    if (rt->ranks > 0)
        MPI_Comm_free(&rt->comm);
    free(rt->peers);
}

void runtime_set_grid(struct runtime *rt, struct point grid)
{
    rt->tiling.ranks = grid;
    rt->tiling.place = point_at(rt->rank, grid);
}

void *runtime_allocate(struct runtime *rt, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        error_set(&rt->error, STARMG_ERROR_MEMORY, "out of memory");
    return memory;
}

void runtime_drain(struct runtime *rt)
{
    workers_drain();
#ifdef HAVE_CUDA
    const cudaError_t status = atomic_exchange(&rt->cuda_error, cudaSuccess);
    if (status != cudaSuccess)
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "a CUDA kernel did not start: %s%s",
                  cudaGetErrorString(status),
                  status == cudaErrorNoKernelImageForDevice
                      ? "; add this GPU to configure's --with-cuda-arch"
                      : "");
#else
    (void)rt;
#endif
}

void runtime_report(const struct runtime *rt, const char *what, int done, int total)
{
    if (rt->progress)
        rt->progress(rt->progress_user, what, done, total);
}

void runtime_send(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (runtime_ok(rt))
        starpu_mpi_isend_detached(buffer, rank, rt->channel.first_tag + rt->peers[rank].sent++,
                                  rt->channel.comm, NULL, NULL);
}

void runtime_receive(struct runtime *rt, starpu_data_handle_t buffer, int rank)
{
    if (runtime_ok(rt))
        starpu_mpi_irecv_detached(buffer, rank, rt->channel.first_tag + rt->peers[rank].received++,
                                  rt->channel.comm, NULL, NULL);
}
