/* M = A - kappa (F + B), with forward and backward hops. Split each into the part that stays in an
 * aggregate (in) and the part that leaves it (out). B^+ hops forward too, so one contraction serves
 * both directions:
 *
 *     forward pass     H = W^+ (A - kappa F_in) P       Y[4 + mu] = W^+ F_out P
 *     backward pass    G = P^+ (-kappa B_in^+) W        Y[mu]     = P^+ B_out^+ W
 *                      X = H + G^+
 *
 * If W = P and M is g5-Hermitian but for its twist, the backward pass is the mirror image of the
 * forward one. That then takes half of A, and X = H + g5 H^+ g5 + i twist g5.
 * A clover term is always shared equally by the passes, since one triangle of it costs half as
 * much. With W = A^-+ P the term of A is P^+ P = 1, so the fused graph leaves it out of both.
 * Where hops are cheap it then moves F_in from H to G, and the forward pass makes only links. */
#include "graphs/coarsen.h"

#include "codelets/chain.h"
#include "codelets/convert.h"
#include "codelets/diagonal.h"
#include "codelets/fused.h"
#include "codelets/reduce.h"
#include "codelets/reverse.h"
#include "codelets/uv.h"
#include "codelets/vuv.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/flavours.h"
#include "graphs/halo.h"
#include "graphs/hop.h"
#include "graphs/transfer.h"

unsigned hops_within(unsigned hops, struct point block)
{
    for (int mu = 0; mu < AXES; mu++)
        if (block.x[mu] < LONG_REACH)
            hops &= ~(1U << (AXES + mu));
    return hops;
}

void coarsen_ready(struct dirac *op, const struct transfer *p, starmg_coarsening kind)
{
    dirac_retile(op, p->v.layout);
    if (kind == STARMG_COARSEN_EVEN_ODD)
        dirac_need_inverse(op);
    if (kind == STARMG_COARSEN_KD)
        dirac_need_kd(op);
}

/* W is P, A^-+ P or K^+ P. Where that matrix mixes chiralities, W has all 2N columns. */
static struct field left_vectors(const struct dirac *op, const struct transfer *p,
                                 starmg_coarsening kind)
{
    const struct field *v = &p->v;
    if (kind == STARMG_COARSEN_PLAIN)
        return field_view(v);
    const bool wide = dirac_traits(op)->has_wide_left_vectors;
    const struct av_form form = {.kd = kind == STARMG_COARSEN_KD,
                                 .dagger = true,
                                 .wide = wide,
                                 .sites = ALL_SITES,
                                 .rounds =
                                     !wide && !op->is_doublet && is_fixed_point(v->precision)};
    const struct shape shape = {1, v->shape.rows, p->vectors * (form.wide ? 2 : 1)};
    TEMPORARY struct field in =
        copy_or_view(v, v->layout, form.rounds ? v->precision : arithmetic_of(v->precision));
    struct field w = field_create(v->rt, v->layout, in.precision, shape);
    av_apply(op, form, &in, &w);
    copy_in_place(&w, v->layout, v->precision);
    return w;
}

static void contract_in_stages(const struct pass *pass)
{
    const struct dirac *op = pass->op;
    const struct shape shape = {1, uv_site_rows(op->family, op->half_rows),
                                pass->transfer->vectors};
    TEMPORARY struct field uv =
        field_create(dirac_runtime(op), dirac_layout(op), pass->site_sum->precision, shape);
    FOR_TILES(t, &uv) {
        uv.rt->label.iteration = 0;
        if (pass->form.site_weight != 0)
            insert_diagonal(pass, t);
        for (int hop = 0; hop < HOPS; hop++) {
            if (pass->form.hops >> hop & 1) {
                uv.rt->label.iteration = 1 + hop;
                insert_uv(pass, hop, &uv, t);
                insert_vuv(pass, hop, &uv, t);
            }
        }
    }
}

static struct pass with_vectors(struct pass pass, const struct field *left,
                                const struct halo *right)
{
    pass.left = left;
    pass.right = right;
    pass.form.wide_left = left->shape.columns > pass.transfer->vectors;
    pass.form.wide_right = right->field.shape.columns > pass.transfer->vectors;
    return pass;
}

static void contract(struct pass pass, const struct field *left, const struct field *right,
                     bool staged)
{
    if (!runtime_ok(left->rt))
        return;
    struct halo_spec faces = whole_sites(FORWARD_FACES, hops_reach(pass.form.hops));
    faces.packs_all = staged;
    struct chain chain;
    if (!staged)
        chain_open(&chain, left);
    TEMPORARY_HALO struct halo halo = halo_exchange(right, faces);
    pass = with_vectors(pass, left, &halo);
    if (staged) {
        contract_in_stages(&pass);
        return;
    }
    FOR_TILES(t, left)
        insert_fused(&pass, t);
    chain_close(&chain);
}

/* Both passes. `pass` has the form of the forward one, and the backward one takes `rest_of_a`. If
 * the first has no sums of X, the second takes its hops too. */
static void contract_both_ways(struct pass pass, const struct field *w, const struct field *g,
                               double rest_of_a, bool staged)
{
    contract(pass, w, &pass.transfer->v, staged);
    pass.form.side = BACKWARD;
    pass.form.goes_back = !pass.site_sum;
    pass.form.site_weight = rest_of_a;
    pass.site_sum = g;
    contract(pass, &pass.transfer->v, w, staged);
}

/* The hops keep a doublet's flavours apart, so its passes are sums of those of each flavour. Where
 * P^+ A P is wanted, A P is made first, and then contracted like a site term of 1. */
static void contract_flavours(struct pass pass, const struct field *w, const struct field *g,
                              bool with_a, bool staged)
{
    const struct dirac hops = flavours_hops(pass.op), *op = pass.op;
    const struct field *v = &pass.transfer->v;
    struct transfer one = *pass.transfer;
    TEMPORARY struct field av = {0};
    if (with_a) {
        TEMPORARY struct field in = copy_or_view(v, v->layout, arithmetic_of(v->precision));
        av = field_like(&in, in.precision);
        hop_apply(op, (struct hop_terms){.site_weight = 1, .sites = ALL_SITES}, &in, &in, NULL,
                  &av);
    }
    one.half_rows = hops.half_rows;
    pass.op = &hops;
    pass.transfer = &one;
    for (int flavour = 0; flavour < 2 && runtime_ok(v->rt); flavour++) {
        TEMPORARY struct field right = flavour_of(v, flavour, v->precision);
        TEMPORARY struct field left =
            with_a ? field_view(&right) : flavour_of(w, flavour, v->precision);
        one.v = field_view(&right);
        pass.form.add_to_site = pass.form.add_to_links = flavour > 0;
        contract_both_ways(pass, &left, g, 0, staged);
        if (with_a) {
            TEMPORARY struct field image = flavour_of(&av, flavour, v->precision);
            const struct halo no_faces = {.field = field_view(&image)};
            struct pass site = with_vectors(pass, &left, &no_faces);
            site.form =
                (struct contraction){.side = FORWARD, .site_weight = 1, .add_to_site = true};
            FOR_TILES(t, &image)
                insert_diagonal(&site, t);
        }
    }
}

static struct field coarse_matrices(const struct transfer *p, int count)
{
    return field_create(p->v.rt, transfer_coarse_layout(p), arithmetic_of(p->v.precision),
                        (struct shape){count, 2 * p->vectors, 2 * p->vectors});
}

/* The fused graph writes floating-point results where they stay. */
static void convert_to_storage(struct field *sums, enum precision precision, bool staged)
{
    if (!staged && sums->precision == precision)
        return;
    struct field stored = field_like(sums, precision);
    FOR_TILES(t, sums)
        insert_convert(sums, &stored, NULL, NULL, t);
    field_move(sums, &stored);
}

struct dirac dirac_coarsened(struct dirac *op, const struct transfer *p, struct coarsening how)
{
    dirac_runtime(op)->label = (struct label){.level = op->level};
    coarsen_ready(op, p, how.kind);
    const bool symmetric = op->symmetric && how.kind == STARMG_COARSEN_PLAIN;
    const double twist = (symmetric ? op->twist + op->inner_twist : 0) + how.shift;

    TEMPORARY struct field w = left_vectors(op, p, how.kind);
    const bool needs_h =
        how.kind != STARMG_COARSEN_EVEN_ODD || how.staged || !dirac_traits(op)->has_cheap_hops;
    TEMPORARY struct field h = needs_h ? coarse_matrices(p, site_sum_parts(p)) : (struct field){0};
    TEMPORARY struct field g = symmetric ? field_view(&h) : coarse_matrices(p, site_sum_parts(p));
    struct field x = coarse_matrices(p, 1), y = coarse_matrices(p, 2 * AXES);

    const struct reduce_terms terms = {.flip = symmetric,
                                       .identity = how.kind == STARMG_COARSEN_EVEN_ODD &&
                                                   (!how.staged || op->is_doublet),
                                       .twist = twist};
    const bool halves_a = symmetric || dirac_traits(op)->site_term == CLOVER_SITE_TERM;
    const double of_a = 1 - terms.identity, share = halves_a ? of_a / 2 : of_a;
    struct pass pass = {.op = op, .transfer = p, .site_sum = needs_h ? &h : NULL, .links = &y};
    pass.form = (struct contraction){.side = FORWARD,
                                     .hops = how.hops,
                                     .site_weight = op->is_doublet ? 0 : share,
                                     .mirror = symmetric && !how.staged};
    if (symmetric)
        contract(pass, &w, &p->v, how.staged);
    else if (op->is_doublet)
        contract_flavours(pass, &w, &g, of_a != 0, how.staged);
    else
        contract_both_ways(pass, &w, &g, of_a - share, how.staged);
    FOR_TILES(t, &y) {
        if (symmetric && how.staged)
            insert_reverse(&y, t);
        insert_reduce(pass.site_sum, &g, terms, &x, t);
    }
    convert_to_storage(&x, p->v.precision, how.staged);
    convert_to_storage(&y, p->v.precision, how.staged);

    return (struct dirac){.family = dirac_traits(op)->coarse_family,
                          .half_rows = p->vectors,
                          .hops = ALL_AXES,
                          .kappa = op->kappa,
                          .links = {y},
                          .site = x,
                          .level = op->level + 1,
                          .symmetric = symmetric,
                          .inner_twist = symmetric ? twist : 0};
}
