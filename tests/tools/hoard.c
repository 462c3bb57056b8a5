/* A host that runs short of address space after it has made a context, and then asks for links. */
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

int main(int argc, char **argv)
{
    const starmg_field_spec spec = {
        .size = sizeof spec, .kind = STARMG_FIELD_LINKS, .dims = {32, 32, 32, 32}};
    starmg_context *context;
    starmg_field *links;
    MPI_Init(&argc, &argv);
    starmg_context_create(MPI_COMM_WORLD, NULL, &context);
    leave_only(200 << 20);
    const starmg_status status = starmg_field_create(context, &spec, &links);
    starmg_context_destroy(context);
    MPI_Finalize();
    return (int)status;
}
