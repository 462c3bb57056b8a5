/* Gamma matrices in the basis of the library's fields, DeGrand-Rossi. */
#ifndef CORE_GAMMA_H
#define CORE_GAMMA_H

#include "core/portable.h"
#include "starmg/spinor.h"

SITE_FN starmg_gamma gamma_matrix(int mu)
{
    return starmg_gamma_matrix(STARMG_DEGRAND_ROSSI, mu);
}

/* The eigenvalue of g5. */
SITE_FN int chiral_sign(int chirality)
{
    return 1 - 2 * chirality;
}

#endif
