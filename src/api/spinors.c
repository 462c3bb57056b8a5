/* How a caller's spinors reach a graph that wants them otherwise, and how results get back. */
#include "graphs/copy.h"
#include "graphs/parity.h"
#include "src/api/objects.h"

struct field operand_in(const starmg_field *field, struct layout layout)
{
    if (field->object.release)
        copy_in_place(field->data, layout, field->data->precision);
    return copy_or_view(field->data, layout, field->data->precision);
}

struct field spinors_input(const starmg_field *field, struct layout layout,
                           enum precision precision)
{
    if (!field->spec.sites)
        return copy_or_view(field->data, layout, precision);
    struct field whole = parity_extended(field->data, (enum parity_set)field->spec.sites);
    copy_in_place(&whole, layout, precision);
    return whole;
}

struct field spinors_output(const starmg_field *field, struct layout layout,
                            enum precision precision)
{
    return field->spec.sites ? field_create(field->data->rt, layout, precision, field->data->shape)
                             : output_for(field->data, layout, precision);
}

void spinors_deliver(starmg_field *field, struct field *result)
{
    if (field->spec.sites) {
        struct field half = parity_selected(result, (enum parity_set)field->spec.sites);
        field_move(result, &half);
    }
    output_deliver(field->data, result);
}
