/* starmg_gauge_generate and starmg_gauge_measure. */
#include "graphs/gauge.h"
#include "src/api/objects.h"

static const double default_beta = 6.0;
enum { DEFAULT_SWEEPS = 80, MAX_SWEEPS = 1 << 24 };

static bool check_generation(struct error *error, const starmg_generate_options *options)
{
    if (!require_lattice(error, options->dims) || !require_finite(error, options->beta, "beta") ||
        !require_within(error, options->sweeps, 0, MAX_SWEEPS, "sweeps"))
        return false;
    for (int mu = 0; mu < AXES; mu++)
        if (options->dims[mu] < 2)
            return error_set(error, STARMG_ERROR_ARGUMENT,
                             "a heatbath needs an extent of 2 or more along %c", "xyzt"[mu]);
    return options->beta >= 0 ||
           error_set(error, STARMG_ERROR_ARGUMENT, "beta must be positive, not %g", options->beta);
}

starmg_status starmg_gauge_generate(starmg_context *context, const starmg_generate_options *options,
                                    starmg_field **gauge)
{
    if (gauge)
        *gauge = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    starmg_generate_options o;
    if (struct_read(error, &o, sizeof o, options) && require(error, gauge, "gauge"))
        check_generation(error, &o);
    if (CALL_AGREE_ON(context, "the options", o.dims[0], o.dims[1], o.dims[2], o.dims[3], o.beta,
                      o.sweeps, SEED_HALVES(o.seed)) &&
        gauge) {
        starmg_field_spec spec = {.kind = STARMG_FIELD_LINKS};
        memcpy(spec.dims, o.dims, sizeof spec.dims);
        context_meet_lattice(context, point_from(o.dims));
        TEMPORARY struct field links = gauge_generate(&context->runtime, point_from(o.dims),
                                                      o.beta != 0 ? o.beta : default_beta, o.seed,
                                                      o.sweeps ? o.sweeps : DEFAULT_SWEEPS);
        *gauge = field_adopt(context, spec, &links);
    }
    return call_leave(context);
}

starmg_status starmg_gauge_measure(const starmg_field *gauge, starmg_gauge_info *info)
{
    if (!gauge)
        return STARMG_ERROR_ARGUMENT;
    starmg_context *context = gauge->object.context;
    struct error *error = call_enter(context);
    if (gauge->spec.kind != STARMG_FIELD_LINKS)
        error_set(error, STARMG_ERROR_ARGUMENT, "gauge must hold links");
    if (CALL_AGREE_ON(context, "the field", serial_of(gauge))) {
        const starmg_gauge_info measured = gauge_measure(gauge->data);
        if (require_finite_result(error, measured.plaquette + measured.link_trace, "the plaquette"))
            struct_write(error, info, &measured, sizeof measured);
    }
    return call_leave(context);
}
