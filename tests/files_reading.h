/* What the tests of gauge files share: a file of each format, and checks of how it is read. */
#ifndef TESTS_FILES_READING_H
#define TESTS_FILES_READING_H

#include "files_writers.h"

/* Unequal extents, so that no two axes can be confused. Some grids leave ranks without sites. */
extern const ref_coords dims;
extern const struct reals big_doubles;

/* Random links on those extents. This starts the case's directory too. */
ref_field su3_links(void);

struct blob join_all(const struct blob *parts, int count);

#define JOIN(...) join_all((struct blob[]){__VA_ARGS__}, COUNT(((struct blob[]){__VA_ARGS__})))

struct outcome {
    const char *format;
    bool checksum;
    int width;
};

enum { NERSC, ILDG, SCIDAC, MILC, DDALPHAAMG, OPENQCD, NPY, FORMATS };

/* A whole file of a format, and what reading it reports. */
struct blob usual_file(int format, ref_field links);
extern const struct outcome usual[FORMATS];

struct blob without_checksum(struct blob nersc);

/* A LIME record with the plaquette of other links. */
struct blob stale_xlf_info(ref_field links);

/* `given` are the extents that the caller states, or NULL. */
void assert_reads(struct blob file, const int *given, ref_field links, struct outcome wanted);
starmg_status read_path(const char *path, const int *given);

#define ASSERT_REFUSED(file, ...)                                                                  \
    ASSERT_FAILS(read_path(scratch_put("conf", file), NULL), STARMG_ERROR_FILE,                    \
                 "/conf: ", __VA_ARGS__)

#endif
