#include "src/api/solver_option_table.h"

#include <math.h>

enum { MAX_RELAXATIONS = 1 << 20 };

static const char *smoother_name(int number)
{
    return starmg_name(STARMG_SMOOTHER_NAMES, number);
}

#define SCALAR(member)                                                                             \
#member, offsetof(starmg_solver_options, member), sizeof((starmg_solver_options){0}.member)
#define ARRAY(member)                                                                              \
#member, offsetof(starmg_solver_options, member), sizeof((starmg_solver_options){0}.member[0])

/* The default aggregates depend on the lattice, and may lower the default N: see solver_options.c.
 */
// clang-format off
const struct solver_option solver_option_table[] = {
    {SCALAR(allow_truncation),     FLAG_OPTION,    .scope = ONCE},
    {SCALAR(seed),                 SEED_OPTION,    .scope = ONCE},
    {SCALAR(bootstrap_iterations), INT_OPTION,     ONCE,       .most = MAX_RELAXATIONS},
    {SCALAR(deflation),            INT_OPTION,     ONCE,       .most = STARMG_MAX_MODES, .defaults = {{0}, {0}, {24}}, .may_be_absent = true},
    {ARRAY(smoother),              CHOICE_OPTION,  EACH_LEVEL, .choice = smoother_name, .may_be_absent = true},
    {ARRAY(schwarz_block),         EXTENTS_OPTION, EACH_LEVEL, .may_be_absent = true},
    {ARRAY(smoothing),             INT_OPTION,     EACH_LEVEL, 0, STARMG_MAX_SMOOTHING, .defaults = {{6, 4, 8}, {12, 6, 8}, {10, 4, 8}}},
    {ARRAY(krylov),                INT_OPTION,     EACH_LEVEL, 0, STARMG_MAX_KRYLOV,    .defaults = {{16, 8, 32}, {32, 8, 32}, {16, 8, 32}}},
    {ARRAY(coarse_tolerance),      REAL_OPTION,    EACH_LEVEL, 0, 1,                    .defaults = {{0, 0.2, 0.1}, {0, 0.2, 0.1}, {0, 0.2, 0.1}}},
    {ARRAY(block),                 EXTENTS_OPTION, .scope = EACH_STEP},
    {ARRAY(vectors),               INT_OPTION,     EACH_STEP,  0, STARMG_MAX_VECTORS,   .defaults = {{24, 24}, {48, 64}, {24, 24}}},
    {ARRAY(mu_factor),             REAL_OPTION,    EACH_STEP,  -INFINITY, .most = INFINITY},
    {ARRAY(setup_iterations),      INT_OPTION,     EACH_STEP,  0, MAX_RELAXATIONS,      .defaults = {{96, 64}, {192, 96}, {192, 128}}},
    {ARRAY(refresh_iterations),    INT_OPTION,     EACH_STEP,  0, MAX_RELAXATIONS,      .defaults = {{16, 16}, {32, 16}, {16, 16}}},
    {0},
};
// clang-format on

int option_numbers(const struct solver_option *row, const starmg_solver_options *options, int level,
                   double numbers[MAX_OPTION_NUMBERS])
{
    const void *entry = option_entry(row, options, level);
    const int *ints = entry;
    switch (row->type) {
    case INT_OPTION:
    case CHOICE_OPTION:
        numbers[0] = *ints;
        break;
    case REAL_OPTION:
        numbers[0] = *(const double *)entry;
        break;
    case FLAG_OPTION:
        numbers[0] = *ints != 0;
        break;
    case SEED_OPTION:
        numbers[0] = (uint32_t)(*(const uint64_t *)entry >> 32);
        numbers[1] = (uint32_t)(*(const uint64_t *)entry);
        return 2;
    case EXTENTS_OPTION:
        for (int mu = 0; mu < 4; mu++)
            numbers[mu] = ints[mu];
        return 4;
    }
    return 1;
}
