/* What the examples share: starting, stopping, and giving up at the first failure. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <starmg.h>

#include <stdio.h>
#include <stdlib.h>

static inline int is_first_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

/* The context takes its fields, operators and transfers with it. */
static inline int finish(starmg_context *context)
{
    starmg_context_destroy(context);
    return MPI_Finalize();
}

/* Every rank gets the same status, so all of them stop together. */
static inline void must(starmg_context *context, starmg_status status)
{
    if (status == STARMG_SUCCESS)
        return;
    if (is_first_rank())
        fprintf(stderr, "%s\n", starmg_context_message(context));
    finish(context);
    exit(EXIT_FAILURE);
}

static inline starmg_context *start(int *argc, char ***argv)
{
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
    starmg_context *context;
    const starmg_status status = starmg_context_create(MPI_COMM_WORLD, NULL, &context);
    must(context, status);
    return context;
}

#endif
