/* The arguments of every kernel: one struct each, shared by its CPU and CUDA implementations.
 *
 * Pointers are to tiles, and are filled in when the task runs. codelets/ says what each one holds.
 */
#ifndef CORE_ARGS_H
#define CORE_ARGS_H

#include "core/format.h"
#include "core/geometry.h"
#include "core/tally.h"

/* Where a kernel reports the first site that it cannot handle. */
struct fault_log {
    tally_word *word;
    struct point dims;
};

/* Dense problems are solved by at most MAX_TEAMS teams, each with `bytes` of workspace. One that
 * does not fit in a GPU's shared memory lies in `scratch`, which is otherwise NULL. */
enum { MAX_TEAMS = 264, MAX_SHARED_WORKSPACE = 96 * 1024 };
struct workspace {
    void *scratch;
    size_t bytes;
    int64_t problems;
};

/* ---- Any field ---- */

struct zero_args {
    void *out;
    int64_t words; /* of 4 bytes */
};

/* A box's place within a larger one. */
struct placement {
    struct point offset;
    struct point within;
};

struct retile_args {
    const void *in;
    void *out;
    struct placement from, to;
    struct point extent;
    size_t record_bytes;
};

/* Between a tile and the sites of one parity in it. The tile is even in x. */
struct checkerboard_args {
    const void *in;
    void *out;
    struct box box;
    enum parity_set sites;
    bool selects; /* rather than puts back */
    size_t record_bytes;
};

struct convert_args {
    const void *in;
    void *out;
    enum precision in_precision;
    struct box box;
    struct shape shape;
    struct fault_log faults; /* optional */
};

/* One real number of a site, as a sum of at most two from the other side. */
struct blend {
    int terms;
    int from[2];
    double weight[2];
};

/* Between a tile and some of its sites in a host's array. A site there is `columns` interleaved
 * vectors. The tile is whole time slices of its rank's box. */
struct array_args {
    void *array; /* from position `first` on */
    void *tile;
    bool imports;
    struct box box;
    enum parity_set sites;

    const int32_t *index; /* optional: the position of each site of the tile. Otherwise: */
    int64_t sites_before; /* the tile, in the rank's box */
    bool z_fastest, halved;
    int64_t first;
    size_t site_bytes;
    enum precision array_precision;

    int columns;
    int reals;                  /* of a column, on the side that is written */
    const struct blend *blends; /* one for each of those; NULL if they go as they are */
    double factor;
    int tile_entries, first_entry,
        entry_step; /* where a column's complex numbers lie in a record */
};

/* Between four links on every site, and eight on the odd ones: U_mu(x), then U_mu(x - mu). */
struct regroup_args {
    struct neighbourhood in;
    void *out;
    struct box box;
    bool pairs; /* whether `out` is the one with eight */
    size_t link_bytes;
};

struct rescale_args {
    const void *in;
    void *out;        /* NULL while the scales are being measured */
    tally_word *peak; /* the bits of the largest scale so far */
    int64_t parts;
    int entries;
    float scale;
};

struct random_args {
    void *out;
    struct box box;
    struct point dims;
    int entries;
    uint64_t seed;
};

struct norm_args {
    const void *in;
    tally_word *sums;
    int64_t sites;
    struct shape shape;
};

struct axpby_args {
    const void *x;
    void *y;
    const double *coefficients; /* [columns][2] */
    int64_t rows;
    int columns;
};

struct gram_args {
    const void *in;
    tally_word *sums; /* [columns][columns] */
    int64_t sites;
    struct shape shape;
};

struct mix_args {
    const void *in;
    const void *matrix; /* [depth][columns] */
    void *out;
    int64_t rows;
    int depth, columns;
};

/* ---- Faces. starmg/halo.h describes their forms. ---- */

struct face_form {
    enum parity_set sites;
    bool five_dimensional, project, dagger, twisted, doublet;
    double a, b, c;
};

/* Face side * AXES + mu. A piece is what a tile has of one, in global coordinates. */
enum { FACES = 2 * AXES };

struct pack_args {
    const void *in;
    struct box box;
    struct shape shape;
    size_t record_bytes;
    bool whole_sites; /* copy records as they are, whatever they hold */
    bool one_parity;  /* `in` has a record for every two sites */
    struct face_form form;
    struct box piece[FACES];
    int64_t slots[FACES];
    void *out[FACES];
};

struct unpack_args {
    const void *in;
    int64_t first_slot; /* of the piece, in `in` */
    struct box piece, face;
    int rows, slices;
    struct face_form form;
    void *out;
    enum precision out_precision;
};

SHARED_FN int face_number(enum side side, int mu)
{
    return (int)side * AXES + mu;
}

SHARED_FN int64_t face_slots(const struct face_form *form, struct box box)
{
    return form->sites == ALL_SITES ? volume(box.extent) : (volume(box.extent) + 1) / 2;
}

SHARED_FN int face_rows(const struct face_form *form, struct shape shape)
{
    return form->project ? shape.rows / 2 : shape.rows;
}

/* ---- Gauge fields, in double precision ---- */

/* A tile of links grown by `padding` on both sides. Along an axis with none, it is periodic. */
struct padded_links {
    const void *links;
    struct point extent;
    struct point padding;
};

struct start_args {
    void *out;
    struct box box;
    struct point dims;
    bool hot;
    uint64_t seed;
};

struct heatbath_args {
    struct padded_links around;
    void *links;
    struct box box;
    struct point dims;
    int mu;
    int colour, colours;
    bool overrelax;
    double beta;
    uint64_t seed;
    uint32_t sweep;
};

enum { PLAQUETTE_SUM, TRACE_SUM, LAST_DETERMINANT_SUM, GAUGE_SUMS };

struct plaquette_args {
    struct padded_links around;
    tally_word *sums;
    struct box box;
    int last_time;
};

struct clover_args {
    struct padded_links around;
    void *out;
    struct point extent;
    double space_weight, time_weight; /* kappa csw / 8 */
};

struct hermitian_args {
    const void *in;
    void *out;
    struct box box;
    double tolerance;
    struct fault_log faults;
};

struct reweigh_args {
    const void *in;
    void *out;
    int64_t sites;
    double ratio;
};

struct path_weights {
    double one_link, three_staple, five_staple, seven_staple, lepage, naik;
};

struct smear_args {
    struct padded_links around;
    void *fat;
    void *naik; /* optional */
    struct point extent;
    struct path_weights weights;
};

struct unitarise_args {
    void *links;
    struct box box;
    struct fault_log faults;
};

struct link_factors {
    double weight[AXES];
    double boundary[AXES]; /* angles */
    bool spread;           /* over all links, rather than on those that cross the boundary */
    bool staggered;
};

struct phases_args {
    const void *in;
    void *out;
    struct box box;
    struct point dims;
    int reach;
    struct link_factors factors;
};

/* ---- Operators ---- */

/* Operators that share their kernels. */
enum family { WILSON_FAMILY, STAGGERED_FAMILY, COARSE_FAMILY };

/* Hop h is along axis h % AXES, of reach 1 for the first four and 3 for the rest. */
enum { REACHES = 2, HOPS = REACHES * AXES, LONG_REACH = 3 };

/* One tile of M = A - kappa (sum of hops). */
struct dirac_tile {
    enum family family;
    struct box box;
    int half_rows; /* components of one chirality on a site */
    unsigned hops; /* bit h is set if the operator has hop h */
    double kappa;
    struct neighbourhood links[REACHES];
    const void *site; /* A is this packed clover term or coarse X, or else `scalar`, */
    double scalar;
    double twist; /* plus i twist g5 */
};

/* out = hop_weight H in + site_weight A base + base_weight base + extra_weight extra, or the same
 * with adjoints. */
struct hop_terms {
    double hop_weight, site_weight, base_weight, extra_weight;
    bool dagger;
    bool inverts; /* A^-1 H in place of H */
    enum parity_set sites;
    /* The spinors have a record for every two sites: `in` for the other parity, and the rest for
     * `sites`. The tile is even in x. */
    bool halved;
};

/* While some faces are on their way from other ranks, one task does the work that needs none of
 * them. Another does the rest, the rim, once they are there. */
struct overlap {
    unsigned late_faces; /* a bit for each; zero if one task does it all */
    bool rim;
};

struct hop_args {
    struct dirac_tile op;
    struct overlap overlap;
    const void *inverse; /* of a clover term */
    struct neighbourhood in;
    const void *base, *extra;
    void *out;
    int columns;
    struct hop_terms terms;
};

struct av_form {
    bool kd; /* K rather than A^-1 */
    bool dagger;
    bool wide; /* give each chirality of the input its own columns of the output */
    enum parity_set sites;
    bool halved; /* the spinors have records for those sites only */
};

struct av_args {
    struct dirac_tile op;
    const void *inverse; /* NULL where it is found on the fly */
    const void *in;
    const void *rest; /* optional: what the other parity gets in place of zeros */
    void *out;
    int columns;
    struct av_form form;
};

struct clover_inverse_args {
    struct dirac_tile op;
    void *out; /* NULL to look for singular sites only */
    struct fault_log faults;
};

struct invert_args {
    struct workspace workspace;
    struct dirac_tile op;
    void *out;
    struct fault_log faults;
};

/* The matrix, a pivot row and column, and the swaps. */
SHARED_FN size_t invert_workspace_bytes(int n)
{
    return entry_bytes(DOUBLE) * n * (n + 2) + sizeof(int) * n;
}

struct yhat_args {
    struct dirac_tile op;
    const void *inverse;
    struct neighbourhood inverse_adjoint;
    void *out;
};

/* ---- Transfers and coarsening ---- */

/* A tile cut into aggregates, with N vectors on it. */
struct aggregates {
    struct box box;
    struct point block;
    int vectors;
    int half_rows;
    bool by_parity; /* chirality is the site's parity, so a site has half_rows rows and not twice
                       that */
};

/* The padding of a row keeps those below it out of its banks of shared memory. */
enum { STAGED_ROWS = 64, QR_PADDING = 2 };

struct orthonormalise_args {
    struct workspace workspace;
    struct aggregates tile;
    void *v;
    struct fault_log faults;
};

/* Two n x n matrices, the staged rows and their addresses, and two numbers per vector. */
SHARED_FN size_t qr_workspace_bytes(int n)
{
    return entry_bytes(DOUBLE) * (n + QR_PADDING) * (2 * n + STAGED_ROWS + 1) +
           sizeof(void *) * STAGED_ROWS;
}

struct transfer_args {
    struct aggregates tile;
    const void *v;
    const void *in;
    void *out;
    int columns;
    enum parity_set sites; /* that the fine spinors have records for */
};

/* A contraction computes L^+ (site_weight A - kappa hops) R for the hops that stay in an aggregate,
 * and L^+ hop R for those that leave it. P has N columns, which count for the chirality of their
 * row. A `wide` operand has all 2N. */
struct contraction {
    enum side side; /* whether links act as forward hops, or as the adjoints of backward ones */
    unsigned hops;
    double site_weight;
    bool wide_left, wide_right;
    bool add_to_site, add_to_links; /* rather than overwrite */
    bool mirror;                    /* also write the other side's links, by g5-Hermiticity */
};

struct contract_args {
    struct dirac_tile op;
    struct aggregates tile;
    struct contraction form;
    struct overlap overlap;
    const void *left;
    struct neighbourhood right;
    void
        *uv; /* the product of one hop's links with R: stored by `uv`, or NULL to compute it here */
    void *site_sum;
    int site_parts; /* partial sums of X for each aggregate */
    void *links;
};

struct reverse_args {
    void *links;
    int64_t sites;
    int vectors;
};

struct reduce_args {
    const void *forward;  /* optional */
    const void *backward; /* enters as its adjoint */
    void *out;
    int64_t sites;
    int vectors;
    int parts; /* that are added up, in both */
    bool flip; /* conjugate the adjoint with g5 */
    double twist;
};

/* In the staged graph, the rows that `uv` stores per site. */
enum { COARSE_PANEL = 4 };
SHARED_FN int uv_site_rows(enum family family, int half_rows)
{
    return family == COARSE_FAMILY ? 4 * COARSE_PANEL * ceil_div(half_rows, COARSE_PANEL)
                                   : 2 * half_rows;
}

SHARED_FN int site_rows(enum family family, int half_rows)
{
    return family == STAGGERED_FAMILY ? half_rows : 2 * half_rows;
}

SHARED_FN int hop_reach(int hop)
{
    return hop < AXES ? 1 : LONG_REACH;
}

/* The farthest that any of `hops` reaches. */
SHARED_FN int hops_reach(unsigned hops)
{
    return hops >> AXES ? LONG_REACH : 1;
}

/* The sites of a tile from which no hop crosses any of `faces`. An extent may be negative. */
SHARED_FN struct box interior_of(const struct dirac_tile *op, unsigned faces)
{
    struct box interior;
    for (int mu = 0; mu < AXES; mu++) {
        const int before = (int)(faces >> face_number(BACKWARD, mu) & 1) * hops_reach(op->hops),
                  after = (int)(faces >> face_number(FORWARD, mu) & 1) * hops_reach(op->hops);
        interior.origin.x[mu] = before;
        interior.extent.x[mu] = op->box.extent.x[mu] - before - after;
    }
    return interior;
}

#endif
