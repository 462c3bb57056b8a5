/* For the shell tests: .npy files of version 1, complex, in C order and the host's byte order.
 *
 *     npy random FILE SEED SCALE SHAPE   writes complex128 parts uniform in (-SCALE, SCALE)
 *     npy error ACTUAL EXPECTED          prints |ACTUAL - EXPECTED| / |EXPECTED|
 *     npy dot A B                        prints the real and imaginary part of A^+ B
 *     npy boundary LINKS FILE FACTOR     writes the links, with those along t on the last time
 *                                        slice multiplied by FACTOR
 *
 * SHAPE is written as NumPy does: "4, 4, 4, 4, 1, 3". */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>

enum { PREAMBLE_BYTES = 10, HEADER_BYTES = 118 };

struct array {
    FILE *file;
    char header[HEADER_BYTES + 1];
    const char *shape;
};

static noreturn void fail(const char *subject, const char *complaint)
{
    fprintf(stderr, "npy: %s: %s\n", subject, complaint);
    exit(EXIT_FAILURE);
}

static size_t count_elements(const char *shape)
{
    size_t count = 1;
    for (char *end; *shape && *shape != ')'; shape = end + (*end == ',')) {
        count *= strtoul(shape, &end, 10);
        if (end == shape)
            fail(shape, "not a shape");
    }
    return count;
}

static FILE *create_array(const char *path, const char *shape)
{
    char header[HEADER_BYTES];
    snprintf(header, sizeof header, "{'descr': '%cc16', 'fortran_order': False, 'shape': (%.*s), }",
             __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', (int)strcspn(shape, ")"), shape);
    FILE *file = fopen(path, "wb");
    if (!file)
        fail(path, "cannot be created");
    fprintf(file, "\x93NUMPY\1%c%c%c%-*s\n", 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header);
    return file;
}

static void close_array(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        fail(path, "cannot be written");
}

static void write_random(const char *path, long seed, double scale, const char *shape)
{
    FILE *file = create_array(path, shape);
    srand48(seed);
    for (size_t parts = 2 * count_elements(shape); parts > 0; parts--)
        fwrite(&(double){scale * (2 * drand48() - 1)}, sizeof(double), 1, file);
    close_array(file, path);
}

static void open_array(const char *path, struct array *array)
{
    static const char key[] = "'shape': (";
    unsigned char preamble[PREAMBLE_BYTES];
    *array = (struct array){.file = fopen(path, "rb")};
    if (!array->file || fread(preamble, sizeof preamble, 1, array->file) != 1 ||
        fread(array->header, HEADER_BYTES, 1, array->file) != 1)
        fail(path, "cannot be read");
    const char *shape = strstr(array->header, key);
    if (!shape || preamble[8] != HEADER_BYTES || !strstr(array->header, "False"))
        fail(path, "has an unusual header");
    array->shape = shape + strlen(key);
}

static double complex next_element(struct array *array)
{
    float complex narrow;
    double complex wide;
    if (strstr(array->header, "c8'") && fread(&narrow, sizeof narrow, 1, array->file) == 1)
        return narrow;
    if (strstr(array->header, "c16'") && fread(&wide, sizeof wide, 1, array->file) == 1)
        return wide;
    fail(array->header, "too few complex numbers follow");
}

static void write_with_boundary(const char *from, const char *path, double factor)
{
    struct array links;
    open_array(from, &links);
    FILE *file = create_array(path, links.shape);
    const size_t count = count_elements(links.shape);
    const size_t last_slice = count - count / strtoul(links.shape, NULL, 10);
    for (size_t k = 0; k < count; k++) {
        const double complex value =
            next_element(&links) * (k >= last_slice && k / 9 % 4 == 3 ? factor : 1);
        fwrite(&value, sizeof value, 1, file);
    }
    fclose(links.file);
    close_array(file, path);
}

struct sums {
    double distance2, norm2;
    double complex dot;
};

static struct sums compare(const char *first, const char *second)
{
    struct array a, b;
    open_array(first, &a);
    open_array(second, &b);
    if (strncmp(a.shape, b.shape, strcspn(a.shape, ")") + 1) != 0)
        fail(first, "has another shape");
    struct sums sums = {0};
    for (size_t left = count_elements(a.shape); left > 0; left--) {
        const double complex x = next_element(&a), y = next_element(&b);
        sums.distance2 += creal(conj(x - y) * (x - y));
        sums.norm2 += creal(conj(y) * y);
        sums.dot += conj(x) * y;
    }
    fclose(a.file);
    fclose(b.file);
    return sums;
}

int main(int argc, char **argv)
{
    if (argc == 6 && strcmp(argv[1], "random") == 0) {
        write_random(argv[2], strtol(argv[3], NULL, 10), strtod(argv[4], NULL), argv[5]);
    } else if (argc == 4 && strcmp(argv[1], "error") == 0) {
        const struct sums sums = compare(argv[2], argv[3]);
        printf("%.3e\n", sqrt(sums.distance2 / sums.norm2));
    } else if (argc == 4 && strcmp(argv[1], "dot") == 0) {
        const struct sums sums = compare(argv[2], argv[3]);
        printf("%.17g %.17g\n", creal(sums.dot), cimag(sums.dot));
    } else if (argc == 5 && strcmp(argv[1], "boundary") == 0) {
        write_with_boundary(argv[2], argv[3], strtod(argv[4], NULL));
    } else {
        fail("usage", "random FILE SEED SCALE SHAPE | error ACTUAL EXPECTED | dot A B | "
                      "boundary LINKS FILE FACTOR");
    }
    return EXIT_SUCCESS;
}
