/* The table of gauge formats, and the verification that they share: see gauge.h. */
#include "src/io/gauge.h"

#include "src/io/foreign.h"
#include "src/io/message.h"

#include <inttypes.h>
#include <math.h>

static const struct gauge_format *const formats[] = {
    &gauge_nersc, &gauge_lime, &gauge_milc, &gauge_npy, &gauge_ddalphaamg, &gauge_openqcd, NULL};

int gauge_candidates(struct source *source,
                     const struct gauge_format *candidates[GAUGE_MAX_CANDIDATES],
                     struct error *error)
{
    struct text start;
    int count = 0;
    if (!source_view_start(source, &start, error))
        return 0;
    for (int i = 0; formats[i] && count < GAUGE_MAX_CANDIDATES; i++)
        if (formats[i]->recognise(start))
            candidates[count++] = formats[i];
    if (count == 0)
        foreign_refuse(start, "a NERSC, ILDG, SciDAC, MILC, DDalphaAMG, openQCD or .npy file",
                       error);
    return count;
}

bool gauge_verify_checksum(const struct gauge_format *format, const struct gauge_reader *reader,
                           MPI_Comm comm, struct error *error)
{
    uint32_t found[2];
    MPI_Allreduce(reader->checksum, found, 2, MPI_UINT32_T,
                  format->checksum_adds ? MPI_SUM : MPI_BXOR, comm);
    if (reader->header->checksum_fault.status != STARMG_SUCCESS)
        return REFUSE(error, "%s", reader->header->checksum_fault.message);
    const uint32_t *stated = reader->header->checksum;
    for (int i = 0; i < 2 && reader->header->has_checksum; i++)
        if (found[i] != stated[i])
            return REFUSE(error,
                          "the checksum of its links is %08" PRIx32 " but it states %08" PRIx32,
                          found[i], stated[i]);
    return true;
}

/* A value with few digits may be off by its rounding. One with fewer than three decimals has only
 * lost its trailing zeros: "1" must not vouch for 0.6. */
static double tolerance(struct gauge_claim claim)
{
    const double usual = 1e-6, coarsest_place = 1e-3, single_precision_noise = 1e-7;
    return fmax(usual, fmin(claim.last_place, coarsest_place) / 2 + single_precision_noise);
}

static bool verify_claim(struct gauge_claim claim, double measured, const char *quantity,
                         struct error *error)
{
    if (claim.stated && isnan(claim.value))
        return REFUSE(error, "the %s of its links is %.10g but what it states is not a number",
                      quantity, measured);
    return !claim.stated || fabs(claim.value - measured) <= tolerance(claim) ||
           REFUSE(error, "the %s of its links is %.10g but it states %.10g", quantity, measured,
                  claim.value);
}

bool gauge_verify_claims(const struct gauge_header *header, const starmg_gauge_info *measured,
                         struct error *error)
{
    return verify_claim(header->plaquette, measured->plaquette, "plaquette", error) &&
           verify_claim(header->link_trace, measured->link_trace, "link trace", error);
}
