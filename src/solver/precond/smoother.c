#include "src/solver/precond/smoother.h"

#include <stdlib.h>

extern const struct smoother_method polynomial_smoother, minimal_residual_smoother,
    schwarz_smoother;

static const struct smoother_method *const smoothers[] = {
    [STARMG_POLYNOMIAL] = &polynomial_smoother,
    [STARMG_MINIMAL_RESIDUAL] = &minimal_residual_smoother,
    [STARMG_SCHWARZ] = &schwarz_smoother,
};

const struct smoother_method *smoother_method(starmg_smoother which)
{
    const int count =
        (int)(sizeof smoothers / sizeof smoothers[0]); // NOLINT(bugprone-sizeof-expression)
    return (int)which >= 0 && (int)which < count ? smoothers[which] : NULL;
}

void smoother_release(struct smoother *smoother)
{
    if (smoother->state && smoother->method->release)
        smoother->method->release(smoother);
    free(smoother->state);
    smoother->state = NULL;
}
