/* What a host's conventions do to the numbers of one site. */
#ifndef API_CONVENTIONS_H
#define API_CONVENTIONS_H

#include "graphs/array.h"

/* Sets the columns, reals and blends of `array`, whose count is set, for an import or an export. */
void conventions_resolve(const starmg_array *given, starmg_field_spec spec, bool imports,
                         struct host_array *array);

#endif
