/* Temporary names: see temporary.h. */
#define _GNU_SOURCE /* for nftw */

#include "src/io/temporary.h"

#include "src/io/crc.h"
#include "src/io/message.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".starmg-"

enum { ABANDONED_AFTER_SECONDS = 24 * 60 * 60 };

struct owner {
    uint32_t host;
    long pid;
};

struct name {
    char text[64];
};

static struct name name_for(struct owner owner, uint64_t random)
{
    struct name name;
    snprintf(name.text, sizeof name.text, PREFIX "%08" PRIx32 "-%ld-%016" PRIx64, owner.host,
             owner.pid, random);
    return name;
}

/* False for a name that name_for would not give. */
static bool find_owner(const char *name, struct owner *owner)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;
    char *rest;
    owner->host = (uint32_t)strtoul(name + strlen(PREFIX), &rest, 16);
    owner->pid = *rest ? strtol(rest + 1, &rest, 10) : 0;
    return *rest && owner->pid > 0 && owner->pid <= INT_MAX &&
           strcmp(name, name_for(*owner, strtoull(rest + 1, NULL, 16)).text) == 0;
}

/* Containers may share a host's name and still number their processes apart. */
static uint32_t this_host(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct stat pid_namespace = {0};
    gethostname(host, HOST_NAME_MAX);
    stat("/proc/self/ns/pid", &pid_namespace);
    return crc_term(host, strlen(host), 0) ^ (uint32_t)pid_namespace.st_ino;
}

bool temporary_name(const char *directory, struct path *path, struct error *error)
{
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return message_from_system(error, "choose a temporary name", errno);
    *path = directory_join(directory, name_for((struct owner){this_host(), getpid()}, random).text);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void temporary_remove(const char *path)
{
    const int open_directories = 4;
    nftw(path, remove_entry, open_directories, FTW_DEPTH | FTW_PHYS);
}

/* A killed process that its parent has not waited for still takes signals, but has no program. */
static bool has_ended(long pid)
{
    char program[48];
    struct stat status;
    snprintf(program, sizeof program, "/proc/%ld/exe", pid);
    if (kill((pid_t)pid, 0) != 0)
        return errno == ESRCH;
    return stat(program, &status) != 0 && errno == ENOENT;
}

static bool is_old(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 &&
           difftime(time(NULL), status.st_mtime) > ABANDONED_AFTER_SECONDS;
}

void temporary_clear_abandoned(const char *directory)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    const uint32_t host = this_host();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct owner owner;
        if (!find_owner(entry->d_name, &owner))
            continue;
        const struct path path = directory_join(directory, entry->d_name);
        if (owner.host == host ? has_ended(owner.pid) : is_old(path.text))
            temporary_remove(path.text);
    }
    closedir(listing);
}
