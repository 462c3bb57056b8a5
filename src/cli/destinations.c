#include "src/cli/destinations.h"

#include "src/cli/paths.h"

/* The files of the two kinds of directory. They share no name, so one directory can be both. */
static const char *const operator_files[] = {"[VXY].npy", "Xinv.npy", "Yhat.npy", "manifest.json",
                                             NULL};
static const char *const hierarchy_files[] = {"V*.gen*.npy", "coordinates*.gen*.npy",
                                              "hierarchy.json", NULL};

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
    return !options->vectors || !options->out ||
           !is_same_file(parent_of(options->vectors).text, options->out) ||
           job_fail(job, "--out %s is the directory of --vectors %s; give another path",
                    options->out, options->vectors);
}

static bool check_nothing_is_lost(struct job *job, const struct command *command,
                                  const struct options *options)
{
    const struct named out = {OPT(OUT),
                              {options->out, command->saves_operator ? operator_files : NULL}};
    const struct named save = {OPT(SAVE), {options->save, hierarchy_files}};
    /* Rank 0 makes the files, and one rank spares a parallel file system many lookups. */
    if (job->rank == 0 && check_inputs_are_kept(job, options, out) &&
        check_inputs_are_kept(job, options, save) && check_apart(job, out, save))
        check_folder_of_vectors(job, options);
    return job_agree(job);
}

bool check_destinations(struct job *job, const struct command *command,
                        const struct options *options)
{
    starmg_status (*const check_out)(starmg_context *, const char *) =
        command->saves_operator ? starmg_operator_check_save : starmg_field_check_write;
    return check_nothing_is_lost(job, command, options) &&
           (!options->out || job_call(job, check_out(job->context, options->out))) &&
           (!options->save || job_call(job, starmg_solver_check_save(job->context, options->save)));
}
