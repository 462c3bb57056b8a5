/* Files for the file tests: see files_scratch.h. */
#define _GNU_SOURCE /* for memmem and nftw */

#include "files_scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[PATH_MAX];
static int case_number;

static struct blob blob_zeros(size_t size)
{
    return (struct blob){ref_allocate(size + 1), size};
}

struct blob blob_bytes(const void *bytes, size_t size)
{
    struct blob blob = blob_zeros(size);
    memcpy(blob.bytes, bytes, size);
    return blob;
}

struct blob blob_text(const char *text)
{
    return blob_bytes(text, strlen(text));
}

struct blob blob_join(struct blob first, struct blob second)
{
    struct blob joined = blob_zeros(first.size + second.size);
    memcpy(joined.bytes, first.bytes, first.size);
    memcpy(joined.bytes + first.size, second.bytes, second.size);
    return joined;
}

static void encode(char *bytes, uint64_t value, int width, bool big_endian)
{
    for (int i = 0; i < width; i++)
        bytes[big_endian ? width - 1 - i : i] = (char)(value >> 8 * i);
}

struct blob blob_integer(uint64_t value, int width, bool big_endian)
{
    struct blob blob = blob_zeros(width);
    encode(blob.bytes, value, width, big_endian);
    return blob;
}

struct blob blob_reals(const double *values, size_t count, struct reals reals)
{
    struct blob blob = blob_zeros(count * reals.width);
    for (size_t i = 0; i < count; i++) {
        float rounded = (float)values[i];
        uint32_t narrow;
        uint64_t wide;
        memcpy(&narrow, &rounded, sizeof narrow);
        memcpy(&wide, &values[i], sizeof wide);
        encode(blob.bytes + i * reals.width, reals.width == 4 ? narrow : wide, reals.width,
               reals.big_endian);
    }
    return blob;
}

struct blob blob_replace(struct blob blob, const char *old, const char *replacement)
{
    char *found = memmem(blob.bytes, blob.size, old, strlen(old));
    ck_assert_msg(found, "the file has no \"%s\"", old);
    struct blob before = {blob.bytes, found - blob.bytes};
    struct blob after = {found + strlen(old), blob.size - before.size - strlen(old)};
    return blob_join(blob_join(before, blob_text(replacement)), after);
}

struct blob blob_overwrite(struct blob blob, size_t offset, struct blob patch)
{
    ck_assert_uint_le(offset + patch.size, blob.size);
    struct blob copy = blob_bytes(blob.bytes, blob.size);
    memcpy(copy.bytes + offset, patch.bytes, patch.size);
    return copy;
}

struct blob blob_flip_bit(struct blob blob, size_t offset)
{
    return blob_overwrite(blob, offset, blob_integer(blob.bytes[offset] ^ 1, 1, false));
}

bool blob_equal(struct blob a, struct blob b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

struct blob npy_file(int version, const char *dictionary, struct blob data)
{
    struct blob file = blob_join(blob_text("\x93NUMPY"), blob_integer(version, 2, false));
    file = blob_join(file, blob_integer(strlen(dictionary) + 1, version == 1 ? 2 : 4, false));
    return blob_join(blob_join(file, blob_text(test_format("%s\n", dictionary))), data);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_root(void)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int make_root(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/starmg-files-XXXXXX", temporary ? temporary : "/tmp");
    return mkdtemp(root) ? atexit(remove_root) : -1;
}

void scratch_begin(void)
{
    if (case_number++ == 0) {
        ON_FIRST_RANK(make_root());
        MPI_Bcast(root, sizeof root, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
    scratch_mkdir("");
}

const char *scratch_path(const char *name)
{
    return test_format("%s/%d/%s", root, case_number, name);
}

static int write_file(const char *path, struct blob content)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return -1;
    size_t written = fwrite(content.bytes, 1, content.size, file);
    return fclose(file) != 0 || written != content.size;
}

const char *scratch_put(const char *name, struct blob content)
{
    ON_FIRST_RANK(write_file(scratch_path(name), content));
    return scratch_path(name);
}

struct blob scratch_get(const char *name)
{
    struct stat status;
    ck_assert_msg(stat(scratch_path(name), &status) == 0, "%s is missing", name);
    struct blob content = blob_zeros(status.st_size);
    FILE *file = fopen(scratch_path(name), "rb");
    ck_assert_ptr_nonnull(file);
    size_t count = fread(content.bytes, 1, content.size, file);
    fclose(file);
    MPI_Barrier(MPI_COMM_WORLD);
    ck_assert_uint_eq(count, content.size);
    return content;
}

const char *scratch_mkdir(const char *name)
{
    ON_FIRST_RANK(mkdir(scratch_path(name), S_IRWXU));
    return scratch_path(name);
}

void scratch_remove(const char *name)
{
    ON_FIRST_RANK(remove(scratch_path(name)));
}

const char *scratch_list(const char *name)
{
    struct dirent **entries = NULL;
    MPI_Barrier(MPI_COMM_WORLD);
    int count = scandir(scratch_path(name), &entries, NULL, alphasort);
    MPI_Barrier(MPI_COMM_WORLD);
    ck_assert_msg(count >= 0, "%s is missing", name);
    const char *list = "";
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (strcmp(entry, ".") != 0 && strcmp(entry, "..") != 0)
            list = test_format("%s%s ", list, entry);
        free(entries[i]);
    }
    free(entries);
    return list;
}

struct blob scratch_snapshot(const char *directory)
{
    struct blob names = blob_text(scratch_list(directory)), all = blob_text(names.bytes);
    for (char *rest = names.bytes; *rest;) {
        const char *name = test_format("%s/%s", directory, strsep(&rest, " "));
        struct stat status;
        ck_assert_int_eq(stat(scratch_path(name), &status), 0);
        all = blob_join(all, S_ISDIR(status.st_mode) ? scratch_snapshot(name) : scratch_get(name));
    }
    return all;
}

void scratch_copy(const char *from, const char *to, int (*make_link)(const char *, const char *))
{
    scratch_mkdir(to);
    for (char *rest = blob_text(scratch_list(from)).bytes; *rest;) {
        const char *entry = strsep(&rest, " ");
        const char *source = test_format("%s/%s", from, entry);
        const char *target = test_format("%s/%s", to, entry);
        struct stat status;
        ck_assert_int_eq(stat(scratch_path(source), &status), 0);
        if (S_ISDIR(status.st_mode))
            scratch_copy(source, target, make_link);
        else
            ON_FIRST_RANK(make_link(scratch_path(source), scratch_path(target)));
    }
}
