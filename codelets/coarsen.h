/* The stages of coarsening that follow av and pack. */
#ifndef CODELETS_COARSEN_H
#define CODELETS_COARSEN_H

#include "codelets/dirac.h"
#include "codelets/transfer.h"

/* One contraction (see core/args.h) of a whole lattice. Its results are in arithmetic precision. */
struct pass {
    const struct dirac *op;
    const struct transfer *transfer;
    struct contraction form;
    const struct field *left;
    const struct halo *right;     /* with forward faces */
    const struct field *site_sum; /* a few 2N x 2N partial sums for each aggregate */
    const struct field *links;    /* eight of them, of which the pass makes its side's four */
};

/* How many partial sums of X an aggregate has. Several blocks of a GPU then share an aggregate, so
 * that few are under way at once, and their vectors stay in its cache. */
int site_sum_parts(const struct transfer *p);

/* The whole pass at once, but for a second task with the links that wait for other ranks. */
void insert_fused(const struct pass *pass, int t);

/* The same in steps, which add up in the order of their insertion: the site term, if the pass has
 * one, and then for each hop its links times the right vectors, and the contraction of that. */
void insert_diagonal(const struct pass *pass, int t);
void insert_uv(const struct pass *pass, int hop, const struct field *uv, int t);
void insert_vuv(const struct pass *pass, int hop, const struct field *uv, int t);

/* Fills in the backward links from the forward ones, by g5-Hermiticity. */
void insert_reverse(const struct field *links, int t);

/* Joins the partial sums of two passes into X. `forward` may be NULL. */
void insert_reduce(const struct field *forward, const struct field *backward, struct joining how,
                   const struct field *out, int t);

#endif
