/* Checks of the StarPU settings that it would answer with an abort, or silently ignore. */
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include "runtime/error.h"

/* Local. */
bool settings_check(struct error *error);

#endif
