/* Packing and exchanging the faces of a field: for operators, coarsening and hosts alike. */
#ifndef GRAPHS_HALO_H
#define GRAPHS_HALO_H

#include "runtime/faces.h"

/* Whole sites beyond those faces. */
static inline struct halo_spec whole_sites(unsigned faces, int depth)
{
    return (struct halo_spec){.faces = faces, .depth = depth, .form.sites = ALL_SITES};
}

/* The halo of a field, which must outlive it. This is the three steps below in one. */
struct halo halo_exchange(const struct field *field, struct halo_spec spec);

/* A halo for hosts serves any field with the layout, precision and shape of `model`, again and
 * again. */
struct halo halo_create(const struct field *model, struct halo_spec spec);
void halo_pack(const struct halo *halo, const struct field *field);
void halo_send(const struct halo *halo);

/* The layout of the whole lattice from the place of this rank, or if `arrived`, from that of the
 * rank whose face f comes here. */
struct layout halo_lattice(const struct halo *halo, int f, bool arrived);

/* Face f of the rank's box in such a layout, and the part of it in tile t, which may be empty. */
struct box halo_face_box(const struct halo *halo, const struct layout *lattice, int f);
struct box halo_region(const struct halo *halo, const struct layout *lattice, int f, int t);

/* Of one face along an axis, on the fullest rank. */
double halo_largest_face_bytes(const struct halo *halo, int mu);

#endif
