/* The vuv kernel on a CPU, which the stages diagonal and fused run too. codelets/vuv.c has the
 * formula, and core/kernels/vuv.h says what terms and summands are.
 *
 * A term is built in blocks of BLOCK columns. For each block, the rows of M R of BATCH summands are
 * computed into buffers that fit the L1 cache, and multiplied at once by the adjoint of the left
 * vectors. The product keeps real and imaginary parts of the left factor apart, so that its inner
 * loop is nothing but broadcasts and fused multiply-adds. The order of each sum depends on BATCH,
 * and not on the width of a SIMD register. */
#include "cpu/vuv.h"

#include "core/kernels/vuv.h"

enum {
    BLOCK = 24,
    BLOCK_STRIPS = BLOCK / STRIP_ENTRIES,
    BATCH = 16,
    BATCH_ROWS = BATCH * MAX_GROUP_ROWS,
    /* The inner loop keeps 2 x REGISTER_ROWS x REGISTER_STRIPS sums in the 16 or 32 registers. */
    REGISTER_ROWS = STRIP_BYTES == 64 ? 4 : 2,
    REGISTER_STRIPS = 3
};

typedef union {
    strip strips[BLOCK_STRIPS];
    cplx entries[BLOCK];
} block_row;

/* A batch's rows of M R in one chirality. Each summand adds a run of rows, and `runs` records
 * which, so that the matching rows of the left vectors can be found. */
struct bin {
    block_row rows[BATCH_ROWS];
    int row_count;
    struct {
        struct site_cursor cursor;
        int p;
    } runs[BATCH];
    int run_count;
};

/* Where a product goes: `rows` x `columns` entries of a 2N x 2N matrix. */
struct target {
    cplx *out;
    int stride, rows, columns;
};

SITE_FN void multiply_in_registers(int strips, struct target to, const block_row *left,
                                   const block_row *right, int depth, int row, int first_strip)
{
    strip by_re[REGISTER_ROWS][REGISTER_STRIPS] = {0}, by_im[REGISTER_ROWS][REGISTER_STRIPS] = {0};
    for (int k = 0; k < depth; k++) {
        UNROLL
        for (int i = 0; i < REGISTER_ROWS; i++) {
            const cplx l = left[k].entries[row + i];
            UNROLL
            for (int j = 0; j < strips; j++)
                by_re[i][j] = strip_fma(by_re[i][j], l.re, right[k].strips[first_strip + j]);
            UNROLL
            for (int j = 0; j < strips; j++)
                by_im[i][j] = strip_fma(by_im[i][j], l.im, right[k].strips[first_strip + j]);
        }
    }
    UNROLL
    for (int i = 0; i < REGISTER_ROWS; i++) {
        UNROLL
        for (int j = 0; j < strips; j++) {
            if (row + i >= to.rows)
                continue;
            const int column = (first_strip + j) * STRIP_ENTRIES;
            cplx *out = &to.out[(row + i) * to.stride + column];
            const strip product = strip_add_rotated(by_re[i][j], -1, 1, by_im[i][j]);
            strip_store(out, to.columns - column, strip_load(out, to.columns - column) + product);
        }
    }
}

/* target += left^+ right */
LARGE_FN void multiply(struct target to, const block_row *left, const block_row *right, int depth)
{
    const int strips = ceil_div(to.columns, STRIP_ENTRIES);
    for (int first = 0; first < strips; first += REGISTER_STRIPS) {
        for (int row = 0; row < to.rows; row += REGISTER_ROWS) {
            if (strips - first >= 3)
                multiply_in_registers(3, to, left, right, depth, row, first);
            else if (strips - first == 2)
                multiply_in_registers(2, to, left, right, depth, row, first);
            else
                multiply_in_registers(1, to, left, right, depth, row, first);
        }
    }
}

/* Adds a summand's rows of M R to the bins, for the block of columns from `first`. */
SITE_FN void produce(enum family family, const struct contract_args *a, const struct term *term,
                     int number, struct site_cursor s, int first, struct bin bins[2])
{
    const struct summand summand = summand_of(family, a, term, number);
    cursor_move_onto(&s, &summand);
    const int rows = valid_chiral_rows(family, a, &s);
    for (int j = 0; j < BLOCK_STRIPS && first + j * STRIP_ENTRIES < s.columns; j++) {
        cursor_move_to(&s, first + j * STRIP_ENTRIES);
        chiral_rows applied[2];
        apply_to_right(family, a, term->index < SITE_TERM, &summand, s, applied);
        UNROLL
        for (int p = 0; p < site_chiralities(family); p++) {
            struct bin *bin = &bins[applied_chirality(family, &s, p)];
            UNROLL
            for (int r = 0; r < chiral_group_rows(family); r++)
                bin->rows[bin->row_count + r].strips[j] = applied[p][r];
        }
    }
    for (int p = 0; p < site_chiralities(family); p++) {
        struct bin *bin = &bins[applied_chirality(family, &s, p)];
        bin->runs[bin->run_count].cursor = s;
        bin->runs[bin->run_count++].p = p;
        bin->row_count += rows;
    }
}

/* Contracts a bin with the left vectors of one chirality. */
SITE_FN void consume(enum family family, const struct contract_args *a, const struct bin *bin,
                     int chirality, struct target to)
{
    const int n = a->tile.vectors;
    block_row left[BATCH_ROWS];
    for (int first = 0; first < n; first += BLOCK) {
        block_row *row = left;
        for (int k = 0; k < bin->run_count; k++) {
            const struct site_cursor *s = &bin->runs[k].cursor;
            const struct matrix m = left_vectors(family, a, s, bin->runs[k].p, chirality);
            for (int r = 0; r < valid_chiral_rows(family, a, s); r++, row++) {
                for (int j = 0; j < BLOCK_STRIPS; j++) {
                    const int column = first + j * STRIP_ENTRIES;
                    row->strips[j] = matrix_strip(submatrix(m, 0, column), r, n - column);
                }
            }
        }
        struct target block = to;
        block.out += (ptrdiff_t)(chirality * n + first) * to.stride;
        block.rows = min_int(BLOCK, n - first);
        multiply(block, left, bin->rows, bin->row_count);
    }
}

SITE_FN void contract_batch(enum family family, const struct contract_args *a,
                            const struct term *term, int first_summand, int chirality,
                            int first_column)
{
    const int n = a->tile.vectors;
    struct bin bins[2];
    for (int h = 0; h < 2; h++)
        bins[h].row_count = bins[h].run_count = 0;
    const struct site_cursor s = {.columns = n, .chirality = chirality};
    for (int summand = first_summand; summand < min_int(first_summand + BATCH, term->end);
         summand++)
        produce(family, a, term, summand, s, first_column, bins);

    const struct target to = {.out = &term->out[chirality * n + first_column],
                              .stride = 2 * n,
                              .columns = min_int(BLOCK, n - first_column)};
    for (int h = 0; h < 2; h++)
        for (int left = 0; left < 2; left++)
            if (left == h || left_is_wide(family, a))
                consume(family, a, &bins[h], left, to);
}

SITE_FN void contract_term(enum family family, const struct contract_args *a, int64_t aggregate,
                           int index)
{
    const int n = a->tile.vectors;
    const struct term term = term_of(family, a, aggregate, index);
    if (!term.accumulate)
        memset(term.out, 0, sizeof(cplx) * 4 * (size_t)(n * n));
    for (int summand = term.first; summand < term.end; summand += BATCH)
        for (int chirality = 0; chirality < 2; chirality++)
            for (int column = 0; column < n; column += BLOCK)
                contract_batch(family, a, &term, summand, chirality, column);
    for (int i = 0; i < 2 * n && term.mirror; i++)
        for (int j = 0; j < 2 * n; j++)
            term.mirror[i * 2 * n + j] = mirrored(term.out[i * 2 * n + j], (i < n) == (j < n));
}

void VARIANT(vuv)(const void *args, void *stream)
{
    (void)stream;
    const struct contract_args a = *(const struct contract_args *)args;
    const int64_t aggregates = volume(a.tile.box.extent) / volume(a.tile.block);
    for (int64_t aggregate = 0; aggregate < aggregates; aggregate++)
        for (int index = term_count(&a) - 1; index >= 0; index--)
            if (term_is_wanted(&a, aggregate, index))
                FOR_FAMILY(a.op.family, contract_term, &a, aggregate, index);
}
