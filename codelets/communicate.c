#include "codelets/communicate.h"

#include "codelets/submit.h"

struct exchange_args {
    struct runtime *rt;
    void *token;
    struct exchange exchange;
};

struct all_reduce_args {
    struct runtime *rt;
    void *token;
    struct all_reduce sum;
};

static void run_exchange(const void *args, void *stream)
{
    const struct exchange_args *a = args;
    a->rt->gpu_transport->exchange(a->rt, &a->exchange, stream);
}

static void run_all_reduce(const void *args, void *stream)
{
    const struct all_reduce_args *a = args;
    a->rt->gpu_transport->all_reduce(a->rt, &a->sum, stream);
}

/* The task will hold up the GPU until the other ranks start theirs. They may first need an earlier
 * message of StarPU-MPI, so the tasks that make those must not be left waiting behind it. */
static void submit_in_order(struct task *task, kernel_function *function, void *const *token)
{
    if (task->rt->has_unsent)
        runtime_await(task->rt);
    task_attach(task, token, task->rt->token, STARPU_RW);
    task->function = function;
    task->gpu_worker = 1 + starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0);
    task->urgent = true;
    task_submit(task, 0);
}

static void bind_message(struct task *task, const struct message *message,
                         enum starpu_data_access_mode mode)
{
    const struct face place = {.buffer = message->buffer, .offset = message->offset};
    task_attach_face(task, &message->address, &place, mode);
    task->bytes += (double)message->bytes;
}

void insert_exchange(struct runtime *rt, const struct exchange *exchange)
{
    int messages = 0;
    size_t bytes = 0;
    for (int f = 0; f < FACES; f++) {
        messages += exchange->sent[f].buffer != NULL;
        bytes += exchange->sent[f].bytes;
    }
    if (messages == 0 || !runtime_ok(rt))
        return;
    if (!transport_runs_in_tasks(rt)) {
        rt->transport->exchange(rt, exchange, NULL);
        return;
    }
    rt->counters.messages += messages;
    rt->counters.message_bytes += bytes;
    struct exchange_args args = {.rt = rt, .exchange = *exchange};
    struct task task = TASK(rt, STAGE_EXCHANGE, DOUBLE, args);
    for (int f = 0; f < FACES; f++) {
        bind_message(&task, &args.exchange.sent[f], STARPU_R);
        bind_message(&task, &args.exchange.received[f], STARPU_W);
    }
    task.role = SENDS;
    submit_in_order(&task, run_exchange, &args.token);
}

void insert_all_reduce(struct runtime *rt, starpu_data_handle_t buffer, bool has_64_bits)
{
    if (!runtime_ok(rt))
        return;
    const size_t bytes = starpu_variable_get_elemsize(buffer);
    struct all_reduce_args args = {.rt = rt,
                                   .sum = {.buffer = buffer,
                                           .count = bytes / (has_64_bits ? 8 : 4),
                                           .has_64_bits = has_64_bits}};
    rt->counters.all_reduces++;
    rt->counters.messages++;
    rt->counters.message_bytes += bytes;
    if (!transport_runs_in_tasks(rt)) {
        rt->transport->all_reduce(rt, &args.sum, NULL);
        return;
    }
    struct task task = TASK(rt, STAGE_ALL_REDUCE, DOUBLE, args);
    task_bind(&task, &args.sum.address, buffer, STARPU_RW);
    submit_in_order(&task, run_all_reduce, &args.token);
}
