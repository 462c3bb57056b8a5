/* A halo: the faces of a field's tiles, and the buffers that hold them. graphs/halo.h fills it.
 *
 * Faces are numbered as in core/args/faces.h. All that a rank sends across one of its own faces is
 * one message, in which the regions of its tiles follow each other. */
#ifndef RUNTIME_FACES_H
#define RUNTIME_FACES_H

#include "core/args/faces.h"
#include "runtime/field.h"
#include "runtime/transport.h"

enum {
    BACKWARD_FACES = ALL_AXES,
    FORWARD_FACES = ALL_AXES << AXES,
    EVERY_FACE = BACKWARD_FACES | FORWARD_FACES
};

/* Which faces a halo has, and what they hold. */
struct halo_spec {
    unsigned faces;  /* a bit for each that is wanted beyond a tile */
    int depth;       /* in sites of the whole lattice */
    bool one_parity; /* the field has a record for every two sites */
    struct face_form form;
    /* Otherwise a tile of this rank stands for its own face, where that costs no transfer. */
    bool packs_all;
    /* Only the faces of the rank's whole box, in the forms of starmg/halo.h. */
    bool is_for_host;
    /* A bit for each axis along which no hop leaves a rank. What lies beyond is then never used, so
     * the rank's own sites stand in for it. */
    unsigned closed_axes;
};

/* Where one face of one tile lies. */
struct face {
    starpu_data_handle_t buffer; /* NULL if there is no such face */
    size_t offset;
    int depth;
    bool is_remote; /* it comes from another rank */
    bool is_projected;
};

struct tile_faces {
    struct face packed[FACES]; /* where the tile's own are written */
    /* Where they are read. On a face of the rank's box, this is the face of the tile with this
     * number on the rank that sends it. */
    struct face arrived[FACES];
    starpu_data_handle_t local[FACES]; /* the buffers of those that stay on this rank */
};

struct halo {
    struct field field; /* a view */
    struct halo_spec spec;
    struct tile_faces *tile;
    unsigned gathered; /* a bit for each face that is too thick or too large to be packed */
    struct exchange exchange;
    bool is_joined; /* all that it sends lies in one buffer, and all that it receives in another */
    double room;    /* that it counts for among the fields */
};

/* What lies beyond face f of tile t. */
struct face *halo_beyond(const struct halo *halo, int t, int f);

/* Gives buffers from the pool to the messages that have bytes. Those that were sent may go back
 * before the halo is released. */
void halo_take_messages(struct halo *halo);
void halo_give_back_sent(struct halo *halo);

/* Counts the halo's buffers among the fields, and fails as they do if there is no room. Every rank
 * must pass the same. It may wait. */
void halo_hold_room(struct halo *halo, double bytes);

#define TEMPORARY_HALO __attribute__((cleanup(halo_release)))
void halo_release(struct halo *halo);

#endif
