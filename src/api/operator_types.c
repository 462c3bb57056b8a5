/* starmg_operator_create: the table of operator types, and how each makes its fields. */
#include "graphs/copy.h"
#include "graphs/dirac.h"
#include "graphs/fermions.h"
#include "runtime/spares.h"
#include "src/api/identity.h"
#include "src/api/objects.h"
#include "src/api/thin_links.h"

/* Groups of members of the options. */
enum {
    THIN = 1,
    KAPPA = 2,
    ANISOTROPY = 4,
    TWIST = 8,
    CLOVER = 16,
    MASS = 32,
    NAIK = 64,
    TADPOLE = 128,
    MATRICES = 256,
    TIME_BOUNDARY = 512,
    ON_THE_FLY = 1024,
    ODD_SHIFT = 2048,
    FLAVOURS = 4096,
    NAIK_EPSILON = 8192,
    WILSON = THIN | KAPPA | ANISOTROPY | TIME_BOUNDARY,
    DOUBLET = THIN | KAPPA | ANISOTROPY | TWIST | ODD_SHIFT | FLAVOURS
};

struct type {
    const char *name;
    unsigned uses;
    void (*build)(const starmg_operator_options *, struct layout, struct dirac *);
};

static double or_default(double value, double otherwise)
{
    return value != 0 ? value : otherwise;
}

static struct field stored(const starmg_operator_options *o, const struct field *field,
                           struct layout layout, const char *what)
{
    return checked_copy_of(field, layout, (enum precision)o->precision, what);
}

/* All zeros if time is periodic. */
static struct boundary_terms boundary_terms_of(const starmg_operator_options *o)
{
    if (o->time_boundary == STARMG_TIME_PERIODIC)
        return (struct boundary_terms){0};
    const double cf = or_default(o->cf, 1);
    return (struct boundary_terms){.last_time = o->gauge->spec.dims[3] -
                                                (o->time_boundary == STARMG_TIME_OPEN ? 2 : 1),
                                   .first = 2 * o->kappa * (cf - 1),
                                   .last = 2 * o->kappa * (or_default(o->cf_prime, cf) - 1)};
}

static bool ends_in_sf(const starmg_operator_options *o)
{
    return o->time_boundary == STARMG_TIME_SF || o->time_boundary == STARMG_TIME_OPEN_SF;
}

static struct final_links final_links_of(const starmg_operator_options *o)
{
    const double phi[3] = {o->phi_prime[0], o->phi_prime[1], -o->phi_prime[0] - o->phi_prime[1]};
    struct final_links links = {.exist = ends_in_sf(o)};
    for (int axis = 0; axis < 3; axis++) {
        for (int colour = 0; colour < 3; colour++) {
            const double angle = phi[colour] / o->gauge->spec.dims[axis];
            links.diagonal[axis][colour] = d_make(cos(angle), sin(angle));
        }
    }
    return links;
}

static struct field thin_links(const starmg_operator_options *o, struct layout layout,
                               enum family family)
{
    const struct field thin = copy_or_view(o->gauge->data, layout, DOUBLE);
    check_thin_links(o, &thin, family_traits(family)->has_open_boundaries);
    return thin;
}

static struct field stored_with_factors(const starmg_operator_options *o, const struct field *links,
                                        int reach, bool staggered)
{
    const double w = or_default(o->anisotropy, 1);
    struct link_factors factors = {.weight = {w, w, w, 1},
                                   .spread = o->spread_boundary,
                                   .staggered = staggered,
                                   .last_time = boundary_terms_of(o).last_time};
    memcpy(factors.boundary, o->boundary, sizeof factors.boundary);
    TEMPORARY struct field weighted = links_with_factors(links, factors, reach);
    return stored(o, &weighted, weighted.layout, "the links");
}

/* The operator with C = 1. */
static struct dirac wilson_hops(const starmg_operator_options *o, const struct field *thin)
{
    const bool is_doublet = o->type == STARMG_DOUBLET || o->type == STARMG_CLOVER_DOUBLET;
    return (struct dirac){.family = WILSON_FAMILY,
                          .half_rows = (1 + is_doublet) * CLOVER_BLOCK,
                          .hops = ALL_AXES,
                          .kappa = o->kappa,
                          .scalar = 1,
                          .twist = 2 * o->kappa * o->mu,
                          .odd_twist = 2 * o->kappa * o->odd_shift,
                          .is_doublet = is_doublet,
                          .epsilon = 2 * o->kappa * o->epsilon,
                          .links = {stored_with_factors(o, thin, 1, false)},
                          .symmetric = !is_doublet && o->odd_shift == 0,
                          .inverse_on_the_fly = o->inverse_on_the_fly};
}

static struct field stored_site_term(const starmg_operator_options *o, const struct field *term)
{
    return checked_copy_of(term, term->layout, arithmetic_of((enum precision)o->precision),
                           "the clover term");
}

static void build_wilson(const starmg_operator_options *o, struct layout layout, struct dirac *op)
{
    TEMPORARY struct field thin = thin_links(o, layout, WILSON_FAMILY);
    *op = wilson_hops(o, &thin);
    const struct boundary_terms terms = boundary_terms_of(o);
    if (terms.first != 0 || terms.last != 0) {
        TEMPORARY struct field term = clover_of_boundary(&thin, terms);
        op->site = stored_site_term(o, &term);
    }
}

static struct field clover_term(const starmg_operator_options *o, const struct field *thin)
{
    /* A host may have rounded the two triangles of a block apart. */
    static const double asymmetry[PRECISIONS] = {1e-6, 1e-5, 1e-3, 0.1};
    if (o->clover) {
        TEMPORARY struct field given = copy_or_view(o->clover->data, thin->layout, DOUBLE);
        return clover_from_blocks(&given, asymmetry[o->clover->spec.precision]);
    }
    const struct final_links beyond = final_links_of(o);
    return clover_from_links(thin, o->kappa, o->csw, or_default(o->csw_time, o->csw), &beyond);
}

static void build_clover(const starmg_operator_options *o, struct layout layout, struct dirac *op)
{
    TEMPORARY struct field thin = thin_links(o, layout, WILSON_FAMILY);
    *op = wilson_hops(o, &thin);
    TEMPORARY struct field term = clover_term(o, &thin);
    if (o->time_boundary != STARMG_TIME_PERIODIC)
        clover_add_boundary(&term, boundary_terms_of(o));
    op->site = stored_site_term(o, &term);
}

static void smear_and_store(const starmg_operator_options *o, struct layout layout,
                            struct field links[REACHES])
{
    TEMPORARY struct field thin = thin_links(o, layout, STAGGERED_FAMILY);
    struct field smeared[REACHES] = {field_view(&thin)};
    if (o->type == STARMG_ASQTAD)
        asqtad_links(&thin, or_default(o->u0, 1), smeared);
    if (o->type == STARMG_HISQ)
        hisq_links(&thin, o->naik_epsilon, smeared);
    for (int reach = 0; reach < (o->type == STARMG_STAGGERED ? 1 : REACHES); reach++) {
        links[reach] = stored_with_factors(o, &smeared[reach], hop_reach(AXES * reach), true);
        field_release(&smeared[reach]);
    }
}

static void build_staggered(const starmg_operator_options *o, struct layout layout,
                            struct dirac *op)
{
    *op = (struct dirac){.family = STAGGERED_FAMILY,
                         .half_rows = 3,
                         .kappa = -1,
                         .scalar = 2 * o->mass,
                         .symmetric = true};
    if (o->gauge)
        smear_and_store(o, layout, op->links);
    /* Smearing takes much memory, in sizes that nothing else asks for. */
    if (o->gauge && field_exists(&op->links[1]))
        spares_free_all(dirac_runtime(op));
    if (o->fat_links)
        op->links[0] = stored(o, o->fat_links->data, layout, "the fat links");
    if (o->long_links)
        op->links[1] = stored(o, o->long_links->data, layout, "the long links");
    op->hops = field_exists(&op->links[1]) ? ALL_AXES << AXES | ALL_AXES : ALL_AXES;
}

static void build_coarse(const starmg_operator_options *o, struct layout layout, struct dirac *op)
{
    *op = (struct dirac){.family = COARSE_FAMILY,
                         .half_rows = o->x->spec.colours,
                         .hops = ALL_AXES,
                         .kappa = o->kappa,
                         .symmetric = o->symmetric,
                         .inner_twist = o->twist};
    op->links[0] = stored(o, o->y->data, layout, "Y");
    op->site = stored(o, o->x->data, layout, "X");
}

static const struct type types[] = {
    [STARMG_WILSON] = {"a Wilson", WILSON, build_wilson},
    [STARMG_CLOVER] = {"a clover", WILSON | CLOVER | ON_THE_FLY, build_clover},
    [STARMG_TWISTED_MASS] = {"a twisted-mass", WILSON | TWIST | ODD_SHIFT, build_wilson},
    [STARMG_TWISTED_CLOVER] = {"a twisted-clover", WILSON | TWIST | ODD_SHIFT | CLOVER | ON_THE_FLY,
                               build_clover},
    [STARMG_STAGGERED] = {"a staggered", THIN | MASS, build_staggered},
    [STARMG_ASQTAD] = {"an asqtad", THIN | MASS | NAIK | TADPOLE, build_staggered},
    [STARMG_HISQ] = {"a HISQ", THIN | MASS | NAIK | NAIK_EPSILON, build_staggered},
    [STARMG_COARSE] = {"a coarse", KAPPA | TWIST | MATRICES, build_coarse},
    [STARMG_DOUBLET] = {"a doublet", DOUBLET, build_wilson},
    [STARMG_CLOVER_DOUBLET] = {"a clover-doublet", DOUBLET | CLOVER, build_clover},
};

bool require_operator_type(struct error *error, starmg_operator_type type)
{
    return require_within(error, (int)type, 0, (int)(sizeof types / sizeof *types) - 1, "type");
}

struct dirac operator_without_fields(struct runtime *rt, starmg_operator_type type, int colours,
                                     struct point dims)
{
    const unsigned uses = types[type].uses;
    return (struct dirac){
        .family = uses & MATRICES ? COARSE_FAMILY
                  : uses & KAPPA  ? WILSON_FAMILY
                                  : STAGGERED_FAMILY,
        .half_rows = uses & MATRICES   ? colours
                     : uses & FLAVOURS ? 2 * CLOVER_BLOCK
                     : uses & KAPPA    ? CLOVER_BLOCK
                                       : 3,
        .hops = uses & NAIK ? ALL_AXES << AXES | ALL_AXES : ALL_AXES,
        .scalar = 1,
        .twist = uses & TWIST ? 1e-4 : 0, /* light, which takes the most memory */
        .odd_twist = (uses & ODD_SHIFT) != 0,
        .is_doublet = uses & FLAVOURS,
        .epsilon = (uses & FLAVOURS) != 0,
        .links = {{.rt = rt, .layout = layout_default(&rt->tiling, dims), .precision = DOUBLE}},
        .site.rt = uses & (CLOVER | MATRICES) ? rt : NULL};
}

/* Every member after the type and the precision, as a number that is zero by default. */
enum { MEMBERS = 30 };

struct members {
    struct member {
        const char *name;
        unsigned group;
        double value;
    } at[MEMBERS];
};

static struct members members_of(const starmg_operator_options *o)
{
    return (struct members){{{"gauge", THIN, serial_of(o->gauge)},
                             {"boundary[0]", THIN, o->boundary[0]},
                             {"boundary[1]", THIN, o->boundary[1]},
                             {"boundary[2]", THIN, o->boundary[2]},
                             {"boundary[3]", THIN, o->boundary[3]},
                             {"spread_boundary", THIN, o->spread_boundary},
                             {"kappa", KAPPA, o->kappa},
                             {"mu", TWIST, o->mu},
                             {"csw", CLOVER, o->csw},
                             {"csw_time", CLOVER, o->csw_time},
                             {"anisotropy", ANISOTROPY, o->anisotropy},
                             {"clover", CLOVER, serial_of(o->clover)},
                             {"inverse_on_the_fly", ON_THE_FLY, o->inverse_on_the_fly},
                             {"mass", MASS, o->mass},
                             {"u0", TADPOLE, o->u0},
                             {"fat_links", MASS, serial_of(o->fat_links)},
                             {"long_links", NAIK, serial_of(o->long_links)},
                             {"x", MATRICES, serial_of(o->x)},
                             {"y", MATRICES, serial_of(o->y)},
                             {"symmetric", MATRICES, o->symmetric},
                             {"twist", MATRICES, o->twist},
                             {"time_boundary", TIME_BOUNDARY, o->time_boundary},
                             {"cf", TIME_BOUNDARY, o->cf},
                             {"cf_prime", TIME_BOUNDARY, o->cf_prime},
                             {"phi_prime[0]", TIME_BOUNDARY, o->phi_prime[0]},
                             {"phi_prime[1]", TIME_BOUNDARY, o->phi_prime[1]},
                             {"links_as_given", THIN, o->links_as_given},
                             {"odd_shift", ODD_SHIFT, o->odd_shift},
                             {"epsilon", FLAVOURS, o->epsilon},
                             {"naik_epsilon", NAIK_EPSILON, o->naik_epsilon}}};
}

bool require_parameter(struct error *error, double value, const char *name)
{
    /* The squares of products of a few such numbers still fit single precision. */
    static const double largest = 1e9;
    return require_finite(error, value, name) &&
           (fabs(value) <= largest ||
            error_set(error, STARMG_ERROR_ARGUMENT, "%s must be at most %g in size, not %g", name,
                      largest, value));
}

static bool check_members(struct error *error, const starmg_operator_options *o)
{
    const struct type *type = &types[o->type];
    const struct members members = members_of(o);
    bool shapes_thin_links = o->u0 != 0 || o->naik_epsilon != 0;
    for (const struct member *m = members.at; m < members.at + MEMBERS; m++) {
        if (!require_parameter(error, m->value, m->name))
            return false;
        if (m->value != 0 && !(type->uses & m->group))
            return error_set(error, STARMG_ERROR_ARGUMENT, "%s operator has no %s; leave it zero",
                             type->name, m->name);
        shapes_thin_links |= m->group == THIN && m->value != 0;
    }
    return refuse_if(error, type->uses & KAPPA && o->kappa == 0, "kappa must not be zero") &&
           refuse_if(error, o->u0 < 0, "u0 must be positive") &&
           refuse_if(error, o->clover && (o->csw != 0 || o->csw_time != 0),
                     "give either csw or a clover term, not both") &&
           refuse_if(error, o->fat_links && shapes_thin_links,
                     "fat_links are used as given; leave gauge, boundary, u0, naik_epsilon and "
                     "links_as_given zero") &&
           refuse_if(error, type->uses & NAIK && o->fat_links && !o->long_links,
                     "asqtad and HISQ need long links beside the fat ones, for the Naik term; for "
                     "an operator without it, use the type STARMG_STAGGERED") &&
           refuse_if(error, o->long_links && !o->fat_links, "long_links need fat_links") &&
           refuse_if(error, o->twist != 0 && !o->symmetric,
                     "twist has a meaning only with symmetric");
}

/* For options whose fields have been checked. */
static bool check_time_boundary(struct error *error, const starmg_operator_options *o)
{
    const bool periodic = o->time_boundary == STARMG_TIME_PERIODIC;
    return require_within(error, (int)o->time_boundary, 0, STARMG_TIME_OPEN_SF, "time_boundary") &&
           refuse_if(error, periodic && (o->cf != 0 || o->cf_prime != 0),
                     "cf and cf_prime need open or SF boundaries; set time_boundary") &&
           refuse_if(error, !ends_in_sf(o) && (o->phi_prime[0] != 0 || o->phi_prime[1] != 0),
                     "phi_prime needs SF or open-SF boundaries; set time_boundary") &&
           refuse_if(error, !periodic && o->boundary[3] != 0,
                     "no hop crosses an open or SF boundary; leave boundary[3] zero") &&
           refuse_if(error, !periodic && o->gauge->spec.dims[3] < 4,
                     "open and SF boundaries need an extent of 4 or more along t");
}

/* The field that sets the lattice. */
static const starmg_field *main_field(const starmg_operator_options *o)
{
    return o->type == STARMG_COARSE ? o->x : o->fat_links ? o->fat_links : o->gauge;
}

static bool check_fields(starmg_context *context, const starmg_operator_options *o)
{
    const bool coarse = o->type == STARMG_COARSE;
    if (!require_object(context, main_field(o),
                        coarse         ? "x"
                        : o->fat_links ? "fat_links"
                                       : "gauge") ||
        (coarse && !require_object(context, o->y, "y")))
        return false;
    const struct {
        const char *name;
        const starmg_field *field;
        starmg_field_kind kind;
    } inputs[] = {{"gauge", o->gauge, STARMG_FIELD_LINKS},
                  {"clover", o->clover, STARMG_FIELD_CLOVER},
                  {"fat_links", o->fat_links, STARMG_FIELD_LINKS},
                  {"long_links", o->long_links, STARMG_FIELD_LINKS},
                  {"x", o->x, STARMG_FIELD_COARSE_SITE},
                  {"y", o->y, STARMG_FIELD_COARSE_LINKS}};
    starmg_field_spec wanted = main_field(o)->spec;
    wanted.spins = coarse ? 2 : 0;
    wanted.vectors = 0;
    wanted.sites = STARMG_ALL_SITES;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        wanted.kind = inputs[i].kind;
        if (inputs[i].field && !require_field(context, inputs[i].field, wanted, inputs[i].name))
            return false;
    }
    if (o->odd_shift != 0)
        return require_even_extents(&context->runtime.error, point_from(wanted.dims),
                                    "a shift on odd sites");
    return !(types[o->type].uses & MASS) ||
           require_even_extents(&context->runtime.error, point_from(wanted.dims),
                                "a staggered operator's lattice");
}

static bool agree_on_options(starmg_context *context, const starmg_operator_options *o)
{
    const struct members members = members_of(o);
    double values[MEMBERS + 2] = {o->type, o->precision};
    for (int i = 0; i < MEMBERS; i++)
        values[i + 2] = members.at[i].value;
    return call_agree_on(context, values, sizeof values, "the operator's options");
}

starmg_status starmg_operator_create(starmg_context *context,
                                     const starmg_operator_options *options, starmg_operator **op)
{
    if (op)
        *op = NULL;
    if (!call_is_possible(context))
        return STARMG_ERROR_ARGUMENT;
    struct error *error = call_enter(context);
    starmg_operator_options o;
    const bool valid = struct_read(error, &o, sizeof o, options) && require(error, op, "op") &&
                       require_operator_type(error, o.type) &&
                       require_precision(error, o.precision) && check_members(error, &o) &&
                       check_fields(context, &o) && check_time_boundary(error, &o);
    if (agree_on_options(context, &o) && valid && op) {
        struct dirac dirac;
        const struct point dims = point_from(main_field(&o)->spec.dims);
        types[o.type].build(&o, layout_default(&context->runtime.tiling, dims), &dirac);
        *op = operator_adopt(context, o.type, o.mu, &dirac);
        if (*op)
            (*op)->parameters = identity_parameters(&o);
    }
    return call_leave(context);
}
