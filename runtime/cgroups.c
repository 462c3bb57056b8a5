#include "runtime/cgroups.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINE_BYTES = PATH_MAX };

/* The number after `key` at the start of a line in one of a group's files. NaN if there is none,
 * which fmin and fmax pass over. */
static double read_number(const char *directory, const char *name, const char *key)
{
    char path[PATH_MAX + NAME_MAX], line[128];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NAN;
    double number = NAN;
    const size_t length = strlen(key);
    while (isnan(number) && fgets(line, sizeof line, file))
        if (strncmp(line, key, length) == 0 && line[length] >= '0' && line[length] <= '9')
            number = (double)strtoull(line + length, NULL, 10);
    fclose(file);
    return number;
}

/* Version 1 also tells the least limit above a group, which a container may not see otherwise. */
static double limit_of(const char *directory)
{
    return fmin(read_number(directory, "memory.max", ""),
                fmin(read_number(directory, "memory.limit_in_bytes", ""),
                     read_number(directory, "memory.stat", "hierarchical_memory_limit ")));
}

/* Cached files do not count, since the kernel drops them when it needs the room. */
static double used_bytes(const char *directory)
{
    const double anonymous = read_number(directory, "memory.stat", "anon ");
    const bool is_version_2 = !isnan(anonymous);
    return fmax(0, is_version_2 ? anonymous : read_number(directory, "memory.stat", "total_rss ")) +
           fmax(0, read_number(directory, "memory.stat", is_version_2 ? "shmem " : "total_shmem "));
}

/* ---- Finding the groups ---- */

static bool lists_memory(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "memory") == 0)
            return true;
    return false;
}

/* Lines are "number:controllers:path". Returns the version that controls memory, or zero. */
static int find_own_path(char path[PATH_MAX])
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return 0;
    int version = 0;
    for (char line[LINE_BYTES]; version != 1 && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const int found = !rest ? 0 : !*controllers ? 2 : lists_memory(controllers);
        if (found) {
            version = found;
            snprintf(path, PATH_MAX, "%s", strsep(&rest, "\n"));
        }
    }
    fclose(file);
    return version;
}

struct mount {
    const char *root; /* the group that is seen at the mount point */
    const char *point;
};

/* A line is "id parent device root point ... - type source options". */
static bool mounts_version(char *line, int version, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (strcmp(type, version == 2 ? "cgroup2" : "cgroup") != 0 ||
        (version == 1 && !lists_memory(strsep(&tail, "\n"))))
        return false;
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mount->root = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    return mount->point;
}

/* Returns the length of the mount point that the directory starts with, or zero. */
static size_t find_own_directory(char directory[PATH_MAX])
{
    char path[PATH_MAX];
    const int version = find_own_path(path);
    FILE *file = version ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!file)
        return 0;
    size_t top = 0;
    for (char line[LINE_BYTES]; top == 0 && fgets(line, sizeof line, file);) {
        struct mount mount;
        if (!mounts_version(line, version, &mount))
            continue;
        const size_t hidden = strcmp(mount.root, "/") == 0 ? 0 : strlen(mount.root);
        if (strncmp(path, mount.root, hidden) != 0 || (path[hidden] && path[hidden] != '/'))
            continue;
        const char *below = strcmp(path + hidden, "/") == 0 ? "" : path + hidden;
        if (snprintf(directory, PATH_MAX, "%s%s", mount.point, below) < PATH_MAX)
            top = strlen(mount.point);
    }
    fclose(file);
    return top;
}

/* Groups are told apart by their inodes, since ranks in containers see them under other paths. */
static void count_ranks(MPI_Comm node, struct cgroups *cgroups)
{
    uint64_t mine[MAX_CGROUPS] = {0}, theirs[MAX_CGROUPS];
    for (int k = 0; k < cgroups->count; k++) {
        struct stat status;
        mine[k] = stat(cgroups->group[k].directory, &status) == 0 ? status.st_ino : 0;
    }
    int rank, ranks;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &ranks);
    for (int other = 0; other < ranks; other++) {
        memcpy(theirs, mine, sizeof mine);
        MPI_Bcast(theirs, MAX_CGROUPS, MPI_UINT64_T, other, node);
        for (int k = 0; k < cgroups->count && other != rank; k++)
            for (int j = 0; j < MAX_CGROUPS; j++)
                cgroups->group[k].ranks += mine[k] != 0 && theirs[j] == mine[k];
    }
}

void cgroups_find(MPI_Comm node, double bytes, struct cgroups *cgroups)
{
    struct cgroup group = {.ranks = 1};
    const size_t top = find_own_directory(group.directory);
    cgroups->count = 0;
    while (top > 0 && strlen(group.directory) >= top && cgroups->count < MAX_CGROUPS) {
        group.limit = limit_of(group.directory);
        if (group.limit < bytes)
            cgroups->group[cgroups->count++] = group;
        char *slash = strrchr(group.directory, '/');
        *(slash ? slash : group.directory) = '\0';
    }
    count_ranks(node, cgroups);
}

double cgroups_free_bytes(const struct cgroups *cgroups)
{
    double least = INFINITY;
    for (const struct cgroup *g = cgroups->group; g < cgroups->group + cgroups->count; g++)
        least = fmin(least, (g->limit - used_bytes(g->directory)) / g->ranks);
    return least;
}
