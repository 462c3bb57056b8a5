/* StarMG: coarse-grid operators of lattice-QCD multigrid, built as StarPU task graphs.
 *
 * Every function that can fail returns a status and leaves a one-line message on its context; the
 * context stays usable. Functions are collective over the context's communicator, and return the
 * same status and message on every rank, unless they are marked "Local". One thread at a time may
 * use a context, and one at a time may create or destroy any.
 *
 * Structs begin with their own size, so that they can grow. Zero one, set `size` to its sizeof and
 * then the members you need: zero always selects the default. Axes are 0..3 = x, y, z, t. */
#ifndef STARMG_H
#define STARMG_H

#include "starmg/complex.h"
#include "starmg/gamma.h"

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct starmg_context starmg_context;
typedef struct starmg_field starmg_field;
typedef struct starmg_operator starmg_operator;
typedef struct starmg_transfer starmg_transfer;

typedef enum {
    STARMG_SUCCESS = 0,
    STARMG_ERROR_ARGUMENT, /* a shape, option or handle that does not fit the call */
    STARMG_ERROR_DATA,     /* values that cannot be used: not finite, singular, dependent */
    STARMG_ERROR_FILE,     /* a file that is unreadable, unwritable or damaged */
    STARMG_ERROR_MEMORY,
    STARMG_ERROR_RUNTIME, /* MPI, StarPU or CUDA failed, or is set up in a way we cannot use */
    STARMG_ERROR_CHECK,   /* a self-check ran and missed its tolerance */
    STARMG_ERROR_NOT_CONVERGED
} starmg_status;

/* How a field is stored. Half and quarter are 16- and 8-bit fixed point with one scale per spinor,
 * link or coarse matrix; their arithmetic is single. */
typedef enum { STARMG_DOUBLE = 0, STARMG_SINGLE, STARMG_HALF, STARMG_QUARTER } starmg_precision;

/* Limits on a lattice extent, on a lattice's sites, and on N (vectors, and coarse colours). */
#define STARMG_MAX_EXTENT 4096
#define STARMG_MAX_SITES (INT64_C(1) << 40)
#define STARMG_MAX_VECTORS 512

/* Local. "major.minor.patch" of the library in use. */
const char *starmg_version(void);

/* ---- Context: a communicator, the workers behind it, and a process grid ---------------------- */

/* Told, on the calling thread of every rank, that `done` of `total` steps of `what` are complete.
 */
typedef void starmg_progress_callback(void *user, const char *what, int done, int total);

typedef enum { STARMG_LOG_ERROR = 0, STARMG_LOG_WARNING, STARMG_LOG_INFO } starmg_log_level;

/* Given one line without its end, on the calling thread of each rank that has one to tell. */
typedef void starmg_log_callback(void *user, starmg_log_level level, const char *line);

/* The rank of the communicator that has a place in the process grid. */
typedef int starmg_rank_callback(void *user, const int place[4]);

#define STARMG_MAX_GPUS 16

/* No callback may call the library. */
typedef struct {
    size_t size;
    /* Ranks along each axis. Extents need not divide evenly. By default the first field's lattice
     * decides. */
    int ranks[4];
    starmg_progress_callback *progress;
    void *progress_user;
    /* Needs `ranks`. By default rank numbers run fastest along x. */
    starmg_rank_callback *rank_at;
    void *rank_user;
    starmg_log_callback *log;
    void *log_user;

    /* The workers are the process's, so these two take effect in the context that starts them. A
     * later one fails if it asks for what they do not give. */
    unsigned
        gpus; /* bit g is set for CUDA's device g; by default this rank's share of the node's */
    /* Bytes on each GPU, beyond which StarPU evicts tiles to the host. On a rank without GPUs, the
     * bytes of fields beyond which calls fail. */
    uint64_t memory_cap;
} starmg_context_options;

typedef struct {
    size_t size;
    const char *scheduler; /* StarPU's policy */
    const char *isa;       /* of the CPU kernels: "baseline", "avx2" or "avx512" */
    int cpu_workers;       /* on this rank */
    int cuda_workers;
    int ranks[4];        /* the process grid, or zeros until it is decided */
    int built_with_cuda; /* whether the library has CUDA kernels */
    int built_with_fxt;  /* whether its StarPU can record traces */
    unsigned gpus;       /* those that have a worker, as in the options */
} starmg_context_info;

#define STARMG_MAX_STAGES 64

/* Work since the context was created or its statistics reset, summed over ranks. */
typedef struct {
    size_t size;
    double flops;        /* as the cost models count them */
    double bytes;        /* that the tasks must read and write, likewise */
    uint64_t peak_bytes; /* most that StarPU held on one memory node of one rank */
    int stages;          /* every stage of the library, in a fixed order, used or not */
    struct {
        const char *name;
        uint64_t cpu_tasks;
        uint64_t cuda_tasks;
    } stage[STARMG_MAX_STAGES];
    uint64_t handles;                 /* registered with StarPU */
    uint64_t messages, message_bytes; /* sent by task graphs */
} starmg_statistics;

/* MPI must be initialised, with MPI_THREAD_MULTIPLE if `comm` has several ranks. `options` may be
 * NULL. After a failure *context is either NULL or good only for its message and for destroying. */
starmg_status starmg_context_create(MPI_Comm comm, const starmg_context_options *options,
                                    starmg_context **context);

/* Also destroys every object made with it that is still alive. Like every destroy
 * function, it accepts NULL. */
void starmg_context_destroy(starmg_context *context);

/* Local. Why the latest failed call failed. Valid until the next call on the context. */
const char *starmg_context_message(const starmg_context *context);

/* Local. */
starmg_status starmg_context_describe(starmg_context *context, starmg_context_info *info);

/* Outside these two, every call waits for its tasks and then pauses the workers. Between them,
 * workers stay awake and a call that returns no value only submits; `end` waits for all. They nest.
 */
starmg_status starmg_context_begin(starmg_context *context);
starmg_status starmg_context_end(starmg_context *context);

/* A context keeps the memory of destroyed fields for later ones. This waits, and frees that. */
starmg_status starmg_context_trim(starmg_context *context);

/* Both wait for the tasks submitted so far. */
starmg_status starmg_context_statistics(starmg_context *context, starmg_statistics *statistics);
starmg_status starmg_context_reset_statistics(starmg_context *context);

/* ---- Fields ---------------------------------------------------------------------------------- */

/* What a site holds, as a C array of complex numbers. n is spins * colours. */
typedef enum {
    STARMG_FIELD_SPINOR = 0,  /* [spins][colours] */
    STARMG_FIELD_VECTORS,     /* [spins][colours][vectors]: null vectors, or any batch of spinors */
    STARMG_FIELD_LINKS,       /* [4][3][3] */
    STARMG_FIELD_CLOVER,      /* [2][6][6] */
    STARMG_FIELD_COARSE_SITE, /* [n][n]: X or Xinv */
    STARMG_FIELD_COARSE_LINKS /* [8][n][n]: Y or Yhat; 0..3 backward, 4..7 forward */
} starmg_field_kind;

/* A site's parity is that of the sum of its coordinates. */
typedef enum { STARMG_ALL_SITES = 0, STARMG_EVEN_SITES, STARMG_ODD_SITES } starmg_sites;

typedef struct {
    size_t size;
    starmg_field_kind kind;
    starmg_precision precision;
    int dims[4];
    /* 4 and 3 for Wilson types, 1 and 3 for staggered types, 2 and N on a coarse level. Not used by
     * links and clover terms. */
    int spins;
    int colours;
    int vectors; /* used by STARMG_FIELD_VECTORS alone */
    /* Spinors and vectors may hold one parity of an even lattice, in half the memory. Their local
     * box is even in x, and their arrays are [t][z][y][x / 2]. Operators and transfers take such an
     * input as zero on the other sites, and give such an output its own sites of the result. */
    starmg_sites sites;
} starmg_field_spec;

/* A new field of zeros. */
starmg_status starmg_field_create(starmg_context *context, const starmg_field_spec *spec,
                                  starmg_field **field);
void starmg_field_destroy(starmg_field *field);

/* Local. */
starmg_status starmg_field_describe(const starmg_field *field, starmg_field_spec *spec);

/* Local. The box of sites that this rank imports and exports. On a small lattice it may be empty.
 */
starmg_status starmg_field_local_box(const starmg_field *field, int origin[4], int extent[4]);

/* `data` is host memory that holds the local box in C order [t][z][y][x], then the site's array, as
 * pairs of doubles or floats according to `precision`. An import with a value that is not finite,
 * or too large for the field, is refused and leaves the field as it was. An export with one fails
 * too. */
starmg_status starmg_field_import(starmg_field *field, const void *data,
                                  starmg_precision precision);
starmg_status starmg_field_export(const starmg_field *field, void *data,
                                  starmg_precision precision);

/* Exports a half or quarter field as int16_t or int8_t pairs under one scale for the whole lattice:
 * value = *scale * integer. */
starmg_status starmg_field_export_fixed(const starmg_field *field, void *data, double *scale);

/* Copies between fields of one shape, in any two precisions. If one has a single parity and the
 * other both, only those sites are copied. */
starmg_status starmg_field_copy(const starmg_field *from, starmg_field *to);

/* Links become random SU(3) matrices; other fields get real and imaginary parts uniform in (-1, 1).
 * The values depend on the seed and the site alone. */
starmg_status starmg_field_randomise(starmg_field *field, uint64_t seed);

/* The sum of |value|^2, with the same bits however the lattice is divided. */
starmg_status starmg_field_norm2(const starmg_field *field, double *norm2);

/* Reads a .npy file of shape [t][z][y][x] and then `kind`'s site array, into a new field. */
starmg_status starmg_field_read(starmg_context *context, const char *path, starmg_field_kind kind,
                                starmg_precision precision, starmg_field **field);

/* Writes .npy: complex128 for a double field, else complex64. `path` is replaced whole or not at
 * all. */
starmg_status starmg_field_write(const starmg_field *field, const char *path);

/* The same two for files that hold a spinor, or a batch of them on one leading axis:
 * [vectors][t][z][y][x][spins][colours]. In memory a batch is a field of STARMG_FIELD_VECTORS. */
starmg_status starmg_field_read_spinors(starmg_context *context, const char *path,
                                        starmg_precision precision, starmg_field **field);
starmg_status starmg_field_write_spinors(const starmg_field *field, const char *path);

/* ---- Gauge fields ---------------------------------------------------------------------------- */

typedef struct {
    size_t size;
    double plaquette;  /* mean of Re tr U_P / 3 */
    double link_trace; /* mean of Re tr U / 3 */
    /* Whether the last slice's time links have determinant -1: the antiperiodic sign is in them. */
    int sign_folded;
} starmg_gauge_info;

typedef struct {
    size_t size;
    const char *format;    /* "nersc", "ildg", "scidac", "milc", "ddalphaamg", "openqcd" or "npy" */
    int checksum_verified; /* zero if the file carries none */
} starmg_gauge_file_info;

typedef struct {
    size_t size;
    int dims[4];
    double beta;   /* of the Wilson action; 6.0 by default */
    uint64_t seed; /* zero is a seed like any other */
    int sweeps;    /* each a heatbath and three over-relaxation passes; 80 by default */
} starmg_generate_options;

/* Reads links in double precision. The content tells the format, and every checksum and header
 * value is verified. `dims` may be NULL unless the file states no extents; `info` may be NULL. */
starmg_status starmg_gauge_read(starmg_context *context, const char *path, const int dims[4],
                                starmg_field **gauge, starmg_gauge_file_info *info);

/* A quenched field in double precision, from a cold start. */
starmg_status starmg_gauge_generate(starmg_context *context, const starmg_generate_options *options,
                                    starmg_field **gauge);

starmg_status starmg_gauge_measure(const starmg_field *gauge, starmg_gauge_info *info);

/* ---- Operators: M = A + H, a site term and hops ---------------------------------------------- */

typedef enum {
    STARMG_WILSON = 0,
    STARMG_CLOVER,
    STARMG_TWISTED_MASS,
    STARMG_TWISTED_CLOVER,
    STARMG_STAGGERED,
    STARMG_ASQTAD,
    STARMG_HISQ,
    STARMG_COARSE
} starmg_operator_type;

/* The operator copies the fields that it needs. A member that its type does not use must be zero.
 */
typedef struct {
    size_t size;
    starmg_operator_type type;
    starmg_precision precision;

    /* Fine types: thin links, and the angle theta of the factor exp(i theta) on links that cross
     * the boundary. Antiperiodic in time is boundary[3] = pi. With `spread_boundary`, every link
     * gets exp(i theta / extent) instead. */
    const starmg_field *gauge;
    double boundary[4];
    int spread_boundary;

    /* Wilson types. Coarse operators use kappa, and mu as the base of a later mu_factor. */
    double kappa;
    double mu;
    double csw;
    double csw_time;            /* for the space-time planes; csw by default */
    double anisotropy;          /* weight of the spatial hops; 1 by default */
    const starmg_field *clover; /* the whole Hermitian term C, in place of csw */
    int inverse_on_the_fly;     /* solve for A^-1 by Cholesky at each use, rather than store it */

    /* Staggered types. Fat and long links replace `gauge` and `boundary`, and are used as given:
     * without long links there is no three-link term. */
    double mass;
    double u0; /* asqtad's tadpole factor; 1 by default */
    const starmg_field *fat_links;
    const starmg_field *long_links;

    /* Coarse operators. `symmetric` vouches that M - i twist g5 is g5-Hermitian, which halves the
     * work of coarsening it. */
    const starmg_field *x;
    const starmg_field *y;
    int symmetric;
    double twist;
} starmg_operator_options;

typedef struct {
    size_t size;
    starmg_operator_type type;
    starmg_precision precision;
    int dims[4];
    int spins;
    int colours;
    double kappa; /* -1 for staggered types and their coarsenings */
    double mu;
    int symmetric;
    double twist;
} starmg_operator_info;

/* Forms of an operator, to be combined with |. Zero is M itself. */
enum {
    STARMG_FORM_DAGGER = 1,     /* the adjoint of the form that the other flags give */
    STARMG_FORM_SCHUR_EVEN = 2, /* 1 - A^-1 H A^-1 H on even sites; odd sites become zero */
    STARMG_FORM_SCHUR_ODD = 4,
    STARMG_FORM_ASYMMETRIC = 8, /* with a Schur flag: A - H A^-1 H */
    STARMG_FORM_KD = 16,        /* K M, for staggered types */
    STARMG_FORM_NORMAL = 32     /* F^+ F, for the form F that the other flags give */
};

typedef enum {
    STARMG_PART_LINKS = 0,  /* Y; or thin or fat links, with every phase and weight */
    STARMG_PART_LONG_LINKS, /* asqtad and HISQ */
    STARMG_PART_X,          /* this and the rest: coarse operators */
    STARMG_PART_XINV,       /* computed at the first request, as is Yhat */
    STARMG_PART_YHAT
} starmg_operator_part;

starmg_status starmg_operator_create(starmg_context *context,
                                     const starmg_operator_options *options, starmg_operator **op);
void starmg_operator_destroy(starmg_operator *op);

/* Local. */
starmg_status starmg_operator_describe(const starmg_operator *op, starmg_operator_info *info);

/* Lends one of the operator's fields, until the operator is destroyed. */
starmg_status starmg_operator_field(starmg_operator *op, starmg_operator_part part,
                                    const starmg_field **field);

/* out = form(M) in. Here and below, spinors may be single ones or batches of one width, in any
 * precision, and the output may not be an input. Arithmetic is in the operator's precision. */
starmg_status starmg_operator_apply(starmg_operator *op, unsigned form, const starmg_field *in,
                                    starmg_field *out);

/* out = A^-1 in, or K in with STARMG_FORM_KD; STARMG_FORM_DAGGER gives their adjoints. */
starmg_status starmg_operator_precondition(starmg_operator *op, unsigned form,
                                           const starmg_field *in, starmg_field *out);

/* To solve M x = b by a Schur form S (not daggered): `prepare` makes the source of S y = source,
 * and `reconstruct` makes x from b and y. */
starmg_status starmg_operator_prepare(starmg_operator *op, unsigned form, const starmg_field *b,
                                      starmg_field *source);
starmg_status starmg_operator_reconstruct(starmg_operator *op, unsigned form, const starmg_field *b,
                                          const starmg_field *y, starmg_field *x);

typedef struct {
    size_t size;
    int iterations;   /* at most; 50 by default */
    double reduction; /* a vector stops once |M v| has fallen by this factor; 1e-3 by default */
} starmg_relax_options;

/* Turns vectors (random ones, say) into near-null vectors, by conjugate gradients on M^+ M v = 0.
 * `options` may be NULL. */
starmg_status starmg_operator_relax(starmg_operator *op, const starmg_relax_options *options,
                                    starmg_field *vectors);

/* ---- Transfers: P, from N vectors made orthonormal on each aggregate and chirality ----------- */

typedef struct {
    size_t size;
    int block[4]; /* the aggregate's extents; required */
    int vectors;  /* N; required */
} starmg_transfer_options;

typedef struct {
    size_t size;
    starmg_precision precision;
    int block[4];
    int vectors;
    int coarse_dims[4];
} starmg_transfer_info;

/* A transfer, as yet without vectors, for any operator with the lattice, spins, colours and
 * precision of `op`. */
starmg_status starmg_transfer_create(const starmg_operator *op,
                                     const starmg_transfer_options *options,
                                     starmg_transfer **transfer);
void starmg_transfer_destroy(starmg_transfer *transfer);

/* Local. */
starmg_status starmg_transfer_describe(const starmg_transfer *transfer, starmg_transfer_info *info);

/* Copies the vectors and orthonormalises them in order. After a failure the transfer keeps the
 * vectors that it had. */
starmg_status starmg_transfer_set_vectors(starmg_transfer *transfer, const starmg_field *vectors);

/* Lends the orthonormal vectors, until they are set again or the transfer is destroyed. */
starmg_status starmg_transfer_vectors(starmg_transfer *transfer, const starmg_field **vectors);

/* coarse = P^+ fine, and fine = P coarse. */
starmg_status starmg_transfer_restrict(starmg_transfer *transfer, const starmg_field *fine,
                                       starmg_field *coarse);
starmg_status starmg_transfer_prolong(starmg_transfer *transfer, const starmg_field *coarse,
                                      starmg_field *fine);

/* ---- Coarsening: M_c = W^+ M P --------------------------------------------------------------- */

typedef enum {
    STARMG_COARSEN_PLAIN = 0, /* W = P */
    STARMG_COARSEN_EVEN_ODD,  /* W = A^-+ P; not for staggered types */
    STARMG_COARSEN_KD         /* W = K^+ P; staggered types, with even aggregates */
} starmg_coarsening;

typedef enum { STARMG_GRAPH_FUSED = 0, STARMG_GRAPH_STAGED } starmg_graph;

typedef struct {
    size_t size;
    starmg_coarsening coarsening;
    starmg_graph graph;
    double mu_factor;     /* adds 2 i kappa mu mu_factor g5 to X */
    int allow_truncation; /* drop long links along axes where aggregates are shorter than 3 */
} starmg_coarsen_options;

/* A new operator of type STARMG_COARSE, in the precision of `op`. `options` may be NULL. */
starmg_status starmg_operator_coarsen(starmg_operator *op, starmg_transfer *transfer,
                                      const starmg_coarsen_options *options,
                                      starmg_operator **coarse);

/* Checks the arguments as starmg_operator_coarsen does, before any time is spent on vectors. */
starmg_status starmg_operator_can_coarsen(starmg_operator *op, starmg_transfer *transfer,
                                          const starmg_coarsen_options *options);

/* *error = |M_c v - W^+ M P v| / |M_c v| for a random v, without the mu_factor term and dropped
 * long links. Above 1e-12 (double), 2e-5, 5e-3 or 0.5 (quarter) the status is STARMG_ERROR_CHECK.
 */
starmg_status starmg_operator_check_galerkin(starmg_operator *op, starmg_transfer *transfer,
                                             starmg_operator *coarse, uint64_t seed, double *error);

typedef struct {
    size_t size;
    starmg_transfer *transfer; /* also write its vectors, as V.npy */
    int inverse;               /* also write Xinv.npy and Yhat.npy */
} starmg_save_options;

/* Writes a coarse operator into a directory as X.npy, Y.npy and manifest.json. A failure leaves the
 * directory as it was. `options` may be NULL. */
starmg_status starmg_operator_save(starmg_operator *coarse, const char *directory,
                                   const starmg_save_options *options);

typedef struct {
    size_t size;
    starmg_precision precision;
    double kappa; /* the manifest's by default; with it, the directory needs no manifest */
} starmg_load_options;

/* `options` may be NULL. */
starmg_status starmg_operator_load(starmg_context *context, const char *directory,
                                   const starmg_load_options *options, starmg_operator **coarse);

#include "starmg/array.h"
#include "starmg/halo.h"
#include "starmg/solver.h"
#include "starmg/vector.h"

#include "starmg/memory.h"

#ifdef __cplusplus
}
#endif

#endif
