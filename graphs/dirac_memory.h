/* The memory that making, readying and coarsening an operator take, on the fullest rank. These read
 * no field, so they serve operators that are only planned. */
#ifndef GRAPHS_DIRAC_MEMORY_H
#define GRAPHS_DIRAC_MEMORY_H

#include "codelets/dirac.h"
#include "codelets/transfer.h"

/* The bytes that some work leaves behind, and the most that it holds at once. */
struct usage {
    double held, peak;
};

/* Adds work that follows the work so far. */
static inline void usage_add(struct usage *sum, struct usage next)
{
    sum->peak = fmax(sum->peak, sum->held + fmax(next.held, next.peak));
    sum->held += next.held;
}

/* `model` in a layout and a precision, with no fields. The model need not have any either: it has a
 * site term if `site.rt` is set. */
struct dirac dirac_without_fields(const struct dirac *model, struct layout layout,
                                  enum precision precision);

/* Complex numbers in the links of a site. */
uint64_t dirac_link_elements(const struct dirac *op);

/* The links and the site term. */
double dirac_bytes(const struct dirac *op);

/* Of V or W, which are in the operator's precision. */
double stored_vectors_bytes(const struct dirac *op, int columns);

/* The buffers of one exchange of faces, as a share of the field. */
double dirac_face_share(const struct dirac *op);

/* Making the operator. What is left includes the fields that it is made from. */
struct usage dirac_creation_usage(const struct dirac *op);

/* Making K, or A^-1 and what else scaled hops need; and the halos and stencil of the links. */
struct usage dirac_ready_usage(const struct dirac *op, bool with_kd);

/* Making the operator within blocks, and readying that. */
struct usage dirac_within_blocks_usage(const struct dirac *op);

/* An even-odd or Kahler-Dirac coarsening, which leaves `coarse`. The transfer needs no vectors. */
struct usage coarsening_usage(const struct dirac *op, const struct transfer *p,
                              const struct dirac *coarse);

/* What so many dense problems on the operator's tiles take, if each needs `bytes` to work in. */
double dense_workspace_bytes(const struct dirac *op, size_t bytes, double problems);

#endif
