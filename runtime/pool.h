/* Buffers for sums and results. Registering one costs more than a small task, so they go round. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "runtime/runtime.h"

/* As buffer_create and buffer_release. */
starpu_data_handle_t pool_take(struct runtime *rt, size_t bytes);
void pool_give_back(struct runtime *rt, starpu_data_handle_t buffer);

/* The workers must be awake. */
void pool_empty(struct runtime *rt);

#endif
