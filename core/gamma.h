/* Gamma matrices in the DeGrand-Rossi basis, where g5 = diag(1, 1, -1, -1).
 *
 * In chiral blocks g_mu = (0, s_mu; s_mu^+, 0). Each row of the 2 x 2 matrix s_mu holds one power
 * of i:
 *
 *     s_x = (0 i; i 0)    s_y = (0 -1; 1 0)    s_z = (i 0; 0 -i)    s_t = 1 */
#ifndef CORE_GAMMA_H
#define CORE_GAMMA_H

#include "core/portable.h"

/* The column of the entry in row `spin` of s_mu. */
SITE_FN int sigma_column(int mu, int spin)
{
    return mu < 2 ? 1 - spin : spin;
}

SITE_FN int sigma_power(int mu, int spin)
{
    return mu == 0 ? 1 : mu == 1 ? 2 - 2 * spin : mu == 2 ? 1 + 2 * spin : 0;
}

/* The block of g_mu in the rows of one chirality is s_mu times this. */
SITE_FN int sigma_sign(int mu, int chirality)
{
    return chirality == 1 && mu < 3 ? -1 : 1;
}

/* The eigenvalue of g5. */
SITE_FN int chiral_sign(int chirality)
{
    return 1 - 2 * chirality;
}

#endif
