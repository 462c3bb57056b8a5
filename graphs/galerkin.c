/* The Galerkin check. It applies M, P and M_c to one vector, so it shares no kernel with the
 * contraction that it checks. */
#include "graphs/coarsen.h"

#include "graphs/algebra.h"
#include "graphs/apply.h"
#include "graphs/dirac.h"
#include "graphs/transfer.h"

static struct field spinor_for(const struct dirac *op)
{
    return dirac_field(op, dirac_rows(op), 1);
}

/* out = W^+ M P v, with W^+ = P^+, P^+ A^-1 or P^+ K. */
static void apply_through_fine_level(const struct dirac *op, const struct transfer *p,
                                     struct coarsening how, const struct field *v,
                                     const struct field *out)
{
    struct dirac truncated = *op;
    truncated.hops = how.hops;
    truncated.stencil.links = (struct field){0}; /* it has every hop */
    TEMPORARY struct field a = spinor_for(op);
    TEMPORARY struct field b = spinor_for(op);
    transfer_prolong(p, v, &a);
    apply_form(&truncated, 0, &a, &b);
    if (how.kind != STARMG_COARSEN_PLAIN)
        apply_preconditioner(op, how.kind == STARMG_COARSEN_KD ? STARMG_FORM_KD : 0, &b, &a);
    transfer_restrict(p, how.kind != STARMG_COARSEN_PLAIN ? &a : &b, out);
}

double galerkin_error(struct dirac *op, const struct transfer *p, struct dirac *coarse,
                      struct coarsening how, uint64_t seed)
{
    coarsen_ready(op, p, how.kind);
    dirac_retile(coarse, transfer_coarse_layout(p));
    dirac_need_halos(op);
    dirac_need_halos(coarse);
    if (!runtime_ok(p->v.rt))
        return NAN;

    TEMPORARY struct field v = spinor_for(coarse);
    TEMPORARY struct field direct = spinor_for(coarse);
    TEMPORARY struct field difference = spinor_for(coarse);
    struct dirac unshifted = *coarse;
    unshifted.twist = -how.shift;
    algebra_randomise(&v, seed);
    apply_form(&unshifted, 0, &v, &direct);
    apply_through_fine_level(op, p, how, &v, &difference);
    algebra_column_axpby(&(struct axpby){1, -1}, &direct, &difference);
    const double wrong = algebra_norm2(&difference), size = algebra_norm2(&direct);
    return wrong == 0 ? 0 : sqrt(wrong / size);
}
