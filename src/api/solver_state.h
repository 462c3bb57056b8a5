/* What saving and loading need of a solver, beyond the public functions. All of it is collective,
 * and runs between call_enter and call_leave. */
#ifndef API_SOLVER_STATE_H
#define API_SOLVER_STATE_H

#include "src/api/call.h"

/* What tells one operator from another, on any process grid and any kind of worker. The marks are
 * matrix elements between seeded random vectors, of order 1, and repeat to MARK_TOLERANCE. */
struct identity {
    starmg_operator_type type;
    int dims[4], spins, colours;
    double kappa, mu, mass;
    starmg_complex_d links_mark; /* of the hops, without kappa */
    starmg_complex_d site_mark;  /* of the clover term or X, without the twist; else zero */
};

#define MARK_TOLERANCE 1e-11

/* Both wait. A solver's is that of the operator that it solves now. */
struct identity identity_of_operator(const starmg_operator *op);
struct identity identity_of_solver(const starmg_solver *solver);

starmg_context *call_context_of_solver(const starmg_solver *solver);

/* STARMG_LEVEL_VECTORS and STARMG_LEVEL_COORDINATES of one level, in double or single precision. */
struct saved_level {
    starmg_field *vectors, *coordinates;
};

/* As starmg_solver_create, with an entry of `saved` for each level but the last. It checks their
 * shapes and copies them. Nests like a public function. */
starmg_status solver_restore(const starmg_operator *op, const starmg_solver_options *options,
                             const struct saved_level *saved, starmg_solver **solver);

#endif
