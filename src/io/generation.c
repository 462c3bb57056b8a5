/* The names of a hierarchy's files: see generation.h. */
#include "src/io/generation.h"

#include "src/io/text.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const generation_part_names[GENERATION_PARTS] = {"V", "coordinates"};

struct path generation_path(const char *directory, int generation, int level, int part)
{
    char name[64];
    snprintf(name, sizeof name, "%s%d.gen%d.npy", generation_part_names[part], level, generation);
    return directory_join(directory, name);
}

/* Zero for a name that no save would give. */
static int generation_of(const char *name)
{
    for (int part = 0; part < GENERATION_PARTS; part++) {
        struct text rest = {name, strlen(name)};
        int64_t level, generation;
        if (text_take(&rest, generation_part_names[part]) && text_take_integer(&rest, &level) &&
            text_take(&rest, ".gen") && text_take_integer(&rest, &generation) && generation > 0 &&
            strcmp(name, generation_path("", (int)generation, (int)level, part).text + 1) == 0)
            return (int)generation;
    }
    return 0;
}

static DIR *open_on_leader(const char *directory, MPI_Comm comm)
{
    return directory_is_leader(comm) ? opendir(directory) : NULL;
}

/* Steps to the next file of any generation. After the last, it closes the listing and is zero. */
static int next_file(DIR *listing, const char **name)
{
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int generation = generation_of(entry->d_name);
        *name = entry->d_name;
        if (generation)
            return generation;
    }
    closedir(listing);
    return 0;
}

int generation_unused(const char *directory, MPI_Comm comm)
{
    DIR *listing = open_on_leader(directory, comm);
    const char *name;
    int latest = 0;
    for (int found; (found = next_file(listing, &name));)
        latest = found > latest ? found : latest;
    MPI_Bcast(&latest, 1, MPI_INT, 0, comm);
    return latest % INT_MAX + 1;
}

static void remove_files(const char *directory, int generation, bool of_others, MPI_Comm comm)
{
    DIR *listing = open_on_leader(directory, comm);
    const char *name;
    for (int found; (found = next_file(listing, &name));)
        if ((found != generation) == of_others)
            unlink(directory_join(directory, name).text);
}

void generation_remove(const char *directory, int generation, MPI_Comm comm)
{
    remove_files(directory, generation, false, comm);
}

void generation_remove_others(const char *directory, int generation, MPI_Comm comm)
{
    remove_files(directory, generation, true, comm);
}
