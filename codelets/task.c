#include "codelets/task.h"

#include "runtime/pool.h"

#include <assert.h>

/* A handle that is bound twice is one buffer. */
void task_attach(struct task *task, const void *member, starpu_data_handle_t handle,
                 enum starpu_data_access_mode mode)
{
    if (!handle)
        return;
    assert(task->bindings.count < MAX_BINDINGS);
    int buffer = 0;
    while (buffer < task->buffers && task->buffer[buffer].handle != handle)
        buffer++;
    task->buffers = max_int(task->buffers, buffer + 1);
    task->buffer[buffer].handle = handle;
    task->buffer[buffer].mode |= mode;
    task->bindings.at[task->bindings.count].member =
        (const char *)member - (const char *)task->args;
    task->bindings.at[task->bindings.count++].buffer = buffer;
}

void task_attach_face(struct task *task, const void *member, const struct face *face,
                      enum starpu_data_access_mode mode)
{
    if (face->buffer)
        task->bindings.at[task->bindings.count].offset = face->offset;
    task_attach(task, member, face->buffer, mode);
}

void task_bind(struct task *task, const void *member, starpu_data_handle_t handle,
               enum starpu_data_access_mode mode)
{
    const int before = task->buffers;
    task_attach(task, member, handle, mode);
    if (task->buffers > before)
        task->bytes += (double)starpu_variable_get_elemsize(handle) * (mode == STARPU_RW ? 2 : 1);
}

void task_note_shape(struct task *task, const struct field *field, int t)
{
    if (!task->rt->uses_history || !field_tile(field, t))
        return;
    const struct point extent = field_box(field, t).extent;
    uint32_t hash = starpu_hash_crc32c_be(field->precision, task->shapes);
    hash = starpu_hash_crc32c_be_n(&field->shape, sizeof field->shape, hash);
    task->shapes = starpu_hash_crc32c_be_n(&extent, sizeof extent, hash);
}

void task_bind_tile(struct task *task, const void *member, const struct field *field, int t,
                    enum starpu_data_access_mode mode)
{
    task_bind(task, member, field_tile(field, t), mode);
    task_note_shape(task, field, t);
}

void task_read(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind_tile(task, member, field, t, STARPU_R);
}

void task_write(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind_tile(task, member, field, t, STARPU_W);
}

void task_update(struct task *task, const void *member, const struct field *field, int t)
{
    task_bind_tile(task, member, field, t, STARPU_RW);
}

void task_read_halo(struct task *task, struct neighbourhood *around, const struct halo *halo,
                    unsigned faces, int t)
{
    task_read(task, &around->tile, &halo->field, t);
    for (int f = 0; f < FACES && halo->tile && runtime_ok(task->rt); f++) {
        if (!((faces & halo->spec.faces) >> f & 1))
            continue;
        const struct face *face = halo_beyond(halo, t, f);
        task_attach_face(task, &around->face[f / AXES][f % AXES], face, STARPU_R);
        around->depth[f / AXES][f % AXES] = face->depth;
    }
}

unsigned remote_faces(const struct halo *halo, int t)
{
    unsigned faces = 0;
    for (int f = 0; f < FACES && halo->tile; f++)
        faces |= (unsigned)halo_beyond(halo, t, f)->is_remote << f;
    return faces;
}

unsigned projected_faces(const struct halo *halo, int t)
{
    unsigned faces = 0;
    for (int f = 0; f < FACES && halo->tile; f++)
        faces |= (unsigned)halo_beyond(halo, t, f)->is_projected << f;
    return faces;
}

/* A task that reads faces packed for this rank must wait for `pack`, so it cannot run beside it. */
enum role role_with(const struct halo *halo, struct overlap overlap, int t)
{
    const struct field *field = &halo->field;
    if (!field->layout.divided || halo->gathered)
        return NO_ROLE;
    const bool packs_local_faces = field->tiles > 1 && !field->rt->shared_memory;
    return packs_local_faces || remote_faces(halo, t) & faces_read(overlap) ? EXTERIOR : INTERIOR;
}

void task_read_padded(struct task *task, struct padded_links *around, const struct field *links,
                      int t)
{
    task_read(task, &around->links, links, t);
    around->extent = field_exists(links) ? field_stored_extent(links, t) : point_all(0);
    around->padding = links->margin;
}

double task_buffer_bytes(const struct task *task)
{
    double bytes = 0;
    for (int i = 0; i < task->buffers; i++)
        bytes += (double)starpu_variable_get_elemsize(task->buffer[i].handle);
    return bytes;
}

void task_log_faults(struct task *task, struct fault_log *log, const struct tally *faults, int t)
{
    task_attach(task, &log->word, tally_tile(faults, t), STARPU_RW);
    if (faults)
        log->dims = faults->dims;
}

void task_use_workspace(struct task *task, struct workspace *space, int64_t problems, size_t bytes)
{
    space->problems = problems;
    space->bytes = (bytes + 15) / 16 * 16;
    if (space->bytes > MAX_SHARED_WORKSPACE)
        task->workspace =
            pool_take(task->rt, space->bytes * (size_t)STARPU_MIN(problems, MAX_THREAD_BLOCKS));
    task_attach(task, &space->scratch, task->workspace, STARPU_W);
}
