/* What a host program does with CUDA and StarPU itself. */
#ifndef TESTS_SUPPORT_DEVICE_H
#define TESTS_SUPPORT_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

/* Skips the case on a rank without a CUDA worker. */
void require_gpu(void);

/* A copy on the first of this rank's GPUs; and its way back, after which it is freed. */
void *to_device(const void *host, size_t bytes);
void from_device(void *host, void *device, size_t bytes);

/* While this is on, cudaMalloc fails as it does when the host has taken all that was free. */
void pretend_gpu_is_full(bool is_full);

/* Counts the bytes that StarPU moves between the host and the GPUs from one to the other. */
void bus_start(void);
double bus_bytes(void);

#endif
