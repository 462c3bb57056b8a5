/* Preloaded into MPICH's ranks by launch.sh. MPICH waits for a message by polling UCX without a
 * pause, so where ranks share cores, each message would wait for the end of a time slice. This
 * gives up the core after a poll that found nothing. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker);

static unsigned (*poll_ucx)(void *);

__attribute__((constructor)) static void find_ucx(void)
{
    poll_ucx = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
}

unsigned ucp_worker_progress(void *worker)
{
    const unsigned events = poll_ucx(worker);
    if (events == 0)
        sched_yield();
    return events;
}
