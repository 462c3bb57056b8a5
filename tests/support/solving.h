/* Small solvers, and solves whose residual the reference checks. */
#ifndef TESTS_SUPPORT_SOLVING_H
#define TESTS_SUPPORT_SOLVING_H

#include "level.h"

const char *method_name(starmg_method method);

/* Two levels with short setups; or three, with a second block that is not all zeros. */
starmg_solver_options small_multigrid(ref_coords block, ref_coords second_block, int vectors);
starmg_solver_options usual_solver(starmg_operator_type type, starmg_method method);

/* A clover operator near its critical mass, on a thermalised field. */
struct model light_model(ref_coords dims);

/* Wilson, on unit links and periodic: singular at kappa = 1 / 8. */
struct model free_model(ref_coords dims, double kappa);

ref_field generated_links(ref_coords dims, int sweeps);

starmg_solver *create_solver(const starmg_operator *op, starmg_solver_options options);
starmg_solver_info solver_info(const starmg_solver *solver);
starmg_solver_options options_in_use(const starmg_solver *solver);
ref_field solver_part(starmg_solver *solver, int level, starmg_level_part part);

enum { MAX_HISTORY = 64 };

struct solution {
    starmg_status status;
    starmg_solve_result result;
    ref_field x;
    int steps;
    double history[MAX_HISTORY];
};

/* Starts from `guess` if that has values. */
struct solution attempt_solve(starmg_solver *solver, int spins, starmg_solve_options options,
                              ref_field b, ref_field guess);

/* Each source's residual is within the tolerance, and is what the library reported. */
void assert_residuals(const struct level *level, starmg_solve_options options, ref_field b,
                      const struct solution *solution);

/* Both of these, for `count` random sources and the default tolerance. */
struct solution assert_solves(starmg_solver *solver, const struct level *level, unsigned form,
                              int count);

void assert_same_solution(const struct solution *actual, const struct solution *expected);
void assert_solver_galerkin(starmg_solver *solver);

/* Whether two runs of the same work give the same bits. */
bool workers_are_alike(void);

#endif
