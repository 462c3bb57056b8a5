/* The kernels of one variant, as a table of functions.
 *
 * Most are written once, in core/kernels/, and a processor only supplies the loop around them:
 *
 *   an item kernel   name_items(args) independent calls of name_item(args, i);
 *   a team kernel    args->workspace.problems calls of name_team(args, problem, team).
 *
 * Each processor has its own `vuv` and `hop`, and in the double variant, which serves fields
 * of every precision, its own `vector`, `block_dot` and `block_axpy`. */
#ifndef CORE_KERNEL_TABLE_H
#define CORE_KERNEL_TABLE_H

/* Beside the seven stages, these kernels read or write the variant's storage format. */
#define STORAGE_KERNELS(item, team)                                                                \
    item(rescale) item(norm) item(yhat) item(restriction) item(prolongation) item(unpack)          \
        team(invert)

/* In the double and single variants only. */
#define ARITHMETIC_KERNELS(item, team)                                                             \
    item(random) item(axpby) item(gram) item(mix) item(clover_inverse) item(array)                 \
        team(orthonormalise)

/* In the double variant only. */
#define DOUBLE_KERNELS(item, team)                                                                 \
    item(zero) item(retile) item(start) item(heatbath) item(plaquette) item(clover)                \
        item(hermitian) item(smear) item(unitarise) item(phases) item(checkerboard) item(total)    \
            item(reweigh) item(regroup) item(peaks) item(heavy_quark) item(mask) item(survey)      \
                item(boundary)

/* `stream` is a cudaStream_t, and NULL on a CPU. */
typedef void kernel_function(const void *args, void *stream);

#define KERNEL_MEMBER(name) kernel_function *name;

struct kernel_table {
    /* The seven stages. Only the double and single variants have reverse and reduce. */
    kernel_function *av, *pack, *uv, *vuv, *convert, *reverse, *reduce;

    kernel_function *hop, *vector, *block_dot, *block_axpy;
    STORAGE_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
    ARITHMETIC_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
    DOUBLE_KERNELS(KERNEL_MEMBER, KERNEL_MEMBER)
};

#endif
