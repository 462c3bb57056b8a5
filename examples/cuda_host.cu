/* A CUDA program whose fields never leave its GPU. It lays them out as QUDA's interface does, with
 * the even sites first and an array for each direction, and fills them on a stream of its own.
 *
 * On unit links a constant source b has the solution b / (1 - 8 kappa), which the program checks.
 *
 *     nvcc --forward-unknown-to-host-compiler cuda_host.cu $(pkg-config --cflags --libs starmg) */
#include "example.h"

#include <cuda_runtime.h>

enum { L = 8, SITES = L * L * L * L, THREADS = 128, NO_GPU_STATUS = 77 };
constexpr double kappa = 0.1;

static __global__ void set_unit_links(double2 *links)
{
    const int site = blockIdx.x * THREADS + threadIdx.x;
    for (int k = 0; k < 9; k++)
        links[9 * site + k] = make_double2(k % 4 == 0, 0);
}

static __global__ void set_source(double2 *spinor)
{
    const int site = blockIdx.x * THREADS + threadIdx.x;
    for (int k = 0; k < 12; k++)
        spinor[12 * site + k] = make_double2(1, k);
}

static __global__ void count_wrong(const double2 *spinor, int *wrong)
{
    const int site = blockIdx.x * THREADS + threadIdx.x;
    for (int k = 0; k < 12; k++) {
        const double2 x = spinor[12 * site + k];
        if (!(hypot((1 - 8 * kappa) * x.x - 1, (1 - 8 * kappa) * x.y - k) < 1e-6))
            atomicAdd(wrong, 1);
    }
}

static void *device_zeros(size_t bytes)
{
    void *memory;
    if (cudaMalloc(&memory, bytes) != cudaSuccess || cudaMemset(memory, 0, bytes) != cudaSuccess)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    return memory;
}

static starmg_field *new_field(starmg_context *context, starmg_field_kind kind, int ranks)
{
    const starmg_field_spec spec = {
        .size = sizeof spec, .kind = kind, .dims = {L, L, L, L * ranks}, .spins = 4, .colours = 3};
    starmg_field *field;
    must(context, starmg_field_create(context, &spec, &field));
    return field;
}

static void solve(starmg_context *context, const starmg_field *gauge, const starmg_field *b,
                  starmg_field *x)
{
    const starmg_operator_options wilson = {.size = sizeof wilson, .gauge = gauge, .kappa = kappa};
    starmg_operator *op;
    starmg_solver *solver;
    must(context, starmg_operator_create(context, &wilson, &op));
    must(context, starmg_solver_create(op, NULL, &solver));
    must(context, starmg_solver_solve(solver, NULL, b, x, NULL));
}

int main(int argc, char **argv)
{
    int provided, rank, ranks, gpus = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (cudaGetDeviceCount(&gpus) != cudaSuccess) {
        fprintf(stderr, "there is no GPU\n");
        MPI_Finalize();
        return NO_GPU_STATUS;
    }
    cudaSetDevice(rank % gpus);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    void *links[4];
    for (void *&direction : links) {
        direction = device_zeros(SITES * 9 * sizeof(double2));
        set_unit_links<<<SITES / THREADS, THREADS, 0, stream>>>((double2 *)direction);
    }
    double2 *spinor = (double2 *)device_zeros(SITES * 12 * sizeof(double2));
    int *wrong = (int *)device_zeros(sizeof(int));

    /* The library is to work on the GPU that this rank has chosen. */
    const starmg_context_options options = {
        .size = sizeof options, .ranks = {1, 1, 1, ranks}, .gpus = 1U << rank % gpus};
    starmg_context *context;
    const starmg_status status = starmg_context_create(MPI_COMM_WORLD, &options, &context);
    must(context, status);
    starmg_field *gauge = new_field(context, STARMG_FIELD_LINKS, ranks);
    starmg_field *b = new_field(context, STARMG_FIELD_SPINOR, ranks);
    starmg_field *x = new_field(context, STARMG_FIELD_SPINOR, ranks);

    starmg_array array = {
        .size = sizeof array, .parts = links, .memory = STARMG_MEMORY_DEVICE, .stream = stream};
    must(context, starmg_array_follow(STARMG_HOST_QUDA, &array));
    array.basis = STARMG_UKQCD;
    must(context, starmg_field_import_array(gauge, &array));
    array.parts = NULL;
    array.data = spinor;
    set_source<<<SITES / THREADS, THREADS, 0, stream>>>(spinor);
    must(context, starmg_field_import_array(b, &array));
    solve(context, gauge, b, x);
    must(context, starmg_field_export_array(x, &array));

    int found = -1;
    count_wrong<<<SITES / THREADS, THREADS, 0, stream>>>(spinor, wrong);
    if (cudaGetLastError() == cudaSuccess)
        cudaMemcpy(&found, wrong, sizeof found, cudaMemcpyDeviceToHost);
    printf("rank %d: %d wrong components\n", rank, found);
    finish(context);
    return found == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
