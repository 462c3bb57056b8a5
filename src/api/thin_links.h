/* Whether an operator's options suit what its thin links already hold. */
#ifndef API_THIN_LINKS_H
#define API_THIN_LINKS_H

#include "runtime/field.h"

/* Collective, and waits. `thin` is the options' gauge field in double precision. Records an
 * argument error if the operator would not be the one that the links were made for. */
void check_thin_links(const starmg_operator_options *options, const struct field *thin,
                      bool has_open_boundaries);

#endif
