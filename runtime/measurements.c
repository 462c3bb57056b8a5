#include "runtime/measurements.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* StarPU cuts longer paths off. */
enum { PATH_BYTES = 256 };

/* Two tables have a number for each pair of memories. The rest is a few small files. */
enum { BYTES_NEEDED = 2 * STARPU_MAXNODES * STARPU_MAXNODES * 16 + (32 << 10) };

/* Beside "config". The last has the longest name. */
static const char *const suffixes[] = {"lock",      "affinity",     "latency",
                                       "bandwidth", "platform.xml", "platform.v4.xml"};
enum { SUFFIXES = sizeof suffixes / sizeof *suffixes };

static bool path_of(char path[PATH_BYTES], const char *directory, const char *suffix)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    host[strcspn(host, ".")] = '\0';
    const char *named = getenv("STARPU_HOSTNAME");
    return snprintf(path, PATH_BYTES, "%s/bus/%.63s.%s", directory, named && *named ? named : host,
                    suffix) < PATH_BYTES;
}

FILE *measurements_open(const char *directory, const char *suffix, const char *mode)
{
    char path[PATH_BYTES];
    return path_of(path, directory, suffix) ? fopen(path, mode) : NULL;
}

static bool can_open(const char *directory, const char *suffix, const char *mode)
{
    FILE *file = measurements_open(directory, suffix, mode);
    return file && fclose(file) == 0;
}

/* ---- Making room ---- */

bool measurements_make_directory(const char *directory)
{
    char path[PATH_BYTES];
    if (!path_of(path, directory, suffixes[SUFFIXES - 1]))
        return false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    *strrchr(path, '/') = '\0';
    return access(path, W_OK | X_OK) == 0 && access(directory, W_OK) == 0;
}

/* A quota may count files as well as bytes, so they are made now. The trial stands for "config",
 * whose presence would tell StarPU that it has measured. */
bool measurements_have_room(const char *directory)
{
    for (int i = 0; i < SUFFIXES; i++)
        if (!can_open(directory, suffixes[i], "ae"))
            return false;
    char path[PATH_BYTES];
    const int trial = path_of(path, directory, "XXXXXX") ? mkstemp(path) : -1;
    if (trial < 0)
        return false;
    unlink(path);
    const bool fits = posix_fallocate(trial, 0, BYTES_NEEDED) == 0 && fsync(trial) == 0;
    return close(trial) == 0 && fits;
}

/* ---- Checking the files ---- */

/* Each file is rows of numbers, with comments after '#'. A missing or cut file has no rows. */
struct table {
    int rows, columns; /* of the last row */
    int first_column[3];
};

static int count_words(const char *line)
{
    int words = 0;
    for (const char *at = line; *at && *at != '#'; at++)
        words += !isspace((unsigned char)*at) && (at == line || isspace((unsigned char)at[-1]));
    return words;
}

static struct table read_table(const char *directory, const char *suffix)
{
    struct table table = {0};
    FILE *file = measurements_open(directory, suffix, "re");
    if (!file)
        return table;
    char line[STARPU_MAXNODES * 32 + 4096];
    bool is_whole = true;
    while (is_whole && fgets(line, sizeof line, file)) {
        is_whole = strchr(line, '\n');
        if (line[0] == '#')
            continue;
        if (table.rows < 3)
            table.first_column[table.rows] = (int)strtol(line, NULL, 10);
        table.columns = count_words(line);
        table.rows++;
    }
    fclose(file);
    return is_whole ? table : (struct table){0};
}

/* With no GPU the file is only its heading, which has a word for each NUMA node. */
static bool has_affinities(const char *directory, struct hardware hardware)
{
    char heading[1024] = "";
    FILE *file = measurements_open(directory, "affinity", "re");
    if (!file)
        return false;
    const bool has_heading = fgets(heading, sizeof heading, file) && strchr(heading, '\n') &&
                             count_words(heading + 1) - 1 == hardware.numa_nodes;
    fclose(file);
    const struct table table = read_table(directory, "affinity");
    return has_heading && table.rows >= hardware.gpus &&
           (table.rows == 0 || table.columns - 1 == hardware.numa_nodes);
}

/* False unless all the files are whole. */
static bool read_hardware(const char *directory, struct hardware *hardware)
{
    const struct table config = read_table(directory, "config");
    *hardware = (struct hardware){.cores = config.first_column[0],
                                  .numa_nodes = config.first_column[1],
                                  .gpus = config.first_column[2]};
    const int64_t memories = (int64_t)hardware->numa_nodes + hardware->gpus;
    return config.rows >= 3 && has_affinities(directory, *hardware) &&
           read_table(directory, "latency").rows >= memories &&
           read_table(directory, "bandwidth").rows >= memories &&
           can_open(directory, "platform.xml", "re") &&
           can_open(directory, "platform.v4.xml", "re");
}

bool measurements_match(const char *directory, struct hardware hardware)
{
    struct hardware found;
    return read_hardware(directory, &found) &&
           (hardware.cores == ANY_CORES || found.cores == hardware.cores) &&
           found.numa_nodes == hardware.numa_nodes && found.gpus == hardware.gpus;
}

/* Counts that no machine has. With no "config" at all, StarPU would go on to other directories,
 * whose files nobody has checked. */
void measurements_discard_if_damaged(const char *directory)
{
    struct hardware found;
    FILE *config =
        read_hardware(directory, &found) ? NULL : measurements_open(directory, "config", "we");
    if (config) {
        fputs("0 # CPUs\n0 # NUMA nodes\n", config);
        fclose(config);
    }
}
