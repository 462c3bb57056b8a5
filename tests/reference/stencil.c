/* Applying an operator, its adjoint and its Schur forms. */
#include "stencil.h"

#include <stdlib.h>

void ref_add_hop(ref_stencil *m, int axis, int step, ref_field matrix)
{
    m->hop[m->hops++] = (ref_hop){axis, step, matrix};
}

ref_stencil ref_truncated(const ref_stencil *m, ref_coords block)
{
    ref_stencil truncated = {.spins = m->spins, .kappa = m->kappa, .site = m->site};
    for (const ref_hop *hop = m->hop; hop < m->hop + m->hops; hop++)
        if (abs(hop->step) <= block.at[hop->axis])
            ref_add_hop(&truncated, hop->axis, hop->step, hop->matrix);
    return truncated;
}

ref_stencil ref_adjoint_stencil(const ref_stencil *m)
{
    ref_stencil adjoint = {.spins = m->spins, .kappa = m->kappa, .site = ref_adjoint(m->site)};
    for (const ref_hop *hop = m->hop; hop < m->hop + m->hops; hop++)
        ref_add_hop(&adjoint, hop->axis, -hop->step,
                    ref_adjoint(ref_shifted(hop->matrix, hop->axis, -hop->step)));
    return adjoint;
}

ref_field ref_apply_hop(const ref_hop *hop, ref_field psi)
{
    return ref_product(hop->matrix, ref_shifted(psi, hop->axis, hop->step));
}

static ref_field apply_hops(const ref_stencil *m, ref_field psi)
{
    ref_field sum = ref_zero(psi.dims, psi.rows, psi.columns);
    for (const ref_hop *hop = m->hop; hop < m->hop + m->hops; hop++) {
        size_t mark = ref_mark();
        ref_add(sum, 1, ref_apply_hop(hop, psi));
        ref_release(mark);
    }
    return sum;
}

ref_field ref_apply(const ref_stencil *m, ref_field psi)
{
    return ref_sum(ref_product(m->site, psi), 1, apply_hops(m, psi));
}

static ref_field solve_site(const ref_stencil *m, ref_field psi)
{
    return ref_product(ref_inverse(m->site), psi);
}

/* b_p - H A^-1 b_q, with A^-1 in front for the symmetric form. */
ref_field ref_schur_source(const ref_stencil *m, ref_schur_form form, ref_field b)
{
    ref_field eliminated = apply_hops(m, solve_site(m, ref_on_parity(!form.parity, b)));
    ref_field source = ref_sum(ref_on_parity(form.parity, b), -1, eliminated);
    return form.symmetric ? solve_site(m, source) : source;
}

/* M psi_p is A psi_p on parity p and H psi_p on the other, so its source is the Schur form. */
ref_field ref_schur(const ref_stencil *m, ref_schur_form form, ref_field psi)
{
    return ref_schur_source(m, form, ref_apply(m, ref_on_parity(form.parity, psi)));
}

ref_field ref_schur_adjoint(const ref_stencil *m, ref_schur_form form, ref_field psi)
{
    ref_stencil adjoint = ref_adjoint_stencil(m);
    ref_schur_form asymmetric = {form.parity, false};
    return ref_schur(&adjoint, asymmetric, form.symmetric ? solve_site(&adjoint, psi) : psi);
}

ref_field ref_schur_solution(const ref_stencil *m, ref_schur_form form, ref_field b, ref_field y)
{
    ref_field known = ref_on_parity(form.parity, y);
    ref_field rest = ref_sum(ref_on_parity(!form.parity, b), -1, apply_hops(m, known));
    return ref_sum(known, 1, solve_site(m, rest));
}
