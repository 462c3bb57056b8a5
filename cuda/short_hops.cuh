/* The hops of one Wilson spinor in 16 bits, on a site whose links are all short (core/stencil.h).
 *
 * A thread has too many registers for other warps to hide its loads. So it loads a few hops ahead
 * of the one that it applies, and no load waits to learn whether a link is short. */
#ifndef CUDA_SHORT_HOPS_CUH
#define CUDA_SHORT_HOPS_CUH

#include "core/kernels/stencil_hop.h"

enum { HOPS_AHEAD = 1 };

struct loaded_hop {
    stencil_word link[STENCIL_LINK_WORDS - 1];
    int32_t psi[WILSON_ROWS];
    float psi_scale;
    bool is_projected;
};

SITE_FN struct stencil_site links_of_site(const struct hop_args *a, const struct site_cursor *s)
{
    return stencil_site_of(a->op.links[0].tile, 2 * AXES * STENCIL_LINK_WORDS, &a->op, s);
}

SITE_FN struct stencil_site link_of_site_behind(const struct hop_args *a, struct site_cursor s,
                                                int mu)
{
    s.p = moved(s.p, mu, -1);
    s.site = index_of(s.p, a->op.box.extent);
    return stencil_link(links_of_site(a, &s), mu, FORWARD);
}

/* A hop to all sites uses each link twice. With `shares_links` both uses read one copy, which the
 * second finds in the L2 cache. */
SITE_FN struct loaded_hop load_hop(const struct hop_args *a, const struct site_cursor *s,
                                   struct stencil_site links, int k, bool shares_links)
{
    struct loaded_hop hop = {};
    const struct stencil_site link = shares_links && k % 2 == BACKWARD && s->p.x[k / 2] > 0
                                         ? link_of_site_behind(a, *s, k / 2)
                                         : stencil_link(links, k / 2, (enum side)(k % 2));
    UNROLL
    for (int word = 0; word < STENCIL_LINK_WORDS - 1; word++) {
        const int2 *from = (const int2 *)stencil_from(link, word).first;
        const int2 halves = shares_links ? __ldcg(from) : __ldcs(from);
        hop.link[word] = {{halves.x, halves.y}};
    }
    const char *record = half_neighbour(a, s, k, &hop.is_projected);
    hop.psi_scale = half_spinor_scale(record, hop.is_projected, 1);
    read_pairs(hop.psi, record, hop.is_projected, 1, 0);
    return hop;
}

SITE_FN void add_loaded_hop(strip *sum, const struct hop_args *a, const struct loaded_hop *hop,
                            int k)
{
    cplx u[LINK_ENTRIES];
    strip v[WILSON_HALF], product[WILSON_HALF];
    decode_short_link(u, hop->link);
    UNROLL
    for (int r = 0; r < WILSON_HALF; r++)
        v[r].entry[0] = projected_entry(hop->psi, hop->is_projected, k / 2, decoded_sign(a, k), r);
    strip_colour_multiply(2, product, u, k % 2 == BACKWARD, v);
    strip_reconstruct_add(
        sum, stencil_hop_weight(WILSON_FAMILY, a) * hop->psi_scale * hop->link[3].scale[0],
        gamma_matrix(k / 2), (real)decoded_sign(a, k), product);
}

/* Returns whether the links were all short. If not, the sum is of no use. */
SITE_FN bool add_short_hops(strip *sum, const struct hop_args *a, const struct site_cursor *s,
                            bool shares_links)
{
    const struct stencil_site links = links_of_site(a, s);
    struct loaded_hop hops[2 * AXES];
    bool are_short = true;
    UNROLL
    for (int k = -HOPS_AHEAD; k < 2 * AXES; k++) {
        if (k + HOPS_AHEAD < 2 * AXES)
            hops[k + HOPS_AHEAD] = load_hop(a, s, links, k + HOPS_AHEAD, shares_links);
        if (k < 0)
            continue;
        __syncwarp(); /* keeps the compiler from delaying those loads */
        add_loaded_hop(sum, a, &hops[k], k);
        are_short &= !(hops[k].link[3].scale[0] < 0);
    }
    return are_short;
}

#endif
