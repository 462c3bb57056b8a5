/* Writers of every gauge format: see files_writers.h. */
#include "files_writers.h"

#include <string.h>
#include <zlib.h>

double link_trace(ref_field links)
{
    double sum = 0;
    for (size_t site = 0; site < ref_volume(links.dims); site++)
        for (int row = 0; row < 12; row++)
            sum += creal(*ref_entry(links, site, row, row % 3));
    return sum / 12 / (double)ref_volume(links.dims);
}

/* Returns the end of what it copied. */
static double *copy_link(double *to, ref_field links, size_t site, int axis, int rows)
{
    memcpy(to, ref_entry(links, site, 3 * axis, 0), 6 * rows * sizeof *to);
    return to + 6 * rows;
}

static double *room_for(ref_field links)
{
    return ref_allocate(2 * ref_length(links) * sizeof(double));
}

struct blob stored_links(ref_field links, int rows, struct reals reals)
{
    double *values = room_for(links), *end = values;
    for (size_t site = 0; site < ref_volume(links.dims); site++)
        for (int axis = 0; axis < 4; axis++)
            end = copy_link(end, links, site, axis, rows);
    return blob_reals(values, end - values, reals);
}

static uint32_t word_at(struct blob blob, size_t index, bool big_endian)
{
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | (unsigned char)blob.bytes[4 * index + (big_endian ? i : 3 - i)];
    return word;
}

static uint32_t rotated(uint32_t word, size_t bits)
{
    uint64_t wide = (uint64_t)word << bits;
    return (uint32_t)(wide | wide >> 32);
}

struct blob nersc_file(ref_field links, int rows, struct reals reals)
{
    struct blob data = stored_links(links, rows, reals);
    uint32_t sum = 0;
    for (size_t i = 0; i < data.size / 4; i++)
        sum += word_at(data, i, reals.big_endian);
    const int *dims = links.dims.at;
    const char *header = test_format(
        "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE%s\n"
        "DIMENSION_1 = %d\nDIMENSION_2 = %d\nDIMENSION_3 = %d\nDIMENSION_4 = %d\n"
        "CHECKSUM = %x\nLINK_TRACE = %.10f\nPLAQUETTE = %.10f\nFLOATING_POINT = IEEE%d%s\n"
        "END_HEADER\n",
        rows == 3 ? "_3x3" : "", dims[0], dims[1], dims[2], dims[3], sum, link_trace(links),
        ref_plaquette(links), 8 * reals.width, reals.big_endian ? "BIG" : "LITTLE");
    return blob_join(blob_text(header), data);
}

struct blob milc_file(ref_field links, bool big_endian)
{
    struct blob data = stored_links(links, 3, (struct reals){4, big_endian});
    const int *dims = links.dims.at;
    uint32_t words[24] = {20103, dims[0], dims[1], dims[2], dims[3]};
    for (size_t i = 0; i < data.size / 4; i++) {
        words[22] ^= rotated(word_at(data, i, big_endian), i % 29);
        words[23] ^= rotated(word_at(data, i, big_endian), i % 31);
    }
    struct blob header = blob_text("");
    for (int i = 0; i < COUNT(words); i++)
        header = blob_join(header, blob_integer(words[i], 4, big_endian));
    return blob_join(header, data);
}

static struct blob plain_file(ref_field links, const int axes[4], const double *values)
{
    const struct reals reals = {8, false};
    struct blob file = blob_text("");
    for (int i = 0; i < 4; i++)
        file = blob_join(file, blob_integer(links.dims.at[axes[i]], 4, false));
    double plaquette = 3 * ref_plaquette(links);
    file = blob_join(file, blob_reals(&plaquette, 1, reals));
    return blob_join(file, blob_reals(values, 2 * ref_length(links), reals));
}

struct blob ddalphaamg_file(ref_field links)
{
    const int axes[4] = {3, 2, 1, 0};
    double *values = room_for(links), *end = values;
    for (size_t site = 0; site < ref_volume(links.dims); site++)
        for (int i = 0; i < 4; i++)
            end = copy_link(end, links, site, axes[i], 3);
    return plain_file(links, axes, values);
}

struct blob openqcd_file(ref_field links)
{
    const int axes[4] = {3, 0, 1, 2}, *dims = links.dims.at;
    double *values = room_for(links), *end = values;
    for (size_t stored = 0; stored < ref_volume(links.dims); stored++) {
        ref_coords zyxt = ref_position(XYZT(dims[2], dims[1], dims[0], dims[3]), stored);
        ref_coords here = XYZT(zyxt.at[2], zyxt.at[1], zyxt.at[0], zyxt.at[3]);
        size_t site = ref_site(links.dims, here);
        for (int i = 0; i < 4 && ref_parity(links.dims, site) == 1; i++) {
            ref_coords behind = here;
            behind.at[axes[i]]--;
            end = copy_link(end, links, site, axes[i], 3);
            end = copy_link(end, links, ref_site(links.dims, behind), axes[i], 3);
        }
    }
    return plain_file(links, axes, values);
}

struct blob lime_record(const char *type, struct blob payload)
{
    static const char zeros[128];
    struct blob record = blob_integer(0x456789ab00010000, 8, true);
    record = blob_join(record, blob_integer(payload.size, 8, true));
    record = blob_join(record, blob_overwrite(blob_bytes(zeros, 128), 0, blob_text(type)));
    return blob_join(blob_join(record, payload), blob_bytes(zeros, (8 - payload.size % 8) % 8));
}

static struct blob text_record(const char *type, const char *text)
{
    return lime_record(type, blob_bytes(text, strlen(text) + 1));
}

static struct blob checksum_record(struct blob data, size_t sites)
{
    uint32_t a = 0, b = 0;
    size_t site_bytes = data.size / sites;
    for (size_t site = 0; site < sites; site++) {
        uint32_t crc = crc32_z(0, (const Bytef *)data.bytes + site * site_bytes, site_bytes);
        a ^= rotated(crc, site % 29);
        b ^= rotated(crc, site % 31);
    }
    return text_record("scidac-checksum",
                       test_format("<scidacChecksum><suma>%x</suma>\n<sumb> 0x%08X </sumb>", a, b));
}

struct lime_records lime_records(ref_field links, int width)
{
    const int *d = links.dims.at;
    struct blob data = stored_links(links, 3, (struct reals){width, true});
    return (struct lime_records){
        .ildg_format = text_record(
            "ildg-format", test_format("<ildgFormat><field>su3gauge</field><precision>%d"
                                       "</precision><lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt>",
                                       8 * width, d[0], d[1], d[2], d[3])),
        .ildg_links = lime_record("ildg-binary-data", data),
        .scidac_file = text_record(
            "scidac-private-file-xml",
            test_format("<dims>%d %d %d %d </dims><volfmt>0</volfmt>", d[0], d[1], d[2], d[3])),
        .scidac_record = text_record(
            "scidac-private-record-xml",
            test_format("<precision>%c</precision><colors>3</colors>", width == 4 ? 'F' : 'D')),
        .scidac_links = lime_record("scidac-binary-data", data),
        .checksum = checksum_record(data, ref_volume(links.dims)),
        .xlf_info = text_record("xlf-info", test_format("plaquette = %.12f\n trajectory nr = 7\n",
                                                        ref_plaquette(links))),
    };
}

struct blob two_row_ildg_file(ref_field links, int width)
{
    const int *d = links.dims.at;
    struct blob data = stored_links(links, 2, (struct reals){width, true});
    struct blob format = text_record(
        "ildg-format", test_format("<field>su3gauge</field><rows>2</rows><precision>%d</precision>"
                                   "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt>",
                                   8 * width, d[0], d[1], d[2], d[3]));
    return blob_join(blob_join(format, lime_record("ildg-binary-data", data)),
                     checksum_record(data, ref_volume(links.dims)));
}
