/* From a gauge field to a checked coarse operator.
 *
 *     mpicc coarsen.c $(pkg-config --cflags --libs starmg) && mpirun -n 2 ./a.out */
#include "example.h"

#include <math.h>

int main(int argc, char **argv)
{
    starmg_context *context = start(&argc, &argv);

    const starmg_generate_options quenched = {
        .size = sizeof quenched, .dims = {4, 4, 4, 8}, .beta = 6.0, .sweeps = 10};
    starmg_field *gauge;
    must(context, starmg_gauge_generate(context, &quenched, &gauge));

    const starmg_operator_options clover = {.size = sizeof clover,
                                            .type = STARMG_CLOVER,
                                            .precision = STARMG_SINGLE,
                                            .gauge = gauge,
                                            .boundary = {0, 0, 0, acos(-1)},
                                            .kappa = 0.13,
                                            .csw = 1.7};
    starmg_operator *fine, *coarse;
    must(context, starmg_operator_create(context, &clover, &fine));

    const starmg_field_spec batch = {.size = sizeof batch,
                                     .kind = STARMG_FIELD_VECTORS,
                                     .precision = STARMG_SINGLE,
                                     .dims = {4, 4, 4, 8},
                                     .spins = 4,
                                     .colours = 3,
                                     .vectors = 24};
    starmg_field *vectors;
    must(context, starmg_field_create(context, &batch, &vectors));
    must(context, starmg_field_randomise(vectors, 1));
    must(context, starmg_operator_relax(fine, NULL, vectors));

    const starmg_transfer_options shape = {
        .size = sizeof shape, .block = {2, 2, 2, 4}, .vectors = 24};
    starmg_transfer *transfer;
    must(context, starmg_transfer_create(fine, &shape, &transfer));
    must(context, starmg_transfer_set_vectors(transfer, vectors));

    double error;
    must(context, starmg_operator_coarsen(fine, transfer, NULL, &coarse));
    must(context, starmg_operator_check_galerkin(fine, transfer, coarse, 2, &error));
    if (is_first_rank())
        printf("Galerkin error %.1e\n", error);
    return finish(context);
}
