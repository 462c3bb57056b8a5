#!/usr/bin/env bash
# starmg coarsen: its report, its files, the next level, and real fields.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

clover=(--gauge U.npy --operator clover --kappa 0.13 --csw 1.7 --block 2x2x2x2)

# tasks STAGE, on any device in the latest run
tasks() {
    echo $(($(result tasks "$1" cpu) + $(result tasks "$1" cuda)))
}

writes_the_operator() {
    generate_links 4x4x4x8 U.npy
    starmg coarsen "${clover[@]}" --nvec 5 --inverse --out new/parents/fused/ --json
    mv new/parents/fused .
    passes_galerkin 2e-6
    equal '"single"' "$(result precision)"
    for phase in read operator null_vectors orthonormalise coarsen galerkin_check inverse write; do
        is 'a > 0' "$(result seconds $phase)"
    done
    is 'a > 0' "$(tasks fused)"
    equal 6 "$(find fused -type f | wc -l)" "files"
    has_layout fused/V.npy c8 "8, 4, 4, 4, 4, 3, 5"
    has_layout fused/X.npy c8 "4, 2, 2, 2, 10, 10"
    has_layout fused/Xinv.npy c8 "4, 2, 2, 2, 10, 10"
    has_layout fused/Y.npy c8 "4, 2, 2, 2, 8, 10, 10"
    has_layout fused/Yhat.npy c8 "4, 2, 2, 2, 8, 10, 10"
    near "$(json fused/manifest.json kappa)" 0.13 0
}

staged_graph_agrees() {
    starmg coarsen "${clover[@]}" --vectors fused/V.npy --graph staged --out staged --json
    for stage in uv vuv diagonal reverse; do
        is 'a > 0' "$(tasks $stage)"
    done
    for file in V X Y; do
        matches staged/$file.npy fused/$file.npy 2e-6
    done
}

prints_a_table() {
    starmg coarsen --generate 4x4x4x4 --sweeps 1 --operator staggered --mass 0.1 --block 2x2x2x2 \
        --nvec 3 --precision double --quiet
    equal "" "$(<stderr)"
    holds stdout '^operator +staggered on 4x4x4x4, double precision$'
    holds stdout '^coarse lattice +2x2x2x2$'
    holds stdout '^Galerkin error +[0-9.]+e-1[4-9] \(passed\)$'
    holds stdout '^generate +[0-9.]+$'
    holds stdout '^fused +[0-9]+ +[0-9]+$'
}

# Every rank has one tile, and so one task of this stage.
tasks_are_summed_over_ranks() {
    STARMG_TILE=64x64x64x64 ranks=2 starmg coarsen "${clover[@]}" --vectors fused/V.npy --json
    equal 2 "$(tasks fused)"
}

# X = P^+ M P within an aggregate, so smoother vectors give a smaller X.
relaxation_lowers_x() {
    local relaxed random
    starmg coarsen "${clover[@]}" --nvec 5 --relax-iterations 0 --out random
    read -r relaxed _ < <(npy dot fused/X.npy fused/X.npy)
    read -r random _ < <(npy dot random/X.npy random/X.npy)
    is 'a < 0.8 * b' "$relaxed" "$random"
}

next_level() {
    local level=(coarsen --operator coarse --block 1x2x2x2 --even-odd --json)
    starmg "${level[@]}" --from fused --nvec 4 --out second
    passes_galerkin 2e-6
    equal "[2,1,1,2]" "$(result coarse_dims)"

    refuses "kappa = 0.13, not 0.12" "${level[@]}" --from fused --kappa 0.12 --nvec 4 --out unwritten
    mkdir bare
    cp fused/X.npy fused/Y.npy bare
    refuses "no manifest.json.*--kappa" "${level[@]}" --from bare --nvec 4 --out unwritten
    starmg "${level[@]}" --from bare --kappa 0.13 --vectors second/V.npy --out bare-second
    matches bare-second/X.npy second/X.npy 2e-6
    matches bare-second/Y.npy second/Y.npy 2e-6
}

# The stored operator coarsens to what a new one does, which is made from the stored vectors.
loads_a_stored_operator() {
    local level=(coarsen --operator coarse --block 1x1x1x2 --nvec 1 --relax-iterations 0)
    starmg coarsen --gauge "$stored/U.npy" --operator twisted-clover --kappa 0.12 --mu 0.05 \
        --csw 1.5 --block 2x2x2x1 --vectors "$stored/$1/V.npy" --out remade
    starmg "${level[@]}" --from remade --mu-factor 2 --out from-remade
    starmg "${level[@]}" --from "$stored/$1" --mu-factor 2 --out from-stored
    for file in X Y; do
        matches from-stored/$file.npy from-remade/$file.npy 2e-6
    done
}

mu_factor_without_mu() {
    starmg coarsen --operator coarse --from fused --block 2x2x2x2 --nvec 2 --mu-factor 3
    holds stderr "warning: --mu-factor"
}

scale_of_the_vectors_does_not_matter() {
    for scale in 1 1e-12 1e12; do
        npy random V.npy 1 $scale "8, 4, 4, 4, 4, 3, 3"
        starmg coarsen "${clover[@]}" --vectors V.npy --precision half --out scaled$scale
    done
    for file in scaled1e{-12,12}/{X,Y}.npy; do
        matches "$file" "scaled1/${file#*/}" 5e-4
    done
}

# coarsens_file FILE OPTION...
coarsens_file() {
    needs_data "gauge/$1"
    starmg coarsen --gauge "$data/gauge/$1" "${@:2}" --json
    passes_galerkin 2e-6
}

truncates_only_on_request() {
    local file=milc_8x8x8x8_b6.0_le.milc hisq=(--operator hisq --mass 0.01 --block 2x2x2x2 --nvec 4)
    coarsens_file $file "${hisq[@]}" --relax-iterations 2 --allow-truncation
    refuses "long links.*truncation" \
        coarsen --gauge "$data/gauge/$file" "${hisq[@]}" --out unwritten
}

check "--out and --inverse" writes_the_operator
check "--graph staged and --vectors" staged_graph_agrees
check "the table" prints_a_table
STARMG_OVERLAP=0 check "tasks on 2 ranks" tasks_are_summed_over_ranks
check "--relax-iterations" relaxation_lowers_x
check "a second level, with and without the manifest" next_level
check "an operator of format version 1" loads_a_stored_operator operator-1
check "--mu-factor without mu" mu_factor_without_mu
check "tiny and huge vectors in half precision" scale_of_the_vectors_does_not_matter

check "a CPS field" coarsens_file cps_4x8x8x8_2row_f64le.nersc \
    --operator clover --kappa 0.13 --csw 1.7 --block 2x4x4x4 --nvec 24
quick=(--operator clover --kappa 0.13333333333333333 --csw 1.769 --relax-iterations 2)
for n in 1 7 33 96; do
    check "a DDalphaAMG field, N = $n" coarsens_file ddamg_8x8x8x8_b6.0.dd "${quick[@]}" \
        --block 4x4x4x4 --nvec $n
done
check "coarse extents of 3" coarsens_file milc_6x6x6x6_hisq_le.milc "${quick[@]}" \
    --block 2x2x2x2 --nvec 4 --even-odd
check "coarse extents of 5" coarsens_file simulateqcd_10x10x10x10_2row_f32be.nersc "${quick[@]}" \
    --block 2x2x2x2 --nvec 4
check "coarse extents of 1, 2 and 3" coarsens_file openqcd_8x8x4x12_b6.0.oqcd "${quick[@]}" \
    --block 4x4x4x4 --nvec 4
check "open boundaries" coarsens_file openqcd_8x8x8x8_open.oqcd "${quick[@]}" \
    --block 4x4x4x4 --nvec 4 --even-odd
check "HISQ on aggregates of 2" truncates_only_on_request
finish
