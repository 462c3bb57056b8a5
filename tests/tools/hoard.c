/* A host that runs short of address space in the middle of a call, after the library has checked
 * it. */
#include <starmg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void leave_only(rlim_t bytes)
{
    char pages[32];
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || !fgets(pages, sizeof pages, statm))
        exit(2);
    const rlim_t limit = strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + bytes;
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

static void hoard(void *user, const char *what, int done, int total)
{
    (void)user, (void)what, (void)done, (void)total;
    leave_only(4 << 20);
}

int main(int argc, char **argv)
{
    starmg_field_spec spec = {
        .size = sizeof spec, .kind = STARMG_FIELD_LINKS, .dims = {8, 8, 16, 16}};
    starmg_context *context;
    starmg_field *links;
    starmg_operator *op;
    starmg_solver *solver;
    MPI_Init(&argc, &argv);
    starmg_context_create(
        MPI_COMM_WORLD,
        &(starmg_context_options){sizeof(starmg_context_options), .progress = hoard}, &context);
    starmg_field_create(context, &spec, &links);
    starmg_field_randomise(links, 1);
    starmg_operator_create(
        context,
        &(starmg_operator_options){sizeof(starmg_operator_options), .gauge = links, .kappa = 0.1},
        &op);
    const starmg_status status = starmg_solver_create(
        op, &(starmg_solver_options){sizeof(starmg_solver_options), .setup_iterations = {1}},
        &solver);
    starmg_context_destroy(context);
    MPI_Finalize();
    return (int)status;
}
