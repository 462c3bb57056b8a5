/* Stages that move or reformat sites: retile, checkerboard, rescale, and import, export, regroup
 * and unpack for the arrays of hosts. */
#ifndef CODELETS_COPY_H
#define CODELETS_COPY_H

#include "codelets/task.h"

/* Copies a box of sites. The first task on `out` writes it, and the later ones update it. */
void insert_retile(struct runtime *rt, struct retile_args box, starpu_data_handle_t in,
                   starpu_data_handle_t out, bool is_first);

/* Copies a tile of links of that reach, without those that join two blocks. */
void insert_cut(const struct field *in, struct point block, int reach, const struct field *out,
                int t);

/* Copies the sites of one parity out of a tile of `whole` if its mode is STARPU_R, or else in: the
 * other sites are then kept with STARPU_RW, and undefined with STARPU_W. */
void insert_checkerboard(const struct field *whole, enum starpu_data_access_mode mode,
                         const struct field *half, enum parity_set sites, int t);

/* These two are for a fixed-point tile. The first raises `peak` to the bits of its largest scale.
 * The second writes only its integers, rounded anew for one common scale. */
void insert_largest_scale(const struct field *in, const struct tally *peak, int t);
void insert_rescale(const struct field *in, float scale, const struct field *integers, int t);

/* The handles behind the pointers of struct array_args; the last two may be NULL. */
struct array_buffers {
    starpu_data_handle_t array, index, blends;
    int gpu_worker; /* as in struct task: an array on a GPU is to stay there */
    bool updates;   /* the side that is written keeps what the task leaves alone */
};

void insert_array(struct array_args args, struct array_buffers buffers, const struct field *field,
                  int t);

/* `in` has forward faces if it has eight links, and else backward ones. */
void insert_regroup(const struct halo *in, const struct field *out, int t);

/* Copies a packed region, stored in `precision`, to its places in a host's array of the whole
 * face. */
void insert_unpack(struct runtime *rt, struct unpack_args args, enum precision precision,
                   const struct face *packed, starpu_data_handle_t array);

#endif
