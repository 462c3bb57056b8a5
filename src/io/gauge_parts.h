/* The steps that gauge formats are made of. */
#ifndef IO_GAUGE_PARTS_H
#define IO_GAUGE_PARTS_H

#include "src/io/gauge.h"

/* Sets the header's extents to those `stated`, which must equal `dims` if the caller gave any. With
 * `stated` NULL the caller must have. */
bool gauge_settle_dims(const int64_t *stated, const int *dims, struct gauge_header *header,
                       struct error *error);

/* Takes a decimal number as a claim. */
bool gauge_take_claim(struct text *text, struct gauge_claim *claim);

size_t gauge_link_bytes(const struct gauge_header *header);

/* Refuses a file in which anything but the links follows the header. */
bool gauge_check_size(const struct source *source, const struct gauge_header *header,
                      struct error *error);

/* Decodes one stored link, and completes it if only two rows are stored. */
void gauge_decode_link(const struct gauge_header *header, const char *bytes, double *link);

/* Whether a stored link has about the norm of a unitary matrix. Reals that are read at the wrong
 * width or in the wrong byte order are nowhere near it. */
bool gauge_looks_like_link(const struct gauge_header *header, const char *bytes);

/* Adds to the reader's checksum the stored bytes of the site at a natural `position`. */
typedef void gauge_site_checksum(struct gauge_reader *reader, uint64_t position, const char *bytes);

enum gauge_link_order { GAUGE_X_FIRST, GAUGE_T_FIRST };

/* Reads sites that are stored in natural order. `checksum` may be NULL. */
bool gauge_read_natural(struct gauge_reader *reader, enum gauge_link_order order,
                        gauge_site_checksum *checksum);

/* The pair of sums that MILC and SciDAC use: each XORs the words, rotated left by their position
 * modulo 29 and 31. */
void gauge_add_rotated(uint32_t checksum[2], uint32_t word, uint64_t position);

#endif
