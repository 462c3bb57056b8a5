/* What the benchmarks share. A benchmark is a command whose `run` hands its kernels to run_bench.
 */
#ifndef SRC_CLI_BENCH_H
#define SRC_CLI_BENCH_H

#include "src/cli/timing.h"

#define TIMING_OPTIONS (OPT(LATTICE) | OPT(KERNEL) | OPT(REPEAT) | OPT(SCHEDULERS))
#define BENCH_OPTIONS                                                                              \
    (TIMING_OPTIONS | OPT(SUBMISSION) | PARAMETER_OPTIONS | OPT(BLOCK) | OPT(NVEC))

/* Parameters that keep every site term far from singular on random links. */
#define BENCH_DEFAULTS                                                                             \
    {                                                                                              \
        .type = STARMG_CLOVER, .precision = STARMG_SINGLE, .block = {4, 4, 4, 4}, .nvec = 24,      \
        .kappa = 0.125, .mu = 0.01, .mass = 0.1, .repeat = 10                                      \
    }

/* For benchmarks without an operator, --operator only names the kind of spinor. */
#define SPINOR_BENCH_OPTIONS (TIMING_OPTIONS | OPT(OPERATOR) | OPT(NVEC) | OPT(SITES) | OPT(SLICES))
#define SPINOR_BENCH_DEFAULTS                                                                      \
    .type = STARMG_WILSON, .precision = STARMG_SINGLE, .block = {4, 4, 4, 4}, .nvec = 24,          \
    .slices = 1, .repeat = 10

/* `kernels` ends with a row without a name; the first row is the default. */
bool run_bench(struct job *job, const struct options *options, const struct kernel *kernels);

#endif
