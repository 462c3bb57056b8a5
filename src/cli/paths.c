#include "src/cli/paths.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A path that is too long is cut here, and refused by whatever opens it. */
static struct path_text copy_of(const char *path)
{
    struct path_text copy;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    return copy;
}

static struct path_text joined(const char *directory, const char *name)
{
    struct path_text path = copy_of(strcmp(directory, "/") == 0 ? "" : directory);
    const size_t used = strlen(path.text);
    snprintf(path.text + used, sizeof path.text - used, "/%s", name);
    return path;
}

struct path_text parent_of(const char *path)
{
    struct path_text copy = copy_of(path);
    return copy_of(dirname(copy.text));
}

static const char *last_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The absolute path without symbolic links, "." or "..". Its last parts need not exist yet. */
static struct path_text resolved(const char *path)
{
    struct path_text real = copy_of(*path == '/' ? "/" : "."), rest = copy_of(path), next = real;
    if (realpath(real.text, next.text))
        real = next;
    char *position;
    for (const char *name = strtok_r(rest.text, "/", &position); name;
         name = strtok_r(NULL, "/", &position)) {
        if (strcmp(name, ".") == 0)
            continue;
        next = strcmp(name, "..") == 0 ? parent_of(real.text) : joined(real.text, name);
        if (!realpath(next.text, real.text))
            real = next;
    }
    return real;
}

bool is_same_file(const char *a, const char *b)
{
    const struct path_text first = resolved(a), second = resolved(b);
    struct stat one, other;
    if (stat(first.text, &one) != 0 || stat(second.text, &other) != 0)
        return strcmp(first.text, second.text) == 0;
    return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static bool matches(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool covers(struct location location, const char *file);

static bool covers_a_file_of(struct location location, struct location directory)
{
    const struct path_text real = resolved(directory.path);
    DIR *listing = opendir(real.text);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = matches(entry->d_name, directory.patterns) &&
                covers(location, joined(real.text, entry->d_name).text);
    closedir(listing);
    return found;
}

/* A directory covers the names that are its own even where no such file exists yet. */
static bool covers(struct location location, const char *file)
{
    if (!location.patterns)
        return is_same_file(location.path, file);
    const struct path_text real = resolved(file);
    return (matches(last_name_of(real.text), location.patterns) &&
            is_same_file(parent_of(real.text).text, location.path)) ||
           covers_a_file_of((struct location){.path = file}, location);
}

static bool is_at_or_below(const char *path, const char *ancestor)
{
    const struct path_text low = resolved(path), high = resolved(ancestor);
    const size_t length = strlen(high.text);
    return strncmp(low.text, high.text, length) == 0 &&
           (low.text[length] == '/' || low.text[length] == '\0');
}

bool would_replace(struct location output, struct location other)
{
    if (!other.patterns)
        return covers(output, other.path);
    if (!output.patterns)
        return covers(other, output.path) || is_at_or_below(other.path, output.path);
    return covers_a_file_of(output, other);
}
