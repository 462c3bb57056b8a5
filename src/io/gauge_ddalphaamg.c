/* DDalphaAMG's format: sites in natural order, with the extents and each site's links listed as t,
 * z, y, x. */
#include "src/io/gauge_parts.h"
#include "src/io/gauge_plain.h"

static bool parse(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error)
{
    static const int axes[4] = {3, 2, 1, 0};
    bool parsed = gauge_plain_parse(source, axes, dims, header, error);
    header->name = "ddalphaamg";
    return parsed;
}

static bool read_links(struct gauge_reader *reader)
{
    return gauge_read_natural(reader, GAUGE_T_FIRST, NULL);
}

const struct gauge_format gauge_ddalphaamg = {
    .title = "DDalphaAMG",
    .recognise = gauge_plain_recognise,
    .parse = parse,
    .read = read_links,
};
