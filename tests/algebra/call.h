/* One call of the spinor algebra, as data, so that C, C++ and a CUDA kernel can each make it. */
#ifndef TESTS_ALGEBRA_CALL_H
#define TESTS_ALGEBRA_CALL_H

#include "starmg/spinor.h"

enum function {
    ADD,
    SUBTRACT,
    SCALE,
    COLOUR,
    COLOUR_ADD,
    HERMITIAN,
    GAMMA,
    I_GAMMA,
    SIGMA,
    PROJECT,
    RECONSTRUCT,
    CHIRAL_PROJECT,
    CHIRAL_RECONSTRUCT,
    CHANGE_BASIS,
    INNER,
    SPIN_INNER,
    CONTRACT,
    CROSS,
    OUTER,
    OUTER_TRACED
};

/* Room for a packed Hermitian matrix of order 12. */
enum { ENTRIES = 72 };

struct call {
    enum function function;
    int in_single, spins;
    starmg_basis basis;
    int i, j; /* axes, spins, a chirality or a flag */
    double sign;
    starmg_complex_d a[ENTRIES], b[ENTRIES], out[ENTRIES];
};

#ifdef __cplusplus
extern "C" {
#endif

/* They return zero, or a CUDA error. */
int call_in_c(struct call *call);
int call_in_cxx(struct call *call);
int call_on_device(struct call *call);

#ifdef __cplusplus
}
#endif

#endif
