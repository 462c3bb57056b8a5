/* Files for the file tests: built in memory on every rank, and put on disk by rank 0. Functions
 * that touch the disk are collective. */
#ifndef TESTS_FILES_SCRATCH_H
#define TESTS_FILES_SCRATCH_H

#include "support/suite.h"

struct blob {
    char *bytes; /* from the reference's pool, with a NUL after them */
    size_t size;
};

/* How a file stores its reals. */
struct reals {
    int width;
    bool big_endian;
};

struct blob blob_bytes(const void *bytes, size_t size);
struct blob blob_text(const char *text);
struct blob blob_join(struct blob first, struct blob second);
struct blob blob_integer(uint64_t value, int width, bool big_endian);
struct blob blob_reals(const double *values, size_t count, struct reals reals);

/* With the first `old` replaced; it must occur. */
struct blob blob_replace(struct blob blob, const char *old, const char *replacement);
struct blob blob_overwrite(struct blob blob, size_t offset, struct blob patch);
struct blob blob_flip_bit(struct blob blob, size_t offset);
bool blob_equal(struct blob a, struct blob b);

/* A .npy file of the given version, with `dictionary` as its header. */
struct blob npy_file(int version, const char *dictionary, struct blob data);

/* Starts an empty directory for the running case. All of them are removed when the program ends. */
void scratch_begin(void);
const char *scratch_path(const char *name);

/* Returns the file's path. */
const char *scratch_put(const char *name, struct blob content);
struct blob scratch_get(const char *name);
const char *scratch_mkdir(const char *name);
void scratch_remove(const char *name);

/* The sorted names in a directory, hidden ones included, each followed by a space. */
const char *scratch_list(const char *name);

/* The names and the contents of all that is in a directory, at any depth. */
struct blob scratch_snapshot(const char *directory);

/* Copies a directory as cp -rl and cp -rs do, given link or symlink. */
void scratch_copy(const char *from, const char *to, int (*make_link)(const char *, const char *));

/* Makes a system call on rank 0 alone, while the others wait. It must return zero. */
#define ON_FIRST_RANK(call)                                                                        \
    do {                                                                                           \
        MPI_Barrier(MPI_COMM_WORLD);                                                               \
        int outcome = test_rank() == 0 ? (call) : 0;                                               \
        MPI_Bcast(&outcome, 1, MPI_INT, 0, MPI_COMM_WORLD);                                        \
        ck_assert_msg(outcome == 0, "%s failed", #call);                                           \
    } while (0)

#endif
