#include "src/solver/shifts.h"

#include "codelets/chain.h"
#include "graphs/algebra.h"
#include "src/solver/batch.h"
#include "src/solver/krylov/krylov.h"
#include "src/solver/systems/positive.h"

/* The shared run aims a little below each tolerance, so that rounding calls for no refinement. */
static const double margin = 0.98;

static void sort_by_shift(const starmg_solve_options *each, int count, int *order)
{
    for (int k = 0; k < count; k++) {
        int place = k;
        for (; place > 0 && each[order[place - 1]].shift > each[k].shift; place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
}

/* A new field, with each column at norm 1. `back` undoes that. A column that is too small or large
 * to square becomes zero, and its refinement says why. */
static struct field normalised(const struct field *b, struct axpby *back)
{
    double norms2[STARMG_MAX_SOURCES];
    struct axpby down[STARMG_MAX_SOURCES];
    algebra_column_norms2(b, norms2);
    for (int j = 0; j < b->shape.columns; j++) {
        back[j] = (struct axpby){0, isnormal(norms2[j]) ? sqrt(norms2[j]) : 0};
        down[j] = (struct axpby){back[j].beta > 0 ? 1 / back[j].beta : 0, 0};
    }
    const struct field scaled = algebra_zeros(b, DOUBLE);
    algebra_column_axpby(down, b, &scaled);
    return scaled;
}

/* CG on the smallest shift, which the others follow. Returns its iterations. */
static int iterate_together(const struct hierarchy *h, const starmg_solve_options *each, int count,
                            const struct field *b, struct field *x)
{
    int order[STARMG_MAX_SHIFTS] = {0};
    struct follower wanted[STARMG_MAX_SHIFTS] = {0};
    sort_by_shift(each, count, order);
    const starmg_solve_options *first = &each[order[0]];
    for (int k = 1; k < count; k++)
        wanted[k - 1] = (struct follower){.shift = each[order[k]].shift - first->shift,
                                          .target = margin * each[order[k]].tolerance};

    struct axpby back[STARMG_MAX_SOURCES];
    TEMPORARY struct field selected = positive_selected(first->form, b);
    TEMPORARY struct field source = normalised(&selected, back);
    field_release(&selected);
    const struct positive_system exact = positive_system_of(&h->exact, first->form, first->shift),
                                 sloppy =
                                     positive_system_of(&h->level[0].op, first->form, first->shift);
    struct followers followers;
    struct progress progress = progress_of(b->rt, first);
    progress.target = margin * first->tolerance;
    progress.scale = 1;
    struct chain chain;
    chain_open_mixed(&chain, b);
    followers_start(&followers, wanted, count - 1, &source, sloppy.linop.space.vectors);
    const struct field leader =
        cg(&(struct krylov_problem){&exact.linop, &sloppy.linop, .followers = &followers}, &source,
           &progress);
    followers_stop(&followers);
    chain_close(&chain);
    for (int k = 0; k < count; k++) {
        TEMPORARY struct field y = k == 0 ? leader : followers.y[k - 1];
        algebra_column_axpby(back, &y, &y);
        x[order[k]] = positive_extended(first->form, &y);
    }
    return progress.iterations;
}

void solve_shifts(const struct hierarchy *h, const starmg_solve_options *each, int count,
                  const struct field *b, struct field *x, starmg_solve_result *result)
{
    const double start = MPI_Wtime();
    const int shared = iterate_together(h, each, count, b, x);
    result->sources = count;
    result->level_iterations[0] = shared;
    for (int k = 0; k < count && runtime_ok(b->rt); k++) {
        starmg_solve_options rest = each[k];
        starmg_solve_result refined = {0};
        const bool is_cancelled = rest.cancel && runtime_any(b->rt, *rest.cancel);
        rest.max_iterations = is_cancelled ? 0 : rest.max_iterations - shared;
        struct field better = batch_solve(h, &rest, b, &x[k], &refined);
        field_move(&x[k], &better);
        result->iterations[k] = shared + (int)refined.level_iterations[0];
        result->level_iterations[0] += refined.level_iterations[0];
        for (int j = 0; j < refined.sources; j++) {
            result->true_residual[k] =
                larger_size(result->true_residual[k], refined.true_residual[j]);
            result->tail_residual[k] =
                larger_size(result->tail_residual[k], refined.tail_residual[j]);
        }
    }
    result->seconds = result->level_seconds[0] = MPI_Wtime() - start;
}
