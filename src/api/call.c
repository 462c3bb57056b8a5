#include "runtime/caller.h"
#include "runtime/lifetime.h"
#include "src/api/objects.h"

#include <stdlib.h>
#include <zlib.h>

bool call_is_possible(const starmg_context *context)
{
    return context && context->is_open;
}

struct error *call_enter(starmg_context *context)
{
    caller_enter();
    if (context->calls++ == 0) {
        runtime_recover(&context->runtime);
        context->runtime.label = (struct label){0};
    }
    workers_wake();
    return &context->runtime.error;
}

bool call_agree(starmg_context *context)
{
    return runtime_agree(&context->runtime);
}

bool call_agree_on(starmg_context *context, const void *bytes, size_t count, const char *what)
{
    bool is_shared;
    if (!runtime_agree_on(&context->runtime, (int64_t)crc32_z(0, bytes, count), &is_shared))
        return false;
    return is_shared || error_set(&context->runtime.error, STARMG_ERROR_ARGUMENT,
                                  "the ranks disagree on %s; every rank must pass the same", what);
}

static void finish_work(starmg_context *context)
{
    if (context->calls == 0 && context->regions == 0) {
        runtime_await(&context->runtime);
        runtime_end_call(&context->runtime);
    } else if (context->calls == 0) {
        runtime_limit_queue(&context->runtime);
    }
    workers_rest();
}

static starmg_status leave(starmg_context *context, bool must_agree)
{
    context->calls--;
    finish_work(context);
    struct runtime *rt = &context->runtime;
    if (must_agree) {
        /* A spent memory reserve is no error here, since the results are complete. */
        runtime_check_workers(rt);
        error_agree(&rt->error, rt->comm);
    }
    if (!runtime_ok(rt) && context->calls == 0)
        log_line(&rt->log, STARMG_LOG_ERROR, "%s", rt->error.message);
    caller_leave();
    return rt->error.status;
}

starmg_status call_leave(starmg_context *context)
{
    return leave(context, true);
}

starmg_status call_leave_agreed(starmg_context *context)
{
    return leave(context, context->regions == 0);
}

starmg_status call_local(starmg_context *context, const struct error *error)
{
    if (error->status != STARMG_SUCCESS && (context->calls == 0 || runtime_ok(&context->runtime)))
        context->runtime.error = *error;
    return error->status;
}

MPI_Comm call_comm(const starmg_context *context)
{
    return context->runtime.comm;
}

starmg_context *call_context_of_field(const starmg_field *field)
{
    return field->object.context;
}

starmg_context *call_context_of_operator(const starmg_operator *op)
{
    return op->object.context;
}

void *object_create(starmg_context *context, size_t size, void (*release)(struct object *))
{
    struct object *object = runtime_allocate(&context->runtime, 1, size);
    if (!call_agree(context) || !object) {
        free(object);
        return NULL;
    }
    *object =
        (struct object){context, ++context->serials, release, context->objects, &context->objects};
    if (object->next)
        object->next->link = &object->next;
    context->objects = object;
    return object;
}

void object_destroy(void *handle)
{
    struct object *object = handle;
    if (!object || !object->release)
        return;
    *object->link = object->next;
    if (object->next)
        object->next->link = object->link;
    caller_enter();
    workers_wake();
    if (!workers_are_lost())
        object->release(object);
    finish_work(object->context);
    free(object);
    caller_leave();
}

double serial_of(const void *object)
{
    return object ? ((const struct object *)object)->serial : 0;
}
