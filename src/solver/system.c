#include "src/solver/system.h"

#include "graphs/apply.h"
#include "graphs/dirac.h"
#include "graphs/parity.h"
#include "src/solver/algebra.h"

void system_ready(struct dirac *op, enum splitting splitting)
{
    if (splitting == KAHLER_DIRAC)
        apply_ready(op, STARMG_FORM_KD, false);
    else
        dirac_need_scaled_hops(op);
}

struct field system_vectors(const struct system *s, int columns)
{
    const struct layout whole = dirac_layout(s->op);
    return field_create(
        dirac_runtime(s->op), s->splitting == EVEN_ODD ? layout_of_one_parity(whole) : whole,
        arithmetic_of(dirac_precision(s->op)), (struct shape){1, dirac_rows(s->op), columns});
}

static unsigned form_of(const struct system *s)
{
    return (s->splitting == KAHLER_DIRAC ? STARMG_FORM_KD : 0) |
           (s->dagger ? STARMG_FORM_DAGGER : 0);
}

static enum parity_set sites_left_out(const struct system *s)
{
    return ALL_SITES ^ system_sites(s);
}

static const struct term nothing;

/* weight A^-1 H in + base + extra */
static struct field hopped(const struct system *s, enum parity_set sites, double weight,
                           const struct field *in, struct term base, struct term extra)
{
    const struct hop_terms terms = {.hop_weight = weight,
                                    .base_weight = base.field ? base.weight : 0,
                                    .extra_weight = extra.field ? extra.weight : 0,
                                    .dagger = s->dagger,
                                    .inverts = true,
                                    .sites = sites,
                                    .halved = sites != ALL_SITES};
    const struct field out = field_like(in, in->precision);
    apply_hop(s->op, terms, in, base.field, extra.field, &out);
    return out;
}

static struct field combine_with_kd(const struct system *s, double weight, const struct field *in,
                                    struct term base, struct term extra)
{
    struct field out = system_apply(s, in);
    const double own = weight + (base.field == in ? base.weight : 0);
    ALGEBRA(AXPBY, .x = in, .y = &out, .z = &out, .a.re = own, .b.re = -weight);
    if (base.field && base.field != in)
        ALGEBRA(AXPY, .x = base.field, .y = &out, .a.re = base.weight);
    if (extra.field)
        ALGEBRA(AXPY, .x = extra.field, .y = &out, .a.re = extra.weight);
    return out;
}

static struct field combine_with_hops(const struct system *s, double weight, const struct field *in,
                                      struct term base, struct term extra)
{
    if (s->splitting == JACOBI)
        return hopped(s, ALL_SITES, -weight, in, base, extra);
    TEMPORARY struct field rest = hopped(s, sites_left_out(s), 1, in, nothing, nothing);
    return hopped(s, system_sites(s), weight, &rest, base, extra);
}

struct field system_combine(const struct system *s, double weight, const struct field *in,
                            struct term base, struct term extra)
{
    return (s->splitting == KAHLER_DIRAC ? combine_with_kd : combine_with_hops)(s, weight, in, base,
                                                                                extra);
}

struct field system_apply(const struct system *s, const struct field *in)
{
    if (s->splitting != KAHLER_DIRAC)
        return combine_with_hops(s, -1, in, (struct term){1, in}, nothing);
    const struct field out = field_like(in, in->precision);
    apply_form(s->op, form_of(s), in, &out);
    return out;
}

static struct field times_b(const struct system *s, const struct field *in)
{
    const struct field out = field_like(in, in->precision);
    apply_preconditioner(s->op, form_of(s), in, &out);
    return out;
}

void reduction_release(struct reduction *reduction)
{
    field_release(&reduction->scaled);
    field_release(&reduction->rest);
    field_release(&reduction->source);
}

struct field system_select(const struct system *s, const struct field *whole)
{
    return s->splitting == EVEN_ODD ? parity_selected(whole, system_sites(s)) : field_share(whole);
}

struct reduction system_reduce(const struct system *s, const struct field *b)
{
    struct reduction r = {.scaled = s->dagger ? field_share(b) : times_b(s, b)};
    r.source = system_select(s, &r.scaled);
    if (s->splitting == EVEN_ODD) {
        TEMPORARY struct field kept = r.source;
        r.rest = parity_selected(&r.scaled, sites_left_out(s));
        r.source = hopped(s, system_sites(s), -1, &r.rest, (struct term){1, &kept}, nothing);
    }
    return r;
}

static struct field with_both_parities(const struct system *s, const struct field *source,
                                       const struct field *y)
{
    const struct term base = {1, field_exists(source) ? source : NULL};
    TEMPORARY struct field rest = hopped(s, sites_left_out(s), -1, y, base, nothing);
    return s->odd ? parity_joined(&rest, y) : parity_joined(y, &rest);
}

struct field system_expand(const struct system *s, const struct reduction *reduction,
                           const struct field *y)
{
    TEMPORARY struct field z =
        s->splitting == EVEN_ODD ? with_both_parities(s, &reduction->rest, y) : field_share(y);
    return s->dagger ? times_b(s, &z) : field_share(&z);
}
