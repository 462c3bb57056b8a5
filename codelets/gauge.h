/* Stages on gauge fields, all in double precision. `padded` is the links with margins as deep as
 * the stage's paths reach, on each axis that is cut. */
#ifndef CODELETS_GAUGE_H
#define CODELETS_GAUGE_H

#include "codelets/task.h"

enum { PLAQUETTE_REACH = 1, SMEARING_REACH = 2 };

/* Unit links, or random SU(3) ones. */
void insert_start(const struct field *links, bool hot, uint64_t seed, int t);

/* Updates the links along one axis on the sites of one colour. `update` says which, and how. */
void insert_heatbath(struct heatbath_args update, const struct field *padded,
                     const struct field *links, int t);

/* Adds to the GAUGE_SUMS exact sums. */
void insert_plaquette(const struct field *padded, starpu_data_handle_t sums, int t);

/* Adds to the exact sums of a struct axis_survey for each axis. */
void insert_survey(const struct field *links, starpu_data_handle_t sums, int t);

/* `naik` may be NULL. */
void insert_smear(const struct field *padded, struct path_weights weights, const struct field *fat,
                  const struct field *naik, int t);

/* In place. A fault's detail is the axis of a singular link. */
void insert_unitarise(const struct field *links, const struct tally *faults, int t);

/* Multiplies links that span `reach` sites by their weights, signs and boundary phases. */
void insert_phases(const struct field *in, struct link_factors factors, int reach,
                   const struct field *out, int t);

/* The packed clover term, from links and kappa csw / 8 for each kind of plane. */
void insert_clover(const struct field *padded, double space_weight, double time_weight,
                   const struct final_links *beyond, const struct field *packed, int t);

/* The same from full blocks. One that is not Hermitian within the tolerance is a fault. */
void insert_hermitian(const struct field *blocks, double tolerance, const struct field *packed,
                      const struct tally *faults, int t);

/* Adds the boundary terms to a packed term, or to the unit matrix, and makes it 1 on the slices
 * where quark fields vanish. */
void insert_boundary(struct boundary_terms terms, bool starts_from_one, const struct field *packed,
                     int t);

/* 1 + ratio (C - 1), for a packed term C. */
void insert_reweigh(const struct field *in, double ratio, const struct field *out, int t);

#endif
