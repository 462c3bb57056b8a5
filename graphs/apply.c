#include "graphs/apply.h"

#include "graphs/dirac.h"
#include "graphs/parity.h"

void apply_ready(struct dirac *op, unsigned form, bool inverts)
{
    if (form & SCHUR_FORMS)
        dirac_retile(op, layout_even_in_x(&op->links[0]));
    if (form & STARMG_FORM_KD)
        dirac_need_kd(op);
    else if (inverts || (form & SCHUR_FORMS && !(form & STARMG_FORM_SQUARED)))
        dirac_need_inverse(op);
    dirac_need_halos(op);
    if (dirac_spinor_precision(op) == SINGLE && dirac_stencil_pays(op, form & SCHUR_FORMS))
        dirac_need_stencil(op, false);
}

void apply_preconditioner(const struct dirac *op, unsigned form, const struct field *in,
                          const struct field *out)
{
    const struct av_form how = {
        .kd = form & STARMG_FORM_KD, .dagger = form & STARMG_FORM_DAGGER, .sites = ALL_SITES};
    av_apply(op, how, in, out);
}

static void apply_m(const struct dirac *op, bool dagger, const struct field *in,
                    const struct field *out)
{
    const struct hop_terms terms = {
        .site_weight = 1, .hop_weight = 1, .dagger = dagger, .sites = ALL_SITES};
    hop_apply(op, terms, in, in, NULL, out);
}

void apply_form(const struct dirac *op, unsigned form, const struct field *in,
                const struct field *out)
{
    const bool dagger = form & STARMG_FORM_DAGGER;
    if (!(form & (STARMG_FORM_NORMAL | STARMG_FORM_KD))) {
        apply_m(op, dagger, in, out);
        return;
    }
    TEMPORARY struct field between = field_like(in, in->precision);
    if (form & STARMG_FORM_NORMAL) {
        apply_form(op, form ^ STARMG_FORM_NORMAL, in, &between);
        apply_form(op, form ^ STARMG_FORM_NORMAL ^ STARMG_FORM_DAGGER, &between, out);
    } else if (dagger) {
        apply_preconditioner(op, form, in, &between);
        apply_m(op, true, &between, out);
    } else {
        apply_m(op, false, in, &between);
        apply_preconditioner(op, form, &between, out);
    }
}

struct field applied_form(const struct dirac *op, unsigned form, const struct field *in)
{
    if (!(form & SCHUR_FORMS)) {
        const struct field out = field_like(in, in->precision);
        apply_form(op, form, in, &out);
        return out;
    }
    if (form & STARMG_FORM_SQUARED)
        return schur_squared(schur_of(op, form), 0, in);
    TEMPORARY struct field once = schur_apply(schur_of(op, form), in);
    return form & STARMG_FORM_NORMAL ? schur_apply(schur_of(op, form ^ STARMG_FORM_DAGGER), &once)
                                     : field_share(&once);
}
