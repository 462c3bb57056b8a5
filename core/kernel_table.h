/* The kernels of one variant, which is one storage precision on one instruction set, as a table of
 * functions.
 *
 * Most are written once, in core/kernels/, and a processor only supplies the loop around them
 * (cpu/loops.h, cuda/launches.cuh). There are two kinds:
 *
 *     item      name_items(args) independent calls of name_item(args, i), one for each GPU thread
 *     problem   args->workspace.problems calls of name_problem(args, i, threads), each of which
 *               is a dense problem for a whole thread block
 *
 * Each processor has its own `vuv`, `hop` and transfers. It also has its own `vector`, `block_dot`
 * and `block_axpy`, which are in the double variant and serve fields of every precision. */
#ifndef CORE_KERNEL_TABLE_H
#define CORE_KERNEL_TABLE_H

/* Beside the seven stages, these kernels read or write the variant's storage format. */
#define STORAGE_KERNELS(item, problem)                                                             \
    item(rescale) item(norm) item(yhat) item(unpack) item(mix) problem(invert)

/* In the double and single variants only. */
#define ARITHMETIC_KERNELS(item, problem)                                                          \
    item(random) item(axpby) item(gram) item(clover_inverse) item(doublet) item(array)             \
        problem(orthonormalise)

/* In the single and half variants only. */
#define STENCIL_KERNELS(item, problem) item(stencil)

/* In the double variant only. */
#define DOUBLE_KERNELS(item, problem)                                                              \
    item(zero) item(retile) item(start) item(heatbath) item(plaquette) item(clover)                \
        item(hermitian) item(smear) item(unitarise) item(phases) item(checkerboard) item(total)    \
            item(reweigh) item(regroup) item(peaks) item(heavy_quark) item(mask) item(survey)      \
                item(boundary) item(cut) item(collect)

/* `stream` is a cudaStream_t, and NULL on a CPU. */
typedef void kernel_function(const void *args, void *stream);

#define KERNEL_MEMBER(name) kernel_function *name;

struct kernel_table {
    /* The seven stages. Only the double and single variants have reverse and reduce. */
    kernel_function *av, *pack, *uv, *vuv, *convert, *reverse, *reduce;

    kernel_function *restriction, *prolongation, *hop, *vector, *block_dot, *block_axpy;
    kernel_function *none; /* NULL, for stages without a kernel */
    STORAGE_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
    ARITHMETIC_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
    DOUBLE_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
    STENCIL_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
};

#endif
