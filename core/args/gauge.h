/* The arguments of kernels for gauge fields, which are in double precision. */
#ifndef CORE_ARGS_GAUGE_H
#define CORE_ARGS_GAUGE_H

#include "core/args/common.h"
#include "core/complex.h"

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

enum { PLAQUETTE_SUM, TRACE_SUM, GAUGE_SUMS };

struct plaquette_args {
    struct padded_links around;
    tally_word *sums;
    struct box box;
};

/* The phases of some links' determinants, added up in units of 1 / PHASE_UNIT. */
enum { PHASE_UNIT = 1 << 30 };
struct phase_sum {
    double re, im, links;
};

/* Sums over the links along one axis mu. Zero links count in none. */
struct axis_survey {
    struct phase_sum crossing, inner; /* those that cross the boundary, and the others */
    /* The inner links that start where nu alone is odd, or for nu = mu where no coordinate is.
     * These make up the plaquettes at the corner of every 2^4 cube. */
    struct phase_sum corner[AXES];
    double diagonal[2]; /* the number of diagonal links at time 0, and later */
};
enum { AXIS_SURVEY_SUMS = sizeof(struct axis_survey) / sizeof(double) };

struct survey_args {
    const void *links;
    tally_word *sums; /* [AXES][AXIS_SURVEY_SUMS] */
    struct box box;
    struct point dims;
};

/* The spatial links of a Schroedinger functional at time T, one step beyond the last slice. They
 * are diagonal, and the same on every site. */
struct final_links {
    bool exist;
    dcomplex diagonal[3][3]; /* [axis][colour] */
};

struct clover_args {
    struct padded_links around;
    void *out;
    struct point extent;
    double space_weight, time_weight; /* kappa csw / 8 */
    struct final_links beyond;
    int last_time; /* of the lattice, counted from the tile's origin */
};

/* Quark fields live on the slices from 1 to `last_time`, and vanish on the others. */
struct boundary_terms {
    int last_time;
    double first, last; /* are added to the site term's diagonal on the two outermost of those */
};

struct boundary_args {
    void *packed;
    bool starts_from_one; /* rather than from what `packed` holds */
    struct box box;
    struct boundary_terms terms;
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
    int last_time; /* if not zero, only links within the slices from 1 to this one are kept */
};

struct phases_args {
    const void *in;
    void *out;
    struct box box;
    struct point dims;
    int reach;
    struct link_factors factors;
};

#endif
