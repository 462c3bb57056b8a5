#!/usr/bin/env bash
# Gauge files whose links already hold something of the boundary condition in time.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

clover=(--operator clover --kappa 0.11 --csw 1.7)

make_inputs() {
    generate_links 4x4x4x6 U.npy
    npy boundary U.npy folded.npy -1
    npy boundary U.npy open.npy 0
    npy random wilson.npy 1 1 "6, 4, 4, 4, 4, 3"
    npy random staggered.npy 2 1 "6, 4, 4, 4, 1, 3"
}

# has_the_sign_once SPINOR OPTION...
has_the_sign_once() {
    starmg apply --gauge U.npy --in "$1.npy" --out expected.npy "${@:2}"
    starmg apply --gauge folded.npy --in "$1.npy" --out actual.npy "${@:2}"
    equal "" "$(<stderr)"
    matches actual.npy expected.npy 1e-14
}

periodic_takes_the_links_as_stored() {
    local apply=(apply "${clover[@]}" --in wilson.npy)
    starmg "${apply[@]}" --gauge U.npy --out expected.npy
    starmg "${apply[@]}" --gauge folded.npy --boundary-t periodic --out actual.npy
    matches actual.npy expected.npy 1e-14
}

gives_the_same_pion() {
    local solve=(solve "${clover[@]}" --source point --solver bicgstab --json) t
    starmg "${solve[@]}" --gauge U.npy
    mv stdout expected
    ranks=2 starmg "${solve[@]}" --gauge folded.npy --ranks 1x1x1x2
    equal true "$(result sign_folded)"
    for t in {0..5}; do
        is '(a / b - 1) ^ 2 < 1e-18' "$(result pion "$t")" "$(json expected pion "$t")"
    done
}

# Open boundaries cut the links themselves, so a field with and without the zeros agree for Wilson.
open_links_choose_open_boundaries() {
    local apply=(apply --operator wilson --kappa 0.125 --in wilson.npy)
    starmg "${apply[@]}" --gauge U.npy --boundary-t open --out expected.npy
    starmg "${apply[@]}" --gauge open.npy --out actual.npy --json
    holds stderr "warning: .*--boundary-t open.*--cf"
    equal '"open" 1.0' "$(result boundary_t) $(result cf)"
    matches actual.npy expected.npy 1e-14
    starmg "${apply[@]}" --gauge open.npy --boundary-t periodic --out as-stored.npy
    differs as-stored.npy expected.npy
}

# slice_norm2 FILE T
slice_norm2() {
    local header=128 bytes=$((64 * 12 * 16))
    npy random slice.npy 1 0 "4, 4, 4, 4, 3"
    dd if="$1" of=slice.npy bs=$header skip=$((1 + $2 * bytes / header)) seek=1 count=$((bytes / header)) \
        conv=notrunc status=none
    npy dot slice.npy slice.npy | cut -d ' ' -f 1
}

# adds_boundary_terms KIND LAST: <a, M a> grows by 2 kappa (cF - 1) |a|^2 on the slices 1 and LAST
adds_boundary_terms() {
    local apply=(apply --gauge U.npy --operator clover --kappa 0.125 --boundary-t "$1" --in wilson.npy)
    local before after
    starmg "${apply[@]}" --out plain.npy
    starmg "${apply[@]}" --cf 1.4 --cf-prime 3 --out improved.npy
    read -r before _ < <(npy dot wilson.npy plain.npy)
    read -r after _ < <(npy dot wilson.npy improved.npy)
    is '((a - b) / (0.1 * c + 0.5 * d) - 1) ^ 2 < 1e-20' "$after" "$before" \
        "$(slice_norm2 wilson.npy 1)" "$(slice_norm2 wilson.npy "$2")"
}

takes_the_final_boundary_value() {
    local apply=(apply --gauge U.npy "${clover[@]}" --boundary-t open-sf --in wilson.npy)
    starmg "${apply[@]}" --out unit.npy
    starmg "${apply[@]}" --phi-prime 2,-1 --out rotated.npy
    differs rotated.npy unit.npy
}

keeps_a_point_source_off_the_boundary() {
    local solve=(solve --gauge open.npy "${clover[@]}" --cf 1.1 --source point)
    starmg "${solve[@]}" --nvec 4 --setup-iterations 8 --json
    equal "[0,0,0,1]" "$(result source_at)"
    is 'a < 1e-20 && b < 1e-20 && c > 1 && d > 1e-6' "$(result pion 0)" "$(result pion 5)" \
        "$(result pion 1)" "$(result pion 4)"
    refuses "vanish at t = 5" "${solve[@]}" --source-at 0,0,0,5 --out unwritten
}

refuses_options_that_do_not_fit() {
    local apply=(apply --gauge U.npy --out unwritten)
    local wilson=("${apply[@]}" "${clover[@]}" --in wilson.npy)
    refuses "--cf needs --boundary-t open" "${wilson[@]}" --cf 1.1
    refuses "--phi-prime needs --boundary-t sf" "${wilson[@]}" --boundary-t open --phi-prime 1,2
    refuses "end --boundary in 0" "${wilson[@]}" --boundary-t open --boundary 0,0,0,1
    refuses "exclude each other" "${wilson[@]}" --boundary-t periodic --boundary 0,0,0,1
    refuses "for Wilson types" "${apply[@]}" --operator hisq --mass 0.1 --in staggered.npy \
        --boundary-t open
}

check "inputs" make_inputs
check "a folded sign and twisted clover" has_the_sign_once wilson \
    --operator twisted-clover --kappa 0.13 --csw 1.7 --mu 0.1 --boundary-t antiperiodic
check "a folded sign and HISQ" has_the_sign_once staggered --operator hisq --mass 0.1
check "a folded sign, asqtad and other phases" has_the_sign_once staggered \
    --operator asqtad --mass 0.1 --boundary 0.3,0,0,0.5
check "a folded sign and --boundary-t periodic" periodic_takes_the_links_as_stored
check "the pion of a folded field, on 2 ranks" gives_the_same_pion
check "open links" open_links_choose_open_boundaries
check "cF with open boundaries" adds_boundary_terms open 4
check "cF with SF boundaries" adds_boundary_terms sf 5
check "--phi-prime" takes_the_final_boundary_value
check "a point source with open boundaries" keeps_a_point_source_off_the_boundary
check "boundary options that do not fit" refuses_options_that_do_not_fit
finish
