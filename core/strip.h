/* A strip: a few adjacent columns of a matrix row, that is, the same component of a few vectors.
 *
 * Operators are written once, over strips. On a CPU a strip is a SIMD register. On a GPU it is the
 * one or two columns of a thread. Every column sees the same fused multiply-adds whatever the
 * width, so the width changes no bit.
 *
 * In loads and stores, `remaining` is the number of columns from the strip's first to the end of
 * the row. Columns beyond the end load as zero and are not stored. */
#ifndef CORE_STRIP_H
#define CORE_STRIP_H

#ifdef __CUDACC__
#include "core/strip_thread.h"
#else
#include "core/strip_simd.h"
#endif

/* The public spinor algebra, on strips: strip_project, strip_colour_multiply and so on. */
#define STARMG_NAME(name) strip_##name
#define STARMG_REAL real
#define STARMG_COMPLEX cplx
#define STARMG_VALUE strip
#define STARMG_FUNCTION SITE_FN
#include "starmg/spinor_linear.h"

SITE_FN void strips_clear(strip *strips, int count)
{
    UNROLL
    for (int k = 0; k < count; k++)
        strips[k] = strip_zero();
}

/* The columns that one of `lanes_for(columns)` lanes handles, a strip at a time. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_STRIPS(column, lane, columns)                                                          \
    for (int column = (lane)*STRIP_ENTRIES; (column) < (columns);                                  \
         (column) += lanes_for(columns) * STRIP_ENTRIES)
// NOLINTEND(bugprone-macro-parentheses)

#endif
