#include "codelets/task.h"

#include "config.h"
#include "cuda/tables.h"

#include <assert.h>
#include <stdlib.h>

/* What travels with a submitted task. */
struct packet {
    struct runtime *rt;
    enum stage stage;
    enum precision variant;
    double bytes;
    struct bindings bindings;
    ptrdiff_t worker; /* its offset in the arguments, or -1 */
    max_align_t args[];
};

struct codelet {
    struct starpu_codelet starpu;
    struct starpu_perfmodel model;
    size_t kernel; /* its offset in a kernel table */
    double gflops[DEVICES];
};

static struct codelet codelets[STAGE_COUNT];

static void count_task(const struct packet *packet, enum device device)
{
    struct counters *counters = &packet->rt->counters;
    counters->tasks[packet->stage][device]++;
    const uint_least64_t used = starpu_memory_get_used(starpu_worker_get_local_memory_node());
    uint_least64_t peak = counters->peak_bytes;
    while (used > peak && !atomic_compare_exchange_weak(&counters->peak_bytes, &peak, used))
        continue;
}

static void run_kernel(const struct kernel_table *table, struct packet *packet, void *buffers[],
                       void *stream)
{
    for (int i = 0; i < packet->bindings.count; i++) {
        const uintptr_t data = STARPU_VARIABLE_GET_PTR(buffers[packet->bindings.at[i].buffer]);
        memcpy((char *)packet->args + packet->bindings.at[i].offset, &data, sizeof data);
    }
    if (packet->worker >= 0)
        *(int *)((char *)packet->args + packet->worker) = starpu_worker_get_id();
    kernel_function *const *kernel =
        (kernel_function *const *)((const char *)table + codelets[packet->stage].kernel);
    (*kernel)(packet->args, stream);
}

static void run_on_cpu(void *buffers[], void *argument)
{
    struct packet *packet = argument;
    run_kernel(packet->rt->cpu->tables[packet->variant], packet, buffers, NULL);
    count_task(packet, CPU_DEVICE);
}

#ifdef HAVE_CUDA
static void run_on_cuda(void *buffers[], void *argument)
{
    static const struct kernel_table *const tables[PRECISIONS] = {&kernels_cuda_0, &kernels_cuda_1,
                                                                  &kernels_cuda_2, &kernels_cuda_3};
    struct packet *packet = argument;
    cudaGetLastError(); /* forgets what StarPU's own calls left behind */
    run_kernel(tables[packet->variant], packet, buffers, starpu_cuda_get_local_stream());
    int none = cudaSuccess;
    atomic_compare_exchange_strong(&packet->rt->cuda_error, &none, (int)cudaGetLastError());
    count_task(packet, CUDA_DEVICE);
}
#define CUDA_IMPLEMENTATION .cuda_funcs = {run_on_cuda}, .cuda_flags = {STARPU_CUDA_ASYNC},
#else
#define CUDA_IMPLEMENTATION
#endif

static double expected_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                                    unsigned implementation)
{
    static const double overhead[DEVICES] = {5, 15}, gbytes_per_second[DEVICES] = {8, 2000};
    (void)implementation;
    const struct packet *packet = task->cl_arg;
    const enum device device =
        arch->devices[0].type == STARPU_CUDA_WORKER ? CUDA_DEVICE : CPU_DEVICE;
    return overhead[device] + 1e-3 * fmax(task->flops / codelets[packet->stage].gflops[device],
                                          packet->bytes / gbytes_per_second[device]);
}

#define CODELET(id, label, member, core_gflops, gpu_gflops)                                        \
    {.starpu = {.name = (label),                                                                   \
                .cpu_funcs = {run_on_cpu},                                                         \
                CUDA_IMPLEMENTATION.nbuffers = STARPU_VARIABLE_NBUFFERS,                           \
                .model = &codelets[STAGE_##id].model},                                             \
     .model = {.type = STARPU_PER_ARCH,                                                            \
               .symbol = (label),                                                                  \
               .arch_cost_function = expected_microseconds},                                       \
     .kernel = offsetof(struct kernel_table, member),                                              \
     .gflops = {core_gflops, gpu_gflops}},

static struct codelet codelets[STAGE_COUNT] = {STAGES(CODELET)};

const char *stage_name(enum stage stage)
{
    return codelets[stage].starpu.name;
}

/* A handle that is bound twice is one buffer. */
void task_attach(struct task *task, const void *member, starpu_data_handle_t handle,
                 enum starpu_data_access_mode mode)
{
    if (!handle)
        return;
    assert(task->bindings.count < MAX_BINDINGS);
    int buffer = 0;
    while (buffer < task->buffers && task->buffer[buffer].handle != handle)
        buffer++;
    task->buffers = max_int(task->buffers, buffer + 1);
    task->buffer[buffer].handle = handle;
    task->buffer[buffer].mode |= mode;
    task->bindings.at[task->bindings.count].offset =
        (const char *)member - (const char *)task->args;
    task->bindings.at[task->bindings.count++].buffer = buffer;
}

void task_bind(struct task *task, const void *member, starpu_data_handle_t handle,
               enum starpu_data_access_mode mode)
{
    const int before = task->buffers;
    task_attach(task, member, handle, mode);
    if (task->buffers > before)
        task->bytes += (double)starpu_variable_get_elemsize(handle) * (mode == STARPU_RW ? 2 : 1);
}

void task_read(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind(task, member, field_tile(field, t), STARPU_R);
}

void task_write(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind(task, member, field_tile(field, t), STARPU_W);
}

void task_update(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind(task, member, field_tile(field, t), STARPU_RW);
}

void task_read_halo(struct task *task, struct neighbourhood *around, const struct halo *halo, int t)
{
    task_read(task, &around->tile, &halo->field, t);
    for (int side = BACKWARD; side <= FORWARD && halo->face && runtime_ok(task->rt); side++) {
        for (int mu = 0; mu < AXES; mu++) {
            task_attach(task, &around->face[side][mu], halo->face[t][side][mu].buffer, STARPU_R);
            around->depth[side][mu] = halo->face[t][side][mu].depth;
        }
    }
}

void task_read_padded(struct task *task, struct padded_links *around, const struct field *links,
                      int t)
{
    task_read(task, &around->links, links, t);
    around->extent = field_exists(links) ? field_stored_extent(links, t) : point_all(0);
    around->padding = links->margin;
}

void task_log_faults(struct task *task, struct fault_log *log, const struct tally *faults, int t)
{
    task_attach(task, &log->word, tally_tile(faults, t), STARPU_RW);
    if (faults)
        log->dims = faults->dims;
}

void task_use_workspace(struct task *task, struct workspace *space, int64_t problems, size_t bytes)
{
    space->problems = problems;
    space->bytes = (bytes + 15) / 16 * 16;
    if (space->bytes > MAX_SHARED_WORKSPACE)
        task->workspace = buffer_create(space->bytes * (size_t)STARPU_MIN(problems, MAX_TEAMS));
    task_attach(task, &space->scratch, task->workspace, STARPU_W);
}

void task_submit(struct task *task, double flops)
{
    struct runtime *rt = task->rt;
    const size_t size = sizeof(struct packet) + task->args_bytes;
    struct packet *packet = runtime_ok(rt) ? runtime_allocate(rt, 1, size) : NULL;
    if (packet) {
        *packet = (struct packet){
            rt,
            task->stage,
            task->variant,
            task->bytes,
            task->bindings,
            task->worker ? (const char *)task->worker - (const char *)task->args : -1};
        memcpy(packet->args, task->args, task->args_bytes);
        rt->counters.flops += flops;
        rt->counters.bytes += task->bytes;
        if (starpu_task_insert(&codelets[task->stage].starpu, STARPU_DATA_MODE_ARRAY, task->buffer,
                               task->buffers, STARPU_CL_ARGS, packet, size, STARPU_FLOPS, flops,
                               0) != 0)
            error_set(&rt->error, STARMG_ERROR_RUNTIME, "no StarPU worker can run the stage %s",
                      stage_name(task->stage));
    }
    buffer_release(task->workspace);
}
