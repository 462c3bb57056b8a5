/* .npy files, as each kind of field. An accepted header promises no more than the file holds. */
#include "fuzz.h"
#include "halves.h"
#include "src/io/npy_data.h"

#include <stdlib.h>

static void read_halves(struct source *source, const struct npy_header *header, const int dims[4])
{
    const size_t site_numbers = npy_layers(&header->shape) * npy_site_elements(&header->shape);
    assert(sublattice_count(dims) <= source->size / site_numbers / npy_element_bytes(header));
    for (int half = 0; half < 2; half++) {
        struct error error = {0};
        const struct sublattice sublattice = half_of(dims, (int)(site_numbers % 4), half);
        double *values =
            calloc(sublattice_count(sublattice.extent), 2 * site_numbers * sizeof *values);
        verdict(npy_read(source, header, &sublattice, sizeof *values, values, &error), &error);
        free(values);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { AS_SPINORS = STARMG_FIELD_COARSE_LINKS + 1 };
    struct source source = source_in_memory(data, size);
    for (int kind = 0; kind <= AS_SPINORS; kind++) {
        struct error error = {0};
        struct npy_header header = {0};
        starmg_field_spec spec = {.kind = kind % AS_SPINORS};
        const bool parsed = kind == AS_SPINORS ? npy_parse_spinors(&source, &header, &spec, &error)
                                               : npy_parse_field(&source, &header, &spec, &error);
        if (verdict(parsed, &error))
            read_halves(&source, &header, spec.dims);
    }
    return 0;
}
