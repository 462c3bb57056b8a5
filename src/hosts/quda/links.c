#include "src/hosts/quda/links.h"

#include <complex.h>
#include <pthread.h>
#include <string.h>

/* A run with a charm quark alternates between two values of epsilon. The latest set comes first. */
enum { KEPT_SETS = 2 };
static struct link_set sets[KEPT_SETS];
static uint64_t sets_made;

/* ---- Hashes ---- */

/* It is prime, so a sample meets every slice of a usual lattice. */
enum { SAMPLE_STRIDE = 61 };

/* Each step is one to one in the word, so a single change always shows. */
static uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

/* Of every stride-th site in a range. Four sums run side by side, to keep up with the memory. */
static uint64_t hash_of(struct links links, int64_t first, int64_t end, int stride)
{
    const size_t site_bytes = 72 * (links.precision == 1 ? sizeof(float) : sizeof(double));
    const char *const arrays[] = {links.fat, links.naik};
    uint64_t sums[4] = {links.precision, links.naik != NULL};
    for (int a = 0; a < 2 && arrays[a]; a++) {
        for (int64_t site = first; site < end; site += stride) {
            for (size_t at = 0; at < site_bytes; at += sizeof sums) {
                uint64_t words[4];
                memcpy(words, arrays[a] + site * site_bytes + at, sizeof words);
                for (int k = 0; k < 4; k++)
                    sums[k] = mixed(sums[k], words[k]);
            }
        }
    }
    return mixed(mixed(mixed(mixed(0, sums[0]), sums[1]), sums[2]), sums[3]);
}

static uint64_t sample_hash_of(struct links links)
{
    return hash_of(links, 0, host.sites, SAMPLE_STRIDE);
}

/* One core reads the links more slowly than a GPU does a short solve. */
enum { HASHING_THREADS = 8 };

struct hashing {
    struct links links;
    int64_t first, end;
    pthread_t thread;
    uint64_t hash;
};

static void *hash_part(void *argument)
{
    struct hashing *part = argument;
    part->hash = hash_of(part->links, part->first, part->end, 1);
    return NULL;
}

static void start_hashing(struct links links, struct hashing *parts)
{
    bool all_run = true;
    for (int k = 0; k < HASHING_THREADS; k++) {
        parts[k] = (struct hashing){links, .first = host.sites * k / HASHING_THREADS,
                                    .end = host.sites * (k + 1) / HASHING_THREADS};
        all_run &= pthread_create(&parts[k].thread, NULL, hash_part, &parts[k]) == 0;
    }
    if (!host_holds_on_all_ranks(all_run))
        host_stop("a thread cannot be started");
}

static uint64_t finish_hashing(struct hashing *parts)
{
    uint64_t hash = 0;
    for (int k = 0; k < HASHING_THREADS; k++) {
        pthread_join(parts[k].thread, NULL);
        hash = mixed(hash, parts[k].hash);
    }
    return hash;
}

/* ---- Sets ---- */

void links_drop_modes(struct link_set *set)
{
    for (int k = 0; k <= STARMG_INNER_DOUBLE; k++)
        if (set->cg[k] && set->modes)
            host_call(starmg_solver_deflate(set->cg[k], NULL));
    starmg_modes_destroy(set->modes);
    set->modes = NULL;
    set->wanted_modes = 0;
}

static void drop(struct link_set *set)
{
    for (int k = 0; k <= STARMG_INNER_DOUBLE; k++)
        starmg_solver_destroy(set->cg[k]);
    starmg_modes_destroy(set->modes);
    starmg_operator_destroy(set->op);
    *set = (struct link_set){0};
}

void links_drop_all_modes(void)
{
    for (int k = 0; k < KEPT_SETS; k++)
        links_drop_modes(&sets[k]);
}

void links_drop_all(void)
{
    for (int k = 0; k < KEPT_SETS; k++)
        drop(&sets[k]);
}

static starmg_operator *operator_of(const starmg_field *fat, const starmg_field *naik, double mass)
{
    const starmg_operator_options options = {.size = sizeof options,
                                             .type = naik ? STARMG_HISQ : STARMG_STAGGERED,
                                             .mass = mass,
                                             .fat_links = fat,
                                             .long_links = naik};
    starmg_operator *op;
    host_call(starmg_operator_create(host.context, &options, &op));
    return op;
}

starmg_operator *links_with_mass(const struct link_set *set, double mass)
{
    starmg_operator_info info = {.size = sizeof info};
    const starmg_field *fat, *naik = NULL;
    host_call(starmg_operator_describe(set->op, &info));
    host_call(starmg_operator_field(set->op, STARMG_PART_LINKS, &fat));
    if (info.type == STARMG_HISQ)
        host_call(starmg_operator_field(set->op, STARMG_PART_LONG_LINKS, &naik));
    return operator_of(fat, naik, mass);
}

static void import(struct link_set *set, struct links links)
{
    drop(set);
    starmg_field *fat = host_links(links.precision, links.fat),
                 *naik = links.naik ? host_links(links.precision, links.naik) : NULL;
    *set = (struct link_set){.op = operator_of(fat, naik, 0),
                             .number = ++sets_made,
                             .sample_hash = sample_hash_of(links)};
    starmg_field_destroy(fat);
    starmg_field_destroy(naik);
}

/* Brings to the front the set whose sample matches, or else the oldest. */
static bool choose_set(uint64_t sample_hash)
{
    int k = 0;
    bool matches;
    while (!(matches = host_holds_on_all_ranks(sets[k].op && sets[k].sample_hash == sample_hash)) &&
           k < KEPT_SETS - 1)
        k++;
    const struct link_set chosen = sets[k];
    memmove(sets + 1, sets, k * sizeof *sets);
    sets[0] = chosen;
    return matches;
}

starmg_status links_run(struct links links, link_job *job, void *data)
{
    host_require_open();
    host_real_bytes(links.precision);
    if (!host_holds_on_all_ranks(links.fat != NULL))
        host_stop("the fat links are NULL");
    struct hashing parts[HASHING_THREADS];
    start_hashing(links, parts);
    const bool is_known = choose_set(sample_hash_of(links));
    if (!is_known)
        import(sets, links);
    starmg_status status = job(sets, data);
    const uint64_t hash = finish_hashing(parts);
    if (is_known && !host_holds_on_all_ranks(hash == sets->whole_hash)) {
        import(sets, links);
        status = job(sets, data);
    }
    sets->whole_hash = hash;
    return status;
}

/* ---- Telling gauge fields apart ---- */

struct glimpse links_glimpse(struct links links)
{
    struct glimpse glimpse;
    for (int k = 0; k < GLIMPSED_LINKS; k++) {
        const int64_t first = 9 * (4 * (host.sites * k / GLIMPSED_LINKS) + k % 4);
        for (int j = 0; j < 9; j++) {
            const float *f = (const float *)links.fat + 2 * (first + j);
            const double *d = (const double *)links.fat + 2 * (first + j);
            glimpse.link[k][j] = links.precision == 1 ? (starmg_complex_d){f[0], f[1]}
                                                      : (starmg_complex_d){d[0], d[1]};
        }
    }
    return glimpse;
}

static double complex overlap(const starmg_complex_d *a, const starmg_complex_d *b)
{
    double complex sum = 0;
    for (int j = 0; j < 9; j++)
        sum += (a[j].re - I * a[j].im) * (b[j].re + I * b[j].im);
    return sum;
}

bool links_are_related(const struct glimpse *a, const struct glimpse *b)
{
    const double least_cosine2 = 0.99;
    bool are_parallel = true;
    for (int k = 0; k < GLIMPSED_LINKS; k++) {
        const double size = cabs(overlap(a->link[k], b->link[k]));
        are_parallel &= size * size >= least_cosine2 * creal(overlap(a->link[k], a->link[k]) *
                                                             overlap(b->link[k], b->link[k]));
    }
    return host_holds_on_all_ranks(are_parallel);
}
