#include "codelets/models.h"

#include "codelets/kernel_call.h"

#define STAGE_GFLOPS(id, name, kernel, core_gflops, gpu_gflops) {core_gflops, gpu_gflops},
static const double gflops[STAGE_COUNT][DEVICES] = {STAGES(STAGE_GFLOPS)};

double model_microseconds(struct starpu_task *task, struct starpu_perfmodel_arch *arch,
                          unsigned implementation)
{
    static const double overhead[DEVICES] = {5, 15}, gbytes_per_second[DEVICES] = {8, 2000};
    (void)implementation;
    const struct kernel_call *call = task->cl_arg;
    const enum device device =
        arch->devices[0].type == STARPU_CUDA_WORKER ? CUDA_DEVICE : CPU_DEVICE;
    return overhead[device] + 1e-3 * fmax(task->flops / gflops[call->task_stage][device],
                                          call->bytes / gbytes_per_second[device]);
}

uint32_t model_footprint(struct starpu_task *task)
{
    const struct kernel_call *call = task->cl_arg;
    return call->footprint;
}

uint32_t footprint_of(const struct task *task, double flops)
{
    const double work[] = {task->variant, flops, task->bytes};
    uint32_t hash = starpu_hash_crc32c_string(task->rt->cpu->isa, task->shapes);
    hash = starpu_hash_crc32c_be_n(work, sizeof work, hash);
    for (int i = 0; i < task->buffers; i++) {
        const size_t bytes = starpu_variable_get_elemsize(task->buffer[i].handle);
        hash = starpu_hash_crc32c_be_n(&bytes, sizeof bytes, hash);
    }
    return hash;
}
