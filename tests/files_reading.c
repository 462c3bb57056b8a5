#include "files_reading.h"

const ref_coords dims = {{4, 2, 6, 8}};
const struct reals big_doubles = {8, true};

const struct outcome usual[FORMATS] = {
    {"nersc", true, 8},       {"ildg", true, 8},     {"scidac", true, 4}, {"milc", true, 4},
    {"ddalphaamg", false, 8}, {"openqcd", false, 8}, {"npy", false, 8}};

ref_field su3_links(void)
{
    scratch_begin();
    starmg_field *field =
        new_field(spec_like(ref_zero(dims, 12, 3), STARMG_FIELD_LINKS, 0, STARMG_DOUBLE));
    ASSERT_OK(starmg_field_randomise(field, 11));
    return download(field);
}

struct blob join_all(const struct blob *parts, int count)
{
    struct blob whole = blob_text("");
    for (int i = 0; i < count; i++)
        whole = blob_join(whole, parts[i]);
    return whole;
}

struct blob usual_file(int format, ref_field links)
{
    test_label("%s", usual[format].format);
    struct lime_records lime = lime_records(links, usual[format].width);
    switch (format) {
    case NERSC:
        return nersc_file(links, 3, big_doubles);
    case ILDG:
        return JOIN(lime.xlf_info, lime.ildg_format, lime.ildg_links, lime.checksum);
    case SCIDAC:
        return JOIN(lime.scidac_file, lime.scidac_record, lime.scidac_links, lime.checksum);
    case MILC:
        return milc_file(links, false);
    case DDALPHAAMG:
        return ddalphaamg_file(links);
    case OPENQCD:
        return openqcd_file(links);
    default:
        return npy_file(1, "{'descr': '>c16', 'fortran_order': False, 'shape': (8,6,2,4,4,3,3)}",
                        stored_links(links, 3, big_doubles));
    }
}

struct blob without_checksum(struct blob nersc)
{
    return blob_replace(nersc, "CHECKSUM", "REMARK");
}

struct blob stale_xlf_info(ref_field links)
{
    return lime_records(ref_scaled(1.1, links), 8).xlf_info;
}

void assert_reads(struct blob file, const int *given, ref_field links, struct outcome wanted)
{
    starmg_field *gauge = NULL;
    starmg_gauge_file_info info = {.size = sizeof info};
    ASSERT_OK(
        starmg_gauge_read(test_context(), scratch_put("nfs: a b", file), given, &gauge, &info));
    ck_assert_str_eq(info.format, wanted.format);
    ck_assert_int_eq(info.checksum_verified, wanted.checksum);
    ck_assert_str_eq(info.checksum, wanted.checksum ? "verified" : "none");
    ck_assert(!info.averages_differ);
    assert_within("links", download(gauge), links, wanted.width == 4 ? 1e-7 : 1e-15);
    starmg_field_destroy(gauge);
}

starmg_status read_path(const char *path, const int *given)
{
    starmg_field *gauge = NULL;
    starmg_status status = starmg_gauge_read(test_context(), path, given, &gauge, NULL);
    ck_assert((gauge != NULL) == (status == STARMG_SUCCESS));
    return status;
}
