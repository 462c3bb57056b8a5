/* Any operator as dense matrices, M psi(x) = A(x) psi(x) + sum over hops of H(x) psi(x + step), and
 * the forms derived from it. A spinor may have any number of columns. */
#ifndef TESTS_REFERENCE_STENCIL_H
#define TESTS_REFERENCE_STENCIL_H

#include "field.h"

#include <stdbool.h>

typedef struct {
    int axis;
    int step; /* +-1 or +-3 */
    ref_field matrix;
} ref_hop;

typedef struct {
    int spins;
    double kappa; /* already in the hops; coarsening takes it out of Y */
    ref_field site;
    int hops;
    ref_hop hop[16];
} ref_stencil;

void ref_add_hop(ref_stencil *m, int axis, int step, ref_field matrix);

/* M without its three-link hops along the axes where `block` is shorter than 3. */
ref_stencil ref_truncated(const ref_stencil *m, ref_coords block);
ref_stencil ref_adjoint_stencil(const ref_stencil *m);

ref_field ref_apply_hop(const ref_hop *hop, ref_field psi);
ref_field ref_apply(const ref_stencil *m, ref_field psi);

/* A - H A^-1 H on the sites of one parity, with A^-1 in front if it is symmetric. */
typedef struct {
    int parity;
    bool symmetric;
} ref_schur_form;

ref_field ref_schur(const ref_stencil *m, ref_schur_form form, ref_field psi);
ref_field ref_schur_adjoint(const ref_stencil *m, ref_schur_form form, ref_field psi);

/* The source of the Schur system for M x = b, and x from that system's solution y. */
ref_field ref_schur_source(const ref_stencil *m, ref_schur_form form, ref_field b);
ref_field ref_schur_solution(const ref_stencil *m, ref_schur_form form, ref_field b, ref_field y);

#endif
