/* The names of a hierarchy's files: see generation.h. */
#include "src/io/generation.h"

#include "src/io/text.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

const char *const generation_part_names[GENERATION_PARTS] = {"V", "coordinates"};

struct file_name generation_name(int generation, int level, int part)
{
    struct file_name name;
    snprintf(name.text, sizeof name.text, "%s%d.gen%d.npy", generation_part_names[part], level,
             generation);
    return name;
}

/* Zero for a name that no save would give. */
static int generation_of(const char *name)
{
    for (int part = 0; part < GENERATION_PARTS; part++) {
        struct text rest = {name, strlen(name)};
        int64_t level, generation;
        if (text_take(&rest, generation_part_names[part]) && text_take_integer(&rest, &level) &&
            text_take(&rest, ".gen") && text_take_integer(&rest, &generation) && generation > 0 &&
            strcmp(name, generation_name((int)generation, (int)level, part).text) == 0)
            return (int)generation;
    }
    return 0;
}

int generation_unused(const char *directory, MPI_Comm comm)
{
    DIR *listing = directory_is_leader(comm) ? opendir(directory) : NULL;
    int latest = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const int found = generation_of(entry->d_name);
        latest = found > latest ? found : latest;
    }
    if (listing)
        closedir(listing);
    MPI_Bcast(&latest, 1, MPI_INT, 0, comm);
    return latest % INT_MAX + 1;
}
