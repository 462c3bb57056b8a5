/* How much memory a solver will need, before anything is allocated. */
#ifndef STARMG_MEMORY_H
#define STARMG_MEMORY_H

#include "starmg/solver.h"

STARMG_BEGIN_DECLS

typedef struct {
    size_t size;
    /* A Wilson or twisted-mass operator with a cF other than 1 stores a site term, so it counts as
     * STARMG_CLOVER. One that starmg_solver_set_mass is to give a twist counts as twisted. */
    starmg_operator_type type;
    int dims[4];
    int colours;  /* of a coarse operator */
    int sources;  /* that are solved together; 1 by default */
    int ranks[4]; /* another grid of ranks like these, to plan for; by default the context's */
} starmg_problem;

/* Bytes are bounds on the statistics' `peak_bytes`, for a context that holds nothing but one gauge
 * field, its operator in double precision, the solver, and a source and solution. A rank with
 * several GPUs spreads them over those. A figure too large for its type is UINT64_MAX. */
typedef struct {
    size_t size;
    uint64_t resident_bytes; /* between calls, after starmg_context_trim */
    uint64_t setup_bytes;
    uint64_t solve_bytes;
    uint64_t update_bytes; /* with a second gauge field and operator, and no X or Y lent */

    int levels;
    int dims[STARMG_MAX_LEVELS][4];
    uint64_t link_elements[STARMG_MAX_LEVELS]; /* complex numbers on all ranks, exactly */
} starmg_memory_info;

/* Bounds the memory of the fullest rank. It checks the options as starmg_solver_create does. They
 * may be NULL. */
starmg_status starmg_solver_memory(starmg_context *context, const starmg_problem *problem,
                                   const starmg_solver_options *options, starmg_memory_info *info);

/* `planned` gets the options that such a solver would use, with every default filled in.
 * Both calls take the quarks of a twisted type to be light. */
starmg_status starmg_solver_plan(starmg_context *context, const starmg_problem *problem,
                                 const starmg_solver_options *options,
                                 starmg_solver_options *planned);

STARMG_END_DECLS

#endif
