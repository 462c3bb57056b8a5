/* Gauge file formats. Each is one row of functions in a file of its own; it turns a header into the
 * common description below, and reads a rank's links as doubles, [site][4][3][3][re, im] in natural
 * order. Nothing but gauge_verify_checksum is collective. */
#ifndef IO_GAUGE_H
#define IO_GAUGE_H

#include "src/io/npy_header.h"
#include "src/io/sublattice.h"

enum { GAUGE_LINK_REALS = 18, GAUGE_SITE_REALS = 4 * GAUGE_LINK_REALS };

/* An average that a header states. */
struct gauge_claim {
    bool stated;
    double value;      /* NaN if the header's text is not a number */
    double last_place; /* the worth of its final decimal digit; zero if it is binary */
};

struct gauge_header {
    const char *name; /* as starmg_gauge_file_info reports it */
    int dims[4];
    bool states_dims; /* all four; otherwise they are the caller's */
    uint64_t offset;  /* of the links */
    struct encoding encoding;
    int rows; /* stored of each link: 2 or 3 */
    bool has_checksum;
    uint32_t checksum[2];
    struct error checksum_fault; /* set if the stated checksum is not a number */
    struct gauge_claim plaquette, link_trace;
    struct npy_header npy; /* for that format alone */
};

/* What a format needs to read one rank's links, and the checksum that it gathers on the way. */
struct gauge_reader {
    struct source *source;
    const struct gauge_header *header;
    struct sublattice sublattice;
    double *links;
    uint32_t checksum[2];
    struct error *error;
};

struct gauge_format {
    const char *title;
    bool (*recognise)(struct text start);
    /* `dims` is the caller's, or NULL. After success the header is within the limits, and the file
     * holds all that it promises. */
    bool (*parse)(struct source *source, const int *dims, struct gauge_header *header,
                  struct error *error);
    bool (*read)(struct gauge_reader *reader);
    bool checksum_adds; /* ranks' checksums are joined by addition, not by XOR */
};

extern const struct gauge_format gauge_nersc, gauge_lime, gauge_milc, gauge_npy, gauge_ddalphaamg,
    gauge_openqcd;

/* DDalphaAMG and openQCD files look alike; no other format can be taken for another. */
enum { GAUGE_MAX_CANDIDATES = 2 };

/* Lists the formats that the content may be in and returns their number, or refuses it. */
int gauge_candidates(struct source *source,
                     const struct gauge_format *candidates[GAUGE_MAX_CANDIDATES],
                     struct error *error);

/* These two record what is wrong, and leave the advice to the caller. */
bool gauge_verify_checksum(const struct gauge_format *format, const struct gauge_reader *reader,
                           MPI_Comm comm, struct error *error);
bool gauge_verify_claims(const struct gauge_header *header, const starmg_gauge_info *measured,
                         struct error *error);

#endif
