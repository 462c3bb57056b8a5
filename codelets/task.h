/* Building one task, which submit.h then submits.
 *
 * A task is a kernel's argument struct whose pointers are still handles. An insert function fills
 * in the struct, binds a handle to each pointer and submits. The worker that gets the task sets the
 * pointers to its own copies, and calls its device's kernel. */
#ifndef CODELETS_TASK_H
#define CODELETS_TASK_H

#include "codelets/stages.h"
#include "core/args.h"
#include "core/kernel_table.h"
#include "runtime/faces.h"
#include "runtime/tally.h"

enum { MAX_BINDINGS = 32 };

struct bindings {
    int count;
    struct {
        uint16_t member, buffer; /* the offset of a pointer in the arguments, and its buffer */
        size_t offset;           /* in that buffer */
    } at[MAX_BINDINGS];
};

/* A task's part in work that overlaps an exchange: see codelets/chain.h. */
enum role {
    NO_ROLE,
    SENDS,    /* it packs or exchanges the faces */
    INTERIOR, /* it needs none of them */
    EXTERIOR
};

struct task {
    struct runtime *rt;
    enum stage stage;
    enum precision variant;
    const void *args;
    size_t args_bytes;
    struct bindings bindings;
    int buffers;
    struct starpu_data_descr buffer[MAX_BINDINGS];
    starpu_data_handle_t workspace;
    const int *worker; /* optional: a member of the arguments, for the number of the worker */
    int gpu_worker;    /* 1 + the id of the only worker that may run it, or zero for any */
    kernel_function *function; /* optional: in place of the kernel of its stage */
    enum role role;
    uint32_t shapes; /* a hash of its tiles' shapes, for history-based models */
    bool urgent;     /* other ranks or tiles wait for it */
    double bytes;    /* that it must move: each bound buffer counts once, and twice if updated */
};

#define TASK(runtime, which, precision, arguments)                                                 \
    {                                                                                              \
        .rt = (runtime), .stage = (which), .variant = (precision), .args = &(arguments),           \
        .args_bytes = sizeof(arguments)                                                            \
    }

/* `member` is the address of a pointer among the arguments. It stays NULL if `handle` is. */
void task_bind(struct task *task, const void *member, starpu_data_handle_t handle,
               enum starpu_data_access_mode mode);

/* The same without counting its bytes, for a buffer that the task touches little of. */
void task_attach(struct task *task, const void *member, starpu_data_handle_t handle,
                 enum starpu_data_access_mode mode);

/* The same for a face, which may lie anywhere in its buffer. */
void task_attach_face(struct task *task, const void *member, const struct face *face,
                      enum starpu_data_access_mode mode);

/* For a tile that is bound with task_attach: makes its shape part of the task's footprint. */
void task_note_shape(struct task *task, const struct field *field, int t);

/* task_bind for tile t of a field, which may be NULL or absent: in any mode, to read it, to write
 * it, and to do both. */
void task_bind_tile(struct task *task, const void *member, const struct field *field, int t,
                    enum starpu_data_access_mode mode);
void task_read(struct task *task, const void *member, const struct field *field, int t);
void task_write(struct task *task, const void *member, const struct field *field, int t);
void task_update(struct task *task, const void *member, const struct field *field, int t);

/* Tile t with whatever faces the halo has of those in `faces`, a bit for each. */
void task_read_halo(struct task *task, struct neighbourhood *around, const struct halo *halo,
                    unsigned faces, int t);

/* The faces of tile t that come from other ranks, and those that are projected. */
unsigned remote_faces(const struct halo *halo, int t);
unsigned projected_faces(const struct halo *halo, int t);

/* The role of a task on tile t that does this part of the work. */
enum role role_with(const struct halo *halo, struct overlap overlap, int t);

/* The faces that a task with this part of the work reads. */
static inline unsigned faces_read(struct overlap overlap)
{
    return overlap.exterior ? EVERY_FACE : ~overlap.late_faces;
}

/* A tile of links with its margins. */
void task_read_padded(struct task *task, struct padded_links *around, const struct field *links,
                      int t);

/* The size of all its buffers. */
double task_buffer_bytes(const struct task *task);

/* `faults` may be NULL. */
void task_log_faults(struct task *task, struct fault_log *log, const struct tally *faults, int t);

void task_use_workspace(struct task *task, struct workspace *space, int64_t problems, size_t bytes);

#endif
