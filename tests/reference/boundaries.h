/* Open and Schroedinger-functional boundaries in time. */
#ifndef TESTS_REFERENCE_BOUNDARIES_H
#define TESTS_REFERENCE_BOUNDARIES_H

#include "stencil.h"

/* f on the time slices from `first` to `last`, and zero on the others. */
ref_field ref_on_slices(int first, int last, ref_field f);

/* The links with zeros in place of the last slice's time links. */
ref_field ref_opened(ref_field links);

/* The links with diag(exp(i phi_j / extent)) in place of the spatial ones at one time. The third
 * angle makes the sum zero. */
ref_field ref_with_boundary_values(ref_field links, int time, const double phi[2]);

/* As ref_clover_term, with those values one step beyond the last slice. Wrong on slice 0. */
ref_field ref_sf_clover_term(ref_field links, const double phi[2], double spatial, double temporal);

/* A Wilson-type M for quarks on the slices from 1 to `last`, with 2 kappa (cF - 1) added on both of
 * these. On the others it is 1 + i twist g5. */
ref_stencil ref_between_boundaries(const ref_stencil *m, int last, double cf, double cf_prime,
                                   double twist);

#endif
