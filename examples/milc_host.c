/* An MPI program that keeps its fields as MILC does, and solves after each update of its links.
 *
 * Sites are structs, the even ones first, and the forward hop has 1 + gamma. The program owns its
 * process grid, and describes all this once.
 *
 *     mpicc milc_host.c $(pkg-config --cflags --libs starmg) -lm && mpirun -n 2 ./a.out */
#include "example.h"

#include <complex.h>
#include <math.h>

enum { L = 4, T = 24, STEPS = 6, STEPS_PER_REFRESH = 3 };

struct site {
    short x, y, z, t;
    double complex link[4][3][3];
    double complex source[4][3], solution[4][3];
};

static starmg_context *context;
static struct site *lattice;
static int sites;

/* ---- The program's own part ---- */

/* It cuts time, and numbers its ranks from the last slice down. */
static int rank_at(void *ranks, const int place[4])
{
    return *(int *)ranks - 1 - place[3];
}

static void make_lattice(int rank, int ranks)
{
    const int first_time = (ranks - 1 - rank) * (T / ranks);
    sites = L * L * L * (T / ranks);
    lattice = calloc(sites, sizeof *lattice);
    if (!lattice || T % ranks)
        abort();
    for (int i = 0; i < sites; i++) {
        const int x = i % L, y = i / L % L, z = i / (L * L) % L, t = first_time + i / (L * L * L);
        struct site *s = &lattice[(i + (x + y + z + t) % 2 * sites) / 2];
        *s = (struct site){.x = (short)x, .y = (short)y, .z = (short)z, .t = (short)t};
        for (int k = 0; k < 4 * 3; k++)
            s->link[k / 3][k % 3][k % 3] = 1;
        s->source[0][0] = x + y + z + t == 0;
    }
}

/* Stands in for a step of molecular dynamics: turns two rows of each link a little. */
static void move_links(int step)
{
    for (struct site *s = lattice; s < lattice + sites; s++) {
        for (int mu = 0; mu < 4; mu++) {
            const double phase = step + 1.3 * mu + s->x * s->y + 2.1 * s->z + 0.7 * s->t * s->t;
            const double complex turn = sin(0.2) * cexp(I * phase);
            double complex *upper = s->link[mu][step % 3], *lower = s->link[mu][(step + 1) % 3];
            for (int c = 0; c < 3; c++) {
                const double complex old = upper[c];
                upper[c] = cos(0.2) * old + turn * lower[c];
                lower[c] = cos(0.2) * lower[c] - conj(turn) * old;
            }
        }
    }
}

static double solution_norm(void)
{
    double sum = 0;
    for (const struct site *s = lattice; s < lattice + sites; s++)
        for (int k = 0; k < 4 * 3; k++)
            sum += pow(cabs(s->solution[k / 3][k % 3]), 2);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sum);
}

/* ---- The interface ---- */

/* One member of every site. */
static starmg_array member(void *in_first_site)
{
    starmg_array array = {.size = sizeof array, .data = in_first_site, .stride = sizeof *lattice};
    must(context, starmg_array_follow(STARMG_HOST_MILC, &array));
    return array;
}

static starmg_field *new_field(starmg_field_kind kind)
{
    const starmg_field_spec spec = {
        .size = sizeof spec, .kind = kind, .dims = {L, L, L, T}, .spins = 4, .colours = 3};
    starmg_field *field;
    must(context, starmg_field_create(context, &spec, &field));
    return field;
}

/* Most steps only coarsen again. Now and then the null vectors catch up with the links.
 *
 * The operator adds the antiperiodic sign itself, and would refuse links that hold it or staggered
 * phases. In a staggered MILC program, import them between rephase(OFF) and rephase(ON). */
static void follow_links(int step, starmg_field *gauge, starmg_solver **solver)
{
    const starmg_array links = member(lattice->link);
    must(context, starmg_field_import_array(gauge, &links));
    const starmg_operator_options clover = {.size = sizeof clover,
                                            .type = STARMG_CLOVER,
                                            .gauge = gauge,
                                            .boundary = {0, 0, 0, acos(-1)},
                                            .kappa = 0.12,
                                            .csw = 1};
    starmg_operator *op;
    must(context, starmg_operator_create(context, &clover, &op));
    const starmg_solver_options levels = {
        .size = sizeof levels, .block = {{2, 2, 2, 2}}, .vectors = {8}};
    if (!*solver)
        must(context, starmg_solver_create(op, &levels, solver));
    else
        must(context, starmg_solver_update(*solver, op,
                                           step % STEPS_PER_REFRESH ? STARMG_KEEP_VECTORS
                                                                    : STARMG_REFRESH_VECTORS));
    starmg_operator_destroy(op);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    make_lattice(rank, ranks);

    const starmg_context_options grid = {
        .size = sizeof grid, .ranks = {1, 1, 1, ranks}, .rank_at = rank_at, .rank_user = &ranks};
    const starmg_status status = starmg_context_create(MPI_COMM_WORLD, &grid, &context);
    must(context, status);
    starmg_field *gauge = new_field(STARMG_FIELD_LINKS), *b = new_field(STARMG_FIELD_SPINOR),
                 *x = new_field(STARMG_FIELD_SPINOR);
    const starmg_array source = member(lattice->source), solution = member(lattice->solution);
    must(context, starmg_field_import_array(b, &source));

    starmg_solver *solver = NULL;
    for (int step = 0; step < STEPS; step++) {
        move_links(step);
        follow_links(step, gauge, &solver);
        const starmg_solve_options from_the_last = {.size = sizeof from_the_last, .use_guess = 1};
        starmg_solve_result result = {.size = sizeof result};
        must(context, starmg_solver_solve(solver, &from_the_last, b, x, &result));
        must(context, starmg_field_export_array(x, &solution));
        const double norm = solution_norm();
        if (rank == 0)
            printf("step %d: %d iterations, |x| = %.7f\n", step, result.iterations[0], norm);
    }
    free(lattice);
    return finish(context);
}
