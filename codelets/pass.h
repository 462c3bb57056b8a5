/* A pass of coarsening, and what its stages uv, vuv, diagonal and fused have in common.
 *
 * A pass contracts left vectors L and right vectors R with the site term A and the forward hops
 * of an operator, which gives one side's links Y and none, some or all of X. graphs/coarsen.c says
 * how passes make up a coarse operator. The tables of buffers in those stages' files use these
 * shapes:
 *
 *     sites, aggregates   of the task's tile
 *     rows                the components of a site: 12 for Wilson types, 3 for staggered ones, and
 *                         twice the previous level's N for a coarse operator
 *     N                   the null vectors. Those of P have N columns, each of which stands for
 *                         two, one for each chirality. "Wide" vectors have all 2N.
 *     parts               the partial sums that X has on each aggregate, from site_sum_parts
 *
 * "Stored" data is in the operator's precision. "Arithmetic" data is in double precision for a
 * double operator, and otherwise in single. */
#ifndef CODELETS_PASS_H
#define CODELETS_PASS_H

#include "codelets/dirac.h"
#include "codelets/transfer.h"

struct pass {
    const struct dirac *op;
    const struct transfer *transfer;
    struct contraction form;
    const struct field *left;
    const struct halo *right;     /* with forward faces */
    const struct field *site_sum; /* a few 2N x 2N partial sums for each aggregate, or NULL */
    const struct field *links;    /* eight of them, of which the pass makes its side's four */
};

/* How many partial sums of X an aggregate has. With more of them, more thread blocks of a GPU share
 * an aggregate, so fewer aggregates are under way at once and their vectors stay in the cache. */
int site_sum_parts(const struct transfer *p);

/* The kernel's arguments for some hops of the pass on tile t, with no buffer bound yet. */
struct contract_args pass_arguments(const struct pass *pass, unsigned hops, int t);

/* Binds the fine links of the hops in `args`. */
void pass_read_links(struct task *task, struct contract_args *args, const struct pass *pass, int t);

/* Binds the sums of X and the coarse links, as far as the task adds to them. `links_are_new` says
 * that no earlier task has written this tile of links. */
void pass_bind_results(struct task *task, struct contract_args *args, const struct pass *pass,
                       bool links_are_new, int t);

/* The flops on tile t of multiplying R by the hops' links, of multiplying R by A, and of
 * contracting with L. The last is one product on each site for X, and one on the hops' faces. */
double pass_uv_flops(const struct pass *pass, unsigned hops, int t);
double pass_site_flops(const struct pass *pass, int t);
double pass_vuv_flops(const struct pass *pass, unsigned hops, int t);

#endif
