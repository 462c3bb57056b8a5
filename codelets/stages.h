/* The list of stages. Each is a StarPU codelet, under its name, with a kernel for CPUs and one for
 * CUDA. Those of coarsening come first, and each of them has a file of its name in this folder.
 *
 * A row gives the stage, its name, its kernel in core/kernel_table.h, and the Gflop/s that this
 * reaches on one core and on one GPU, for the default model in models.h. The last five have no
 * kernel: two call a transport that runs in tasks, two are chains that hold such a call, and one is
 * a chain of several stages. */
#ifndef CODELETS_STAGES_H
#define CODELETS_STAGES_H

// clang-format off
#define STAGES(row)                                                       \
    row(AV,             "av",             av,             10,  3000)      \
    row(PACK,           "pack",           pack,           10,  3000)      \
    row(UV,             "uv",             uv,             20,  5000)      \
    row(VUV,            "vuv",            vuv,            50, 40000)      \
    row(DIAGONAL,       "diagonal",       vuv,            50, 40000)      \
    row(FUSED,          "fused",          vuv,            50, 40000)      \
    row(REVERSE,        "reverse",        reverse,         2,  1000)      \
    row(REDUCE,         "reduce",         reduce,          2,  1000)      \
    row(CONVERT,        "convert",        convert,         1,   500)      \
    row(RESCALE,        "rescale",        rescale,         1,   500)      \
    row(INVERT,         "invert",         invert,          4,  1000)      \
    row(YHAT,           "yhat",           yhat,           20,  8000)      \
    row(ORTHONORMALISE, "orthonormalise", orthonormalise,  5,  3000)      \
    row(RESTRICT,       "restrict",       restriction,    10,  1000)      \
    row(PROLONG,        "prolong",        prolongation,    5,  1000)      \
    row(HOP,            "hop",            hop,            15,  5000)      \
    row(DOUBLET,        "doublet",        doublet,        10,  3000)      \
    row(UPDATE,         "update",         vector,         10, 10000)      \
    row(REDUCTION,      "reduction",      vector,         10, 10000)      \
    row(BLOCK_DOT,      "block_dot",      block_dot,      15, 15000)      \
    row(BLOCK_AXPY,     "block_axpy",     block_axpy,      8,  5000)      \
    row(TOTAL,          "total",          total,           1,   500)      \
    row(COLLECT,        "collect",        collect,         1,   500)      \
    row(RETILE,         "retile",         retile,         10,  3000)      \
    row(UNPACK,         "unpack",         unpack,          1,   500)      \
    row(CHECKERBOARD,   "checkerboard",   checkerboard,    1,   500)      \
    row(IMPORT,         "import",         array,           1,   500)      \
    row(EXPORT,         "export",         array,           1,   500)      \
    row(REGROUP,        "regroup",        regroup,        10,  3000)      \
    row(ZERO,           "zero",           zero,           10,  3000)      \
    row(RANDOM,         "random",         random,          4,  5000)      \
    row(NORM,           "norm",           norm,            2,  1000)      \
    row(AXPBY,          "axpby",          axpby,           4,  3000)      \
    row(GRAM,           "gram",           gram,            2,  1000)      \
    row(MIX,            "mix",            mix,            20,  5000)      \
    row(PEAKS,          "peaks",          peaks,           2,  1000)      \
    row(HEAVY_QUARK,    "heavy_quark",    heavy_quark,     2,  1000)      \
    row(MASK,           "mask",           mask,            2,  1000)      \
    row(START,          "start",          start,           2,  2000)      \
    row(HEATBATH,       "heatbath",       heatbath,        3,  2000)      \
    row(PLAQUETTE,      "plaquette",      plaquette,       3,  1000)      \
    row(SURVEY,         "survey",         survey,          2,  1000)      \
    row(SMEAR,          "smear",          smear,           3,  2000)      \
    row(UNITARISE,      "unitarise",      unitarise,       3,  2000)      \
    row(PHASES,         "phases",         phases,          2,  1000)      \
    row(CLOVER,         "clover",         clover,          3,  1000)      \
    row(HERMITIAN,      "hermitian",      hermitian,       2,  1000)      \
    row(BOUNDARY,       "boundary",       boundary,        2,  1000)      \
    row(REWEIGH,        "reweigh",        reweigh,         2,  1000)      \
    row(CLOVER_INVERSE, "clover_inverse", clover_inverse,  3,  2000)      \
    row(STENCIL,        "stencil",        stencil,         2,  1000)      \
    row(CUT,            "cut",            cut,            10,  3000)      \
    row(EXCHANGE,       "exchange",       none,           10,  3000)      \
    row(ALL_REDUCE,     "all_reduce",     none,           10, 10000)      \
    row(HOP_EXCHANGE,   "hop_exchange",   none,           15,  5000)      \
    row(FUSED_EXCHANGE, "fused_exchange", none,           50, 40000)      \
    row(CHAIN,          "chain",          none,           15,  5000)
// clang-format on

#define STAGE_ENUMERATOR(id, name, kernel, core_gflops, gpu_gflops) STAGE_##id,
enum stage { STAGES(STAGE_ENUMERATOR) STAGE_COUNT };

const char *stage_name(enum stage stage);

#endif
