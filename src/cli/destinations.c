#include "src/cli/destinations.h"

#include "src/cli/paths.h"
#include "src/cli/values.h"

#include <stdio.h>
#include <string.h>

/* The files of the two kinds of directory. They share no name, so one directory can be both. */
static const char *const operator_files[] = {"[VXY].npy", "Xinv.npy", "Yhat.npy", "manifest.json",
                                             NULL};
static const char *const hierarchy_files[] = {"V*.gen*.npy", "coordinates*.gen*.npy",
                                              "hierarchy.json", NULL};

/* Extensions that promise a reader something other than a NumPy array. */
static const char *const other_formats[] = {
    "nersc", "ildg", "lime", "scidac", "qio", "milc", "dd",  "ddalphaamg", "oqcd", "openqcd",
    "szin",  "h5",   "hdf",  "hdf5",   "nc",  "mat",  "npz", "pkl",        "json", "xml",
    "txt",   "csv",  "gz",   "bz2",    "xz",  "zst",  "zip", "tar",        NULL};

/* The location that an option names, if it was given. */
struct named {
    option_set option;
    struct location at;
};

static bool check_apart(struct job *job, struct named output, struct named other)
{
    return !output.at.path || !other.at.path || !would_replace(output.at, other.at) ||
           job_fail(job, "--%s %s would replace the data of --%s %s; give another path",
                    option_name(output.option), output.at.path, option_name(other.option),
                    other.at.path);
}

/* Two uses in place are left open, because they replace a result by a later one of its kind: --out
 * may be the file of --guess, and --save the directory of --load. */
static bool check_inputs_are_kept(struct job *job, const struct options *options,
                                  struct named output)
{
    const struct named inputs[] = {
        {OPT(GAUGE), {.path = options->gauge}},
        {OPT(CLOVER), {.path = options->clover}},
        {OPT(FAT_LINKS), {.path = options->fat_links}},
        {OPT(LONG_LINKS), {.path = options->long_links}},
        {OPT(FROM), {options->from, operator_files}},
        {OPT(IN), {.path = options->in}},
        {OPT(VECTORS), {.path = options->vectors}},
        {OPT(SOURCE), {.path = is_point_source(options) ? NULL : options->source}},
        {OPT(GUESS), {.path = output.option == OPT(OUT) ? NULL : options->guess}},
        {OPT(LOAD), {output.option == OPT(SAVE) ? NULL : options->load, hierarchy_files}},
    };
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        if (!check_apart(job, output, inputs[i]))
            return false;
    return true;
}

/* Whatever the vectors' file is called, an operator that lies beside it was made from it. */
static bool check_folder_of_vectors(struct job *job, const struct options *options)
{
    return !options->vectors || !is_same_file(parent_of(options->vectors).text, options->out) ||
           job_fail(job, "--out %s is the directory of --vectors %s; give another path",
                    options->out, options->vectors);
}

static bool check_writable(struct job *job, struct named output)
{
    const char *path = output.at.path;
    const char *obstacle =
        output.at.patterns ? obstacle_to_directory(path) : obstacle_to_file(path);
    return !obstacle || job_fail(job, "cannot write %s: %s", path, obstacle);
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(last_name_of(path), '.');
    return dot ? dot + 1 : "";
}

static bool holds_another_format(const char *path)
{
    static const char magic[] = "\x93NUMPY";
    char start[sizeof magic] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    const size_t length = fread(start, 1, sizeof magic - 1, file);
    fclose(file);
    return length > 0 && strcmp(start, magic) != 0;
}

/* Gauge files often have no extension, as in conf.1000, so the content is looked at too. */
static bool check_name_suits_numpy(struct job *job, const char *path)
{
    const struct path_text target = resolved(path);
    int format;
    if (read_choice(extension_of(path), other_formats, &format) ||
        read_choice(extension_of(target.text), other_formats, &format))
        return job_fail(job, "--out %s names a .%s file, but only NumPy is written; end it in .npy",
                        path, other_formats[format]);
    return is_name(extension_of(target.text), "npy") || !holds_another_format(path) ||
           job_fail(job, "--out %s would replace a file that is not NumPy's; give another path",
                    path);
}

static bool check_out(struct job *job, const struct options *options, struct named out)
{
    return check_inputs_are_kept(job, options, out) && check_writable(job, out) &&
           (out.at.patterns ? check_folder_of_vectors(job, options)
                            : check_name_suits_numpy(job, options->out));
}

bool check_destinations(struct job *job, const struct command *command,
                        const struct options *options)
{
    const struct named out = {OPT(OUT),
                              {options->out, command->saves_operator ? operator_files : NULL}};
    const struct named save = {OPT(SAVE), {options->save, hierarchy_files}};
    /* Rank 0 makes the files, and one rank spares a parallel file system many lookups. */
    if (job->rank == 0 && (!options->out || check_out(job, options, out)) && options->save &&
        check_inputs_are_kept(job, options, save) && check_writable(job, save))
        check_apart(job, out, save);
    return job_agree(job);
}
