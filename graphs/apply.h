/* The forms of an operator (see starmg.h) applied to spinors.
 *
 * Spinors are in the operator's layout and arithmetic, and an output is never an input. */
#ifndef GRAPHS_APPLY_H
#define GRAPHS_APPLY_H

#include "codelets/dirac.h"

enum { SCHUR_FORMS = STARMG_FORM_SCHUR_EVEN | STARMG_FORM_SCHUR_ODD };

static inline enum parity_set schur_parity(unsigned form)
{
    return form & STARMG_FORM_SCHUR_EVEN ? EVEN_SITES : ODD_SITES;
}

/* The two stages that every form is made of, on whole fields: see core/args.h. */
void apply_av(const struct dirac *op, struct av_form form, const struct field *in,
              const struct field *rest, const struct field *out);
void apply_hop(const struct dirac *op, struct hop_terms terms, const struct field *in,
               const struct field *base, const struct field *extra, const struct field *out);

/* Readies the operator for a form, which may change its layout. `inverts` asks for A^-1 even where
 * the form has no need of it. */
void apply_ready(struct dirac *op, unsigned form, bool inverts);

void apply_form(const struct dirac *op, unsigned form, const struct field *in,
                const struct field *out);

/* A^-1 or K, or an adjoint. */
void apply_preconditioner(const struct dirac *op, unsigned form, const struct field *in,
                          const struct field *out);

void apply_prepare(const struct dirac *op, unsigned form, const struct field *b,
                   const struct field *source);
void apply_reconstruct(const struct dirac *op, unsigned form, const struct field *b,
                       const struct field *y, const struct field *x);

#endif
