/* The arguments of kernels for gauge fields, which are in double precision. */
#ifndef CORE_ARGS_GAUGE_H
#define CORE_ARGS_GAUGE_H

#include "core/args/common.h"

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

#endif
