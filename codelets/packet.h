/* What travels with a submitted task: one launch of a kernel, and any that follow it. */
#ifndef CODELETS_PACKET_H
#define CODELETS_PACKET_H

#include "codelets/task.h"

struct packet {
    struct runtime *rt;
    enum stage stage;
    enum precision variant;
    double bytes, flops; /* in the first packet, of them all */
    uint32_t footprint;  /* likewise; see codelets/models.h */
    struct bindings bindings;
    ptrdiff_t worker;  /* its offset in the arguments, or -1 */
    uint32_t poisoned; /* in the first packet, a bit for each buffer to fill with NaN */
    struct packet *next;
    max_align_t args[];
};

#endif
