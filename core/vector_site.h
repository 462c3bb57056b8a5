/* What every vector operation does on one site. The operation's traits are always a constant here,
 * so the compiler keeps only its own loads, stores and formulas. */
#ifndef CORE_VECTOR_SITE_H
#define CORE_VECTOR_SITE_H

#include "core/entry_group.h"
#include "core/vector_args.h"

struct weights {
    dcomplex a, b;
};

SITE_FN dcomplex coefficient_value(const struct coefficient *c)
{
    dcomplex value = c->times ? d_mul(c->constant, c->times[c->times_at]) : c->constant;
    if (!c->over)
        return value;
    /* Scaled, so that the square of the divisor stays in range. */
    const dcomplex over = c->over[c->over_at];
    const double size = fabs(over.re) + fabs(over.im);
    if (size == 0)
        return d_make(0, 0);
    value = d_make(value.re / size, value.im / size);
    return d_mul(value, d_inverse(d_make(over.re / size, over.im / size)));
}

SITE_FN struct weights weights_of(struct op_traits r, const struct vector_args *args)
{
    struct weights w = {{0, 0}, {0, 0}};
    if (r.a != ABSENT)
        w.a = coefficient_value(&args->a);
    if (r.b != ABSENT)
        w.b = coefficient_value(&args->b);
    if (r.b == COMPLEX && args->b_times_a)
        w.b = d_mul(w.b, w.a);
    return w;
}

/* f holds the same as `old` on entry. */
SITE_FN void update_entries(struct op_traits r, struct weights w, const entry_group *old,
                            entry_group *f)
{
#define PLUS_A(sum, sign, v) entries_madd(sum, d_scale(sign, w.a), r.a == COMPLEX, v)
#define PLUS_B(sum, sign, v) entries_madd(sum, d_scale(sign, w.b), r.b == COMPLEX, v)
#define BLEND(next, previous) entries_fma(PLUS_B(entries_zero(), 1, next), 1 - w.b.re, previous)
    switch (r.op) {
    case STARMG_ZERO:
        f[X] = entries_zero();
        break;
    case STARMG_SCALE:
        f[X] = PLUS_A(entries_zero(), 1, old[X]);
        break;
    case STARMG_AXPY:
    case STARMG_AXPY_REAL_DOT:
    case STARMG_AXPY_NORM:
    case STARMG_AXPY_DOT:
    case STARMG_CG_STEP:
        f[Y] = PLUS_A(old[Y], 1, old[X]);
        break;
    case STARMG_XPAY:
        f[Y] = PLUS_A(old[X], 1, old[Y]);
        break;
    case STARMG_AXPBY: /* z is not read, so it is zero */
    case STARMG_AXPBY_NORM:
    case STARMG_AXPBYPZ:
        f[Z] = PLUS_B(PLUS_A(old[Z], 1, old[X]), 1, old[Y]);
        break;
    case STARMG_XPAYPBZ:
        f[Z] = PLUS_B(PLUS_A(old[X], 1, old[Y]), 1, old[Z]);
        break;
    case STARMG_SCALE_AXPY_NORM:
        f[X] = PLUS_A(entries_zero(), 1, old[X]);
        f[Z] = PLUS_B(old[Y], 1, f[X]);
        break;
    case STARMG_MR_STEP:
        f[Y] = PLUS_A(old[Y], 1, old[X]);
        f[X] = PLUS_A(old[X], -1, old[Z]);
        break;
    case STARMG_CG_DIRECTION:
        f[Y] = PLUS_A(old[Y], 1, old[X]);
        f[X] = PLUS_B(old[Z], 1, old[X]);
        break;
    case STARMG_BICGSTAB_STEP:
        f[Z] = PLUS_B(PLUS_A(old[Z], 1, old[X]), 1, old[Y]);
        f[Y] = PLUS_B(old[Y], -1, old[W]);
        break;
    case STARMG_CG3_RESIDUAL_START:
    case STARMG_CG3_RESIDUAL_STEP:
        f[X] = PLUS_A(old[X], -1, old[Z]);
        f[X] = r.b == ABSENT ? f[X] : BLEND(f[X], old[Y]);
        f[Y] = old[X];
        break;
    case STARMG_CG3_START:
    case STARMG_CG3_STEP:
        f[X] = PLUS_A(old[X], 1, old[Y]);
        f[Y] = PLUS_A(old[Y], -1, old[V]);
        f[X] = r.b == ABSENT ? f[X] : BLEND(f[X], old[Z]);
        f[Y] = r.b == ABSENT ? f[Y] : BLEND(f[Y], old[W]);
        f[Z] = old[X];
        f[W] = old[Y];
        break;
    case STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM: /* x is not written */
        f[X] = entries_fma(old[X], 1, old[Y]);
        break;
    default:
        break;
    }
#undef PLUS_A
#undef PLUS_B
#undef BLEND
}

/* Sums 2k and 2k + 1 are the real and imaginary part of result k. */
enum { MAX_SUMS = 2 * MAX_RESULTS };

SHARED_FN bool op_has_sum(struct op_traits r, int sum)
{
    return sum < 2 * r.results && (sum % 2 == 0 || (sum == 1 && r.first_result == COMPLEX));
}

SITE_FN void add_dot_to(partial *sums, ptrdiff_t result, entry_group a, entry_group b)
{
    sums[2 * result] = partial_dot(sums[2 * result], a, b);
    sums[2 * result + 1] = partial_dot(sums[2 * result + 1], entries_times_i(a), b);
}

/* Sums that the operation does not have are never read, so the compiler drops them. */
SITE_FN void sum_entries(struct op_traits r, const entry_group *old, const entry_group *f,
                         partial *sums)
{
    switch (r.op) {
    case STARMG_NORM1:
        sums[0] = partial_sizes(sums[0], f[X]);
        break;
    case STARMG_REAL_DOT:
    case STARMG_DOT:
    case STARMG_DOT_NORM:
    case STARMG_AXPY_REAL_DOT:
        add_dot_to(sums, 0, f[X], f[Y]);
        add_dot_to(sums, 1, f[X], f[X]);
        break;
    case STARMG_NORM2:
    case STARMG_MR_STEP:
    case STARMG_CG3_RESIDUAL_START:
    case STARMG_CG3_RESIDUAL_STEP:
    case STARMG_TWO_NORMS_REAL_DOT:
    case STARMG_THREE_NORMS_REAL_DOT:
        add_dot_to(sums, 0, f[X], f[X]);
        add_dot_to(sums, 1, f[Y], f[Y]);
        add_dot_to(sums, 2, f[Y], f[Z]);
        add_dot_to(sums, 3, f[Z], f[Z]);
        break;
    case STARMG_HEAVY_QUARK_RESIDUAL:
    case STARMG_HEAVY_QUARK_RESIDUAL_OF_SUM:
        add_dot_to(sums, 0, f[X], f[X]);
        add_dot_to(sums, 1, f[Z], f[Z]);
        break;
    case STARMG_AXPBY_NORM:
    case STARMG_SCALE_AXPY_NORM:
        add_dot_to(sums, 0, f[Z], f[Z]);
        break;
    case STARMG_AXPY_NORM:
    case STARMG_CG_STEP:
    case STARMG_CG3_START:
    case STARMG_CG3_STEP:
        add_dot_to(sums, 0, f[Y], f[Y]);
        add_dot_to(sums, 1, f[Y], entries_fma(f[Y], -1, old[Y]));
        break;
    case STARMG_AXPY_DOT:
        add_dot_to(sums, 0, f[Z], f[Y]);
        break;
    case STARMG_BICGSTAB_STEP:
        add_dot_to(sums, 0, f[U], f[Y]);
        add_dot_to(sums, 1, f[Y], f[Y]);
        break;
    default:
        break;
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name
#define FOR_OPERANDS(k, mask) UNROLL for (int k = 0; k < OPERANDS; k++) if ((mask) >> k & 1)
#define FOR_SUMS(s, r) UNROLL for (int s = 0; s < MAX_SUMS; s++) if (op_has_sum(r, s))
// NOLINTEND(bugprone-macro-parentheses)

SITE_FN void compute_entries(struct op_traits r, struct weights w, const struct record *in,
                             struct entry_cursor at, entry_group *old, entry_group *f)
{
    FOR_OPERANDS(k, ~0U)
        old[k] = f[k] = r.reads >> k & 1 ? entries_load(in[k], at) : entries_zero();
    update_entries(r, w, old, f);
}

/* A fixed-point result needs its scale first, so the site is computed twice, from the cache. This
 * leaves its last group in `old` and f. */
SITE_FN void choose_scales(struct op_traits r, struct weights w, const struct record *in,
                           struct entry_cursor at, struct record *out, entry_group *old,
                           entry_group *f)
{
    partial peaks[OPERANDS];
    FOR_OPERANDS(k, r.writes)
        peaks[k] = partial_zero();
    FOR_ENTRY_GROUPS(at) {
        compute_entries(r, w, in, at, old, f);
        FOR_OPERANDS(k, r.writes)
            peaks[k] = partial_peak(peaks[k], f[k]);
    }
    FOR_OPERANDS(k, r.writes) {
        if (is_fixed_point(out[k].precision))
            out[k] = record_rescaled(out[k], partial_largest(peaks[k], at));
    }
}

/* A site has so few entries that looking up its format would take much of the time. So the usual
 * fields of a solver get code of their own, in which the format is a constant. MIXED_WILSON is
 * HALF_WILSON with single precision for the fields that may be more precise. */
enum site_format {
    ANY_FORMAT,
    SINGLE_WILSON,
    MIXED_WILSON,
    HALF_WILSON,
    SINGLE_STAGGERED,
    SITE_FORMATS
};

SHARED_FN int format_entries(enum site_format format, const struct vector_args *args)
{
    return format == ANY_FORMAT         ? args->entries
           : format == SINGLE_STAGGERED ? STAGGERED_ENTRIES
                                        : WILSON_ENTRIES;
}

SHARED_FN enum precision operand_precision(struct op_traits r, enum site_format format,
                                           const struct vector_args *args, int k)
{
    const bool is_half = format == HALF_WILSON || (format == MIXED_WILSON && !(r.higher >> k & 1));
    return format == ANY_FORMAT ? args->precision[k] : is_half ? HALF : SINGLE;
}

SHARED_FN bool has_format(struct op_traits r, enum site_format format,
                          const struct vector_args *args)
{
    for (int k = 0; k < OPERANDS; k++)
        if ((r.reads | r.writes) >> k & 1 &&
            args->precision[k] != operand_precision(r, format, args, k))
            return false;
    return args->entries == format_entries(format, args);
}

/* Writes out the finished sum s of a whole tile, either exactly or rounded. */
SITE_FN void finish_sum(const struct vector_args *args, ptrdiff_t s, tally_word *words,
                        struct limbs used)
{
    if (args->words) {
        for (int k = 0; k < SUM_WORDS; k++)
            args->words[s * SUM_WORDS + k] = words[k];
        return;
    }
    sum_carry(words, used);
    ((double *)args->values)[s] = result_share(args->results, s, sum_value(words, used));
}

/* Updates a site, and returns in `shares` what it adds to each sum. `format` is a constant. */
SITE_FN void vector_site(struct op_traits r, enum site_format format,
                         const struct vector_args *args, struct weights w, int64_t site,
                         struct entry_cursor at, double *shares)
{
    struct record in[OPERANDS], out[OPERANDS];
    bool any_fixed_point = false;
    FOR_OPERANDS(k, r.reads | r.writes) {
        const enum precision precision = operand_precision(r, format, args, k);
        in[k] = out[k] = record_of(args->field[k], precision, site, format_entries(format, args));
        any_fixed_point |= r.writes >> k & 1 && is_fixed_point(precision);
    }
    entry_group old[OPERANDS], f[OPERANDS];
    if (any_fixed_point)
        choose_scales(r, w, in, at, out, old, f);
    const bool is_computed =
        any_fixed_point && format != ANY_FORMAT && at.entries <= GROUP_ENTRIES * at.lanes;

    partial sums[MAX_SUMS];
    UNROLL
    for (int s = 0; s < MAX_SUMS; s++)
        sums[s] = partial_zero();
    FOR_ENTRY_GROUPS(at) {
        if (!is_computed)
            compute_entries(r, w, in, at, old, f);
        FOR_OPERANDS(k, r.writes)
            f[k] = entries_store(out[k], at, f[k]);
        sum_entries(r, old, f, sums);
    }
    FOR_OPERANDS(k, r.writes)
        record_store_scale(out[k], at);
    UNROLL
    for (int s = 0; s < MAX_SUMS; s++)
        shares[s] = op_has_sum(r, s) ? partial_total(sums[s], at) : 0;
    if (has_mean_of_ratios(r.op) && at.entries > 0)
        shares[4] = shares[0] > 0 ? shares[2] / shares[0] : 1;
}

#endif
