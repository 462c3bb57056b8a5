#include "codelets/codelet.h"

#include "codelets/models.h"
#include "config.h"
#include "cuda/tables.h"
#include "runtime/handle.h"
#include "runtime/transport.h"
#include "runtime/unfinished.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

#define KERNEL_OFFSET(id, name, kernel, core_gflops, gpu_gflops)                                   \
    offsetof(struct kernel_table, kernel),
static const size_t kernel_offsets[STAGE_COUNT] = {STAGES(KERNEL_OFFSET)};

static void count_task(const struct kernel_call *call, enum device device)
{
    struct counters *counters = &call->rt->counters;
    counters->tasks[call->task_stage][device]++;
    const uint_least64_t used = starpu_memory_get_used(starpu_worker_get_local_memory_node());
    uint_least64_t peak = counters->peak_bytes;
    while (used > peak && !atomic_compare_exchange_weak(&counters->peak_bytes, &peak, used))
        continue;
}

static void run_kernel(const struct kernel_table *table, struct kernel_call *call, void *buffers[],
                       void *stream)
{
    for (int i = 0; i < call->bindings.count; i++) {
        const uintptr_t data = STARPU_VARIABLE_GET_PTR(buffers[call->bindings.at[i].buffer]) +
                               call->bindings.at[i].offset;
        memcpy((char *)call->args + call->bindings.at[i].member, &data, sizeof data);
    }
    if (call->worker >= 0)
        *(int *)((char *)call->args + call->worker) = starpu_worker_get_id();
    kernel_function *const *kernel =
        (kernel_function *const *)((const char *)table + kernel_offsets[call->stage]);
    (call->function ? call->function : *kernel)(call->args, stream);
}

/* Whether a call begins an exchange that some interior work can hide. */
static bool begins_overlap(const struct kernel_call *call)
{
    if (call->role != SENDS || !call->rt->gpu_transport)
        return false;
    while (call && call->role == SENDS)
        call = call->next;
    while (call && call->role == EXTERIOR)
        call = call->next;
    return call && call->role == INTERIOR;
}

static bool ends_overlap(const struct kernel_call *call)
{
    return call->role != SENDS &&
           (!call->next || call->next->role == SENDS || call->next->role == NO_ROLE);
}

/* Runs a task's kernel calls in order. During an overlap only the interior stays on the worker's
 * stream. StarPU frees the first call, and this frees the others. */
static void run_kernels(const struct kernel_table *const *tables, struct kernel_call *first,
                        void *buffers[], void *stream)
{
    struct runtime *rt = first->rt;
    void *side = NULL;
    for (struct kernel_call *call = first, *next; call; call = next) {
        if (!side && stream && begins_overlap(call))
            side = rt->gpu_transport->fork(rt, stream);
        run_kernel(tables[call->variant], call, buffers,
                   side && call->role != INTERIOR ? side : stream);
        if (side && ends_overlap(call)) {
            rt->gpu_transport->join(rt, stream);
            side = NULL;
        }
        next = call->next;
        if (call != first)
            free(call);
    }
}

/* Fills the buffers that the task only writes with bytes of all ones. Those are NaN as a float or a
 * double, and so also as the scale of fixed-point numbers. */
static void poison(const struct kernel_call *call, void *buffers[], void *stream)
{
    for (uint32_t left = call->poisoned; left; left &= left - 1) {
        const struct starpu_variable_interface *buffer = buffers[__builtin_ctz(left)];
        void *memory = (void *)buffer->ptr; // NOLINT(performance-no-int-to-ptr)
        if (!stream)
            memset(memory, 0xff, buffer->elemsize);
#ifdef HAVE_CUDA
        else
            cudaMemsetAsync(memory, 0xff, buffer->elemsize, stream);
#endif
    }
}

/* The host's own workers may trap, round otherwise or flush subnormal numbers to zero. */
static void run_on_cpu(void *buffers[], void *argument)
{
    struct kernel_call *call = argument;
    const bool is_a_guest = workers_belong_to_host();
    fenv_t arithmetic;
    if (is_a_guest) {
        fegetenv(&arithmetic);
        fesetenv(FE_DFL_ENV);
    }
    poison(call, buffers, NULL);
    run_kernels(call->rt->cpu->tables, call, buffers, NULL);
    count_task(call, CPU_DEVICE);
    if (is_a_guest)
        fesetenv(&arithmetic);
}

#ifdef HAVE_CUDA
static void run_on_cuda(void *buffers[], void *argument)
{
    static const struct kernel_table *const tables[PRECISIONS] = {&kernels_cuda_0, &kernels_cuda_1,
                                                                  &kernels_cuda_2, &kernels_cuda_3};
    struct kernel_call *call = argument;
    cudaGetLastError(); /* forgets what StarPU's own calls left behind */
    void *stream = unfinished_stream_for(call->ends_at_launch);
    poison(call, buffers, stream);
    run_kernels(tables, call, buffers, stream);
    if (call->ends_at_launch)
        unfinished_add();
    int none = cudaSuccess;
    atomic_compare_exchange_strong(&call->rt->cuda_error, &none, (int)cudaGetLastError());
    count_task(call, CUDA_DEVICE);
}
#define CUDA_IMPLEMENTATION .cuda_funcs = {run_on_cuda}, .cuda_flags = {STARPU_CUDA_ASYNC},
#else
#define CUDA_IMPLEMENTATION
#endif

/* A model belongs to its codelet, so each stage has a codelet for each kind of model. */
struct stage_codelets {
    struct starpu_codelet with_formula, with_history;
    struct starpu_perfmodel formula, history;
};

#define CODELET(label, perfmodel)                                                                  \
    {                                                                                              \
        .name = (label), .cpu_funcs = {run_on_cpu},                                                \
        CUDA_IMPLEMENTATION.nbuffers = STARPU_VARIABLE_NBUFFERS, .model = &(perfmodel)             \
    }

#define STAGE_CODELETS(id, label, kernel, core_gflops, gpu_gflops)                                 \
    {.with_formula = CODELET(label, codelets[STAGE_##id].formula),                                 \
     .with_history = CODELET(label, codelets[STAGE_##id].history),                                 \
     .formula = {.type = STARPU_PER_ARCH,                                                          \
                 .symbol = (label),                                                                \
                 .arch_cost_function = model_microseconds},                                        \
     .history = {.type = STARPU_HISTORY_BASED, .symbol = (label), .footprint = model_footprint}},

static struct stage_codelets codelets[STAGE_COUNT] = {STAGES(STAGE_CODELETS)};

const char *stage_name(enum stage stage)
{
    return codelets[stage].with_formula.name;
}

/* Traces give a task the coordinates of its first tile as its tag: t, z, y and x, 16 bits each. */
static starpu_tag_t tile_tag(const struct task *task)
{
    int x[AXES] = {0};
    for (int i = 0; i < task->buffers; i++)
        if (starpu_data_get_coordinates_array(task->buffer[i].handle, AXES, x) > 0)
            break;
    return (starpu_tag_t)x[0] << 48 | (starpu_tag_t)x[1] << 32 | (starpu_tag_t)x[2] << 16 | x[3];
}

static void insert(struct task *task, struct kernel_call *call, starpu_tag_t tag)
{
    struct runtime *rt = task->rt;
    const unsigned long long where = rt->gpus_only ? STARPU_CUDA : ~0ULL;
    struct stage_codelets *stage = &codelets[task->stage];
    struct starpu_codelet *codelet = rt->uses_history ? &stage->with_history : &stage->with_formula;
    rt->backlog++;
    if (starpu_task_insert(codelet, STARPU_DATA_MODE_ARRAY, task->buffer, task->buffers,
                           STARPU_CL_ARGS, call, sizeof *call + task->args_bytes,
                           STARPU_EXECUTE_WHERE, where, STARPU_FLOPS, call->flops, STARPU_TAG_ONLY,
                           tag, STARPU_PRIORITY, (int)task->urgent, STARPU_EXECUTE_ON_WORKER,
                           task->gpu_worker - 1, STARPU_CALLBACK_WITH_ARG_NFREE, workers_finished,
                           &rt->backlog, 0) == 0)
        return;
    rt->backlog--;
    error_set(&rt->error, STARMG_ERROR_RUNTIME, "no StarPU worker can run the stage %s",
              stage_name(task->stage));
}

/* StarPU has one stack of iterations for all threads. */
static void insert_with_labels(struct task *task, struct kernel_call *call)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    starpu_iteration_push(task->rt->label.iteration);
    starpu_iteration_push(task->rt->label.level);
    insert(task, call, tile_tag(task));
    starpu_iteration_pop();
    starpu_iteration_pop();
    pthread_mutex_unlock(&lock);
}

/* Whether a GPU has no room for two such tasks, which is how many it has under way at a time.
 * StarPU would wait for ever for that room. */
static bool is_too_large(const struct task *task)
{
    return !task->gpu_worker && 2 * task_buffer_bytes(task) > task->rt->memory.device_capacity;
}

static void run_on_this_thread(const struct task *task, struct kernel_call *call)
{
    if (!task->rt->has_spilled)
        log_line(&task->rt->log, STARMG_LOG_WARNING,
                 "a task of the stage %s is too large for the GPU, so the calling thread runs such "
                 "tasks; raise the memory cap, or set a smaller STARMG_TILE",
                 stage_name(task->stage));
    task->rt->has_spilled = true;
    void *buffers[MAX_BINDINGS];
    for (int i = 0; i < task->buffers; i++) {
        starpu_data_acquire(task->buffer[i].handle, task->buffer[i].mode);
        buffers[i] = starpu_data_get_interface_on_node(task->buffer[i].handle, STARPU_MAIN_RAM);
    }
    run_on_cpu(buffers, call);
    for (int i = 0; i < task->buffers; i++)
        starpu_data_release(task->buffer[i].handle);
    free(call);
}

/* Not if tasks are being timed, or are to overlap StarPU's own copies and messages. Nor may one
 * that works on the program's memory. */
static bool may_end_at_launch(const struct task *task)
{
    const struct runtime *rt = task->rt;
    const bool is_timed =
        rt->uses_history || starpu_fxt_is_enabled() || starpu_profiling_status_get();
    const bool overlaps = runtime_may_evict(rt) || rt->has_messages ||
                          (rt->transport && !transport_runs_in_tasks(rt));
    bool may = rt->has_one_stream && !is_timed && !overlaps;
    for (int i = 0; i < task->buffers && may; i++)
        may = starpu_data_get_home_node(task->buffer[i].handle) < 0;
    return may;
}

void codelet_submit(struct task *task, struct kernel_call *call)
{
    call->task_stage = task->stage;
    call->ends_at_launch = may_end_at_launch(task);
    task->rt->has_unfinished |= call->ends_at_launch;
    for (int i = 0; i < task->buffers && task->rt->poisons; i++)
        call->poisoned |= (uint32_t)(task->buffer[i].mode == STARPU_W) << i;
    for (int i = 0; i < task->buffers; i++)
        handle_note_access(task->rt, task->buffer[i].handle, task->buffer[i].mode);
    if (is_too_large(task))
        run_on_this_thread(task, call);
    else if (starpu_fxt_is_enabled())
        insert_with_labels(task, call);
    else
        insert(task, call, 0);
}
