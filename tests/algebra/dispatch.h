/* Makes a call in the precision that NAME and REAL give. call.c includes this once for each. */

STARMG_INLINE void NAME(dispatch)(struct call *c)
{
    NAME(complex) a[ENTRIES], b[ENTRIES], out[ENTRIES];
    for (int k = 0; k < ENTRIES; k++) {
        a[k] = NAME(make)((REAL)c->a[k].re, (REAL)c->a[k].im);
        b[k] = NAME(make)((REAL)c->b[k].re, (REAL)c->b[k].im);
        out[k] = NAME(make)((REAL)c->out[k].re, (REAL)c->out[k].im);
    }
    const starmg_gamma g = starmg_gamma_matrix(c->basis, c->i);
    switch (c->function) {
    case ADD:
        NAME(add)(c->spins, out, a, b);
        break;
    case SUBTRACT:
        NAME(subtract)(c->spins, out, a, b);
        break;
    case SCALE:
        NAME(scale)(c->spins, out, b[0], a);
        break;
    case COLOUR:
        NAME(colour_multiply)(c->spins, out, b, c->i, a);
        break;
    case COLOUR_ADD:
        NAME(colour_multiply_add)(c->spins, out, b, c->i, a);
        break;
    case HERMITIAN:
        NAME(hermitian_multiply)(c->spins, out, b, a);
        break;
    case GAMMA:
        NAME(gamma_multiply)(out, g, a);
        break;
    case I_GAMMA:
        NAME(gamma_multiply)(out, starmg_gamma_times_i(g), a);
        break;
    case SIGMA:
        NAME(sigma_multiply)(out, c->basis, c->i, c->j, a);
        break;
    case PROJECT:
        NAME(project)(out, g, (REAL)c->sign, a);
        break;
    case RECONSTRUCT:
        NAME(reconstruct)(out, g, (REAL)c->sign, a);
        break;
    case CHIRAL_PROJECT:
        NAME(chiral_project)(out, c->i, a);
        break;
    case CHIRAL_RECONSTRUCT:
        NAME(chiral_reconstruct)(out, c->i, a);
        break;
    case CHANGE_BASIS:
        NAME(change_basis)(out, c->basis, a);
        break;
    case INNER:
        out[0] = NAME(inner)(c->spins, a, b);
        break;
    case SPIN_INNER:
        out[0] = NAME(spin_inner)(a, c->i, b, c->j);
        break;
    case CONTRACT:
        out[0] = NAME(colour_contract)(a, c->i, b, c->j);
        break;
    case CROSS:
        NAME(colour_cross)(out, a, c->i, b, c->j);
        break;
    case OUTER:
        NAME(outer)(out, a, c->i, b, c->j);
        break;
    case OUTER_TRACED:
        NAME(outer_traced)(c->spins, out, a, b);
        break;
    }
    for (int k = 0; k < ENTRIES; k++)
        c->out[k] = starmg_make_d(out[k].re, out[k].im);
}

#undef NAME
#undef REAL
