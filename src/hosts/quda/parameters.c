#include "src/hosts/quda/parameters.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { QUDA_LEVELS = 5, USUAL_LEVELS = 4, MOST_WORDS = 6 };

/* QUDA's smoothing steps are those of a Krylov method on a small level. One stands for so many
 * applications of StarMG's polynomial. */
enum { APPLICATIONS_PER_STEP = 4 };

/* A line of the file. */
struct line {
    const char *path;
    int number, count;
    char *word[MOST_WORDS];
};

struct reading {
    struct parameters p;
    int levels;                /* QUDA's; zero unless the file gives them */
    int keeps_fine_lattice;    /* in the Kahler-Dirac step, which otherwise blocks it by 2^4 */
    int steps[QUDA_LEVELS][2]; /* of smoothing, before and after */
};

static void remark(const struct line *line, const char *why)
{
    host_warn("%s, line %d: %s %s", line->path, line->number, line->word[0], why);
}

/* ---- Values. Each reader says so if it has none. ---- */

static bool read_number(const struct line *line, int k, double least, double most, double *value)
{
    char *end = NULL, why[128];
    *value = k < line->count ? strtod(line->word[k], &end) : 0;
    if (end && !*end && *value >= least && *value <= most && (most <= 1 || *value == floor(*value)))
        return true;
    snprintf(why, sizeof why, "is ignored: its value %d must be a number from %g to %g", k, least,
             most);
    remark(line, why);
    return false;
}

static bool read_count(const struct line *line, int k, int least, int most, int *count)
{
    double value;
    if (!read_number(line, k, least, most, &value))
        return false;
    *count = (int)value;
    return true;
}

static bool has_word(const struct line *line, int k)
{
    if (k >= line->count)
        remark(line, "is ignored: it lacks a value");
    return k < line->count;
}

/* As in QUDA, the first letter decides. */
static void read_flag(const struct line *line, int *flag)
{
    if (strchr("tTfF", *line->word[1]))
        *flag = strchr("tT", *line->word[1]) != NULL;
    else
        remark(line, "is ignored: it takes true or false");
}

static void read_path(const struct line *line, char *path)
{
    if (line->count > 3)
        remark(line, "is ignored: its path cannot have spaces");
    else if (has_word(line, 2))
        snprintf(path, PATH_MAX, "%s", line->word[2]);
}

static bool is_key(const struct line *line, const char *key)
{
    return strcasecmp(line->word[0], key) == 0;
}

static bool is_among(const struct line *line, const char *const *keys)
{
    while (*keys && !is_key(line, *keys))
        keys++;
    return *keys != NULL;
}

/* ---- Keys ---- */

static const char *const general_keys[] = {"mg_levels",        "optimized_kd",
                                           "allow_truncation", "preconditioner_precision",
                                           "verify_results",   NULL};
static const char *const level_keys[] = {"geo_block_size",
                                         "nvec",
                                         "setup_maxiter",
                                         "nu_pre",
                                         "nu_post",
                                         "coarse_solver_tol",
                                         "coarse_solver_maxiter",
                                         "mg_vec_infile",
                                         "mg_vec_outfile",
                                         NULL};
static const char *const idle_keys[] = {"setup_inv",
                                        "setup_tol",
                                        "setup_ca_basis_size",
                                        "mg_vec_partfile",
                                        "mg_verbosity",
                                        "coarse_solve_type",
                                        "coarse_solver",
                                        "coarse_solver_ca_basis_size",
                                        "smoother_type",
                                        "use_mma",
                                        "dagger_approximation",
                                        "deflate_n_ev",
                                        "deflate_n_kr",
                                        "deflate_max_restarts",
                                        "deflate_tol",
                                        "deflate_use_poly_acc",
                                        "deflate_a_min",
                                        "deflate_poly_deg",
                                        "deflate_vec_partfile",
                                        "deflate_block_size",
                                        "block_solver_batch_size",
                                        NULL};

static void take_general(struct reading *r, const struct line *line)
{
    if (is_key(line, "mg_levels"))
        read_count(line, 1, 3, QUDA_LEVELS, &r->levels);
    else if (is_key(line, "optimized_kd") && strcasecmp(line->word[1], "drop") == 0)
        r->keeps_fine_lattice = true;
    else if (is_key(line, "optimized_kd"))
        read_flag(line, &r->keeps_fine_lattice);
    else if (is_key(line, "allow_truncation"))
        read_flag(line, &r->p.options.allow_truncation);
    else if (is_key(line, "verify_results"))
        read_flag(line, &r->p.verifies);
    else if (strcasecmp(line->word[1], "half") == 0)
        r->p.options.inner_precision = STARMG_INNER_HALF;
    else if (strcasecmp(line->word[1], "single") == 0)
        r->p.options.inner_precision = STARMG_INNER_SINGLE;
    else
        remark(line, "is ignored: it takes single or half");
}

static void take_block(struct reading *r, const struct line *line, int l)
{
    int block[4];
    for (int mu = 0; mu < 4; mu++)
        if (!read_count(line, 2 + mu, 1, STARMG_MAX_EXTENT, &block[mu]))
            return;
    for (int mu = 0; mu < 4; mu++)
        r->p.options.block[l][mu] = block[mu] * (l == 0 && !r->keeps_fine_lattice ? 2 : 1);
}

/* For StarMG's level l. False if the key has no effect there. */
static bool take_on_level(struct reading *r, const struct line *line, int l)
{
    starmg_solver_options *o = &r->p.options;
    const bool is_last = l == (r->levels ? r->levels : USUAL_LEVELS) - 2;
    double tolerance;
    if (is_key(line, "geo_block_size") && !is_last)
        take_block(r, line, l);
    else if (is_key(line, "nvec"))
        read_count(line, 2, !is_last, is_last ? STARMG_MAX_MODES : STARMG_MAX_VECTORS,
                   is_last ? &o->deflation : &o->vectors[l]);
    else if (is_key(line, "setup_maxiter") && !is_last)
        read_count(line, 2, 1, 1000000, &o->setup_iterations[l]);
    else if ((is_key(line, "nu_pre") || is_key(line, "nu_post")) && !is_last)
        read_count(line, 2, 0, 1000, &r->steps[l][is_key(line, "nu_post")]);
    else if (is_key(line, "coarse_solver_tol") && l > 0)
        o->coarse_tolerance[l] = read_number(line, 2, 0, 0.99, &tolerance) ? tolerance : 0;
    else if (is_key(line, "coarse_solver_maxiter") && l > 0)
        read_count(line, 2, 1, 1000000, &o->krylov[l]);
    else if ((is_key(line, "mg_vec_infile") || is_key(line, "mg_vec_outfile")) && l == 0)
        read_path(line, is_key(line, "mg_vec_infile") ? r->p.load : r->p.save);
    else
        return false;
    return true;
}

static void take_by_level(struct reading *r, const struct line *line)
{
    int level;
    if (read_count(line, 1, 0, QUDA_LEVELS - 1, &level) &&
        (level == 0 || level >= (r->levels ? r->levels : USUAL_LEVELS) ||
         !take_on_level(r, line, level - 1)))
        remark(line, "has no effect on that level");
}

/* What a level is depends on the general keys, so those are read in a first pass. */
static void take_line(struct reading *r, const struct line *line, int pass)
{
    const bool is_general = is_among(line, general_keys);
    if (is_general != (pass == 0))
        return;
    if (is_general && has_word(line, 1))
        take_general(r, line);
    else if (is_among(line, level_keys))
        take_by_level(r, line);
    else if (!is_general)
        remark(line, is_among(line, idle_keys) ? "has no effect in StarMG" : "is not a known key");
}

/* ---- The file ---- */

/* An editor may have put a byte order mark before the first line. */
static void split(char *text, struct line *line)
{
    static const char blanks[] = " \t\r\n\v\f", mark[] = "\xEF\xBB\xBF";
    char *rest, *word = strtok_r(text + (strncmp(text, mark, 3) == 0 ? 3 : 0), blanks, &rest);
    for (line->count = 0; word && *word != '#' && line->count < MOST_WORDS;
         word = strtok_r(NULL, blanks, &rest))
        line->word[line->count++] = word;
}

/* A line ends with LF, CR LF or CR. */
static void take_lines(struct reading *r, const char *path, const char *text, int pass)
{
    for (struct line line = {.path = path, .number = 1}; *text; line.number++) {
        char words[2 * PATH_MAX];
        const size_t length = strcspn(text, "\r\n");
        snprintf(words, sizeof words, "%.*s", (int)length, text);
        split(words, &line);
        if (line.count > 0)
            take_line(r, &line, pass);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

/* Returns errno's value, or zero. */
static int read_file(struct reading *r, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return errno;
    char *text = NULL;
    size_t room = 0;
    /* This stops early at a zero byte, which no plain text has. */
    const ssize_t length = getdelim(&text, &room, '\0', file);
    const int failure = ferror(file) ? errno : feof(file) ? 0 : EILSEQ;
    for (int pass = 0; pass < 2 && !failure && length > 0; pass++)
        take_lines(r, path, text, pass);
    free(text);
    fclose(file);
    return failure;
}

struct parameters parameters_read(const char *path)
{
    struct reading r = {.p.options = {.size = sizeof r.p.options, .method = STARMG_AUTOMATIC},
                        .keeps_fine_lattice = true};
    starmg_solver_options *o = &r.p.options;
    int failure = host.rank != 0 ? 0 : path ? read_file(&r, path) : ENOENT;
    MPI_Bcast(&failure, 1, MPI_INT, 0, host.comm);
    if (failure)
        host_stop("the multigrid parameters in '%s' cannot be read: %s", path ? path : "",
                  failure == EILSEQ ? "the file is UTF-16 or binary; save it as UTF-8"
                                    : strerror(failure));
    o->levels = r.levels ? r.levels - 1 : 0;
    for (int l = 0; l < QUDA_LEVELS; l++) {
        o->smoothing[l] = (int)fmin(APPLICATIONS_PER_STEP * (r.steps[l][0] + r.steps[l][1]),
                                    STARMG_MAX_SMOOTHING);
        o->krylov[l] = (int)fmin(o->krylov[l], STARMG_MAX_KRYLOV);
    }
    MPI_Bcast(&r.p, sizeof r.p, MPI_BYTE, 0, host.comm);
    return r.p;
}
