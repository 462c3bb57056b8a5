#!/usr/bin/env bash
# Gauge files whose links already hold something of the boundary condition in time.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

clover=(--operator clover --kappa 0.11 --csw 1.7)

make_inputs() {
    generate_links 4x4x4x6 U.npy
    npy boundary U.npy folded.npy -1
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

check "inputs" make_inputs
check "a folded sign and twisted clover" has_the_sign_once wilson \
    --operator twisted-clover --kappa 0.13 --csw 1.7 --mu 0.1 --boundary-t antiperiodic
check "a folded sign and HISQ" has_the_sign_once staggered --operator hisq --mass 0.1
check "a folded sign, asqtad and other phases" has_the_sign_once staggered \
    --operator asqtad --mass 0.1 --boundary 0.3,0,0,0.5
check "a folded sign and --boundary-t periodic" periodic_takes_the_links_as_stored
check "the pion of a folded field, on 2 ranks" gives_the_same_pion
finish
