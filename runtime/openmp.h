/* The cores of a host that binds its OpenMP threads.
 *
 * With OMP_PROC_BIND, the thread that calls the library has one of OpenMP's places, often a single
 * core. The rank was given all the places, which OpenMP chose within the launcher's binding. */
#ifndef RUNTIME_OPENMP_H
#define RUNTIME_OPENMP_H

/* Lets the calling thread run on all the places. Does nothing if the host has no OpenMP, or binds
 * no threads with it. */
void openmp_widen_binding(void);

/* Gives the thread the binding that it had before. */
void openmp_restore_binding(void);

#endif
