/* The table of options, and the parser and help text that are driven by it. */
#include "src/cli/options.h"

#include "src/cli/output.h"
#include "src/cli/values.h"

#include <stdio.h>
#include <string.h>

const char *const operator_names[] = {[STARMG_WILSON] = "wilson",
                                      [STARMG_CLOVER] = "clover",
                                      [STARMG_TWISTED_MASS] = "twisted-mass",
                                      [STARMG_TWISTED_CLOVER] = "twisted-clover",
                                      [STARMG_STAGGERED] = "staggered",
                                      [STARMG_ASQTAD] = "asqtad",
                                      [STARMG_HISQ] = "hisq",
                                      [STARMG_COARSE] = "coarse",
                                      [OPERATOR_ALL] = "all",
                                      NULL};
const char *const precision_names[] = {"double", "single", "half", "quarter", NULL};
const char *const site_names[] = {"both", "even", "odd", NULL};
const char *const graph_names[] = {"fused", "staged", NULL};
const char *const coarsening_names[] = {"plain", "even-odd", "kd", NULL};
const char *const method_names[] = {"mg", "bicgstab", "cg", NULL};
static const char *const boundary_names[] = {"antiperiodic", "periodic", NULL};
static const char *const parity_names[] = {"even", "odd", NULL};

enum { MAX_COUNT = 1000000, MAX_LIST = STARMG_MAX_LEVELS - 1 };

/* The library reads a zero as "use the default", so some options must not be zero. */
enum value_kind {
    FLAG,
    TEXT,
    CHOICE,
    EXTENTS,
    INTEGER,
    SEED,
    BYTES,
    REAL,
    NONZERO,
    POSITIVE,
    REALS,
    EXTENTS_LIST,
    INTEGER_LIST,
    REAL_LIST
};

struct option_row {
    const char *name;
    const char *placeholder;
    const char *help;
    enum value_kind kind;
    size_t offset;
    const char *const *choices;
    int least, most;
};

#define VALUE(value_kind, member) .kind = (value_kind), .offset = offsetof(struct options, member)

static const struct option_row table[OPTION_COUNT] = {
    [OPTION_GAUGE] = {"gauge", "FILE", "gauge field; its content tells the format",
                      VALUE(TEXT, gauge)},
    [OPTION_DIMS] = {"dims", "XxYxZxT", "extents, for a file that states none",
                     VALUE(EXTENTS, dims)},
    [OPTION_GENERATE] = {"generate", "XxYxZxT", "generate a quenched field instead",
                         VALUE(EXTENTS, generate)},
    [OPTION_BETA] = {"beta", "B", "coupling of the generated field (6.0)", VALUE(POSITIVE, beta)},
    [OPTION_SWEEPS] = {"sweeps", "N", "heatbath sweeps of the generated field (80)",
                       VALUE(INTEGER, sweeps), .least = 1, .most = MAX_COUNT},
    [OPTION_LATTICE] = {"lattice", "XxYxZxT", "extents of the operator's lattice",
                        VALUE(EXTENTS, lattice)},
    [OPTION_KERNEL] = {"kernel", "NAME", "what to time", VALUE(TEXT, kernel)},
    [OPTION_REPEAT] = {"repeat", "N", "timed samples", VALUE(INTEGER, repeat), .least = 1,
                       .most = MAX_COUNT},
    [OPTION_BLOCKING] = {"blocking", "", "wait for the results of each call", .kind = FLAG},
    [OPTION_SUBMISSION] = {"submission", "", "time only the submission of the tasks", .kind = FLAG},
    [OPTION_SCHEDULERS] = {"schedulers", "A,B,...", "a row for each of these policies, or for all",
                           VALUE(TEXT, schedulers)},
    [OPTION_SITES] = {"sites", "PARITY", "that the spinors hold: even, odd or both",
                      VALUE(CHOICE, sites), .choices = site_names},
    [OPTION_SLICES] = {"slices", "LS", "extent of a fifth dimension (1)", VALUE(INTEGER, slices),
                       .least = 1, .most = STARMG_MAX_VECTORS},
    [OPTION_NX] = {"nx", "N", "fields x of a block operation (8)", VALUE(INTEGER, nx), .least = 1,
                   .most = STARMG_MAX_BLOCK},
    [OPTION_NY] = {"ny", "M", "fields y of a block operation (8)", VALUE(INTEGER, ny), .least = 1,
                   .most = STARMG_MAX_BLOCK},
    [OPTION_OPERATOR] = {"operator", "NAME",
                         "wilson, clover, twisted-mass, twisted-clover, staggered, asqtad, hisq, "
                         "coarse",
                         VALUE(CHOICE, type), .choices = operator_names},
    [OPTION_KAPPA] = {"kappa", "K", "hopping parameter, 1 / (8 + 2 m0)", VALUE(NONZERO, kappa)},
    [OPTION_CSW] = {"csw", "C", "clover coefficient (1)", VALUE(REAL, csw)},
    [OPTION_CSW_TIME] = {"csw-time", "C", "clover coefficient of the space-time planes (csw)",
                         VALUE(NONZERO, csw_time)},
    [OPTION_CLOVER] = {"clover", "C.npy", "the whole clover term, in place of --csw",
                       VALUE(TEXT, clover)},
    [OPTION_MU] = {"mu", "M", "twisted mass", VALUE(REAL, mu)},
    [OPTION_ANISOTROPY] = {"anisotropy", "W", "weight of the spatial hops (1)",
                           VALUE(POSITIVE, anisotropy)},
    [OPTION_INVERSE_ON_THE_FLY] = {"inverse-on-the-fly", "",
                                   "solve for the clover inverse at each use, to save memory",
                                   .kind = FLAG},
    [OPTION_MASS] = {"mass", "M", "staggered mass; the site term is 2 M", VALUE(REAL, mass)},
    [OPTION_U0] = {"u0", "U", "asqtad's tadpole factor (1)", VALUE(POSITIVE, u0)},
    [OPTION_FAT_LINKS] = {"fat-links", "F.npy", "staggered one-hop links, used as given",
                          VALUE(TEXT, fat_links)},
    [OPTION_LONG_LINKS] = {"long-links", "L.npy", "staggered three-hop links, used as given",
                           VALUE(TEXT, long_links)},
    [OPTION_FROM] = {"from", "DIR", "where a coarse operator's X.npy and Y.npy are",
                     VALUE(TEXT, from)},
    [OPTION_COLOURS] = {"colours", "N", "of a coarse operator", VALUE(INTEGER, colours), .least = 1,
                        .most = STARMG_MAX_VECTORS},
    [OPTION_BOUNDARY_T] = {"boundary-t", "KIND", "antiperiodic (the default) or periodic",
                           VALUE(CHOICE, boundary_t), .choices = boundary_names},
    [OPTION_BOUNDARY] = {"boundary", "X,Y,Z,T",
                         "boundary phase of each axis, in units of pi (0,0,0,1)",
                         VALUE(REALS, boundary)},
    [OPTION_IN] = {"in", "A.npy", "spinor to apply the operator to", VALUE(TEXT, in)},
    [OPTION_DAGGER] = {"dagger", "", "use the adjoint", .kind = FLAG},
    [OPTION_SCHUR] = {"schur", "PARITY", "use the Schur operator of the even or odd sites",
                      VALUE(CHOICE, schur), .choices = parity_names},
    [OPTION_ASYMMETRIC] = {"asymmetric", "", "use the Schur form A - H A^-1 H", .kind = FLAG},
    [OPTION_BLOCK] = {"block", "XxYxZxT", "extents of an aggregate", VALUE(EXTENTS, block)},
    [OPTION_NVEC] = {"nvec", "N", "number of null vectors", VALUE(INTEGER, nvec), .least = 1,
                     .most = STARMG_MAX_VECTORS},
    [OPTION_VECTORS] = {"vectors", "V.npy", "take these null vectors instead of finding them",
                        VALUE(TEXT, vectors)},
    [OPTION_RELAX_ITERATIONS] = {"relax-iterations", "N",
                                 "most iterations on the null vectors (50); 0 leaves them random",
                                 VALUE(INTEGER, relax_iterations), .least = 0, .most = MAX_COUNT},
    [OPTION_EVEN_ODD] = {"even-odd", "", "coarsen A^-1 M", .kind = FLAG},
    [OPTION_KD] = {"kd", "", "use K M, the Kahler-Dirac preconditioned operator", .kind = FLAG},
    [OPTION_MU_FACTOR] = {"mu-factor", "F", "add 2 i kappa mu F g5 to X", VALUE(REAL, mu_factor)},
    [OPTION_ALLOW_TRUNCATION] = {"allow-truncation", "",
                                 "drop long links where aggregates are shorter than 3",
                                 .kind = FLAG},
    [OPTION_GRAPH] = {"graph", "NAME", "fused (the default) or staged", VALUE(CHOICE, graph),
                      .choices = graph_names},
    [OPTION_INVERSE] = {"inverse", "", "also compute Xinv and Yhat", .kind = FLAG},
    [OPTION_SOURCE] = {"source", "B.npy", "a spinor or a batch of them; or the word point",
                       VALUE(TEXT, source)},
    [OPTION_SOURCES] = {"sources", "N", "random sources that are solved together (1)",
                        VALUE(INTEGER, sources), .least = 1, .most = STARMG_MAX_SOURCES},
    [OPTION_NORMAL] = {"normal", "", "use F^+ F, for the form F that the other options give",
                       .kind = FLAG},
    [OPTION_GUESS] = {"guess", "X.npy", "start from this solution", VALUE(TEXT, guess)},
    [OPTION_SOLVER] = {"solver", "NAME", "mg (the default), bicgstab or cg", VALUE(CHOICE, method),
                       .choices = method_names},
    [OPTION_COMPARE] = {"compare", "", "also solve with BiCGStab, or CG for staggered types",
                        .kind = FLAG},
    [OPTION_TOL] = {"tol", "T", "on each source's relative residual (1e-10)", VALUE(POSITIVE, tol)},
    [OPTION_MAX_ITERATIONS] = {"max-iterations", "N", "limit on the outer iterations (10000)",
                               VALUE(INTEGER, max_iterations), .least = 1, .most = INT32_MAX},
    [OPTION_LEVELS] = {"levels", "N", "levels of multigrid (chosen to suit the lattice)",
                       VALUE(INTEGER, hierarchy.levels), .least = 2, .most = STARMG_MAX_LEVELS},
    [OPTION_BLOCKS] = {"block", "XxYxZxT,...",
                       "extents of an aggregate, on each level from the finest",
                       VALUE(EXTENTS_LIST, hierarchy.block)},
    [OPTION_NVECS] = {"nvec", "N,...", "null vectors, likewise",
                      VALUE(INTEGER_LIST, hierarchy.vectors), .least = 1,
                      .most = STARMG_MAX_VECTORS},
    [OPTION_MU_FACTORS] = {"mu-factor", "F,...",
                           "add 2 i kappa mu F g5 to the next level's X, likewise",
                           VALUE(REAL_LIST, hierarchy.mu_factor)},
    [OPTION_SETUP_ITERATIONS] = {"setup-iterations", "N,...",
                                 "applications of the operator to the vectors, likewise",
                                 VALUE(INTEGER_LIST, hierarchy.setup_iterations), .least = 1,
                                 .most = MAX_COUNT},
    [OPTION_BOOTSTRAP] = {"bootstrap", "N", "times that multigrid improves its own vectors (0)",
                          VALUE(INTEGER, hierarchy.bootstrap_iterations), .least = 0,
                          .most = MAX_COUNT},
    [OPTION_SMOOTHING] = {"smoothing", "N,...",
                          "degree of the smoother, on each level from the finest",
                          VALUE(INTEGER_LIST, hierarchy.smoothing), .least = 1,
                          .most = STARMG_MAX_SMOOTHING},
    [OPTION_KRYLOV] = {"krylov", "N,...",
                       "iterations before a restart, then in a visit to each coarse level",
                       VALUE(INTEGER_LIST, hierarchy.krylov), .least = 1,
                       .most = STARMG_MAX_KRYLOV},
    [OPTION_COARSE_TOL] = {"coarse-tol", "T,...", "the fall in the residual that ends such a visit",
                           VALUE(REAL_LIST, hierarchy.coarse_tolerance[1])},
    [OPTION_SAVE] = {"save", "DIR", "save the multigrid setup there", VALUE(TEXT, save)},
    [OPTION_LOAD] = {"load", "DIR", "take a saved setup", VALUE(TEXT, load)},
    [OPTION_ALLOW_OTHER_OPERATOR] = {"allow-other-operator", "",
                                     "even if it was made for other links or parameters",
                                     .kind = FLAG},
    [OPTION_OUT] = {"out", "PATH", "where to write the result", VALUE(TEXT, out)},
    [OPTION_PRECISION] = {"precision", "NAME", "of stored fields: double, single, half or quarter",
                          VALUE(CHOICE, precision), .choices = precision_names},
    [OPTION_RANKS] = {"ranks", "XxYxZxT", "process grid (chosen to suit the lattice)",
                      VALUE(EXTENTS, ranks)},
    [OPTION_PLAN_RANKS] = {"for-ranks", "XxYxZxT",
                           "plan for this grid of ranks like the present ones",
                           VALUE(EXTENTS, plan_ranks)},
    [OPTION_MEMORY_CAP] = {"memory-cap", "SIZE",
                           "most memory on each GPU, or on a rank that has none",
                           VALUE(BYTES, memory_cap)},
    [OPTION_SEED] = {"seed", "S", "seed of every random number (0)", VALUE(SEED, seed)},
    [OPTION_JSON] = {"json", "", "print one JSON object, and no progress", .kind = FLAG},
    [OPTION_QUIET] = {"quiet", "", "print no progress", .kind = FLAG},
    [OPTION_VERBOSE] = {"verbose", "", "print the library's log of each rank", .kind = FLAG},
    [OPTION_HELP] = {"help", "", "print this text", .kind = FLAG},
};

const char *option_name(option_set set)
{
    enum option option = 0;
    while (option < OPTION_COUNT - 1 && !(set & OPTION_BIT(option)))
        option++;
    return table[option].name;
}

static bool read_value(const struct option_row *row, const char *text, void *member)
{
    switch (row->kind) {
    case FLAG:
        return false;
    case TEXT:
        *(const char **)member = text;
        return *text != '\0';
    case CHOICE:
        return read_choice(text, row->choices, member);
    case EXTENTS:
        return read_extents(text, member);
    case INTEGER:
        return read_int(text, row->least, row->most, member);
    case SEED:
        return read_unsigned(text, member);
    case BYTES:
        return read_bytes(text, member);
    case REAL:
        return read_real(text, member);
    case NONZERO:
        return read_real(text, member) && *(double *)member != 0;
    case POSITIVE:
        return read_real(text, member) && *(double *)member > 0;
    case REALS:
        return read_real_list(text, 4, member) == 4;
    case EXTENTS_LIST:
        return read_extents_list(text, MAX_LIST, member);
    case INTEGER_LIST:
        return read_int_list(text, MAX_LIST, row->least, row->most, member);
    case REAL_LIST:
        return read_real_list(text, MAX_LIST, member) > 0;
    }
    return false;
}

static struct short_text expected_value(const struct option_row *row)
{
    static const char *const descriptions[] = {
        [FLAG] = "no value",
        [TEXT] = "a name",
        [SEED] = "a whole number from 0 to 2^64 - 1",
        [BYTES] = "a size with its unit, as in 500M or 7.5GiB",
        [REAL] = "a finite number",
        [NONZERO] = "a finite number other than 0",
        [POSITIVE] = "a finite number above 0",
        [REALS] = "four finite numbers, as in 0,0,0,1",
        [EXTENTS_LIST] = "four extents for each level, as in 4x4x4x4,2x2x2x2",
        [REAL_LIST] = "a finite number for each level, joined by commas",
    };
    struct short_text result;
    if (row->kind == CHOICE)
        result = choices_text(row->choices);
    else if (row->kind == INTEGER)
        snprintf(result.text, sizeof result.text, "a whole number from %d to %d", row->least,
                 row->most);
    else if (row->kind == INTEGER_LIST)
        snprintf(result.text, sizeof result.text,
                 "a whole number from %d to %d for each level, joined by commas", row->least,
                 row->most);
    else if (row->kind == EXTENTS)
        snprintf(result.text, sizeof result.text, "four extents from 1 to %d, as in 4x4x4x8",
                 STARMG_MAX_EXTENT);
    else
        snprintf(result.text, sizeof result.text, "%s", descriptions[row->kind]);
    return result;
}

static bool is_option(const char *word)
{
    return strncmp(word, "--", 2) == 0;
}

/* The option that "--name" or "--name=value" means, or OPTION_COUNT. Two options may share a name
 * if no command takes both. */
static enum option find_option(const char *word, option_set accepted)
{
    if (strcmp(word, "-h") == 0)
        return OPTION_HELP;
    if (!is_option(word))
        return OPTION_COUNT;
    const char *name = word + 2;
    enum option found = OPTION_COUNT;
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (matches_name(name, strcspn(name, "="), table[option].name) &&
            !(accepted & OPTION_BIT(found)))
            found = option;
    return found;
}

/* Takes the value from after the = of `word`, or else from the front of *rest. */
static bool take_value(struct job *job, const struct option_row *row, const char *word,
                       char ***rest, struct options *options)
{
    const char *equals = strchr(word, '=');
    if (!equals && row->kind == FLAG)
        return true;
    if (!equals && (!**rest || is_option(**rest)))
        return job_fail(job, "--%s lacks its value; give it %s", row->name,
                        expected_value(row).text);
    const char *text = equals ? equals + 1 : *(*rest)++;
    return read_value(row, text, (char *)options + row->offset) ||
           job_fail(job, "--%s takes %s, not '%s'", row->name, expected_value(row).text, text);
}

bool read_options(struct job *job, const char *command, option_set accepted, char **words,
                  struct options *options)
{
    while (*words) {
        const char *word = *words++;
        const enum option option = find_option(word, accepted);
        if (option == OPTION_COUNT)
            return job_fail(job, "%s '%s'; see starmg %s --help",
                            *word == '-' ? "unknown option" : "unexpected argument", word, command);
        const struct option_row *row = &table[option];
        if (!(accepted & OPTION_BIT(option)))
            return job_fail(job, "--%s does not apply to starmg %s; leave it out", row->name,
                            command);
        if (given(options, OPTION_BIT(option)))
            return job_fail(job, "--%s is given twice; keep one", row->name);
        options->given |= OPTION_BIT(option);
        if (!take_value(job, row, word, &words, options))
            return false;
    }
    return true;
}

void print_options_help(struct job *job, option_set set)
{
    enum { SYNTAX_WIDTH = 21 };
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_row *row = &table[option];
        if (set & OPTION_BIT(option))
            print_text(job, "  --%s %-*s %s\n", row->name, SYNTAX_WIDTH - (int)strlen(row->name),
                       row->placeholder, row->help);
    }
}
