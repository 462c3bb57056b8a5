/* The arguments of every kernel: one struct each, shared by its CPU and CUDA implementations.
 *
 * Pointers are to tiles, and are filled in when the task runs. The stage's file in codelets/ says
 * what each one holds. */
#ifndef CORE_ARGS_H
#define CORE_ARGS_H

#include "core/args/coarsening.h"
#include "core/args/fields.h"
#include "core/args/gauge.h"
#include "core/args/tails.h"

#endif
