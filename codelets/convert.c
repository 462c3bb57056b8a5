/* The convert stage rounds a tile to another precision. Coarsening ends with it, to bring X and Y
 * into the format that they are stored in. For each matrix m of a site,
 *
 *     floating point   out = m, rounded to nearest
 *     fixed point      scale = (largest real or imaginary part of m in size) / (32767 or 127)
 *                      out = round(m / scale), followed by the scale
 *
 *     buffer           mode  shape                          precision
 *     in               R     [sites][parts][rows][columns]  any
 *     out              W     the same                       any
 *     faults.word      RW    one word; optional
 *     underflows.word  RW    one word; optional
 *
 * CPU kernel: cpu/convert.h. CUDA kernel: cuda/convert.cuh. Both run core/kernels/convert.h. */
#include "codelets/convert.h"

#include "codelets/submit.h"

void insert_convert(const struct field *in, const struct field *out, const struct tally *faults,
                    const struct tally *underflows, int t)
{
    struct convert_args args = {
        .in_precision = in->precision, .box = field_box(in, t), .shape = in->shape};
    struct task task = TASK(in->rt, STAGE_CONVERT, out->precision, args);
    task_read(&task, &args.in, in, t);
    task_write(&task, &args.out, out, t);
    task_log_faults(&task, &args.faults, faults, t);
    task_log_faults(&task, &args.underflows, underflows, t);
    task_submit(&task, 0);
}
