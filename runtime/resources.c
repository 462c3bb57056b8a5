#include "runtime/resources.h"

#include "runtime/gpu.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    TILES_PER_CORE = 4,
    /* Keeps a tile of V below a few gigabytes, and its sites within 32 bits. */
    MAX_TILE_SITES = 1 << 20,
    /* A device is to hold a few tasks' worth of the largest fine-level fields. */
    DEVICE_BYTES_PER_SITE = 32 << 10,
    /* StarPU hands out small buffers from blocks of 32 MiB, and waits for ever if it gets none. */
    LEAST_DEVICE_BYTES = 256 << 20
};

/* About what a worker does in the time that it takes to handle a task. */
static const double flops_per_task[DEVICES] = {2e5, 1e8};

/* About what it does in the time of an exchange between ranks. */
static const double flops_per_exchange[DEVICES] = {1e6, 1e8};

static const double mebibyte = 1 << 20;

/* ---- Before the workers start ---- */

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

static void read_self_exchange_setting(struct runtime *rt)
{
    static const char axes[] = "xyzt";
    const char *text = getenv("STARMG_SELF_EXCHANGE");
    for (const char *c = text; c && *c; c++) {
        const char *axis = strchr(axes, tolower((unsigned char)*c));
        if (axis)
            rt->tiling.self_exchange |= 1U << (axis - axes);
        else if (*c != ',')
            error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                      "STARMG_SELF_EXCHANGE=%s must name axes, such as t or xyzt", text);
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

enum setting { UNSET, OFF, ON };

static enum setting read_switch(struct runtime *rt, const char *variable)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return UNSET;
    if (strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        error_set(&rt->error, STARMG_ERROR_ARGUMENT, "%s=%s must be 0 or 1", variable, text);
    return *text == '1' ? ON : OFF;
}

/* GPUs that CUDA cannot start on are an error if they were asked for, and a warning otherwise. */
static void check_driver(struct runtime *rt, const struct worker_request *request)
{
    const char *count = getenv("STARPU_NCUDA"), *obstacle = gpu_obstacle();
    if (!obstacle || (count && strtol(count, NULL, 10) == 0))
        return;
    if (count || request->gpus)
        error_set(&rt->error, STARMG_ERROR_RUNTIME, "rank %d can use no GPU: %s", rt->rank,
                  obstacle);
    else
        log_line(&rt->log, STARMG_LOG_WARNING, "rank %d can use no GPU, and runs on CPUs: %s",
                 rt->rank, obstacle);
}

void resources_check(struct runtime *rt, const struct worker_request *request)
{
    read_tile_setting(rt);
    read_self_exchange_setting(rt);
    read_isa_setting(rt);
    read_switch(rt, "STARMG_OVERLAP");
    read_switch(rt, "STARMG_REPLICATE");
    rt->poisons = read_switch(rt, "STARMG_POISON") == ON;
    rt->uses_history = read_switch(rt, "STARMG_HISTORY_MODELS") == ON;
    check_driver(rt, request);
    if (request->gpus >> min_int(gpu_count(), STARMG_MAX_GPUS))
        error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                  "the options ask for GPU %d, but this rank sees %d; check CUDA_VISIBLE_DEVICES, "
                  "and that StarMG was built with CUDA",
                  31 - __builtin_clz(request->gpus), gpu_count());
}

/* ---- Once they run ---- */

static double smallest_of(const struct runtime *rt, double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, rt->comm);
    return value;
}

static int largest_of(const struct runtime *rt, int value)
{
    return (int)-smallest_of(rt, -value);
}

/* The room on the GPU of a worker: StarPU's limit, or what the host has left free. */
static double device_room(struct runtime *rt, int worker, uint64_t cap)
{
    const unsigned node = starpu_worker_get_memory_node(worker);
    const int gpu = starpu_worker_get_devid(worker);
    const double limit = (double)starpu_memory_get_total(node);
    const double room =
        fmin(limit, 0.9 * gpu_free_bytes(gpu) + (double)starpu_memory_get_used(node));
    if (cap && limit > (double)cap)
        error_set(
            &rt->error, STARMG_ERROR_ARGUMENT,
            "StarPU's limit on GPU %d is already %.0f MiB, above the memory cap; give the cap "
            "to the first context, or lower STARPU_LIMIT_CUDA_MEM",
            gpu, limit / mebibyte);
    if (room < LEAST_DEVICE_BYTES)
        error_set(
            &rt->error, STARMG_ERROR_MEMORY,
            "there is room for %.0f MiB on GPU %d, and StarPU needs %.0f; raise the memory cap "
            "or STARPU_LIMIT_CUDA_MEM, or free some memory",
            room / mebibyte, gpu, LEAST_DEVICE_BYTES / mebibyte);
    log_line(&rt->log, STARMG_LOG_INFO, "GPU %d has room for %.0f MiB", gpu, room / mebibyte);
    return room;
}

/* What does not fit on a device is evicted to the host, so the two memories add up. Fields count as
 * they do on the fullest rank, and of this rank's handles only those that have memory by now. */
bool resources_measure_room(struct runtime *rt)
{
    struct memory *memory = &rt->memory;
    const double on_host =
        fmin(memory->busy + memory->idle, (double)starpu_memory_get_used(STARPU_MAIN_RAM));
    bool is_exhausted;
    const double host =
        host_memory_room(&memory->host, on_host + memory->held - memory->busy, &is_exhausted);
    memory->room = fmin(memory->cap, host + memory->on_devices);
    return !is_exhausted;
}

static void measure_memory(struct runtime *rt, uint64_t cap)
{
    struct memory *memory = &rt->memory;
    double smallest = INFINITY;
    for (int k = 0; k < (int)starpu_cuda_worker_get_count(); k++) {
        const double room = device_room(rt, starpu_worker_get_by_type(STARPU_CUDA_WORKER, k), cap);
        smallest = fmin(smallest, room);
        memory->on_devices += room;
    }
    host_memory_survey(rt->comm, &memory->host);
    memory->cap = cap && isinf(smallest) ? (double)cap : INFINITY;
    resources_measure_room(rt);
    memory->is_capped = largest_of(rt, memory->room == memory->cap);
    memory->device_capacity = smallest_of(rt, smallest);
    memory->devices_capacity = smallest_of(rt, isinf(smallest) ? INFINITY : memory->on_devices);
}

static void check_gpus(struct runtime *rt, unsigned gpus)
{
    const bool environment_decides = getenv("STARPU_NCUDA") || getenv("STARPU_WORKERS_CUDAID");
    for (int gpu = 0; gpu < STARMG_MAX_GPUS && !environment_decides; gpu++)
        if (gpus >> gpu & 1 && workers_on_gpu(gpu) < 0)
            error_set(&rt->error, STARMG_ERROR_ARGUMENT,
                      "StarPU already runs without GPU %d; ask for it where StarPU is started",
                      gpu);
}

static bool policy_knows_costs(void)
{
    const char *policy = starpu_sched_get_sched_policy()->policy_name;
    return policy && (strstr(policy, "dm") || strstr(policy, "heft"));
}

static void agree_on_tiling(struct runtime *rt)
{
    struct tiling *tiling = &rt->tiling;
    const int cores = (int)starpu_cpu_worker_get_count(),
              gpus = (int)starpu_cuda_worker_get_count();
    /* A policy that knows what tasks cost gains less from a core's help than a GPU loses on small
     * tiles. The others hand a task to any idle worker, so there a tile has to suit a core. */
    const bool suit_gpus = gpus > 0 && policy_knows_costs();
    const int suited_cores = suit_gpus ? 0 : cores;
    tiling->wanted_tiles =
        largest_of(rt, suited_cores + gpus == 1 ? 1 : TILES_PER_CORE * suited_cores + gpus);
    tiling->workers = min_int(tiling->wanted_tiles, largest_of(rt, cores + gpus));
    tiling->max_sites =
        (int64_t)fmax(1, fmin(MAX_TILE_SITES, rt->memory.device_capacity / DEVICE_BYTES_PER_SITE));
    for (int mu = 0; mu < AXES; mu++)
        tiling->tile.x[mu] = largest_of(rt, tiling->tile.x[mu]);
    MPI_Allreduce(MPI_IN_PLACE, &tiling->self_exchange, 1, MPI_UNSIGNED, MPI_BOR, rt->comm);
    rt->gpus_only = suit_gpus && gpu_count() > 0 && tiling->tile.x[0] == 0;
    rt->shared_memory = gpus == 0 || (cores + gpus == 1 && tiling->max_sites == MAX_TILE_SITES);

    rt->has_one_stream = gpus == 1 && starpu_worker_get_count() == 1 && !workers_belong_to_host();

    const double overlap_flops[] = {
        [UNSET] = flops_per_task[gpus > 0 ? CUDA_DEVICE : CPU_DEVICE], [OFF] = INFINITY, [ON] = 0};
    rt->overlap_flops = overlap_flops[read_switch(rt, "STARMG_OVERLAP")];
}

/* Copies of a level must keep equal bits, which needs workers of one kind on all ranks. */
static void agree_on_replication(struct runtime *rt)
{
    const int cores = largest_of(rt, (int)starpu_cpu_worker_get_count()),
              gpus = largest_of(rt, (int)starpu_cuda_worker_get_count());
    rt->replicated_flops = !gpus    ? cores * flops_per_exchange[CPU_DEVICE]
                           : !cores ? flops_per_exchange[CUDA_DEVICE]
                                    : 0;
    if (largest_of(rt, read_switch(rt, "STARMG_REPLICATE") == OFF))
        rt->replicated_flops = 0;
}

bool resources_survey(struct runtime *rt, const struct worker_request *request)
{
    log_line(&rt->log, STARMG_LOG_INFO, "%u CPU and %u CUDA workers under %s, %s; %s kernels",
             starpu_cpu_worker_get_count(), starpu_cuda_worker_get_count(),
             starpu_sched_get_sched_policy()->policy_name,
             workers_belong_to_host() ? "started by the program" : "started by StarMG",
             rt->cpu->isa);
    check_gpus(rt, request->gpus);
    measure_memory(rt, request->memory_cap);
    agree_on_tiling(rt);
    agree_on_replication(rt);
    return runtime_agree(rt);
}
