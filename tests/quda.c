/* The library and the reference against QUDA's own coarse operators, from $STARMG_DATA/quda. */
#include "support/suite.h"

#include <stdio.h>

/* QUDA rounds each term of its sums to fixed point. */
static const double tolerance = 2e-4;
enum { VECTORS = 6 };

struct inputs {
    const char *folder;
    ref_coords dims;
    ref_coords block;
    int spins;
    int components;
};

static const struct inputs wilson = {"inputs_wilson", {{4, 4, 4, 8}}, {{2, 2, 2, 2}}, 4, 12};
static const struct inputs staggered = {"inputs_staggered", {{4, 4, 4, 8}}, {{2, 2, 2, 2}}, 1, 3};
static const struct inputs asqtad = {"inputs_asqtad", {{8, 8, 8, 8}}, {{4, 4, 4, 4}}, 1, 3};
static const struct inputs coarse = {"inputs_coarse", {{4, 4, 4, 4}}, {{2, 2, 2, 2}}, 2, 12};
static const struct inputs *const all_inputs[] = {&wilson, &staggered, &asqtad, &coarse};

static const struct quda_case {
    const char *folder;
    const char *y_folder;
    const struct inputs *inputs;
    starmg_operator_type type;
    starmg_coarsening coarsening;
    double mu_factor; /* a case with one has no Msrc */
    bool has_inverse;
} cases[] = {
#define PLAIN STARMG_COARSEN_PLAIN
#define EVEN_ODD STARMG_COARSEN_EVEN_ODD
#define KD STARMG_COARSEN_KD
    {"wilson", "wilson", &wilson, STARMG_WILSON, PLAIN, 0, false},
    {"clover", "wilson", &wilson, STARMG_CLOVER, PLAIN, 0, true},
    {"clover_pc", "clover_pc", &wilson, STARMG_CLOVER, EVEN_ODD, 0, true},
    {"twisted_mass", "wilson", &wilson, STARMG_TWISTED_MASS, PLAIN, 0, false},
    {"twisted_mass_mufactor", "wilson", &wilson, STARMG_TWISTED_MASS, PLAIN, 2, false},
    {"twisted_mass_pc", "twisted_mass_pc", &wilson, STARMG_TWISTED_MASS, EVEN_ODD, 0, false},
    {"twisted_mass_pc_mufactor", "twisted_mass_pc", &wilson, STARMG_TWISTED_MASS, EVEN_ODD, 2,
     false},
    {"twisted_clover", "wilson", &wilson, STARMG_TWISTED_CLOVER, PLAIN, 0, false},
    {"twisted_clover_pc", "twisted_clover_pc", &wilson, STARMG_TWISTED_CLOVER, EVEN_ODD, 0, false},
    {"staggered", "staggered", &staggered, STARMG_STAGGERED, PLAIN, 0, false},
    {"staggered_kd", "staggered_kd", &staggered, STARMG_STAGGERED, KD, 0, false},
    {"asqtad", "asqtad", &asqtad, STARMG_ASQTAD, PLAIN, 0, false},
    {"asqtad_kd", "asqtad_kd", &asqtad, STARMG_ASQTAD, KD, 0, true},
    {"coarse", "coarse", &coarse, STARMG_COARSE, PLAIN, 0, false},
    {"coarse_pc", "coarse_pc", &coarse, STARMG_COARSE, EVEN_ODD, 0, true},
};

/* The files are complex64 in C order, so a known shape is the end of the file. */
static ref_field load(const char *folder, const char *name, ref_coords dims, int rows, int columns)
{
    ref_field field = ref_zero(dims, rows, columns);
    size_t length = ref_length(field);
    float complex *values = ref_allocate(length * sizeof *values);
    FILE *file = fopen(test_data(test_format("quda/%s/%s.npy", folder, name)), "rb");
    ck_assert_ptr_nonnull(file);
    bool whole = fseek(file, -(long)(length * sizeof *values), SEEK_END) == 0 &&
                 fread(values, sizeof *values, length, file) == length;
    fclose(file);
    ck_assert_msg(whole, "%s/%s.npy is too short", folder, name);
    for (size_t i = 0; i < length; i++)
        field.values[i] = values[i];
    return field;
}

static ref_field load_input(const struct inputs *inputs, const char *name, int rows, int columns)
{
    return load(inputs->folder, name, inputs->dims, rows, columns);
}

static ref_field load_source(const struct inputs *inputs)
{
    return load_input(inputs, "src", inputs->components, 1);
}

static ref_field load_coarse_source(const struct inputs *inputs)
{
    return load(inputs->folder, "csrc", ref_coarse_dims(inputs->dims, inputs->block), 2 * VECTORS,
                1);
}

static ref_field load_vectors(const struct inputs *inputs)
{
    return load_input(inputs, "V", inputs->components, VECTORS);
}

static ref_transfer load_transfer(const struct inputs *inputs)
{
    return ref_split_by_chirality(load_vectors(inputs), inputs->spins, inputs->block);
}

/* The links hold every phase already, and the staggered ones have our sign. */
static struct model load_model(const struct inputs *inputs, starmg_operator_type type)
{
    struct model model = blank_model(type, STARMG_SINGLE);
    if (is_staggered(type)) {
        model.options.mass = 0.1;
        model.fat_links = load_input(inputs, "U", 12, 3);
        if (type == STARMG_ASQTAD)
            model.long_links = load_input(inputs, "L", 12, 3);
        return model;
    }
    model.options.kappa = 0.125;
    if (type == STARMG_COARSE) {
        model.x = load_input(inputs, "X", 12, 12);
        model.y = load_input(inputs, "Y", 8 * 12, 12);
        return model;
    }
    model.gauge = load_input(inputs, "U", 12, 3);
    model.options.csw = has_clover(type) ? 1.3 : 0;
    model.options.mu = is_twisted(type) ? 0.4 : 0;
    return model;
}

static void assert_matches(const char *folder, const char *name, ref_field ours)
{
    assert_within(name, ours, load(folder, name, ours.dims, ours.rows, ours.columns), tolerance);
}

static starmg_coarsen_options options_of(const struct quda_case *c, starmg_graph graph)
{
    starmg_coarsen_options options = coarsen_options(c->coarsening, graph);
    options.mu_factor = c->mu_factor;
    return options;
}

static unsigned form_of(const struct quda_case *c)
{
    const unsigned forms[] = {[EVEN_ODD] = STARMG_FORM_SCHUR_EVEN, [KD] = STARMG_FORM_KD};
    return forms[c->coarsening];
}

static const struct quda_case *labelled_case(int index)
{
    test_label("%s", cases[index].folder);
    return &cases[index];
}

START_TEST(reference_coarsens_like_quda)
{
    const struct quda_case *c = labelled_case(_i);
    struct model model = load_model(c->inputs, c->type);
    ref_stencil m = model_stencil(&model, model_hopping(&model));
    starmg_coarsen_options options = options_of(c, STARMG_GRAPH_FUSED);
    ref_coarse result = expected_coarse(&m, model.options.mu, load_transfer(c->inputs), &options);
    ref_stencil m_c = ref_coarse_operator(result.x, result.y, m.kappa);

    assert_matches(c->folder, "X", result.x);
    assert_matches(c->y_folder, "Y", result.y);
    assert_matches(c->folder, "Mcsrc", ref_apply(&m_c, load_coarse_source(c->inputs)));
    if (c->mu_factor == 0)
        assert_matches(c->folder, "Msrc", expected_applied(&m, form_of(c), load_source(c->inputs)));
    if (c->has_inverse) {
        assert_matches(c->folder, "Xinv", ref_inverse(result.x));
        assert_matches(c->folder, "Yhat", ref_yhat(result));
    }
}
END_TEST

START_TEST(reference_transfers_like_quda)
{
    const struct inputs *inputs = all_inputs[_i];
    ref_transfer p = load_transfer(inputs);
    assert_matches(inputs->folder, "Rsrc", ref_restrict(p, load_source(inputs)));
    assert_matches(inputs->folder, "Pcsrc", ref_prolong(p, load_coarse_source(inputs)));
    assert_matches(inputs->folder, "V",
                   ref_orthonormalised(load_vectors(inputs), inputs->spins, inputs->block));
}
END_TEST

START_TEST(reference_clover_term_is_qudas)
{
    ref_field links = load_input(&wilson, "U", 12, 3);
    assert_matches(wilson.folder, "clover", ref_clover_term(links, 0.125 * 1.3, 0.125 * 1.3));
}
END_TEST

START_TEST(library_coarsens_like_quda)
{
    const struct quda_case *c = labelled_case(_i);
    struct model model = load_model(c->inputs, c->type);
    starmg_operator *op = create_operator(&model);
    starmg_transfer *transfer = create_transfer(op, c->inputs->block, load_vectors(c->inputs));
    if (c->mu_factor == 0)
        assert_matches(c->folder, "Msrc", apply_operator(op, form_of(c), load_source(c->inputs)));

    for (int graph = 0; graph < GRAPHS; graph++) {
        starmg_operator *m_c = coarsen(op, transfer, options_of(c, graph));
        assert_matches(c->folder, "X", operator_part(m_c, STARMG_PART_X));
        assert_matches(c->y_folder, "Y", operator_part(m_c, STARMG_PART_LINKS));
        assert_matches(c->folder, "Mcsrc", apply_operator(m_c, 0, load_coarse_source(c->inputs)));
        if (c->has_inverse) {
            assert_matches(c->folder, "Xinv", operator_part(m_c, STARMG_PART_XINV));
            assert_matches(c->folder, "Yhat", operator_part(m_c, STARMG_PART_YHAT));
        }
    }
}
END_TEST

START_TEST(library_transfers_like_quda)
{
    const starmg_operator_type types[] = {STARMG_WILSON, STARMG_STAGGERED, STARMG_ASQTAD,
                                          STARMG_COARSE};
    const struct inputs *inputs = all_inputs[_i];
    struct model model = load_model(inputs, types[_i]);
    starmg_transfer *transfer =
        create_transfer(create_operator(&model), inputs->block, load_vectors(inputs));
    starmg_field *fine = upload_spinors(load_source(inputs), inputs->spins, STARMG_SINGLE);
    starmg_field *source = upload_spinors(load_coarse_source(inputs), 2, STARMG_SINGLE);
    starmg_field *restricted = new_field(spec_of(source));

    ASSERT_OK(starmg_transfer_restrict(transfer, fine, restricted));
    assert_matches(inputs->folder, "Rsrc", download(restricted));
    ASSERT_OK(starmg_transfer_prolong(transfer, source, fine));
    assert_matches(inputs->folder, "Pcsrc", download(fine));
}
END_TEST

int main(int argc, char **argv)
{
    const struct test tests[] = {
        TEST_ONE_RANK(reference_coarsens_like_quda, COUNT(cases)),
        TEST_ONE_RANK(reference_transfers_like_quda, COUNT(all_inputs)),
        TEST_ONE_RANK(reference_clover_term_is_qudas, 1),
        TEST_SAMPLED(library_coarsens_like_quda, COUNT(cases), 3),
        TEST_SAMPLED(library_transfers_like_quda, COUNT(all_inputs), 3),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
