#include "graphs/halo_export.h"

#include "codelets/copy.h"
#include "runtime/handle.h"

size_t halo_export(const struct halo *halo, int f, bool arrived, void *array,
                   enum precision precision)
{
    const struct field *field = &halo->field;
    const struct layout lattice = halo_lattice(halo, f, arrived);
    struct unpack_args args = {.face = halo_face_box(halo, &lattice, f),
                               .rows = face_rows(&halo->spec.form, field->shape),
                               .columns = field->shape.columns,
                               .form = halo->spec.form,
                               .out_precision = precision};
    const size_t bytes = (size_t)face_slots(&args.form, args.face) * args.rows * args.columns *
                         entry_bytes(precision);
    if (bytes == 0)
        return 0;
    starpu_data_handle_t host =
        handle_wrap(field->rt, STARPU_MAIN_RAM, memset(array, 0, bytes), bytes);
    FOR_TILES(t, field) {
        const struct face *face = arrived ? &halo->tile[t].arrived[f] : &halo->tile[t].packed[f];
        args.region = halo_region(halo, &lattice, f, t);
        if (face->buffer)
            insert_unpack(field->rt, args, field->precision, face, host);
    }
    starpu_data_unregister(host);
    return bytes;
}
