/* An operator of the library beside its twin in the reference, and the steps of coarsening both. */
#ifndef TESTS_SUPPORT_LEVEL_H
#define TESTS_SUPPORT_LEVEL_H

#include "model.h"

enum { GRAPHS = STARMG_GRAPH_STAGED + 1 };

struct level {
    starmg_operator *op;
    starmg_operator_info info;
    ref_stencil twin; /* fed what the library stores, where that is rounded to fixed point */
};

const char *graph_name(starmg_graph graph);
const char *coarsening_name(starmg_coarsening coarsening);

/* The coarsening other than the plain one that a type offers. */
starmg_coarsening preconditioned_coarsening(starmg_operator_type type);
starmg_coarsen_options coarsen_options(starmg_coarsening coarsening, starmg_graph graph);
starmg_coarsen_options plain_or_preconditioned(starmg_operator_type type, bool preconditioned);

/* Puts the type, the precision and the coarsening into the case's TAP line. */
void label_coarsening(const struct model *model, starmg_coarsening coarsening);

/* The model's options, with its fields uploaded in double precision. */
starmg_operator_options uploaded_options(const struct model *model);
starmg_operator *create_operator(const struct model *model);
starmg_operator_info operator_info(const starmg_operator *op);
ref_field operator_part(starmg_operator *op, starmg_operator_part part);
ref_coarse stored_coarse(starmg_operator *coarse);

struct level create_level(const struct model *model);

/* A lattice, and aggregates on it that suit every coarsening of a type. Coarse extents are 1, 2 and
 * 3, and each fine one is even. */
ref_coords usual_dims(starmg_operator_type type);
ref_coords usual_block(starmg_operator_type type);
struct model usual_model(starmg_operator_type type, starmg_precision precision);

/* Takes and returns spinors, or batches, in the operator's precision. */
ref_field apply_operator(starmg_operator *op, unsigned form, ref_field in);

ref_field random_spinors(const starmg_operator *op, int count, uint64_t seed);
starmg_field *random_spinor_field(const starmg_operator *op, int count, uint64_t seed);
starmg_field *upload_vectors(const starmg_operator *op, ref_field vectors);

starmg_transfer_options transfer_options(ref_coords block, int vectors);
starmg_transfer *empty_transfer(const starmg_operator *op, ref_coords block, int vectors);
starmg_transfer *create_transfer(const starmg_operator *op, ref_coords block, ref_field vectors);
starmg_transfer *random_transfer(const starmg_operator *op, ref_coords block, int vectors);
ref_field stored_vectors(starmg_transfer *transfer);
ref_transfer stored_transfer(starmg_transfer *transfer);

starmg_operator *coarsen(starmg_operator *op, starmg_transfer *transfer,
                         starmg_coarsen_options options);

/* A form of the operator matches the reference, on a batch of `count` random spinors. */
void assert_applies(const struct level *level, unsigned form, int count);

void assert_galerkin(starmg_operator *op, starmg_transfer *transfer, starmg_operator *coarse);
void assert_coarse_close(const char *what, ref_coarse actual, ref_coarse expected,
                         starmg_precision precision);
void assert_coarse_same_bits(const char *what, ref_coarse actual, ref_coarse expected);

/* Coarsens with both graphs. Each result must match the reference and pass the Galerkin check.
 * Returns the one from the graph that `options` names. */
struct level assert_coarsens(const struct level *fine, starmg_transfer *transfer,
                             starmg_coarsen_options options);

/* A small problem comes out right on the current context. */
void assert_context_works(void);

#endif
