/* The faces of each rank's box of a spinor field: packed by tiles, and exchanged whole. */
#ifndef GRAPHS_FACES_H
#define GRAPHS_FACES_H

#include "core/args.h"
#include "runtime/field.h"

struct faces {
    struct field model; /* the layout, precision and shape of the fields; it has no tiles */
    bool one_parity;
    unsigned axes;
    int depth;
    struct face_form form;

    starpu_data_handle_t (*packed)[FACES]; /* for each tile; NULL where it has no piece */
    starpu_data_handle_t
        received[FACES]; /* along divided axes: a neighbour's pieces, in tile order */
    double room;         /* from faces_hold_room */
};

/* The caller sets the members above the buffers. */
void faces_create(struct faces *faces);
void faces_release(struct faces *faces);

/* The thinnest rank's box along an axis. */
int faces_least_extent(const struct faces *faces, int mu);

void faces_pack(const struct faces *faces, const struct field *field);
void faces_exchange(const struct faces *faces);

/* The face on one side of this rank's box, or the one `beyond` it. */
struct box faces_box(const struct faces *faces, enum side side, int mu, bool beyond);

/* Waits. Returns the bytes written. */
size_t faces_export(const struct faces *faces, enum side side, int mu, bool beyond, void *array,
                    enum precision precision);

#endif
