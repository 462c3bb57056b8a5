#include "spinors.h"

#include "suite.h"

#include <float.h>
#include <string.h>

starmg_field_spec spinor_kind(int kind, starmg_precision precision)
{
    static const starmg_field_spec kinds[SPINOR_KINDS] = {
        {.dims = {4, 2, 6, 4}, .spins = 4, .colours = 3, .vectors = 1, .sites = STARMG_EVEN_SITES},
        {.dims = {3, 5, 2, 3}, .spins = 4, .colours = 3, .vectors = 1},
        {.dims = {6, 4, 2, 4}, .spins = 1, .colours = 3, .vectors = 1, .sites = STARMG_ODD_SITES},
        {.dims = {3, 1, 2, 5}, .spins = 2, .colours = 24, .vectors = 1},
        {.dims = {2, 2, 2, 4}, .spins = 2, .colours = 67, .vectors = 1, .sites = STARMG_ODD_SITES},
        {.dims = {2, 3, 2, 4}, .spins = 1, .colours = 3, .vectors = 5},
    };
    starmg_field_spec spec = kinds[kind];
    spec.size = sizeof spec;
    spec.kind = spec.vectors > 1 ? STARMG_FIELD_VECTORS : STARMG_FIELD_SPINOR;
    spec.precision = precision;
    return spec;
}

starmg_field *random_field(starmg_field_spec spec, uint64_t seed)
{
    starmg_field *field = new_field(spec);
    ASSERT_OK(starmg_field_randomise(field, seed));
    return field;
}

starmg_scalars *new_scalars(void)
{
    starmg_scalars *scalars = NULL;
    ASSERT_OK(starmg_scalars_create(test_context(), &scalars));
    return scalars;
}

void assert_total(const char *what, starmg_complex_d actual, ref_total expected)
{
    const long double error = cabsl(actual.re + I * actual.im - expected.value);
    ck_assert_msg(error <= 2 * DBL_EPSILON * expected.size,
                  "%s is (%.17g, %.17g), not (%.17Lg, %.17Lg)", what, actual.re, actual.im,
                  creall(expected.value), cimagl(expected.value));
}

void assert_same_bits_under(int setting, ref_field (*compute)(void))
{
    static const char *const settings[BIT_SETTINGS][2] = {
        {"STARPU_SCHED", "eager"},   {"STARPU_SCHED", "lws"},    {"STARPU_SCHED", "dmdas"},
        {"STARPU_SCHED", "random"},  {"STARMG_TILE", "1x2x1x2"}, {"STARMG_TILE", "64x64x64x1"},
        {"STARMG_TILE", "3x64x3x5"}, {"STARMG_ISA", "baseline"}};
    if (test_workers().cpu_workers > 0 && test_workers().cuda_workers > 0)
        test_skip("CPU and CUDA workers agree only to tolerance");
    test_label("%s=%s", settings[setting][0], settings[setting][1]);
    test_open_context(MPI_COMM_SELF, XYZT(1, 1, 1, 1));
    const ref_field expected = compute();

    test_setenv(settings[setting][0], settings[setting][1]);
    if (strstr(settings[setting][0], "STARPU_"))
        test_stop_workers();
    test_open_context(MPI_COMM_WORLD, test_grid(setting));
    assert_same_bits("the results", compute(), expected);
}
