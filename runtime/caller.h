/* What the calling thread must get back as it was: its CUDA context, which StarPU changes, and its
 * floating-point environment.
 *
 * The library computes with rounding to nearest, with subnormal numbers and without traps, whatever
 * the host has chosen. Threads that it starts meanwhile inherit that. */
#ifndef RUNTIME_CALLER_H
#define RUNTIME_CALLER_H

/* These go around all that a public function does. They nest. */
void caller_enter(void);
void caller_leave(void);

/* These go around a callback, which runs in the host's floating-point environment. */
void caller_begin_callback(void);
void caller_end_callback(void);

#endif
