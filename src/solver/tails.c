#include "src/solver/tails.h"

#include "core/args/tails.h"
#include "graphs/algebra.h"
#include "graphs/tails.h"

#include <stdlib.h>

/* A slice counts as no smaller than this share of its neighbours, or than what a hop brings from
 * them if that is less. On an open boundary, or where terms cancel, x is zero and could not be
 * matched to any relative accuracy. */
static const double neighbours_share = 0.01;

/* The residual is kept from this share of the tolerance on, so that the error of the next pass does
 * not push over it what had only just converged. */
static const double kept_share = 0.5;

static int slices_of(const struct field *field)
{
    return slice_count(field->layout.dims);
}

/* Collective. Zeros for [count][slice][column], or NULL on all ranks after a failure. */
static double *slice_tables(const struct field *model, int count)
{
    double *tables = runtime_allocate(
        model->rt, (size_t)count * slices_of(model) * model->shape.columns, sizeof *tables);
    if (runtime_agree(model->rt))
        return tables;
    free(tables);
    return NULL;
}

static double largest_in_column(const double *table, const struct field *model, int column)
{
    double largest = 0;
    for (ptrdiff_t t = 0; t < slices_of(model); t++)
        largest = fmax(largest, table[t * model->shape.columns + column]);
    return largest;
}

/* The larger peak of the slices beside slice s. The two ends of an axis are no neighbours, since a
 * boundary may lie between them. */
static double larger_neighbour(const double *peaks, const struct field *model, ptrdiff_t s,
                               int column)
{
    bool is_first = false, is_last = false;
    for (int mu = 0; mu < AXES; mu++) {
        is_first |= s == first_slice(model->layout.dims, mu);
        is_last |= s == first_slice(model->layout.dims, mu + 1) - 1;
    }
    const ptrdiff_t columns = model->shape.columns;
    return fmax(is_first ? 0 : peaks[(s - 1) * columns + column],
                is_last ? 0 : peaks[(s + 1) * columns + column]);
}

/* A new table of (r_t / max b) / (x_t / max x) for each slice t, or NULL after a failure. */
static double *slice_residuals(struct solve_fields f)
{
    const ptrdiff_t slices = slices_of(f.x), columns = f.x->shape.columns;
    const double share = fmin(neighbours_share, f.hopping);
    double *r = slice_tables(f.x, 3);
    if (!r)
        return NULL;
    const double *x = r + slices * columns, *b = x + slices * columns;
    slice_peaks((struct field[]){field_view(f.r), field_view(f.x), field_view(f.b)}, 3, r);
    for (int j = 0; j < columns; j++) {
        const double source = largest_in_column(b, f.x, j);
        const double solution = fmax(largest_in_column(x, f.x, j), NEGLIGIBLE_SOLUTION);
        for (ptrdiff_t t = 0; t < slices; t++) {
            const double neighbours = larger_neighbour(x, f.x, t, j);
            const double size =
                fmax(fmax(x[t * columns + j], share * neighbours), NEGLIGIBLE_SOLUTION);
            r[t * columns + j] = source > 0 ? r[t * columns + j] / size * (solution / source) : 0;
        }
    }
    return r;
}

void tail_residuals(const starmg_solve_options *options, struct solve_fields f, double *residuals)
{
    const int columns = f.x->shape.columns;
    if (options->criterion == STARMG_HEAVY_QUARK) {
        const bool one_parity = options->form & (STARMG_FORM_SCHUR_EVEN | STARMG_FORM_SCHUR_ODD);
        const double sites = (double)volume(f.x->layout.dims) / (one_parity ? 2 : 1);
        heavy_quark_sums(f.x, f.r, residuals);
        for (int j = 0; j < columns; j++)
            residuals[j] = sqrt(residuals[j] / sites);
        return;
    }
    double *table = options->criterion == STARMG_SLICES ? slice_residuals(f) : NULL;
    for (int j = 0; j < columns; j++)
        residuals[j] = table ? largest_in_column(table, f.x, j) : 0;
    free(table);
}

/* The entries may be too small to square, so they are first divided by the largest. `table` is room
 * for their peaks. */
static void normalise(const struct field *v, double *table, double *norms)
{
    struct axpby divide[STARMG_MAX_SOURCES];
    double squares[STARMG_MAX_SOURCES];
    slice_peaks(v, 1, table);
    for (int j = 0; j < v->shape.columns; j++) {
        norms[j] = largest_in_column(table, v, j);
        divide[j] = (struct axpby){.beta = norms[j] > 0 ? 1 / norms[j] : 0};
    }
    algebra_column_axpby(divide, v, v);
    algebra_column_norms2(v, squares);
    for (int j = 0; j < v->shape.columns; j++) {
        divide[j].beta = squares[j] > 0 ? 1 / sqrt(squares[j]) : 0;
        norms[j] *= sqrt(squares[j]);
    }
    algebra_column_axpby(divide, v, v);
}

struct field tail_unconverged(const starmg_solve_options *options, struct solve_fields f,
                              double *norms)
{
    const bool by_site = options->criterion == STARMG_HEAVY_QUARK;
    const double least = kept_share * options->tail_tolerance;
    double *table = by_site ? slice_tables(f.x, 1) : slice_residuals(f);
    memset(norms, 0, f.x->shape.columns * sizeof *norms);
    if (!table)
        return field_like(f.r, DOUBLE);
    for (int k = 0; k < slices_of(f.x) * f.x->shape.columns; k++)
        table[k] = by_site || table[k] > least;
    const struct field kept = masked_residual(f.r, table, by_site ? f.x : NULL, least);
    normalise(&kept, table, norms);
    free(table);
    return kept;
}
