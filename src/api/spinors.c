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

/* Doubles may be too large or too small for the other precisions, so rounding them is checked. */
static bool rounds_doubles(const struct field *field, enum precision precision)
{
    return field->precision == DOUBLE && precision != DOUBLE;
}

struct field spinors_input(const starmg_field *field, struct layout layout,
                           enum precision precision)
{
    TEMPORARY struct field whole =
        field->spec.sites ? parity_extended(field->data, (enum parity_set)field->spec.sites)
                          : field_view(field->data);
    if (rounds_doubles(field->data, precision))
        return checked_copy_of(&whole, layout, precision, "the input");
    return field->spec.sites ? copy_or_share(&whole, layout, precision)
                             : copy_or_view(field->data, layout, precision);
}

struct field spinors_input_on(const starmg_field *field, enum parity_set sites,
                              struct layout layout, enum precision precision)
{
    const struct layout half = layout_of_one_parity(layout);
    if ((enum parity_set)field->spec.sites != sites) {
        TEMPORARY struct field whole = spinors_input(field, layout, precision);
        return parity_selected(&whole, sites);
    }
    struct field given = field_view(field->data);
    given.parity = sites;
    return rounds_doubles(field->data, precision)
               ? checked_copy_of(&given, half, precision, "the input")
               : copy_or_view(field->data, half, precision);
}

struct field spinors_output(const starmg_field *field, struct layout layout,
                            enum precision precision)
{
    return field->spec.sites ? field_create(field->data->rt, layout, precision, field->data->shape)
                             : output_for(field->data, layout, precision);
}

void spinors_deliver(starmg_field *field, struct field *result, enum parity_set sites)
{
    const enum parity_set wanted =
        field->spec.sites ? (enum parity_set)field->spec.sites : ALL_SITES;
    if (sites != wanted && sites != ALL_SITES) {
        struct field whole = parity_extended(result, sites);
        field_move(result, &whole);
    }
    if (sites != wanted && wanted != ALL_SITES) {
        struct field half = parity_selected(result, wanted);
        field_move(result, &half);
    }
    if (rounds_doubles(result, field->data->precision) && runtime_agree(field->data->rt)) {
        struct field rounded =
            checked_copy_of(result, result->layout, field->data->precision, "the result");
        field_move(result, &rounded);
    }
    output_deliver(field->data, result);
}
