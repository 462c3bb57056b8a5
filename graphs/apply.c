/* Below, p is the parity of a Schur form and q the other one. */
#include "graphs/apply.h"

#include "codelets/av.h"
#include "graphs/dirac.h"
#include "graphs/halo.h"

void apply_ready(struct dirac *op, unsigned form, bool inverts)
{
    if (form & STARMG_FORM_KD)
        dirac_need_kd(op);
    else if (inverts || form & SCHUR_FORMS)
        dirac_need_inverse(op);
    dirac_need_halos(op);
}

static struct field spinor_like(const struct field *model)
{
    return field_like(model, model->precision);
}

static enum parity_set parity_q(unsigned form)
{
    return ALL_SITES ^ schur_parity(form);
}

void apply_av(const struct dirac *op, struct av_form form, const struct field *in,
              const struct field *rest, const struct field *out)
{
    out->rt->label.level = op->level;
    FOR_TILES(t, out)
        insert_av(op, form, in, rest, out, t);
}

/* No more than the hops read: one parity, and only the spins that their projectors leave. */
static struct halo_spec faces_for(const struct dirac *op, struct hop_terms terms)
{
    return (struct halo_spec){.faces = EVERY_FACE,
                              .depth = hops_reach(op->hops),
                              .one_parity = terms.halved,
                              .form = {.sites = terms.halved ? ALL_SITES ^ terms.sites : ALL_SITES,
                                       .project = dirac_traits(op)->projected_hop_flops > 0,
                                       .dagger = terms.dagger}};
}

void apply_hop(const struct dirac *op, struct hop_terms terms, const struct field *in,
               const struct field *base, const struct field *extra, const struct field *out)
{
    out->rt->label.level = op->level;
    TEMPORARY struct field scaled = {0};
    if (terms.inverts && terms.dagger && dirac_traits(op)->site_term == CLOVER_SITE_TERM) {
        const struct av_form form = {.dagger = true,
                                     .sites = terms.halved ? ALL_SITES ^ terms.sites : ALL_SITES,
                                     .halved = terms.halved};
        scaled = spinor_like(in);
        apply_av(op, form, in, NULL, &scaled);
        in = &scaled;
        terms.inverts = false;
    }
    TEMPORARY_HALO struct halo halo = halo_exchange(in, faces_for(op, terms));
    FOR_TILES(t, out)
        insert_hop(op, terms, &halo, base, extra, out, t);
}

static void hop(const struct dirac *op, unsigned form, struct hop_terms terms,
                const struct field *in, const struct field *base, const struct field *out)
{
    terms.dagger = form & STARMG_FORM_DAGGER;
    apply_hop(op, terms, in, base, NULL, out);
}

static void precondition(const struct dirac *op, unsigned form, enum parity_set sites,
                         const struct field *in, const struct field *rest, const struct field *out)
{
    const struct av_form how = {
        .kd = form & STARMG_FORM_KD, .dagger = form & STARMG_FORM_DAGGER, .sites = sites};
    apply_av(op, how, in, rest, out);
}

/* M, or with a Schur flag A_p - H_pq A_q^-1 H_qp. */
static void apply_unscaled(const struct dirac *op, unsigned form, const struct field *in,
                           const struct field *out)
{
    if (!(form & SCHUR_FORMS)) {
        hop(op, form, (struct hop_terms){.site_weight = 1, .hop_weight = 1, .sites = ALL_SITES}, in,
            in, out);
        return;
    }
    TEMPORARY struct field inner = spinor_like(in);
    hop(op, form, (struct hop_terms){.hop_weight = 1, .sites = parity_q(form)}, in, NULL, out);
    precondition(op, form, parity_q(form), out, NULL, &inner);
    hop(op, form,
        (struct hop_terms){.site_weight = 1, .hop_weight = -1, .sites = schur_parity(form)}, &inner,
        in, out);
}

/* K M and the symmetric Schur form are a preconditioner times one of the above. */
static void apply_once(const struct dirac *op, unsigned form, const struct field *in,
                       const struct field *out)
{
    const bool symmetric = form & SCHUR_FORMS && !(form & STARMG_FORM_ASYMMETRIC);
    if (!symmetric && !(form & STARMG_FORM_KD)) {
        apply_unscaled(op, form, in, out);
        return;
    }
    const enum parity_set sites = symmetric ? schur_parity(form) : ALL_SITES;
    TEMPORARY struct field between = spinor_like(in);
    if (form & STARMG_FORM_DAGGER) {
        precondition(op, form, sites, in, NULL, &between);
        apply_unscaled(op, form, &between, out);
    } else {
        apply_unscaled(op, form, in, &between);
        precondition(op, form, sites, &between, NULL, out);
    }
}

void apply_form(const struct dirac *op, unsigned form, const struct field *in,
                const struct field *out)
{
    if (!(form & STARMG_FORM_NORMAL)) {
        apply_once(op, form, in, out);
        return;
    }
    TEMPORARY struct field between = spinor_like(in);
    apply_once(op, form, in, &between);
    apply_once(op, form ^ STARMG_FORM_DAGGER, &between, out);
}

void apply_preconditioner(const struct dirac *op, unsigned form, const struct field *in,
                          const struct field *out)
{
    precondition(op, form, ALL_SITES, in, NULL, out);
}

/* out = b - H in on one parity. */
static void subtract_hops(const struct dirac *op, enum parity_set sites, const struct field *b,
                          const struct field *in, const struct field *out)
{
    hop(op, 0, (struct hop_terms){.base_weight = 1, .hop_weight = -1, .sites = sites}, in, b, out);
}

/* b_p - H_pq A_q^-1 b_q, and A_p^-1 times that for the symmetric form. */
void apply_prepare(const struct dirac *op, unsigned form, const struct field *b,
                   const struct field *source)
{
    const bool symmetric = !(form & STARMG_FORM_ASYMMETRIC);
    TEMPORARY struct field other = spinor_like(b);
    const struct field *first = symmetric ? source : &other, *second = symmetric ? &other : source;
    precondition(op, form, parity_q(form), b, NULL, first);
    subtract_hops(op, schur_parity(form), b, first, second);
    if (symmetric)
        precondition(op, form, schur_parity(form), second, NULL, source);
}

/* x_p = y_p, and x_q = A_q^-1 (b_q - H_qp y_p). */
void apply_reconstruct(const struct dirac *op, unsigned form, const struct field *b,
                       const struct field *y, const struct field *x)
{
    TEMPORARY struct field residual = spinor_like(b);
    subtract_hops(op, parity_q(form), b, y, &residual);
    precondition(op, form, parity_q(form), &residual, y, x);
}
