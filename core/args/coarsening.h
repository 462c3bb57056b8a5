/* The arguments of kernels for transfers and coarsening. */
#ifndef CORE_ARGS_COARSENING_H
#define CORE_ARGS_COARSENING_H

#include "core/args/operators.h"

/* A tile cut into aggregates, with N vectors on it. */
struct aggregates {
    struct box box;
    struct point block;
    int vectors;
    int half_rows;
    bool by_parity; /* chirality is the site's parity, so a site has half_rows rows and not twice
                       that */
};

/* The QR works on QR_BATCH_ROWS rows of V at a time. Each is padded, so that successive rows start
 * in different banks of shared memory. */
enum { QR_BATCH_ROWS = 64, QR_PADDING = 2 };

struct orthonormalise_args {
    struct workspace workspace;
    struct aggregates tile;
    void *v;
    struct fault_log faults;
};

/* Room for two n x n matrices, a batch of rows with their addresses, and two numbers per vector. */
SHARED_FN size_t qr_workspace_bytes(int n)
{
    return entry_bytes(DOUBLE) * (n + QR_PADDING) * (2 * n + QR_BATCH_ROWS + 1) +
           sizeof(void *) * QR_BATCH_ROWS;
}

struct transfer_args {
    struct aggregates tile;
    const void *v;
    const void *in;
    void *out;
    int columns;
    enum parity_set sites; /* that the fine spinors have records for */
    bool fine_is_half;     /* they are Wilson spinors in 16 bits, as V is */
};

/* A contraction computes L^+ (site_weight A - kappa hops) R for the hops that stay in an aggregate,
 * and L^+ hop R for those that leave it. L and R have either N columns, each of which belongs to
 * the chirality of its row as in P, or all 2N. The latter are called wide. */
struct contraction {
    enum side side; /* whether links act as forward hops, or as the adjoints of backward ones */
    unsigned hops;
    double site_weight;
    bool wide_left, wide_right;
    bool add_to_site, add_to_links; /* rather than overwrite */
    bool mirror;                    /* also write the other side's links, by g5-Hermiticity */
    /* For Wilson types, with no site_weight: X also takes the hops from x - mu. */
    bool goes_back;
};

enum { MAX_SITE_PARTS = 4 };

struct contract_args {
    struct dirac_tile op;
    struct aggregates tile;
    struct contraction form;
    struct overlap overlap;
    const void *left;
    struct neighbourhood right;
    void *uv; /* one hop's links times R: stored by `uv`, or NULL to compute it here */
    void *site_sum;
    int site_parts; /* partial sums of X for each aggregate; none if only links are wanted */
    void *links;
};

struct reverse_args {
    void *links;
    int64_t sites;
    int vectors;
};

enum { REDUCE_SIDE = 48 };

/* reduce computes forward + backward^+ + identity + i twist g5. */
struct reduce_terms {
    bool flip; /* conjugate the adjoint with g5 */
    double identity, twist;
};

struct reduce_args {
    struct workspace workspace;
    const void *forward; /* optional */
    const void *backward;
    void *out;
    int vectors;
    int parts; /* the partial sums that each input has on a site */
    struct reduce_terms how;
};

/* Kernels work on this many rows of a coarse site at a time. */
enum { COARSE_GROUP_ROWS = 4 };

/* The rows that the uv stage stores on a site, for both chiralities of the right vectors. */
SHARED_FN int uv_site_rows(enum family family, int half_rows)
{
    return family == COARSE_FAMILY ? 4 * COARSE_GROUP_ROWS * ceil_div(half_rows, COARSE_GROUP_ROWS)
                                   : 2 * half_rows;
}

#endif
