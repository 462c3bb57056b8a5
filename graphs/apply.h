/* The forms of an operator (see starmg/operator.h) applied to spinors.
 *
 * Spinors are in the operator's layout and arithmetic. Those of a Schur form hold its parity alone.
 * An output is never an input. */
#ifndef GRAPHS_APPLY_H
#define GRAPHS_APPLY_H

#include "graphs/schur.h"

/* Readies the operator for a form, which may change its layout. `inverts` asks for A^-1 even where
 * the form has no need of it. */
void apply_ready(struct dirac *op, unsigned form, bool inverts);

/* For a form on all sites; and for any form, into a new field. */
void apply_form(const struct dirac *op, unsigned form, const struct field *in,
                const struct field *out);
struct field applied_form(const struct dirac *op, unsigned form, const struct field *in);

/* A^-1 or K, or an adjoint. */
void apply_preconditioner(const struct dirac *op, unsigned form, const struct field *in,
                          const struct field *out);

#endif
