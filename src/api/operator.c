/* What can be done with any operator: describing it, lending its fields and applying it. */
#include "graphs/apply.h"
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/parity.h"
#include "src/api/objects.h"
#include "src/solver/setup/null_vectors.h"

enum { DEFAULT_RELAXATIONS = 50 };

static void release_operator(struct object *object)
{
    dirac_release(&((starmg_operator *)object)->dirac);
}

starmg_operator *operator_adopt(starmg_context *context, starmg_operator_type type, double mu,
                                struct dirac *dirac)
{
    starmg_operator *op = object_create(context, sizeof *op, release_operator);
    if (!op) {
        dirac_release(dirac);
        return NULL;
    }
    op->type = type;
    op->mu = mu;
    op->dirac = *dirac;
    return op;
}

void starmg_operator_destroy(starmg_operator *op)
{
    object_destroy(op);
}

starmg_field_spec dirac_spinors(const struct dirac *dirac)
{
    const int spins = dirac_traits(dirac)->spins;
    starmg_field_spec spec = {.kind = STARMG_FIELD_VECTORS,
                              .precision = (starmg_precision)dirac_precision(dirac),
                              .spins = spins,
                              .colours = dirac_rows(dirac) / spins};
    memcpy(spec.dims, dirac->links[0].layout.dims.x, sizeof spec.dims);
    return spec;
}

starmg_field_spec operator_spinors(const starmg_operator *op)
{
    return dirac_spinors(&op->dirac);
}

starmg_status starmg_operator_describe(const starmg_operator *op, starmg_operator_info *info)
{
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    const starmg_field_spec spec = operator_spinors(op);
    starmg_operator_info ours = {.type = op->type,
                                 .precision = spec.precision,
                                 .spins = spec.spins,
                                 .colours = spec.colours,
                                 .kappa = op->dirac.kappa,
                                 .mu = op->mu,
                                 .symmetric = op->dirac.symmetric,
                                 .twist = op->dirac.twist + op->dirac.inner_twist};
    memcpy(ours.dims, spec.dims, sizeof ours.dims);
    struct error error = {0};
    struct_write(&error, info, &ours, sizeof ours);
    return call_local(op->object.context, &error);
}

static bool check_part(struct error *error, const starmg_operator *op, starmg_operator_part part)
{
    if (!require_within(error, (int)part, 0, OPERATOR_PARTS - 1, "part"))
        return false;
    if (part == STARMG_PART_LONG_LINKS && !field_exists(&op->dirac.links[1]))
        return error_set(error, STARMG_ERROR_ARGUMENT, "this operator has no long links");
    return part < STARMG_PART_X || op->type == STARMG_COARSE ||
           error_set(error, STARMG_ERROR_ARGUMENT, "only a coarse operator has X, Xinv and Yhat");
}

static const starmg_field *lend_part(starmg_operator *op, starmg_operator_part part)
{
    struct dirac *dirac = &op->dirac;
    struct field *const parts[OPERATOR_PARTS] = {&dirac->links[0], &dirac->links[1], &dirac->site,
                                                 &dirac->inverse, &dirac->yhat};
    starmg_field_spec spec = operator_spinors(op);
    spec.kind =
        parts[part]->shape.parts == 1 ? STARMG_FIELD_COARSE_SITE : STARMG_FIELD_COARSE_LINKS;
    if (op->type != STARMG_COARSE) {
        spec.kind = STARMG_FIELD_LINKS;
        spec.spins = spec.colours = 0;
    }
    return field_lend(&op->lent[part], &op->object, (int)part, spec, parts[part]);
}

starmg_status starmg_operator_field(starmg_operator *op, starmg_operator_part part,
                                    const starmg_field **field)
{
    if (field)
        *field = NULL;
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = op->object.context;
    struct error *error = call_enter(context);
    if (require(error, field, "field"))
        check_part(error, op, part);
    if (CALL_AGREE_ON(context, "the operator or the part", serial_of(op), part) && field) {
        if (part == STARMG_PART_XINV)
            dirac_need_inverse(&op->dirac);
        if (part == STARMG_PART_YHAT)
            dirac_need_yhat(&op->dirac);
        if (call_agree(context))
            *field = lend_part(op, part);
    }
    return call_leave(context);
}

/* The four ways to apply an operator differ in the flags that they take and in their graph. */
struct action {
    unsigned flags;
    bool inverts, needs_schur, two_inputs;
    void (*submit)(struct dirac *op, unsigned form, const starmg_field *in,
                   const starmg_field *second, starmg_field *out);
};

bool require_form(struct error *error, const struct dirac *op, unsigned form, unsigned flags)
{
    const unsigned schur = form & SCHUR_FORMS;
    const char *fault = NULL;
    if (form & ~flags)
        fault = "has a flag that this function does not take";
    else if (schur == SCHUR_FORMS)
        fault = "names both parities";
    else if (!schur && form & STARMG_FORM_ASYMMETRIC)
        fault = "needs a Schur parity";
    else if (form & STARMG_FORM_SQUARED && (!schur || !dirac_traits(op)->schur_is_hermitian ||
                                            form & (STARMG_FORM_ASYMMETRIC | STARMG_FORM_NORMAL)))
        fault = "is squared, which needs a staggered type and a Schur parity, and is neither "
                "asymmetric nor normal";
    else if (form & STARMG_FORM_KD && (schur || !dirac_traits(op)->has_kahler_dirac))
        fault = "asks for K, which is for staggered types and has no Schur form";
    if (fault)
        return error_set(error, STARMG_ERROR_ARGUMENT, "the form %s", fault);
    return !schur || require_even_extents(error, dirac_layout(op).dims, "a Schur form");
}

static struct field as_spinor_of(const struct dirac *op, const starmg_field *field)
{
    return spinors_input(field, dirac_layout(op), arithmetic_of(dirac_precision(op)));
}

static struct field parity_of_input(const struct dirac *op, const starmg_field *field,
                                    enum parity_set sites)
{
    return spinors_input_on(field, sites, layout_even_in_x(&op->links[0]),
                            arithmetic_of(dirac_precision(op)));
}

/* A^-1 b on one parity. */
static struct field scaled_input(const struct dirac *op, const starmg_field *b,
                                 enum parity_set sites)
{
    TEMPORARY struct field half = parity_of_input(op, b, sites);
    return site_inverse_times(op, false, sites, &half);
}

typedef void whole_graph(const struct dirac *, unsigned, const struct field *,
                         const struct field *);

static void submit_on_all_sites(whole_graph *graph, const struct dirac *op, unsigned form,
                                enum precision precision, const starmg_field *in, starmg_field *out)
{
    TEMPORARY struct field input = spinors_input(in, dirac_layout(op), precision);
    TEMPORARY struct field result = spinors_output(out, dirac_layout(op), precision);
    graph(op, form, &input, &result);
    spinors_deliver(out, &result, ALL_SITES);
}

/* Spinors stay in 16 bits if they are given and wanted so, and the operator can take them. */
static enum precision precision_of_hops(struct dirac *op, unsigned form, const starmg_field *in,
                                        const starmg_field *out)
{
    if (dirac_precision(op) != HALF || in->data->precision != HALF ||
        out->data->precision != HALF || (form & SCHUR_FORMS && op->inverse_on_the_fly))
        return arithmetic_of(dirac_precision(op));
    if (!(form & SCHUR_FORMS) || form & STARMG_FORM_ASYMMETRIC)
        dirac_need_stencil(op, false);
    if (form & SCHUR_FORMS)
        dirac_need_stencil(op, true);
    return dirac_spinor_precision(op);
}

static void submit_apply(struct dirac *op, unsigned form, const starmg_field *in,
                         const starmg_field *second, starmg_field *out)
{
    (void)second;
    const enum precision precision = precision_of_hops(op, form, in, out);
    if (!(form & SCHUR_FORMS)) {
        submit_on_all_sites(apply_form, op, form, precision, in, out);
        return;
    }
    TEMPORARY struct field input =
        spinors_input_on(in, schur_parity(form), dirac_layout(op), precision);
    TEMPORARY struct field result = applied_form(op, form, &input);
    spinors_deliver(out, &result, schur_parity(form));
}

static void submit_precondition(struct dirac *op, unsigned form, const starmg_field *in,
                                const starmg_field *second, starmg_field *out)
{
    (void)second;
    submit_on_all_sites(apply_preconditioner, op, form, arithmetic_of(dirac_precision(op)), in,
                        out);
}

static void submit_prepare(struct dirac *op, unsigned form, const starmg_field *b,
                           const starmg_field *second, starmg_field *source)
{
    (void)second;
    const struct schur s = schur_of(op, form);
    TEMPORARY struct field kept = (s.is_asymmetric ? parity_of_input : scaled_input)(op, b, s.kept);
    TEMPORARY struct field rest = scaled_input(op, b, ALL_SITES ^ s.kept);
    TEMPORARY struct field result = schur_source(s, &kept, &rest);
    spinors_deliver(source, &result, s.kept);
}

static void submit_reconstruct(struct dirac *op, unsigned form, const starmg_field *b,
                               const starmg_field *y, starmg_field *x)
{
    const struct schur s = schur_of(op, form);
    TEMPORARY struct field kept = parity_of_input(op, y, s.kept);
    TEMPORARY struct field rest = scaled_input(op, b, ALL_SITES ^ s.kept);
    TEMPORARY struct field other = schur_other_parity(s, &rest, &kept);
    TEMPORARY struct field result = parity_joined(&kept, s.kept, &other);
    spinors_deliver(x, &result, ALL_SITES);
}

static starmg_status act(starmg_operator *op, struct action action, unsigned form,
                         const starmg_field *in, const starmg_field *second, starmg_field *out)
{
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = op->object.context;
    struct error *error = call_enter(context);
    const bool valid =
        require_form(error, &op->dirac, form, action.flags) &&
        refuse_if(error, action.needs_schur && !(form & SCHUR_FORMS),
                  "the form needs a Schur parity") &&
        require_field(context, in, on_any_sites(operator_spinors(op)), "the input") &&
        require_output(context, out, on_any_sites(in->spec), in, "the output") &&
        (!action.two_inputs || (require_field(context, second, on_any_sites(in->spec), "y") &&
                                require_output(context, out, on_any_sites(in->spec), second, "x")));
    if (CALL_AGREE_ON(context, "the operator, the form or the fields", serial_of(op), form,
                      serial_of(in), serial_of(second), serial_of(out)) &&
        valid) {
        apply_ready(&op->dirac, form, action.inverts);
        if (runtime_ok(&context->runtime))
            action.submit(&op->dirac, form, in, second, out);
    }
    return call_leave_agreed(context);
}

enum {
    SCHUR_FLAGS = SCHUR_FORMS | STARMG_FORM_ASYMMETRIC,
    PRECONDITIONER_FLAGS = STARMG_FORM_DAGGER | STARMG_FORM_KD
};

starmg_status starmg_operator_apply(starmg_operator *op, unsigned form, const starmg_field *in,
                                    starmg_field *out)
{
    const struct action action = {.flags = SCHUR_FLAGS | PRECONDITIONER_FLAGS | STARMG_FORM_NORMAL |
                                           STARMG_FORM_SQUARED,
                                  .submit = submit_apply};
    return act(op, action, form, in, NULL, out);
}

starmg_status starmg_operator_precondition(starmg_operator *op, unsigned form,
                                           const starmg_field *in, starmg_field *out)
{
    const struct action action = {
        .flags = PRECONDITIONER_FLAGS, .inverts = true, .submit = submit_precondition};
    return act(op, action, form, in, NULL, out);
}

starmg_status starmg_operator_prepare(starmg_operator *op, unsigned form, const starmg_field *b,
                                      starmg_field *source)
{
    const struct action action = {
        .flags = SCHUR_FLAGS, .needs_schur = true, .submit = submit_prepare};
    return act(op, action, form, b, NULL, source);
}

starmg_status starmg_operator_reconstruct(starmg_operator *op, unsigned form, const starmg_field *b,
                                          const starmg_field *y, starmg_field *x)
{
    const struct action action = {.flags = SCHUR_FLAGS,
                                  .needs_schur = true,
                                  .two_inputs = true,
                                  .submit = submit_reconstruct};
    return act(op, action, form, b, y, x);
}

starmg_status starmg_operator_relax(starmg_operator *op, const starmg_relax_options *options,
                                    starmg_field *vectors)
{
    if (!op)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = op->object.context;
    struct error *error = call_enter(context);
    starmg_relax_options o;
    if (struct_read(error, &o, sizeof o, options) &&
        require_output(context, vectors, operator_spinors(op), NULL, "vectors") &&
        require_within(error, o.iterations, 0, INT32_MAX, "iterations") &&
        !(o.reduction >= 0 && o.reduction < 1))
        error_set(error, STARMG_ERROR_ARGUMENT, "reduction must be between 0 and 1, not %g",
                  o.reduction);
    if (CALL_AGREE_ON(context, "the operator, the options or the vectors", serial_of(op),
                      o.iterations, o.reduction, serial_of(vectors))) {
        const int iterations =
            min_int(o.iterations ? o.iterations : DEFAULT_RELAXATIONS, INT32_MAX / 2);
        TEMPORARY struct field start = as_spinor_of(&op->dirac, vectors);
        TEMPORARY struct field v =
            null_vectors_relaxed(&op->dirac, 2 * iterations, o.reduction, &start);
        if (runtime_ok(&context->runtime))
            output_deliver(vectors->data, &v);
    }
    return call_leave(context);
}
