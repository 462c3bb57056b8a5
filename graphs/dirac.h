/* What an operator derives from its links and site term, and keeps. */
#ifndef GRAPHS_DIRAC_H
#define GRAPHS_DIRAC_H

#include "codelets/dirac.h"

void dirac_release(struct dirac *op);

/* Moves all of the operator's fields to another layout, or after a failure none. */
void dirac_retile(struct dirac *op, struct layout layout);

/* Each does nothing the second time. Those that invert wait, and fail on a singular matrix. K needs
 * tiles of whole cubes, so making sure of it may retile the operator. */
void dirac_need_halos(struct dirac *op);
void dirac_need_inverse(struct dirac *op);
void dirac_need_kd(struct dirac *op);
void dirac_need_yhat(struct dirac *op);

#endif
